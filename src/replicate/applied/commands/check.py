"""The command `check`: from its options to a report."""

import argparse
from dataclasses import replace

from replicate.applied.commands import data, options
from replicate.applied.commands.entries import MODELS, given
from replicate.applied.commands.parsing import parse_hypothesis
from replicate.applied.models.estimate import Estimate
from replicate.applied.models.two_groups import compare
from replicate.applied.report.questions import assess
from replicate.core.inference.parts import GROUPS

SETTINGS = {
    "threshold": "the tail probability at or below which there is a conflict (default 0.05)",
    "gamma": "the posterior probability of the relative belief region (default 0.95)",
    "epsilon": "the weight that another prior may have (default 0.1)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for entry, sub in options.for_each_model(parser, list(MODELS), "Check a prior for"):
        ranges = 'a value, or a range such as ">0.3", "<0" or "-0.1..0.1"'
        sub.add_argument("--hypothesis", metavar="VALUE", help=ranges)
        if entry.model.parameters:
            subject = "what the estimate and the hypothesis are about (default mean)"
            sub.add_argument("--parameter", choices=entry.model.parameters, help=subject)
        if entry.contrasts:
            how = "how to compare two groups (default difference)"
            priors = "" if entry.joint else "; give --prior once or twice"
            sub.add_argument("--compare", choices=entry.contrasts, help=how + priors)
        data.add_arguments(sub, entry)
        report = sub.add_argument_group("the report")
        measured = 'what was measured or counted, such as "weight in kg" or "falls per year"'
        if entry.model is Estimate:
            measured = 'what it is, such as "hazard ratio for death"; or what a file measures'
        report.add_argument("--outcome", metavar="WORDS", help=measured)
        for setting, meaning in SETTINGS.items():
            report.add_argument(f"--{setting}", type=float, help=meaning)


def run(arguments: argparse.Namespace) -> int:
    hypothesis = None if arguments.hypothesis is None else parse_hypothesis(arguments.hypothesis)
    options.priors(arguments, 2)  # so that a mistyped prior is named before a long read
    models, source = data.models(arguments)
    parameter = getattr(arguments, "parameter", None)
    pairs = zip(models, options.priors(arguments, len(models)), strict=True)
    belief, *other = (model.update_about(parameter, prior) for model, prior in pairs)
    by, names = getattr(arguments, "compare", None), source.keys.get("groups", GROUPS)
    if other:
        belief = compare(belief, other[0], by.replace("-", "_") if by else "difference", names)
    elif by and "groups" not in source.keys:
        raise ValueError("--compare needs two groups: add --by COLUMN, or two of each statistic")
    outcome = data.outcome(arguments, source.keys.get("column"))
    settings = given(arguments, *SETTINGS)
    report = assess(belief, hypothesis=hypothesis, outcome=outcome, names=names, **settings)
    report = replace(report, source=source)
    options.save(arguments.plot, report.plot)
    print(report.to_json() if arguments.json else report)
    return 0

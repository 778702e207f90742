"""The command `plan`: from its options to a sample size, in words or as JSON."""

import argparse
import json
import math
import sys
import textwrap
import time
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from replicate.applied.commands import options
from replicate.applied.commands.entries import MODELS, given
from replicate.applied.commands.parsing import parse_hypothesis
from replicate.applied.models.quantity import quantity_of
from replicate.applied.models.two_groups import TwoGroups
from replicate.applied.planning.designs import of_size
from replicate.applied.planning.sample_size import SampleSize, sample_size
from replicate.applied.report import phrases
from replicate.applied.report.report import WIDTH
from replicate.applied.report.words import describe_prior
from replicate.core.inference.design import Design
from replicate.core.inference.results import Interval

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SETTINGS = {
    "against": "the most that the bias against, or one minus the power, may be (default 0.05)",
    "in_favour": "the most that the bias in favour, or the type I error, may be (default 0.1)",
    "cutoff": "the Bayes factor that counts as evidence in favour (default 1)",
    "probability": "for a range, the posterior probability that does so, such as 0.975; or auto, "
    "for the least that keeps the type I error",
}
PATIENCE = 2  # seconds, after which a terminal is shown the search's progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = [name for name, entry in MODELS.items() if entry.unit]
    for entry, sub in options.for_each_model(parser, names, "Plan a study of"):
        sub.add_argument("--hypothesis", required=True, help='a value, or a range such as "<0"')
        least = "the least difference from the value, or from the range's edge, that matters"
        sub.add_argument("--delta", type=float, required=True, help=least)
        for name, meaning in SETTINGS.items():
            kind = _number_or_auto if name == "probability" else float
            sub.add_argument(f"--{name.replace('_', '-')}", type=kind, help=meaning)
        if entry.two_groups:
            two = sub.add_argument_group("for two groups")
            two.add_argument(
                "--two-groups", action="store_true", help="compare the first with the second"
            )
            two.add_argument(
                "--allocation", type=float, help="the first's size over the second's (default 1)"
            )
        if entry.two_groups and not entry.joint:
            true = "the true value in the second group; with several, the plan holds at each"
            two.add_argument("--baseline", type=float, nargs="+", help=true)
            two.add_argument("--compare", choices=entry.contrasts, help="how (default difference)")


def _number_or_auto(text: str) -> float | str:
    try:
        return "auto" if text.lower() == "auto" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r}: give a number such as 0.975, or auto"
        ) from None


def run(arguments: argparse.Namespace) -> int:
    two_groups = getattr(arguments, "two_groups", False)
    if not two_groups and (stray := given(arguments, "baseline", "allocation", "compare")):
        raise ValueError(f"--{next(iter(stray))} is for two groups: add --two-groups")
    pair = two_groups and not MODELS[arguments.model].joint
    if pair and arguments.baseline is None:
        raise ValueError("add --baseline, the true value that you expect in the second group")
    priors = options.priors(arguments, 1 + pair)
    prior, start = tuple(priors) if pair else priors[0], time.monotonic()

    def design(n: int) -> Design:
        if sys.stderr.isatty() and time.monotonic() > start + PATIENCE:
            print(f"Trying a size of {n:,}".ljust(40), end="\r", file=sys.stderr)
        return _design(arguments, n)

    hypothesis, settings = (
        parse_hypothesis(arguments.hypothesis),
        given(arguments, *SETTINGS, "baseline"),
    )
    try:
        plan = sample_size(design, prior, hypothesis, arguments.delta, **settings)
    finally:
        if sys.stderr.isatty():
            print(" " * 40, end="\r", file=sys.stderr)
    options.save(arguments.plot, partial(_draw, plan))
    if arguments.json:
        keys = "n", "against", "in_favour", "checked_to", "smallest", "probability"
        numbers = {key: getattr(plan, key) for key in keys}
        sizes = (
            {"first_n": _first_size(arguments, plan.n), "second_n": plan.n} if two_groups else {}
        )
        print(json.dumps(numbers | sizes, indent=2))
    else:
        lines = [*_findings(arguments, plan), f"Prior: {describe_prior(prior)}."]
        print("\n".join(textwrap.fill(line, WIDTH, subsequent_indent="  ") for line in lines))
    return 0


def _design(arguments: argparse.Namespace, n: int) -> Design:
    """The study with n in its only group, or in its second."""
    entry = MODELS[arguments.model]
    model, known = entry.model, given(arguments, *entry.known)
    if not getattr(arguments, "two_groups", False):
        one: Design = model(n, **known) if known else of_size(model, n)
        return one
    if entry.joint:
        both: Design = model(_first_size(arguments, n), n)
        return both
    first, second = of_size(model, _first_size(arguments, n)), of_size(model, n)
    by: Any = (arguments.compare or "difference").replace("-", "_")
    return TwoGroups(first, second, by)


def _first_size(arguments: argparse.Namespace, n: int) -> int:
    allocation = 1 if arguments.allocation is None else arguments.allocation
    if not 0.01 <= allocation <= 100:
        raise ValueError(f"--allocation {allocation:g} is not allowed: give from 0.01 to 100")
    return math.ceil(allocation * n - 1e-9)


def _findings(arguments: argparse.Namespace, plan: SampleSize) -> list[str]:
    """The size and the two biases, in a trial's own words if the hypothesis is a range."""
    question, (against, in_favour), design = plan.question, plan.targets, plan.designs[plan.n]
    entry = MODELS[arguments.model]
    size = f"{plan.n:,} {entry.unit}"
    if getattr(arguments, "two_groups", False):
        first = _first_size(arguments, plan.n)
        size = f"{first:,}{entry.group_unit} in each of two groups"
        if first != plan.n:
            size = f"{first:,}{entry.group_unit} in the first group and {plan.n:,} in the second"
    claim = phrases.claim(
        quantity_of(design, getattr(design, "parameter", "")), question.hypothesis
    )
    rule = f"a Bayes factor of at least {question.bar.cutoff:g}"
    if plan.probability is not None:
        rule = f"a posterior probability of at least {plan.probability:.15g}"
    lines = [
        f"The study needs {size}.",
        f"It decides that {claim} if the data give this claim {rule}.",
    ]
    if is_range := isinstance(question.hypothesis, Interval):
        lines += [
            f"Power: {1 - plan.against:.4g} (target {1 - against:g}). That is the least chance of "
            f"that decision when it is true by {question.delta:g} or more.",
            f"Type I error: {plan.in_favour:.4g} (target {in_favour:g}). That is the largest "
            "chance of that decision when it is false, or on its edge.",
        ]
    else:
        lines += [
            f"Bias against: {plan.against:.4g} (target {against:g}). That is the chance of a Bayes "
            f"factor of at most {question.bar.cutoff:g} when that is true.",
            f"Bias in favour: {plan.in_favour:.4g} (target {in_favour:g}). That is the largest "
            f"chance of that decision when it is wrong by {question.delta:g} or more.",
        ]
    if baselines := getattr(arguments, "baseline", None):
        listed = " or ".join(f"{each:g}" for each in baselines)
        lines += [f"Both take the second group's true value to be {listed}."]
        values, _, errors, _ = plan.drift()
        if errors[worst := np.nanargmax(errors)] > 2 * in_favour:
            name = "type I error" if is_range else "bias in favour"
            lines[-1] += (
                f" If it drifts to {values[worst]:.3g}, the {name} reaches {errors[worst]:.2g}: "
                "--plot FILE shows more."
            )
    whose = "" if getattr(arguments, "allocation", None) in (None, 1) else " in the second group"
    held = "The power" if is_range else "Both targets"
    lines += [f"{held} also held at the larger sizes tried, up to {plan.checked_to:,}{whose}."]
    if plan.smallest < plan.n:
        lines[-1] += (
            f" A size of {plan.smallest:,}{whose} meets both targets, but some above it do not."
        )
    return lines


def _draw(plan: SampleSize, figure: "Figure") -> None:
    figure.set_size_inches(7.4, 3.8)
    plan.plot(figure.add_subplot())

"""Plan a study: the sample size at which misleading evidence about a value becomes rare."""

import argparse
import json
import textwrap

import replicate as rb
from replicate.commands import _options
from replicate.commands._parsing import parse_hypothesis
from replicate.report.report import WIDTH
from replicate.report.words import describe_prior

TARGETS = {
    "against": "the most that the bias against the hypothesis may be (default 0.05)",
    "in_favour": "the most that the bias in favour of it may be (default 0.1)",
    "cutoff": "the ratio that separates evidence against from evidence in favour (default 1)",
}
_ONE_GROUP = (
    "this model plans one group. For two, use: plan t-test --two-groups, with --delta as an effect "
    "size; for two proportions p and q that is about 2 arcsin(sqrt(p)) - 2 arcsin(sqrt(q))"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = [name for name in _options.MODELS if name not in ("location-scale", "estimate")]
    for _, sub in _options.for_each_model(parser, names, "Plan a study of"):
        sub.add_argument("--hypothesis", required=True, help="the value to be assessed")
        least = "the least difference from it that matters"
        sub.add_argument("--delta", type=float, required=True, help=least)
        two = "for two equal groups, not one sample or pairs (t-test only)"
        sub.add_argument("--two-groups", action="store_true", help=two)
        for name, meaning in TARGETS.items():
            sub.add_argument(f"--{name.replace('_', '-')}", type=float, help=meaning)


def run(arguments: argparse.Namespace) -> int:
    model, two_groups = _options.MODELS[arguments.model].model, arguments.two_groups
    if model is not rb.TTest and (two_groups or len(arguments.prior) == 2):
        raise ValueError(_ONE_GROUP)
    (prior,), known = _options.priors(arguments, 1), _options.given(arguments, "sd")

    def design(n: int) -> rb.SamplingModel:
        sized: rb.SamplingModel = model(n, **known) if known else model.of_size(n)
        return rb.TTest(n=n, n2=n) if two_groups else sized

    value, delta = parse_hypothesis(arguments.hypothesis), arguments.delta
    if isinstance(value, rb.Interval):
        raise ValueError(
            "a plan is for a single value: give the range's end as --hypothesis, with a one-sided "
            '--prior such as "halfcauchy(scale=0.707)" if only one side matters'
        )
    plan = rb.sample_size(design, prior, value, delta, **_options.given(arguments, *TARGETS))
    _options.save(arguments.plot, lambda figure: plan.plot(figure.add_subplot()))
    if arguments.json:
        keys = "n", "against", "in_favour", "checked_to"
        print(json.dumps({key: getattr(plan, key) for key in keys}, indent=2))
        return 0

    unit = {
        "poisson": "units of exposure",
        "correlation": "pairs",
        "t-test": "values or pairs",
    }.get(arguments.model, "values")
    cutoff, (against, in_favour) = plan.question.cutoff, plan.targets
    paragraphs = [
        f"The study needs {plan.n:,} {'in each of two groups' if two_groups else unit}.",
        f"Bias against: {plan.against:.4g} (target {against:g}). That is the chance of a ratio of "
        f"at most {cutoff:g} when {design(plan.n).parameter} is {value:.15g}.",
        f"Bias in favour: {plan.in_favour:.4g} (target {in_favour:g}). That is the largest "
        f"chance of a ratio of at least {cutoff:g} when it is {delta:g} or more from {value:.15g}.",
        f"Both targets hold from that size on, as far as the search looked: {plan.checked_to:,}.",
        f"Prior: {describe_prior(prior)}.",
    ]
    print("\n".join(textwrap.fill(each, WIDTH, subsequent_indent="  ") for each in paragraphs))
    return 0

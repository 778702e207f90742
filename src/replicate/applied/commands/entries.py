"""The models that the commands know, and all that is particular to each of them."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from replicate.applied.commands.datafile import Sample
from replicate.applied.commands.datafile.cells import Kind
from replicate.applied.models.correlation import Correlation
from replicate.applied.models.estimate import Estimate
from replicate.applied.models.poisson import Poisson
from replicate.applied.models.t_test import TTest
from replicate.core.distributions.priors import LINE
from replicate.core.inference.model import BaseModel
from replicate.core.models.bernoulli import Bernoulli
from replicate.core.models.location_scale import NormalLocationScale
from replicate.core.models.normal_location import NormalLocation

Options = dict[str, dict[str, Any]]
"""Some options by name, each with its arguments to `add_argument`."""


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The value of each of these options that the user gave, by name."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def _one_for_each_group(
    model: Any, sample: Sample, arguments: argparse.Namespace
) -> list[BaseModel]:
    known = given(arguments, "sd")
    return [
        model.from_sample(group.values, **known)
        if group.beside is None
        else model.from_sample(group.values, group.beside)
        for group in sample.groups
    ]


def _t_test(model: Any, sample: Sample, arguments: argparse.Namespace) -> list[BaseModel]:
    values = [group.values for group in sample.groups]
    return [model.from_sample(*values, **given(arguments, "test_value"))]


def _estimate(model: Any, sample: Sample, arguments: argparse.Namespace) -> list[BaseModel]:
    if len(sample.groups) == 1:
        return [model.from_sample(sample.groups[0].values, exposure=sample.groups[0].beside)]
    first, second = sample.groups
    exposure = None if first.beside is None else (first.beside, second.beside)
    by = arguments.compare or "difference"
    return [model.from_sample(first.values, second.values, by, exposure)]


def _refuse_sd(_: str) -> None:
    raise argparse.ArgumentTypeError("give the sample's --variance, which is the sd squared")


_ANY = "or any continuous scipy.stats distribution"
_N, _MEAN = {"n": "the sample size"}, {"mean": "the sample mean"}


@dataclass(frozen=True)
class Entry:
    """How the command presents a model.

    Attributes
    ----------
    about, priors
        Its help, and that of its `--prior`.
    statistics
        The help of each option that gives its data as a summary. All are needed.
    cells
        What a file's `--column` holds.
    columns
        The options that name its other columns.
    contrasts
        The choices for `--compare`.
    joint
        Whether one model takes both groups, so that they do not each get a prior.
    known
        The help of each value that the model takes as known, with or without data.
    totals
        Those of its `columns` that without a file give a total, which is then needed.
    summary_options, file_options
        Any further options for its data, as a summary and from a file.
    from_sample
        What makes its models from the groups that were read.
    takes_normal_gamma
        Whether its prior is that, and no SciPy distribution.
    unit
        What the size of a plan counts, or None if it cannot be planned.
    two_groups
        Whether a plan may have two groups.
    group_unit
        What then follows the size of each.
    """

    model: Any
    about: str
    priors: str
    statistics: dict[str, str]
    cells: Kind = "numbers"
    columns: tuple[str, ...] = ("minus", "by")
    contrasts: tuple[str, ...] = ("difference", "ratio")
    joint: bool = False
    known: dict[str, str] = field(default_factory=dict)
    totals: tuple[str, ...] = ()
    summary_options: Options = field(default_factory=dict)
    file_options: Options = field(default_factory=dict)
    from_sample: Callable[[Any, Sample, argparse.Namespace], list[BaseModel]] = _one_for_each_group
    takes_normal_gamma: bool = False
    unit: str | None = "values"
    two_groups: bool = False
    group_unit: str = ""

    @property
    def space(self) -> tuple[float, float]:
        """The least and the greatest value of its parameter."""
        return getattr(self.model, "support", LINE)


MODELS = {
    "t-test": Entry(
        TTest,
        "an effect size, from one sample, pairs or two groups",
        f'"cauchy(0, 0.707)" {_ANY}',
        {"n": "the size of the sample or the first group", "t": "the t statistic"},
        contrasts=(),
        joint=True,
        summary_options={"n2": {"type": float, "help": "the size of the second group"}},
        file_options={
            "test-value": {
                "type": float,
                "metavar": "VALUE",
                "help": "the mean or difference, in the data's units, that stands for no effect",
            }
        },
        from_sample=_t_test,
        unit="values or pairs",
        two_groups=True,
    ),
    "bernoulli": Entry(
        Bernoulli,
        "a probability of success",
        f'"beta(A, B)" {_ANY} on 0 to 1',
        _N | {"successes": "the number of successes"},
        "outcomes",
        ("by", "trials", "failures"),
        ("difference", "ratio", "odds-ratio"),
        two_groups=True,
    ),
    "poisson": Entry(
        Poisson,
        "a rate of events",
        f'"gamma(SHAPE, scale=SCALE)" {_ANY} on the positive numbers',
        {"events": "the total number of events"},
        "counts",
        ("exposure", "by"),
        totals=("exposure",),
        unit="units of exposure",
        two_groups=True,
        group_unit=" units of exposure",
    ),
    "estimate": Entry(
        Estimate,
        "anything with an estimate and a standard error, or a mean or rate of any spread",
        f'"norm(MEAN, SD)", for a ratio "lognorm(SD)", {_ANY}',
        {"estimate": "the estimate", "se": "its standard error, or with --log that of its log"},
        columns=("minus", "exposure", "by"),
        joint=True,
        summary_options={
            "interval": {
                "type": float,
                "nargs": 2,
                "metavar": ("LOW", "HIGH"),
                "help": "a confidence interval, in place of --se",
            },
            "level": {"type": float, "help": "that of the interval (default 0.95)"},
            "df": {"type": float, "help": "the degrees of freedom (default infinite)"},
            "log": {
                "action": "store_const",
                "const": True,
                "help": "it is a hazard, odds or rate ratio, and so are the prior and the "
                "hypothesis",
            },
        },
        from_sample=_estimate,
        unit=None,
    ),
    "correlation": Entry(
        Correlation,
        "a correlation",
        f'"uniform(-1, 2)", which runs from -1 to 1, {_ANY} within that range',
        {"n": "the number of pairs", "r": "the sample correlation"},
        columns=("with",),
        contrasts=(),
        joint=True,
        unit="pairs",
    ),
    "normal-location": Entry(
        NormalLocation,
        "a normal mean, with the standard deviation known",
        f'"norm(MEAN, SD)", "cauchy(0, 0.707)" {_ANY}',
        _N | _MEAN,
        known={"sd": "the known standard deviation of one observation"},
    ),
    "location-scale": Entry(
        NormalLocationScale,
        "a normal mean and variance",
        '"normal_gamma(MEAN, TAU2, SHAPE, RATE)"',
        _N | _MEAN | {"variance": "the sample variance, with divisor n - 1"},
        summary_options={"sd": {"type": _refuse_sd, "help": argparse.SUPPRESS}},
        takes_normal_gamma=True,
        unit=None,
    ),
}

"""The models that the command knows, and the options that its subcommands share."""

import argparse
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import replicate as rb
from replicate.applied.commands._parsing import parse_prior
from replicate.applied.commands.datafile.cells import Kind

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    """

    model: Any
    about: str
    priors: str
    statistics: dict[str, str]
    cells: Kind = "numbers"
    columns: tuple[str, ...] = ("minus", "by")
    contrasts: tuple[str, ...] = ("difference", "ratio")
    joint: bool = False


MODELS = {
    "t-test": Entry(
        rb.TTest,
        "an effect size, from one sample, pairs or two groups",
        f'"cauchy(0, 0.707)" {_ANY}',
        {"n": "the size of the sample or the first group", "t": "the t statistic"},
        contrasts=(),
        joint=True,
    ),
    "bernoulli": Entry(
        rb.Bernoulli,
        "a probability of success",
        f'"beta(A, B)" {_ANY} on 0 to 1',
        _N | {"successes": "the number of successes"},
        "outcomes",
        ("by", "trials", "failures"),
        ("difference", "ratio", "odds-ratio"),
    ),
    "poisson": Entry(
        rb.Poisson,
        "a rate of events",
        f'"gamma(SHAPE, scale=SCALE)" {_ANY} on the positive numbers',
        {"events": "the total number of events"},
        "counts",
        ("exposure", "by"),
    ),
    "estimate": Entry(
        rb.Estimate,
        "anything with an estimate and a standard error, or a mean or rate of any spread",
        f'"norm(MEAN, SD)", for a ratio "lognorm(SD)", {_ANY}',
        {"estimate": "the estimate", "se": "its standard error, or with --log that of its log"},
        columns=("minus", "exposure", "by"),
        joint=True,
    ),
    "correlation": Entry(
        rb.Correlation,
        "a correlation",
        f'"uniform(-1, 2)", which runs from -1 to 1, {_ANY} within that range',
        {"n": "the number of pairs", "r": "the sample correlation"},
        columns=("with",),
        contrasts=(),
        joint=True,
    ),
    "normal-location": Entry(
        rb.NormalLocation,
        "a normal mean, with the standard deviation known",
        f'"norm(MEAN, SD)", "cauchy(0, 0.707)" {_ANY}',
        _N | _MEAN,
    ),
    "location-scale": Entry(
        rb.NormalLocationScale,
        "a normal mean and variance",
        '"normal_gamma(MEAN, TAU2, SHAPE, RATE)"',
        _N | _MEAN | {"variance": "the sample variance, with divisor n - 1"},
    ),
}


def for_each_model(
    parser: argparse.ArgumentParser, names: list[str], purpose: str
) -> Iterator[tuple[Entry, argparse.ArgumentParser]]:
    """A parser for each model, which already has the options that are not about data."""
    models = parser.add_subparsers(dest="model", required=True, title="models")
    for name in names:
        entry = MODELS[name]
        sub = models.add_parser(name, help=entry.about, description=f"{purpose} {entry.about}.")
        sub._negative_number_matcher = re.compile(r"-\.?\d")  # argparse takes -1e-3 for an option
        sub.add_argument("--prior", required=True, action="extend", nargs="+", help=entry.priors)
        if entry.model is rb.NormalLocation:
            known = "the known standard deviation of one observation"
            sub.add_argument("--sd", type=float, required=True, help=known)
        yield entry, sub
        output = sub.add_argument_group("the output")
        output.add_argument("--json", action="store_true", help="print the numbers as JSON")
        output.add_argument("--plot", type=_image, metavar="FILE", help="save a .png, .svg or .pdf")


def priors(arguments: argparse.Namespace, count: int) -> list[object]:
    """A prior for each of `count` models. Two may come in one option, split by a semicolon."""
    texts = [text for given in arguments.prior for text in given.split(";")]
    if len(texts) not in (1, count):
        raise ValueError(
            f"--prior has {len(texts)} values: give one{', or one for each group' * (count > 1)}, "
            "in quotes"
        )
    parsed = [parse_prior(text) for text in texts]
    for text, prior in zip(texts, parsed, strict=True):
        if (arguments.model == "location-scale") != isinstance(prior, rb.NormalGamma):
            raise ValueError(
                f"--prior {text!r} is the wrong kind of prior for {arguments.model}: give "
                f"{MODELS[arguments.model].priors}"
            )
    return parsed * (count // len(parsed))


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The value of each of these options that the user gave, by name."""
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def save(path: Path | None, draw: Callable[["Figure"], object]) -> None:
    if path is not None:
        from matplotlib.figure import Figure

        from replicate.plots import style

        with style():
            draw(figure := Figure())
            figure.savefig(path, dpi=150)


def _image(text: str) -> Path:
    if Path(text).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"{text}: end the name in .png, .svg or .pdf")
    return Path(text)

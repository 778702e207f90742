"""The options that `check` and `plan` share."""

import argparse
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from replicate.applied.commands.entries import MODELS, Entry
from replicate.applied.commands.parsing import parse_prior
from replicate.core.distributions.normal_gamma import NormalGamma

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
        for option, meaning in entry.known.items():
            sub.add_argument(f"--{option}", type=float, required=True, help=meaning)
        yield entry, sub
        output = sub.add_argument_group("the output")
        output.add_argument("--json", action="store_true", help="print the numbers as JSON")
        output.add_argument("--plot", type=_image, metavar="FILE", help="save a .png, .svg or .pdf")


def priors(arguments: argparse.Namespace, count: int) -> list[object]:
    """A prior for each of `count` models. Two may come in one option, split by a semicolon."""
    texts = [text for given in arguments.prior for text in given.split(";")]
    if len(texts) not in (1, count):
        wanted = "one" if count == 1 else "one, or one for each group"
        raise ValueError(f"--prior has {len(texts)} values: give {wanted}, in quotes")
    entry = MODELS[arguments.model]
    space = (0, math.inf) if getattr(arguments, "log", False) else entry.space
    parsed = [parse_prior(text, space) for text in texts]
    for text, prior in zip(texts, parsed, strict=True):
        if isinstance(prior, NormalGamma) != entry.takes_normal_gamma:
            raise ValueError(
                f"--prior {text!r} is the wrong kind of prior for {arguments.model}: give "
                f"{entry.priors}"
            )
    return parsed * (count // len(parsed))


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

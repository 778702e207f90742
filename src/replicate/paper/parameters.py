"""The example notebooks' parameters, which papermill itself does not check."""

import ast
import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from replicate.paper import text
from replicate.paper.parts import PARTS, Pair, PaperPrior, Values

STATISTICS = {
    "normal_location": ("n", "mean", "sd"),
    "bernoulli": ("n", "successes"),
    "location_scale": ("n", "mean", "variance"),
}
SIGNED = ("mean", "prior_mean", "rival_mean", "successes", "hypothesis")  # all others are positive


@dataclass(frozen=True)
class Parameters:
    """An example notebook's parameters, checked."""

    samples: list[Values]
    prior: Values
    directions: dict[str, list[Pair]]  # the user's rivals, by the name of the part
    hypothesis: float
    variance_hypothesis: float | None
    output_dir: Path | None

    @property
    def labels(self) -> list[str]:
        """The samples' statistics, with n and sd only where they tell the samples apart."""
        varying = [key for key in ("n", "sd") if len({s.get(key) for s in self.samples}) > 1]
        return [text.describe(sample, also=varying) for sample in self.samples]

    @property
    def statistics(self) -> list[NDArray[np.float64]]:
        """Each statistic as an array, with an entry for each sample."""
        return [np.array([sample[name] for sample in self.samples]) for name in self.samples[0]]

    def rivals(self, name: str, papers: Sequence[Pair]) -> list[Pair]:
        """The user's rivals, or else the paper's, placed around this prior as around its own."""
        part, prior = PARTS[name], self.prior

        def move(name: str, value: float) -> float:
            if name != "prior_mean":
                return float(value * prior[name] / part.prior[name])
            scale = prior.get("prior_rate", 1) / prior.get("prior_shape", 1)
            sd = float(f"{math.sqrt(prior[part.varied[1]] * scale):.2g}")  # for tidy tables
            return float(prior[name] + (value - part.prior[name]) * sd)

        return self.directions.get(name) or [tuple(map(move, part.varied, q)) for q in papers]


def read_output_dir(namespace: Values, others: Collection[str] = ()) -> Path | None:
    """A notebook's `output_dir`, after refusing any injected name that is not among `others`."""
    known = [*others, "output_dir"]
    injected = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters\n")]
    for node in ast.walk(ast.parse(injected[-1] if injected else "")):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id not in known:
            raise ValueError(f"{node.id} is not a parameter: use one of {', '.join(known)}")
    folder = namespace["output_dir"]
    if folder is not None and not (isinstance(folder, str | Path) and folder):
        raise ValueError(f"output_dir={folder!r} is not a path: give one, or None")
    return Path(folder).expanduser() if folder else None


def read_settings(namespace: Values, *names: str) -> tuple[list[float], Path | None]:
    """The parameters of a notebook that has only single numbers, checked; and its `output_dir`."""
    out = read_output_dir(namespace, names)
    numbers = {name: _number(name, namespace[name]) for name in names}
    if numbers.get("epsilon", 0) >= 1:
        raise ValueError(f"epsilon={numbers['epsilon']} is not a weight: give a number below 1")
    return list(numbers.values()), out


def read_parameters(notebook: str, namespace: Values) -> Parameters:
    """Check an example notebook's parameters, and fill in those left at None."""
    parts = [part for part in PARTS.values() if part.notebook == notebook]
    statistics = STATISTICS[notebook]
    names = [*statistics, *parts[0].prior, "directions", "hypothesis"]
    if notebook == "location_scale":
        names.append("variance_hypothesis")
    out = read_output_dir(namespace, names)
    prior = {name: _number(name, namespace[name]) for name in parts[0].prior}
    hypothesis = namespace["hypothesis"]
    if hypothesis is None and notebook == "bernoulli":
        hypothesis = prior["prior_alpha"] / sum(prior.values())
    variance = None
    if notebook == "location_scale":
        given = namespace["variance_hypothesis"]
        typical = prior["prior_rate"] / prior["prior_shape"]
        variance = _number("variance_hypothesis", typical if given is None else given)
    return Parameters(
        _samples({name: _literal(namespace[name]) for name in statistics}),
        prior,
        _directions(_literal(namespace["directions"]), parts),
        _number("hypothesis", prior["prior_mean"] if hypothesis is None else hypothesis),
        variance,
        out,
    )


def _literal(value: object) -> object:
    """A parameter as Python would read it, since papermill passes lists and 1e-2 as text."""
    if isinstance(value, str):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _number(name: str, given: object, label: str = "") -> float:
    """A parameter as a finite float, which must be positive unless its name is in `SIGNED`."""
    value = _literal(given)
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise ValueError(f"{label or name}={given!r} is not a finite number: give one, such as 2.5")
    if name not in SIGNED and value <= 0:
        raise ValueError(f"{label or name}={given!r} is not positive: give a number above 0")
    return float(value)


def _samples(statistics: Values) -> list[Values]:
    """The statistics of each sample, from one number or one list for each statistic."""
    lists = {name: v if isinstance(v, list | tuple) else [v] for name, v in statistics.items()}
    lengths = {name: len(values) for name, values in lists.items()}
    count = max(lengths.values())
    if not set(lengths.values()) <= {1, count}:
        raise ValueError(f"the lengths {lengths} differ: give one number, or one for each sample")
    return [
        {name: _number(name, values[i % len(values)]) for name, values in lists.items()}
        for i in range(count)
    ]


def _directions(given: object, parts: list[PaperPrior]) -> dict[str, list[Pair]]:
    """The user's rival priors, by the name of the part of the prior that they vary."""
    names = [part.name for part in parts]
    by_part = {} if given is None else {names[0]: given} if len(names) == 1 else given
    if not isinstance(by_part, dict) or not by_part.keys() <= set(names):
        raise ValueError(f"directions={given!r} is not a dictionary with keys among {names}")
    return {name: _pairs(PARTS[name], pairs) for name, pairs in by_part.items()}


def _pairs(part: PaperPrior, pairs: Any) -> list[Pair]:
    """The two hyperparameters of each rival, checked."""
    filled = isinstance(pairs, list | tuple) and len(pairs) > 0
    if not filled or not all(isinstance(p, list | tuple) and len(p) == 2 for p in pairs):
        raise ValueError(f"directions={pairs!r} is not a list of pairs [{', '.join(part.symbols)}]")
    labels = [f"directions: {symbol}" for symbol in part.symbols]
    return [tuple(map(_number, part.varied, pair, labels)) for pair in pairs]

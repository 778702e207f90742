"""The example notebooks' parameters, which papermill itself does not check."""

import ast
import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from replicate.paper import text
from replicate.paper.parts import PARTS, Part, Values
from replicate.paper.published import read_claims

STATISTICS = {
    "normal_location": ("n", "mean", "sd"),
    "bernoulli": ("n", "successes"),
    "location_scale": ("n", "mean", "variance"),
}
SIGNED = ("mean", "prior_mean", "successes", "hypothesis")  # every other number must be positive


@dataclass(frozen=True)
class Parameters:
    notebook: str
    samples: list[Values]
    prior: Values
    directions: dict[str, list[tuple[float, ...]]]  # by the name of the part
    hypothesis: float
    output_dir: Path | None

    @property
    def labels(self) -> list[str]:
        """The samples' statistics, with n and sd only where they tell the samples apart."""
        varying = [key for key in ("n", "sd") if len({s.get(key) for s in self.samples}) > 1]
        return [text.describe(sample, also=varying) for sample in self.samples]


def refuse_unknown(namespace: Values, known: Collection[str]) -> None:
    """Raise if papermill injected a name that the notebook does not use."""
    injected = [cell for cell in namespace.get("In", []) if cell.startswith("# Parameters\n")]
    for node in ast.walk(ast.parse(injected[-1] if injected else "")):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id not in known:
            raise ValueError(f"{node.id} is not a parameter: use one of {', '.join(known)}")


def read_parameters(notebook: str, namespace: Values) -> Parameters:
    """Check a notebook's parameters, and fill in those left at None."""
    parts = [part for part in PARTS.values() if part.notebook == notebook]
    statistics = STATISTICS[notebook]
    known = [*statistics, *parts[0].prior, "directions", "hypothesis", "output_dir"]
    refuse_unknown(namespace, known)
    prior = {name: _number(name, namespace[name]) for name in parts[0].prior}
    hypothesis = namespace["hypothesis"]
    if hypothesis is None:
        hypothesis = prior.get("prior_mean")
    return Parameters(
        notebook,
        _samples({name: _literal(namespace[name]) for name in statistics}),
        prior,
        _directions(_literal(namespace["directions"]), parts, prior),
        _number("hypothesis", hypothesis),
        folder(namespace["output_dir"]),
    )


def folder(output_dir: object) -> Path | None:
    if output_dir is None:
        return None
    if not isinstance(output_dir, str | Path) or not output_dir:
        raise ValueError(f"output_dir={output_dir!r} is not a path: give one, or None")
    return Path(output_dir).expanduser()


def _literal(value: Any) -> Any:
    """`papermill -p` passes a list as text."""
    if isinstance(value, str):
        with suppress(ValueError, SyntaxError):
            if value.lstrip().startswith(("[", "{")):
                return ast.literal_eval(value)
    return value


def _number(name: str, value: Any, label: str = "") -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{label or name}={value!r} is not a finite number: give one, such as 2.5")
    if name not in SIGNED and value <= 0:
        raise ValueError(f"{label or name}={value!r} is not positive: give a number above 0")
    return float(value)


def _samples(statistics: Values) -> list[Values]:
    lists = {name: v if isinstance(v, list | tuple) else [v] for name, v in statistics.items()}
    lengths = {name: len(values) for name, values in lists.items()}
    count = max(lengths.values())
    if not set(lengths.values()) <= {1, count}:
        raise ValueError(f"the lengths {lengths} differ: give one number, or one for each sample")
    return [
        {name: _number(name, values[i % len(values)]) for name, values in lists.items()}
        for i in range(count)
    ]


def _directions(given: Any, parts: list[Part], prior: Values) -> dict[str, list[tuple[float, ...]]]:
    names = [part.name for part in parts]
    by_part = {} if given is None else {names[0]: given} if len(names) == 1 else given
    if not isinstance(by_part, dict) or not by_part.keys() <= set(names):
        raise ValueError(f"directions={given!r} is not a dictionary with keys among {names}")
    return {
        part.name: _pairs(part, by_part[part.name]) if part.name in by_part else _moved(part, prior)
        for part in parts
    }


def _pairs(part: Part, pairs: Any) -> list[tuple[float, ...]]:
    filled = isinstance(pairs, list | tuple) and len(pairs) > 0
    if not filled or not all(isinstance(p, list | tuple) and len(p) == 2 for p in pairs):
        raise ValueError(f"directions={pairs!r} is not a list of pairs [{', '.join(part.symbols)}]")
    labels = [f"directions: {symbol}" for symbol in part.symbols]
    return [tuple(map(_number, part.varied, pair, labels)) for pair in pairs]


def _moved(part: Part, prior: Values) -> list[tuple[float, ...]]:
    """The paper's directions, placed around this prior as they are around the paper's."""

    def move(name: str, value: float) -> float:
        if part.name == "bernoulli":  # a proportion has one scale
            return value
        if name != "prior_mean":
            return float(value * prior[name] / part.prior[name])
        variance = prior[part.varied[1]] * prior.get("prior_rate", 1) / prior.get("prior_shape", 1)
        sd = float(f"{math.sqrt(variance):.2g}")  # round, for the sake of the tables
        return float(prior[name] + (value - part.prior[name]) * sd)

    printed = dict.fromkeys(c.direction for c in read_claims() if c.part is part and c.direction)
    return [tuple(map(move, part.varied, direction)) for direction in printed]

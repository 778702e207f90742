"""Draws as users hold them, turned into flat arrays with the chains end to end."""

from typing import Any

import numpy as np

from replicate import arguments
from replicate.numerics.arrays import Array

FEWEST_DRAWS = 200
SAMPLE_DIMENSIONS = ("chain", "draw", "sample")


def is_container(source: Any) -> bool:
    """An InferenceData, a DataTree, or any other mapping of names to draws."""
    return hasattr(source, "keys") and getattr(source, "ndim", None) != 1


def elements(source: Any, group: str, var_name: str | None) -> dict[str, Any]:
    """The draws of a variable, by name: "mu", or "theta[0]", "theta[1]" and so on for a vector."""
    name = var_name or "the parameter"
    if is_container(source):
        if group not in source and ("posterior" in source or "prior" in source):
            raise ValueError(f"{group} has no group {group!r}: sample it, or give it another way")
        variables = source[group] if group in source else source  # noqa: SIM401
        name = name if name in variables else name.partition("[")[0]
        if name not in variables:
            names = ", ".join(map(str, getattr(variables, "data_vars", variables)))
            raise ValueError(f"var_name={var_name!r} is not in the {group}: give one of {names}")
        source = variables[name]
    dimensions = getattr(source, "dims", ())
    sample = [each for each in SAMPLE_DIMENSIONS if each in dimensions]
    others = [each for each in dimensions if each not in sample]
    if not sample:
        return {name: source}
    values = source.transpose(*others, *sample).to_numpy()
    labels, found = [source[each].to_numpy() for each in others], {}
    for index in np.ndindex(*map(len, labels)):
        label = ", ".join(str(axis[i]) for axis, i in zip(labels, index, strict=True))
        found[f"{name.partition('[')[0]}[{label}]" if others else name] = values[index].ravel()
    if "[" not in (var_name or "") or (name == var_name and not others):
        return found
    if var_name not in found:
        raise ValueError(f"var_name={var_name!r} is no element: give one like {min(found)!r}")
    return {str(var_name): found[str(var_name)]}


def flat(name: str, source: Any) -> Array:
    """The finite draws of one quantity, from an array of draws or of chains by draws."""
    draws = arguments.numbers(name, source)
    if draws.ndim > 2 or (draws.ndim == 2 and draws.shape[0] > draws.shape[1] > 1):
        raise ValueError(
            f"{name} has shape {draws.shape}: give draws, or chains by draws, of one quantity "
            "(select one element of a vector, or transpose draws by chains)"
        )
    if draws.size < FEWEST_DRAWS:
        raise ValueError(f"{name} has too few draws, {draws.size}: give {FEWEST_DRAWS} or more")
    remedy = "every draw must be a finite number, so find out why the sampler gave this one"
    limit = arguments.LARGEST
    return np.ravel(arguments.within(f"a draw of {name}", draws, -limit, limit, remedy))


def require_continuous(name: str, draws: Array) -> None:
    """Refuse draws that have no density to estimate."""
    _, counts = np.unique(draws[:: 1 + draws.size // 20_000], return_counts=True)
    if counts.size < 50 or counts.max() > counts.sum() / 10:
        raise ValueError(
            f"{name} takes {counts.size} distinct values, one of them in "
            f"{counts.max() / counts.sum():.0%} of the draws, so it has no density: give "
            "unrounded draws from chains that move or, for a discrete quantity, a discrete prior"
        )


def looks_discrete(draws: Array) -> bool:
    """Whether independent draws are whole numbers, or nearly all repeats."""
    some = draws[:: 1 + draws.size // 20_000]
    return bool((some == np.rint(some)).all()) or np.unique(some).size < some.size / 20


def apparent_support(*samples: Array) -> tuple[float, float]:
    """The line, the positive half-line or the unit interval: the least that holds the draws."""
    if min(draws.min() for draws in samples) < 0:
        return -np.inf, np.inf
    return 0.0, 1.0 if max(draws.max() for draws in samples) <= 1 else np.inf

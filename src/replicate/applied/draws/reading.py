"""Draws as users hold them, turned into a table of chains by draws for each scalar."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from replicate.applied.draws.chains import FEWEST_DRAWS
from replicate.core import arguments
from replicate.core.numerics.arrays import Array, Indices

if TYPE_CHECKING:
    from pandas import DataFrame
    from xarray import DataArray

Variables = Mapping[str, object]
UNNAMED = "the parameter"
LABELS = ("chain", "chain__", ".chain"), ("draw", "draw__", ".draw", "sample")


def is_container(source: object) -> TypeGuard[Variables]:
    """An InferenceData, a DataTree, a DataFrame, or any other mapping of names to draws."""
    return hasattr(type(source), "keys") and not hasattr(type(source), "to_frame")


def variables(source: object, group: str, name: str | None) -> Variables:
    """A container's variables in a group, or else the source itself under the name."""
    if not is_container(source):
        return {stem(name or UNNAMED): source}
    if group in source and is_container(inner := source[group]):
        source = inner
    elif "posterior" in source or "prior" in source:
        raise ValueError(f"{group} has no group {group!r}: sample it, or give it another way")
    if _is_pandas(source) and (labels := [each for each in sum(LABELS, ()) if each in source]):
        return dict(source.set_index(labels))
    return getattr(source, "data_vars", source)


def prior_group(fit: object) -> Variables:
    """The prior draws that came with a fit, if any did."""
    grouped = is_container(fit) and "posterior" in fit and "prior" in fit
    return variables(fit, "prior", None) if grouped else {}


def divergences(fit: object) -> int:
    """How many of the sampler's transitions diverged, if the fit says."""
    if not is_container(fit):
        return 0
    stats = variables(fit, "sample_stats", None) if "sample_stats" in fit else fit
    names = [name for name in ("diverging", "divergent__") if name in stats]
    return int(np.sum(np.asarray(stats[names[0]]))) if names else 0


def elements(held: Variables, group: str, name: str | None) -> dict[str, Array]:
    """The scalars that a name selects: "mu", or "theta[0]", "theta[1]" and so on for "theta"."""
    wanted, found = name or UNNAMED, dict[str, Array]()
    for key in [wanted] if wanted in held else [k for k in held if stem(k) == stem(wanted)]:
        found |= _split(key, held[key], group)
    if not found:
        names = ", ".join(dict.fromkeys(map(stem, held)))
        raise ValueError(f"var_name={name!r} is not in the {group}: give one of {names}")
    if wanted == stem(wanted) or wanted in held:
        return found
    if same := [key for key in found if key.replace(" ", "") == wanted.replace(" ", "")]:
        return {same[0]: found[same[0]]}
    raise ValueError(
        f"var_name={name!r} is no element of the {group}: give one like {next(iter(found))!r}. "
        "An array without labels is read as draws, or chains by draws, and then elements"
    )


def stem(name: str) -> str:
    return str(name).partition("[")[0]


def _split(name: str, source: object, group: str) -> dict[str, Array]:
    """Labels decide the axes. Without them, the first is the chain if it is too short for draws."""
    values = given = np.atleast_1d(arguments.numbers(group, source))
    order, axes, most_chains = [], [], np.inf if name == UNNAMED else FEWEST_DRAWS
    if _is_xarray(source) and (marks := _labels({*source.coords, *source.dims})):
        labels = [source[mark].variable for mark in marks]
        sizes = {dim: size for label in labels for dim, size in label.sizes.items()}
        order = [label.values.ravel() for label in labels]
        if len(sizes) > 1:  # they are two axes, and not stacked on one
            order = [each.ravel() for each in np.meshgrid(*order, indexing="ij")]
        order = [each for each in order if each.size > 1]
        axes = [source[dim].values for dim in source.dims if dim not in sizes]
        values = np.moveaxis(values, source.get_axis_num(sizes), range(len(sizes)))
        values = values.reshape(-1, *map(len, axes))
    elif _is_pandas(source):
        order = [np.array(source.index.get_level_values(m)) for m in _labels({*source.index.names})]
    elif values.ndim > 1 and len(values) < min(values.shape[1], most_chains):
        order = list(np.indices(values.shape[:2]).reshape(2, -1))
        values = values.reshape(-1, *values.shape[2:])
    if name == UNNAMED and not axes:
        if values.size > len(values):
            raise ValueError(
                f"{group} has shape {given.shape}: give draws, or chains by draws, of one "
                "quantity. If the axes are draws and then chains, as from emcee's get_chain() or "
                "CmdStanPy's draws(), give np.swapaxes(draws, 0, 1); and for a vector, a var_name"
            )
        values = values.ravel()
    rows, found = _rows(order, len(values), group), {}
    for index in np.ndindex(values.shape[1:]):
        label = [axis[i] for axis, i in zip(axes, index, strict=True)] if axes else index
        found[f"{name}[{', '.join(map(str, label))}]" if index else name] = values[:, *index][rows]
    return found


def _labels(present: set[object]) -> list[str]:
    """The names of the chain and the draw, as far as there are any."""
    return [found[0] for names in LABELS if (found := [each for each in names if each in present])]


def _rows(order: list[Array], size: int, group: str) -> Indices:
    """The places of the draws, as chains by draws. Chains of unequal length are evened out."""
    rows = np.lexsort(order[::-1]) if order else np.arange(size)
    if len(order) < 2:
        return rows[None]
    new_chain, new_draw = (each[rows[1:]] != each[rows[:-1]] for each in order)
    if not (new_chain | new_draw).all():
        raise ValueError(f"{group} repeats a chain and draw: give each quantity its own column")
    chains = 1 + new_chain.sum()
    return rows[size % chains :].reshape(chains, -1)


def _is_xarray(source: object) -> TypeGuard["DataArray"]:
    return hasattr(type(source), "dims")


def _is_pandas(source: object) -> TypeGuard["DataFrame"]:
    return hasattr(type(source), "iloc")

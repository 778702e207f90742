"""The figure of the evidence against the prior's width, with the widths that conflict shaded."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from replicate.core.display import times_as_wide
from replicate.core.inference import hypotheses
from replicate.core.inference.conflict import THRESHOLD
from replicate.core.inference.parts import GROUPS
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array, Function, quiet
from replicate.core.robustness.tipping import Width
from replicate.core.robustness.widening import Widening
from replicate.plots.canvas import COLOURS, key, label, new_figure, ratio_axis, style


@style()
@quiet
def plot_widening(
    family: Widening,
    ax: Axes | None = None,
    value: float | Interval | None = None,
    found: tuple[float | None, float, tuple[str, str]] | None = None,
) -> Axes:
    """The ratio at `value` (by default the estimate) against the width of the prior.

    A report passes what it has `found` already: the tipping point, its threshold and group names.
    """
    ax = ax or new_figure().add_subplot()
    value = float(family.belief.estimate) if value is None else value
    names = family.belief.model.group_names if family.belief.model else GROUPS
    tipping, threshold, names = found or (family.tipping_point(value), THRESHOLD, names)
    ends = min(1 / 4, (tipping or 1) / 2), max(8, (tipping or 1) * 2)
    wanted = np.union1d(np.geomspace(*ends, 25), [1.0, tipping or 1.0])
    factors, logs = _where_defined(lambda some: family.log_ratio(value, some), wanted)
    start = float(logs[factors == 1][0])
    reach = 1.5 * abs(start) + 1.5  # beyond this, the curve no longer bears on the verdict
    height = ratio_axis(ax, min(reach, float(np.abs(logs).max())), most=10)
    ax.semilogx(factors, height(np.clip(logs, -3 * reach, 3 * reach)), color=COLOURS["ratio"])
    ax.axhline(float(height(0.0)), color=COLOURS["guide"], lw=1)
    ax.plot(1, height(start), "o", color=COLOURS["posterior"], label="Your prior")
    whose = family.part.describe_prior(names)
    title = f"No width shown of the {whose} overturns the evidence"
    if tipping is not None:
        ax.plot(tipping, height(0.0), "D", color=COLOURS["observed"], label="Tipping point")
        title = f"A {whose} {times_as_wide(tipping)} overturns the evidence"
        if Width(family, tipping).conflicts(threshold):
            title += ", but conflicts"
    marks = np.union1d(np.r_[factors[::3], factors[-1]], [1.0, tipping or 1.0])
    for index, (low, high) in enumerate(_conflicting(family, marks, threshold)):
        name = "Conflict" if index == 0 else ""
        ax.axvspan(low, high, 0, 0.82, color=COLOURS["tail"], alpha=0.22, lw=0, label=name)
    bottom, top = height(np.clip([min(logs.min(), -0.1), max(logs.max(), 0.1)], -reach, reach))
    ax.set(xlim=factors[[0, -1]], ylim=(bottom - (top - bottom) / 20, top + (top - bottom) / 3))
    few_decades = factors[-1] / factors[0] < 200
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if few_decades else (1,)))
    ax.xaxis.set_major_formatter(lambda factor, _: f"{factor:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    key(ax)
    subject = "the hypothesis" if found else hypotheses.in_symbols("value", value)
    label(ax, title, "Width, as a multiple of yours", f"Ratio of {subject}")
    return ax


def _conflicting(family: Widening, marks: Array, threshold: float) -> Iterator[tuple[float, float]]:
    """The ranges of widths that conflict, from the marks and from bisection between them."""

    def conflicts(factor: float) -> bool:
        return bool(Width(family, factor).conflicts(threshold))

    edges = [float(marks[0])] if conflicts(marks[0]) else []
    for low, high in pairwise(marks.tolist()):
        if (before := conflicts(low)) != conflicts(high):
            while high > 1.03 * low:
                middle = math.sqrt(low * high)
                low, high = (middle, high) if conflicts(middle) == before else (low, middle)
            edges.append(math.sqrt(low * high))
    return zip(edges[::2], [*edges[1::2], float(marks[-1])], strict=False)


def _where_defined(function: Function, factors: Array) -> tuple[Array, Array]:
    """The factors that have a ratio, and its logs. A widened prior may gain a pole or a limit."""
    with suppress(ValueError, ArithmeticError):
        return factors, np.asarray(function(factors))
    if 1 not in factors and len(factors) < 3:
        return np.empty(0), np.empty(0)
    if len(factors) == 1:
        return factors, np.asarray(function(factors))
    kept, logs = np.hstack([_where_defined(function, half) for half in np.array_split(factors, 2)])
    return kept, logs

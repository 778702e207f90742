"""The figure of the evidence against the prior's width, with the widths that conflict shaded."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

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


class Marked(NamedTuple):
    """What a report has found: any tipping point, or else a width that lowers the grade."""

    tipping: float | None
    lowers: float | None
    threshold: float
    names: tuple[str, str]


@style()
@quiet
def plot_widening(
    family: Widening,
    ax: Axes | None = None,
    value: float | Interval | None = None,
    found: Marked | None = None,
) -> Axes:
    """The ratio at `value` (by default the estimate) against the width of the prior."""
    ax = ax or new_figure().add_subplot()
    value = float(family.belief.estimate) if value is None else value
    names = family.belief.model.group_names if family.belief.model else GROUPS
    marked = found or Marked(family.tipping_point(value), None, THRESHOLD, names)
    tipping, lowers, threshold, names = marked
    mark = tipping or lowers or 1.0
    ends = min(1 / 4, mark / 2), min(max(8, mark * 2), family.widest(value))
    wanted = np.union1d(np.geomspace(*ends, 25), [1.0, mark])
    factors, logs = _where_defined(lambda some: family.log_ratio(value, some), wanted)
    start = float(logs[factors == 1][0])
    reach = 1.5 * abs(start) + 1.5  # beyond this, the curve no longer bears on the verdict
    height = ratio_axis(ax, min(reach, float(np.abs(logs).max())), most=10)
    ax.semilogx(factors, height(np.clip(logs, -3 * reach, 3 * reach)), color=COLOURS["ratio"])
    ax.axhline(float(height(0.0)), color=COLOURS["guide"], lw=1)
    ax.plot(1, height(start), "o", color=COLOURS["posterior"], label="Your prior", clip_on=False)
    whose = family.part.describe_prior(names)
    title = f"The evidence as the {whose} widens"
    if lowers is not None:
        at = height(np.interp(lowers, factors, logs))
        ax.plot(lowers, at, "s", color=COLOURS["observed"], label="Grade falls")
        title = f"A {whose} {times_as_wide(lowers)} lowers the grade"
    if tipping is not None:
        ax.plot(tipping, height(0.0), "D", color=COLOURS["observed"], label="Tipping point")
        title = f"A {whose} {times_as_wide(tipping)} overturns the evidence"
        if Width(family, tipping).conflicts(threshold):
            title += ", but conflicts"
    marks = np.union1d(np.r_[factors[::3], factors[-1]], [1.0, mark])
    for index, (low, high) in enumerate(_conflicting(family, marks, threshold)):
        name = "Conflict" if index == 0 else ""
        ax.axvspan(low, high, 0, 0.82, color=COLOURS["tail"], alpha=0.22, lw=0, label=name)
    bottom, top = height(np.clip([min(logs.min(), -0.1), max(logs.max(), 0.1)], -reach, reach))
    ax.set(xlim=factors[[0, -1]], ylim=(bottom - (top - bottom) / 20, top + (top - bottom) / 3))
    few_decades = factors[-1] / factors[0] < 100
    ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if few_decades else (1,)))
    ax.xaxis.set_major_formatter(lambda factor, _: f"{factor:g}")
    ax.xaxis.set_minor_formatter(NullFormatter())
    key(ax, clear_above=0.82)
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

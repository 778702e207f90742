"""The figure of a belief: the prior and the posterior above their ratio."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from replicate.core.display import from_log, percent, show
from replicate.core.inference.belief import Belief
from replicate.core.inference.results import Interval, Region
from replicate.core.numerics.arrays import Real, quiet
from replicate.plots.canvas import (
    COLOURS,
    Floats,
    bulk,
    capital,
    fill_in,
    key,
    label,
    new_figure,
    peak,
    ratio_axis,
    space_ticks,
    stack,
    style,
)


@style()
@quiet
def plot_belief(
    belief: Belief,
    ax: Axes | None = None,
    value: float | Interval | None = None,
    gamma: float = 0.95,
    parameter: str | None = None,
) -> Axes:
    """Two panels in `ax.child_axes`, with the relative belief region and `value` marked."""
    ax = ax or new_figure(6.4, 4.8).add_subplot()
    upper, lower = stack(ax)
    given = [value.low, value.high] if isinstance(value, Interval) else [value]
    ends = [end for end in given if end is not None and math.isfinite(end)]
    marks, region = [*ends], Region(0)
    title = "The data support the values whose ratio exceeds 1"
    with suppress(ArithmeticError):  # the maximum can lie beyond a set of draws
        estimate = show(belief.estimate, 4 * float(belief.posterior.spread))
        factor = from_log(belief.log_max_ratio, 3 if belief.log_max_ratio < 6.9 else 4)
        title = f"The data support {estimate} most, multiplying belief in it by {factor}"
        marks += [float(belief.estimate)]
    with suppress(ArithmeticError):
        region = belief.credible_region(gamma)
    values = np.asarray(belief.grid(), dtype=float)
    if not belief.discrete:
        values = _shown(belief, values, marks + [end for pair in region.intervals for end in pair])

    _draw_densities(upper, belief, values)
    _draw_ratio(lower, belief, values)
    limits = ax.get_xlim()
    spans = region.intervals or [(point - 0.3, point + 0.3) for point in region.points[:200]]
    for index, pair in enumerate(np.clip(spans, *limits)):
        name = f"{percent(gamma)} relative belief region" if index == 0 else ""
        lower.axvspan(
            pair[0], pair[1], 0, 0.78, color=COLOURS["region"], alpha=0.22, lw=0, label=name
        )
    for panel, name in (upper, "Hypothesis"), (lower, ""):
        if isinstance(value, Interval):
            low, high = np.clip([value.low, value.high], *limits)
            panel.axvspan(low, high, 0.765, 0.78, color=COLOURS["observed"], lw=0, label=name)
            name = ""  # the bar stands for its ends in the legend
        for end in ends:
            panel.axvline(end, 0, 0.78, color=COLOURS["observed"], lw=1, label=name)
    ax.set_xlim(limits)
    space_ticks(ax, belief.discrete)
    for panel in (upper, lower) if spans else (upper,):
        key(panel, 3, clear_above=0.8)
    if parameter is None:
        parameter = belief.model.full_name(belief.parameter) if belief.model else belief.parameter
    label(ax, title, capital(parameter))
    return ax


def _draw_densities(ax: Axes, belief: Belief, values: Floats) -> None:
    curves = dict(zip(("prior", "posterior"), _densities(belief, values), strict=True))
    peaks = [float(np.nanmax(y)) if belief.discrete else peak(values, y) for y in curves.values()]
    top = min(max(peaks), 4 * peaks[1]) or max(peaks)  # a sharp prior must not hide the posterior
    for role, density in curves.items():
        density, dashes = np.minimum(density, 2 * top), "--" if role == "prior" else "-"
        ax.plot(
            values, density, ls=dashes, color=COLOURS[role], label=role.title(), **_line(belief)
        )
        if not belief.discrete:
            ax.fill_between(values, density, color=COLOURS[role], alpha=0.12, lw=0)
    ax.set_ylim(0, 1.35 * top)
    ax.set_ylabel("Probability" if belief.discrete else "Density")


def _draw_ratio(ax: Axes, belief: Belief, values: Floats) -> None:
    logs = _where_known(belief, belief.log_ratio, values)
    logs[belief.prior.logpdf(values) == -np.inf] = np.nan
    largest = float(logs[np.isfinite(logs)].max())
    height, reach = ratio_axis(ax, largest), max(largest, 5.0)
    ax.plot(values, height(np.clip(logs, -2 * reach, largest)), c=COLOURS["ratio"], **_line(belief))
    ax.axhline(float(height(0.0)), color=COLOURS["guide"], lw=1)
    bottom, summit = height([max(-reach, float(np.nanmin(logs))), largest])
    ax.set_ylim(min(bottom, 0), summit + 0.33 * (summit - min(bottom, 0)))
    ax.set_ylabel("Relative belief")


def _densities(belief: Belief, values: Floats) -> tuple[Floats, Floats]:
    """The prior's and the posterior's, held finite at a pole."""
    logs = belief.prior.logpdf(values), _where_known(belief, belief.posterior.logpdf, values)
    return np.exp(np.minimum(logs[0], 300)), np.exp(np.minimum(logs[1], 300))


def _line(belief: Belief) -> dict[str, Any]:
    return {"marker": "o", "ms": 4, "lw": 0.6} if belief.discrete else {}


def _where_known(belief: Belief, function: Callable[[Floats], Real], values: Floats) -> Floats:
    """The function's values, with gaps where a belief from draws has none."""
    known = belief.covers(values)
    heights = np.full(len(values), np.nan)
    heights[known] = function(values[known])
    return heights


def _shown(belief: Belief, grid: Floats, marks: list[float]) -> Floats:
    """The posterior and the marks, and as much of the prior as leaves them legible."""
    prior, posterior = _densities(belief, grid)
    (low, high), marks = bulk(grid, posterior, 0.002), [x for x in marks if math.isfinite(x)]
    room = (high - low) / 6
    low, high = min([low, *(x - room for x in marks)]), max([high, *(x + room for x in marks)])
    prior_low, prior_high = bulk(grid, prior, 0.005)
    if prior_low < high and low < prior_high:
        room = 0.4 * (high - low)
        prior_low, prior_high = max(prior_low, low - room), min(prior_high, high + room)
    # Run on almost to each mark. At an end of the space itself, a density may be infinite.
    near = [mark + (np.clip(mark, grid[0], grid[-1]) - mark) / 1000 for mark in marks]
    grid = np.union1d(grid, np.setdiff1d(near, marks))
    return fill_in(grid, min(low, prior_low), max(high, prior_high))

"""The figure of a check for conflict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from replicate.core.display import from_log, show
from replicate.core.inference.conflict import Check
from replicate.core.numerics.curves import TIE
from replicate.plots.canvas import (
    COLOURS,
    bulk,
    capital,
    fill_in,
    key,
    label,
    new_figure,
    peak,
    space_ticks,
    style,
)

MOST_BARS = 120  # more points than this are drawn as a curve


@style()
def plot_check(
    check: Check, ax: Axes | None = None, name: str | None = None, magnify: bool = False
) -> Axes:
    """The prior predictive of a statistic, with the observed value, or its `name`, and its tail.

    With `magnify`, a tail that is too low to see puts the heights on a log scale.
    """
    ax = ax or new_figure().add_subplot()
    values, logs = (np.asarray(array, dtype=float) for array in check.profile())
    observed = float(check.observed)
    level = np.interp(observed, values, logs) + TIE
    bars = check.discrete and len(values) <= MOST_BARS
    if not bars:
        low, high = bulk(values, np.exp(logs - logs[np.isfinite(logs)].max()), 0.002)
        ends = np.append(values[logs > level], observed)  # of the values that are less surprising
        if check.discrete:  # a vague prior's thin tail must not hide the observation
            high = min(high, 5 * max(ends.max(), float(check.predictive.icdf(0.95))))
        margin = 0.06 * (max(high, ends.max()) - min(low, ends.min()))
        low, high = min(low, ends.min() - margin), max(high, ends.max() + margin)
        shown = fill_in(values, low, high)
        values, logs = shown, np.interp(shown, values, logs)
    density, tail, unseen = np.exp(logs), logs <= level, ""

    dark = "Tail probability"
    if bars:
        width = 0.8 * np.diff(values).min(initial=np.ptp(values) or 1.0)
        ax.bar(values[~tail], density[~tail], width, color=COLOURS["prior"], alpha=0.5)
        ax.bar(values[tail], density[tail], width, color=COLOURS["tail"], label=dark)
        top = density.max()
        values, tail = (values[:, None] + [-width / 1.6, width / 1.6]).ravel(), tail.repeat(2)
    else:
        top = density.max() if check.discrete else peak(values, density)
        density = np.minimum(density, 2 * top)
        beyond = check.predictive.cdf(values[0] - check.discrete) + check.predictive.ccdf(
            values[-1]
        )
        if beyond > max(0.2, check.tail_probability / 2):
            unseen = ", most of it off this axis"
        ax.plot(values, density, color=COLOURS["prior"])
        ax.fill_between(values, density, where=tail, color=COLOURS["tail"], lw=0, label=dark)
    band: dict[str, Any] = {
        "color": COLOURS["tail"],
        "alpha": 0.1,
        "lw": 0,
        "label": "At least as surprising",
    }
    ax.fill_between(values, 1.1 * top, where=tail, **band)
    space_ticks(ax, bars)
    name = name or (from_log(observed, 3) if check.in_logs else show(observed, np.ptp(values), 3))
    if check.in_logs:
        ticks = LogLocator(
            subs=(1, 1.2, 1.5, 2, 3, 5, 6, 8) if np.ptp(values) < 2.5 else (1, 2, 5), numticks=9
        )
        ratios = np.asarray(ticks.tick_values(*np.exp(np.clip(values[[0, -1]], -700, 700))))
        shown = ratios[(values[0] <= np.log(ratios)) & (np.log(ratios) <= values[-1])]
        shown = shown[:: 1 + len(shown) // 6]
        ax.set_xticks(np.log(shown), [f"{each:g}" for each in shown])
    ax.plot(
        [observed] * 2, [0, 1.1 * top], color=COLOURS["observed"], lw=1.2, label=f"Observed: {name}"
    )
    ax.set_ylim(0, 1.42 * top)
    if magnify and -300 < level < np.log(top / 20):
        floor = np.exp(level - max(2.5, (np.log(top) - level) / 2))
        ax.set(yscale="log", ylim=(floor, top * (top / floor) ** 0.35))
        ax.yaxis.set_minor_locator(NullLocator())
    key(ax, clear_above=0.8)
    tail_probability = from_log(check.log_tail_probability, 3)
    if check.is_bound:
        tail_probability = f"at most about {tail_probability}"
    label(
        ax,
        f"The prior gives data this surprising a probability of {tail_probability}{unseen}",
        capital(check.statistic),
        f"Prior predictive {'probability' if check.discrete else 'density'}",
    )
    return ax


@style()
def plot_checks(checks: Sequence[Check], ax: Axes | None = None) -> Axes:
    """Several checks, side by side in `ax.child_axes`."""
    ax = ax or new_figure(4.5 * len(checks), 3.6).add_subplot()
    ax.set_axis_off()
    step = 1.1 / len(checks)
    for index, check in enumerate(checks):
        plot_check(check, ax.inset_axes((index * step, 0, step - 0.1, 1)))
    return ax

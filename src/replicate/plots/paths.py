"""The figure of a contamination: the ratio against the weight of the other prior."""

import math
import textwrap
from contextlib import suppress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from replicate.core.display import from_log
from replicate.core.inference.results import Interval
from replicate.core.robustness.path import Contamination
from replicate.plots.canvas import (
    COLOURS,
    label,
    new_figure,
    ratio_axis,
    style,
)


@style()
def plot_path(
    path: Contamination, ax: Axes | None = None, value: float | Interval | None = None
) -> Axes:
    """The ratio at `value` (by default the estimate) along a contamination, and its tangent."""
    ax = ax or new_figure().add_subplot()
    value = float(path.belief.estimate) if value is None else value
    weights, logs = [0.0], [float(path.belief.log_ratio(value))]
    with suppress(ArithmeticError):  # reweighted draws give out part of the way along
        for epsilon in np.sin(np.linspace(0, np.pi / 2, 31)[1:]) ** 2:  # dense at both ends
            logs.append(float(path.at(epsilon).log_ratio(value)))
            weights.append(epsilon)
    kind = path.kind
    height = ratio_axis(ax, max(logs))
    ax.plot(
        weights,
        height(logs),
        color=COLOURS[kind],
        label=textwrap.fill(f"{kind.title()} path to {path.rival}", 44).replace("$", r"\$"),
    )
    # Lines added as artists leave the limits to the path.
    with suppress(ArithmeticError):  # no tangent exists at a tie, or beyond floating point
        slope = path.derivative(value).ratio / math.exp(logs[0])
        start, step = height([logs[0], logs[0] + 1e-6])
        tangent = [start, start + slope * (step - start) * 1e6]
        ax.add_artist(
            Line2D([0, 1], tangent, lw=1.2, ls=":", c=COLOURS[kind], label="Its tangent at 0")
        )
    ax.add_artist(Line2D([0, 1], height([0, 0]), color=COLOURS["guide"], lw=1))
    ax.legend()
    label(
        ax,
        f"As ε goes from 0 to {weights[-1]:.2g}, the ratio of {_named(value)} goes "
        f"from {from_log(logs[0], 3)} to {from_log(logs[-1], 3)}",
        "Weight ε of the other prior",
        "Relative belief ratio",
    )
    return ax


def _named(value: float | Interval) -> str:
    return value.describe() if isinstance(value, Interval) else f"{value:.7g}"

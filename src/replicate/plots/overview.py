"""The figure of an assessment: a panel for each of its questions."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from replicate.display import from_log, percent, weight
from replicate.inference.results import Interval
from replicate.plots.beliefs import plot_belief
from replicate.plots.canvas import COLOURS, label, new_figure, ratio_axis, style
from replicate.plots.checks import plot_check
from replicate.plots.curves import plot_widening
from replicate.report.report import Assessment

WEIGHTS = np.sin(np.linspace(0, np.pi / 2, 201)[:-1]) ** 2  # finest at both ends
WEIGHT = "Weight of any other prior"
_OWNERS = ["The first group's prior", "The second group's prior"]


@style()
def plot_assessment(report: Assessment, figure: Figure | None = None) -> Figure:
    """Fill a figure with the belief, the checks, and the evidence under other priors."""
    numbers, value = report.to_dict(), report.hypothesis
    if numbers.get("model_fits") is False:
        figure = figure or new_figure()
        figure.text(0.5, 0.5, "The model does not fit, so there is nothing to draw", ha="center")
        return figure
    owners = _OWNERS if "first_tail_probability" in numbers else ["The prior"] * len(report.checks)
    panels: list[Callable[[Axes], object]] = [
        partial(plot_check, check, whose=whose)
        for check, whose in zip(report.checks, owners, strict=True)
    ]
    weighed = math.isfinite(numbers.get("log_ratio_lower", math.nan)) and "breakdown" in numbers
    if value is not None and weighed and numbers["direction"] != "neither":
        panels += [partial(_plot_ratio_range, report, value)]
    elif "content_lower" in numbers:
        panels += [partial(_plot_content_range, report)]
    if report.widening is not None and "tipping_point" in numbers and weighed:
        panels += [partial(plot_widening, report.widening, value=value)]

    rows = 1 if len(panels) < 3 else 2
    columns = -(-(len(panels) + 1) // rows)
    tall = rows * columns > len(panels) + 1  # the belief takes the cell that is left over
    figure = figure or new_figure()
    figure.set_size_inches(max(4.6 * columns, 6.4), 3.9 * rows)
    figure.set_layout_engine("constrained")
    grid = figure.add_gridspec(rows, columns)
    plot_belief(report.belief, figure.add_subplot(grid[: 1 + tall, 0]), value, report["gamma"])
    cells = [grid[i, j] for i in range(rows) for j in range(columns) if j or (i and not tall)]
    for draw, cell in zip(panels, cells, strict=True):
        draw(figure.add_subplot(cell))
    return figure


def _plot_ratio_range(report: Assessment, value: float | Interval, ax: Axes) -> None:
    log_ratio = report["log_ratio"]
    bounds = report.belief.evidence_bounds(value, WEIGHTS).ratio
    height = ratio_axis(ax, abs(log_ratio), most=10)
    ceiling = max(log_ratio + 1, 0.2, -log_ratio / 20)
    upper = np.minimum(bounds.log_upper, ceiling)
    ax.fill_between(
        WEIGHTS, height(bounds.log_lower), height(upper), color=COLOURS["ratio"], alpha=0.3
    )
    ax.axhline(float(height(0.0)), color=COLOURS["guide"], lw=1)
    ax.plot(report["breakdown"], height(0.0), "D", color=COLOURS["observed"], clip_on=False)
    ax.set(xlim=(0, 1), ylim=(None, float(height(ceiling))))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    share = weight(report["log_breakdown"])
    title = f"Another prior needs a weight of {share} to overturn the evidence"
    label(ax, title, WEIGHT, "Range of the relative belief ratio")


def _plot_content_range(report: Assessment, ax: Axes) -> None:
    bounds = report.belief.content_bounds(report.belief.credible_region(report["gamma"]), WEIGHTS)
    ax.fill_between(WEIGHTS, bounds.lower, bounds.upper, color=COLOURS["posterior"], alpha=0.3)
    ax.plot(
        report["epsilon"], report["content_lower"], "o", color=COLOURS["observed"], clip_on=False
    )
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    title = (
        f"With {percent(report['epsilon'])} of any other prior, the region keeps a "
        f"probability of at least {from_log(report['log_content_lower'], 3)}"
    )
    label(ax, title, WEIGHT, "Range of its posterior probability")

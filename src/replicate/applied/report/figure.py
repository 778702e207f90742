"""The figure of an assessment: the belief, each informative prior's check, and the width."""

import textwrap
from collections.abc import Callable
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from replicate.applied.report import phrases, words
from replicate.applied.report.report import Assessment
from replicate.core.display import from_log
from replicate.core.inference.parts import Part
from replicate.plots.beliefs import plot_belief
from replicate.plots.canvas import capital, label, new_figure, style
from replicate.plots.checks import plot_check
from replicate.plots.widths import plot_widening

PAGE_WIDTH = 7.0  # inches


@style()
def plot_assessment(report: Assessment, figure: Figure | None = None) -> Figure:
    """Fill a figure with at most four panels, under a title that states the finding."""
    numbers, value, quantity = report.to_dict(), report.hypothesis, report.quantity
    figure = figure or new_figure()
    figure.set_layout_engine("constrained")
    if numbers.get("model_fits") is False:
        figure.text(0.5, 0.5, "The model does not fit, so there is nothing to draw", ha="center")
        return figure
    informative = [name for name, check in report.checks_by_part.items() if not check.is_flat]
    worst = sorted(
        informative, key=lambda name: float(report.checks_by_part[name].log_tail_probability)
    )
    panels: list[Callable[[Axes], object]] = [
        partial(_plot_part, report, name) for name in informative if name in worst[:2]
    ]
    traceable = numbers.get("direction") in ("for", "against") and not numbers["is_bound"]
    if (family := report.widening) and traceable and "tipping_point" in numbers:
        found = numbers["tipping_point"], numbers["threshold"], quantity.names
        panels += [lambda ax: plot_widening(family, ax, value, found)]

    rows, columns = 1 + (len(panels) > 1), 1 + bool(panels)
    figure.set_size_inches(PAGE_WIDTH, 0.9 + 2.9 * rows)
    grid = figure.add_gridspec(rows, columns)
    tall = len(panels) == 2  # the belief takes the cell that is left over
    plot_belief(
        report.belief,
        figure.add_subplot(grid[:, 0] if tall else grid[0, 0]),
        value,
        report["gamma"],
        quantity.name,
    )
    cells = [grid[i, j] for i in range(rows) for j in range(columns) if j or (i and not tall)]
    for draw, cell in zip(panels, cells, strict=True):
        draw(figure.add_subplot(cell))
    if value is not None and "direction" in numbers:
        finding = words.finding(report.belief.evidence(value)).capitalize()
        doubt = ", under a prior that conflicts with the data" if numbers.get("conflict") else ""
        title = textwrap.fill(
            f"{finding} the hypothesis that {phrases.claim(quantity, value)}{doubt}", 78
        )
        figure.suptitle(title, x=0.01, ha="left", size=10.5, parse_math=False)
    return figure


def _plot_part(report: Assessment, part: Part, ax: Axes) -> None:
    """The check of one part of the prior, with its verdict for a title."""
    check, quantity = report.checks_by_part[part], report.quantity
    plot_check(check, ax)
    verdict = "conflicts" if check.conflicts(report["threshold"]) else "does not conflict"
    tail = ("at most " if check.is_bound else "") + from_log(check.log_tail_probability, 2)
    counted = f"the count of {quantity.outcome.partition(' per unit of ')[0]}"
    statistic = counted if check.discrete and quantity.outcome else check.statistic
    whose = part.describe_prior(quantity.names)
    title = f"The {whose} {verdict} with the data (tail probability {tail})"
    label(ax, title, capital(statistic), ax.get_ylabel())

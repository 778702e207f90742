"""The figure of an assessment: the belief, each informative prior's check, and the width."""

import textwrap
from collections.abc import Callable
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from replicate.applied.models.correlation import Correlation
from replicate.applied.report import phrases, words
from replicate.applied.report.findings import Findings
from replicate.core.display import from_log, show
from replicate.core.inference.parts import Part
from replicate.plots.beliefs import plot_belief
from replicate.plots.canvas import capital, label, new_figure, style
from replicate.plots.checks import plot_check
from replicate.plots.widths import Marked, plot_widening

PAGE_WIDTH = 7.0  # inches


@style()
def plot_findings(found: Findings, figure: Figure | None = None) -> Figure:
    """Fill a figure with at most four panels, under a title that states the finding."""
    figure = figure or new_figure()
    figure.set_layout_engine("constrained")
    if not found.fits and found.model_free is None:
        figure.text(0.5, 0.5, "The model does not fit, so there is nothing to draw", ha="center")
        return figure
    panels = _side_panels(found)
    rows, columns = 2 if len(panels) > 1 else 1, 2 if panels else 1
    figure.set_size_inches(PAGE_WIDTH, 0.9 + 2.9 * rows)
    grid = figure.add_gridspec(rows, columns)
    tall = len(panels) == 2  # the belief takes the cell that is left over
    belief, hypothesis = found.analysed
    first = figure.add_subplot(grid[:, 0] if tall else grid[0, 0])
    plot_belief(belief, first, hypothesis, found.question.gamma, found.analysed_name)
    cells = [grid[i, j] for i in range(rows) for j in range(columns) if j or (i and not tall)]
    for draw, cell in zip(panels, cells, strict=True):
        draw(figure.add_subplot(cell))
    if title := _title(found):
        figure.suptitle(textwrap.fill(title, 78), x=0.01, ha="left", size=10.5, parse_math=False)
    return figure


def _title(found: Findings) -> str:
    verdict, question = found.verdict, found.question
    if verdict is None or question.hypothesis is None:
        return ""
    finding = words.finding(verdict.answer, verdict.grade).capitalize()
    if verdict.direction == "unsettled":
        finding = "The evidence is unsettled about"
    doubt = ", under a prior that conflicts with the data" if found.failing else ""
    if found.needs_an_effect:
        doubt = f", if it differs at all{doubt}"
    if found.is_outshone:
        doubt = f", but with a strength of only {verdict.answer.strength:.2g}{doubt}"
    claim = phrases.claim(question.quantity, question.hypothesis)
    return f"{finding} the hypothesis that {claim}{doubt}"


def _side_panels(found: Findings) -> list[Callable[[Axes], object]]:
    """The two worst of the checks that could fail, and the evidence against the width."""
    informative = [part for part, check in found.checks.items() if not check.is_flat]
    worst = sorted(informative, key=lambda part: float(found.checks[part].log_tail_probability))
    panels: list[Callable[[Axes], object]] = [
        partial(_plot_part, found, part) for part in informative if part in worst[:2]
    ]
    verdict, widths, question = found.verdict, found.widths, found.question
    if found.family and widths and verdict and verdict.grade and not verdict.answer.is_bound:
        tipping = widths.overturns.factor if widths.overturns else None
        lowers = widths.lowers.factor if widths.lowers else None
        marked = Marked(tipping, lowers, question.threshold, question.quantity.names)
        panels.append(partial(plot_widening, found.family, value=question.hypothesis, found=marked))
    return panels


def _plot_part(found: Findings, part: Part, ax: Axes) -> None:
    """The check of one part of the prior, with its verdict for a title."""
    check, quantity, model = found.checks[part], found.question.quantity, found.analysed[0].model
    observed = None
    if isinstance(model, Correlation) and model.r is not None:
        observed = f"r = {show(model.r, digits=words.DIGITS)}"
    plot_check(check, ax, observed, magnify=True)
    verdict = "conflicts" if part in found.failing else "does not conflict"
    tail = ("at most " if check.is_bound else "") + from_log(check.log_tail_probability, 2)
    counted = f"the count of {quantity.outcome.partition(' per unit of ')[0]}"
    statistic = counted if check.discrete and quantity.outcome else check.statistic
    whose = part.describe_prior(quantity.names)
    title = f"The {whose} {verdict} with the data (tail probability {tail})"
    label(ax, title, capital(statistic), ax.get_ylabel())

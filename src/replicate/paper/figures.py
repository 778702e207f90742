"""The figures of the report: the thesis, and the ledger."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.ticker import LogLocator
from scipy import stats

from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.inference.conflict import THRESHOLD, Check
from replicate.core.models.bernoulli import Bernoulli
from replicate.core.models.location_scale import NormalLocationScale
from replicate.core.models.normal_location import NormalLocation
from replicate.paper import drawing
from replicate.paper.ledger import VERDICTS, Audit
from replicate.plots import COLOURS

VARIANCES = np.geomspace(0.005, 400, 800)
CURVES = {
    "Normal location": "-",
    "Bernoulli": "s",
    "Location-scale: s² alone (upper branch: too small)": "--",
    "Location-scale: x̄ given s²": "-.",
}


def sweeps() -> list[Check]:
    """For each of the `CURVES`, the checks of all that a sample of 20 could be."""
    normal_gamma = NormalGamma(0, 1, 5, 5)
    return [
        NormalLocation(20, np.linspace(0.5, 8, 800), sd=1).check_prior(stats.norm(0.5, 1)),
        Bernoulli(20, np.arange(21.0)).check_prior(stats.beta(5, 20)),
        NormalLocationScale(20, 0, VARIANCES).check_prior(normal_gamma).variance,
        NormalLocationScale(20, np.linspace(0, 14, 800), 1).check_prior(normal_gamma).mean,
    ]


def thesis(entries: Sequence[Audit], out: Path) -> None:
    """The worst case against the tail probability."""
    title = "Under the paper's priors, the worst case tends to grow with the conflict"
    with drawing.sheet(title, (8.8, 5.2)) as sheet:
        ax = sheet.subplots()
        drawing.log_scale(ax.xaxis, LogLocator(100))
        drawing.log_scale(ax.yaxis, LogLocator(100))
        for check, (label, line) in zip(sweeps(), CURVES.items(), strict=True):
            ax.plot(check.tail_probability, check.worst_case, line, ms=4, label=label)
        tails, worst = (
            [entry.computed for entry in entries if entry.number.quantity == quantity]
            for quantity in ("tail", "worst-case")
        )
        ax.plot(tails, worst, "o", ms=9, mfc="none", mec="black", label="The paper's samples")
        ax.axvspan(2, THRESHOLD, color=COLOURS["guide"], alpha=0.15, lw=0)
        ax.text(0.3, 3e10, "no\nconflict", ha="center", va="top")
        ax.set(xlim=(2, 5e-11), ylim=(0.7, 1e11))
        ax.set_xlabel("Tail probability of the data under the prior (more conflict to the right)")
        ax.set_ylabel(
            "Worst case: the most that another prior can multiply\nthe probability of the "
            "statistic that is checked"
        )
        ax.legend(title="All samples of 20, under the paper's priors", loc="lower right")
        drawing.save(sheet, out, "thesis")


def ledger(entries: Sequence[Audit], out: Path) -> None:
    """One mark for each printed number, in the order of the paper."""
    seen: Counter[str] = Counter()
    marks: dict[str, list[tuple[int, int]]] = {verdict: [] for verdict in VERDICTS}
    for entry in entries:
        seen[entry.number.place] += 1
        marks[entry.verdict].append(
            (seen[entry.number.place], list(seen).index(entry.number.place))
        )
    agree = len(entries) - len(marks["discrepancy"])
    title = f"{agree} of the paper's {len(entries)} numbers are right, up to rounding"
    with drawing.sheet(title, (7.0, 4.8)) as sheet:
        ax = sheet.subplots()
        for (verdict, points), shape in zip(marks.items(), "soX", strict=True):
            style = {"color": COLOURS[verdict], "label": f"{verdict} ({len(points)})"}
            ax.plot(*zip(*points, strict=True), shape, ms=13, **style)  # type: ignore[arg-type]
        names = [f"{place}, text" if place.startswith("Example") else place for place in seen]
        ax.set_yticks(range(len(seen)), names)
        ax.set_xticks(range(1, max(seen.values()) + 1))
        ax.set_xlabel("Position in the text, or in the table (left half first)")
        ax.invert_yaxis()
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        ax.legend(loc="lower right", labelspacing=1.2)
        drawing.save(sheet, out, "ledger")

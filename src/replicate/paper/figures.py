"""The figures that only the paper needs: maps of m_Q/m, the thesis, and the ledger."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from replicate.paper import drawing
from replicate.paper.ledger import VERDICTS, Entry
from replicate.paper.parameters import Parameters
from replicate.paper.parts import LEVEL, PARTS, Part, Values
from replicate.plots import COLOURS

Pairs = Sequence[tuple[float, ...]]


def hyperparameter_grid(part: Part, given: Parameters, directions: Pairs) -> list[Any]:
    """A mesh of priors Q around the table's, which takes in the sample means too."""
    axes = []
    for name, values in zip(part.varied, zip(*directions, strict=True), strict=True):
        points = [*values, given.prior[name]]
        if name == "prior_mean":
            points += [sample["mean"] for sample in given.samples]
            margin = 0.12 * np.ptp(points) or 1.0
            axes.append(np.linspace(min(points) - margin, max(points) + margin, 60))
        else:
            axes.append(np.geomspace(min(points) / 4, max(points) * 4, 60))
    return list(np.meshgrid(*axes))


def ratio_maps(
    axes: list[Axes], part: Part, prior: Values, cells: Pairs, grid: list[Any], logs: list[Any]
) -> None:
    """Contours of m_Q/m, on one colour scale for all the samples."""
    powers = np.array(logs) / math.log(10)
    reach = max(2.0, powers.max())
    levels = np.asarray(MaxNLocator(10, integer=True, symmetric=True).tick_values(-reach, reach))
    for ax, power in zip(axes, powers, strict=True):
        filled = ax.contourf(*grid, power, levels=levels, cmap="RdBu_r", extend="min")
        dots = ax.plot(*zip(*cells, strict=True), "o", ms=5, mfc="white", mec="black")
        star = ax.plot(*(prior[name] for name in part.varied), "*", ms=13, c="black", mec="white")
        ax.set(xlabel=part.axis_labels[0], ylabel=part.axis_labels[1])
        for name, axis, scale in zip(
            part.varied, (ax.xaxis, ax.yaxis), (ax.set_xscale, ax.set_yscale), strict=True
        ):
            if name == "prior_mean":
                axis.set_major_locator(MaxNLocator(5))
            else:
                scale("log")
                _plain_log_ticks(axis, LogLocator(subs=(1, 3), numticks=12))
    sheet = axes[0].figure
    bar = sheet.colorbar(filled, ax=axes, label="Probability of the data: Q over the prior")
    bar.set_ticks(list(levels), labels=[_power_of_ten(level) for level in levels])
    axes[0].legend(dots + star, ["Table's cells", "Prior"], loc="upper left", ncols=2)


def thesis(entries: Sequence[Entry], out: Path) -> None:
    """The worst case against the tail probability, as the data run over all they could be."""
    sweeps: dict[str, tuple[str, str, Values]] = {
        "normal_location": ("Normal location", "-", {"mean": np.linspace(0.5, 8, 120)}),
        "bernoulli": ("Bernoulli", "s", {"successes": np.arange(21)}),
        "variance": (
            "Location-scale: variance (upper branch: too small)",
            "--",
            {"variance": np.geomspace(0.005, 400, 240)},
        ),
        "mean": ("Location-scale: mean", "-.", {"mean": np.linspace(0, 14, 120), "variance": 1}),
    }
    title = "The more the data conflict with the prior, the more another prior can matter"
    with drawing.sheet(title, (8.8, 5.2)) as sheet:
        ax = sheet.subplots()
        for name, (label, line, sweep) in sweeps.items():
            check = PARTS[name].check({"n": 20, **sweep})
            ax.loglog(check.tail_probability, check.worst_case, line, ms=4, label=label)
        tails, worst = (
            [entry.computed for entry in entries if entry.claim.quantity == quantity]
            for quantity in ("tail", "worst-case")
        )
        ax.plot(tails, worst, "o", ms=9, mfc="none", mec="black", label="The paper's samples")
        ax.axvspan(2, LEVEL, color=COLOURS["guide"], alpha=0.15, lw=0)
        ax.text(0.3, 3e10, "no\nconflict", ha="center", va="top")
        ax.set(xlim=(2, 5e-11), ylim=(0.7, 1e11))
        ax.set_xlabel("Tail probability of the data under the prior (more conflict to the right)")
        ax.set_ylabel("Worst case: the most that another prior\nmultiplies the data's probability")
        _plain_log_ticks(ax.xaxis, LogLocator(100))
        _plain_log_ticks(ax.yaxis, LogLocator(100))
        ax.legend(title="All samples of 20, under the paper's priors", loc="lower right")
        drawing.save(sheet, out, "thesis")


def ledger(entries: Sequence[Entry], out: Path) -> None:
    """One mark for each printed number, in the order of the paper."""
    seen: Counter[str] = Counter()
    marks: dict[str, list[tuple[int, int]]] = {verdict: [] for verdict in VERDICTS}
    for entry in entries:
        seen[entry.claim.place] += 1
        marks[entry.verdict].append((seen[entry.claim.place], list(seen).index(entry.claim.place)))
    agree = len(entries) - len(marks["discrepancy"])
    title = f"{agree} of the paper's {len(entries)} numbers are right, up to rounding"
    with drawing.sheet(title, (7.0, 4.8)) as sheet:
        ax = sheet.subplots()
        for (verdict, points), shape in zip(marks.items(), "soX", strict=True):
            style = {"color": COLOURS[verdict], "label": f"{verdict} ({len(points)})"}
            ax.plot(*zip(*points, strict=True), shape, ms=13, **style)  # type: ignore[arg-type]
        names = [place + ", text" * place.startswith("Example") for place in seen]
        ax.set_yticks(range(len(seen)), names)
        ax.set_xticks(range(1, max(seen.values()) + 1))
        ax.set_xlabel("Position in the text, or in the table (left half first)")
        ax.invert_yaxis()
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
        ax.legend(loc="lower right", labelspacing=1.2)
        drawing.save(sheet, out, "ledger")


def _power_of_ten(power: float) -> str:
    return f"{10.0**power:,g}" if abs(power) <= 4 else f"1e{power:.0f}"


def _plain_log_ticks(axis: Any, locator: LogLocator) -> None:
    axis.set_major_locator(locator)
    axis.set_major_formatter(lambda value, _: re.sub(r"e\+?(-?)0?", r"e\1", f"{value:,g}"))
    axis.set_minor_locator(NullLocator())

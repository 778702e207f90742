"""The figures of an example notebook, each with a panel for every sample."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import NDArray

from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import THRESHOLD, Check
from replicate.core.robustness.linear import LinearContamination
from replicate.paper import drawing
from replicate.paper.comparison import Comparison
from replicate.paper.notebook import figure
from replicate.paper.parameters import Parameters
from replicate.paper.parts import Pair
from replicate.paper.text import from_log
from replicate.plots import COLOURS

Floats = NDArray[np.float64]
DECADE = math.log(10)


def relative_belief(belief: Belief, hypothesis: float, out: Path | None) -> None:
    """The prior, the posterior and their ratio, with the strength and the 95% region shaded."""
    evidence, (region,) = belief.evidence(hypothesis), belief.credible_region(0.95).intervals
    values = np.linspace(-1, 1.6, 1041)
    ratios, posterior = np.asarray(belief.ratio(values)), belief.posterior_density(values)
    title = f"The data multiply belief in {hypothesis:g} by {evidence.ratio:.2f}"
    with figure("relative_belief", title, out, panels=2, across=1, height=2.5) as (upper, lower):
        upper.plot(values, belief.prior_density(values), "--", c=COLOURS["prior"], label="Prior")
        upper.plot(values, posterior, color=COLOURS["posterior"], label="Posterior")
        name, no_better = f"Strength: {evidence.strength:.3f}", ratios <= evidence.ratio * 1.000001
        upper.fill_between(values, posterior, where=no_better, fc=COLOURS["tail"], label=name)
        lower.plot(values, ratios, color=COLOURS["ratio"], label="Posterior over prior")
        lower.axvspan(*region, color=COLOURS["region"], alpha=0.25, lw=0, label="95% region")
        lower.axhline(1, color=COLOURS["guide"], lw=1, label="No evidence either way")
        level = float(evidence.ratio)
        lower.axhline(level, color=COLOURS["tail"], ls=":", label="Ratio at the hypothesis")
        upper.axvline(hypothesis, color=COLOURS["observed"], lw=1, label="Hypothesis")
        lower.axvline(hypothesis, color=COLOURS["observed"], lw=1)
        for ax, name in (upper, "Density"), (lower, "Relative belief ratio"):
            ax.set(xlabel="The mean μ", ylabel=name, xlim=values[[0, -1]], ylim=(0, None))
            ax.legend(loc="upper right")


def reversal(path: LinearContamination, epsilon: float, out: Path | None) -> None:
    """The ratio of the variance before and after a tiny contamination, and along the way."""
    title = "One part in a million of another prior for the mean reverses the evidence"
    values, weights = np.geomspace(0.3, 20, 300), np.geomspace(1e-12, 1e-3, 19)
    with figure("location_scale_reversal", title, out, panels=2) as (left, right):
        for belief, dashes, colour, name in [
            (path.belief, "--", COLOURS["prior"], "The paper's prior"),
            (path.at(epsilon), "-", COLOURS["ratio"], f"With ε = {epsilon:.0e}".replace("-0", "-")),
        ]:
            left.plot(values, belief.log_ratio(values) / DECADE, dashes, color=colour, label=name)
        left.axvline(1, color=COLOURS["observed"], lw=1, label="The true variance")
        left.set(xlabel="The variance σ²", ylabel="Relative belief ratio", ylim=(-12, 4))
        left.legend(loc="lower right")
        logs = np.array([path.at(weight).log_ratio(1) for weight in weights])
        right.plot(weights, logs / DECADE, color=COLOURS["ratio"])
        right.set(xlabel="Weight ε of the other prior", ylabel="Ratio at σ² = 1")
        for ax, ticks in (left, LogLocator(subs=(1, 3))), (right, LogLocator(1000)):
            ax.axhline(0, color=COLOURS["guide"], lw=1)
            drawing.log_scale(ax.xaxis, ticks)
            ax.yaxis.set(major_locator=MaxNLocator(6, integer=True), major_formatter=drawing.POWERS)


def robustness_maps(
    sizes: Floats, widths: Floats, maps: dict[str, tuple[Floats, Floats]], out: Path | None
) -> None:
    """The worst case by the sample's size and the prior's width, wherever the check passes."""
    title = "A sample can pass the check and still have a large worst case"
    bands = ["Up to 11: robust", "11 to 100", "100 to 1,000", "Over 1,000"]
    colours = ["#9ECAE1", "#FEE391", "#FE9929", "#B5400B"]
    levels = np.log([1e-9, 11, 100, 1000, 1e99])
    with figure("claims_robustness", title, out, panels=len(maps), height=3.9) as axes:
        for ax, (name, (log_tail, log_worst)) in zip(axes, maps.items(), strict=True):
            ax.contourf(sizes, widths, log_worst, levels, colors=colours)
            conflict = [np.min(log_tail) - 9, math.log(THRESHOLD)]
            ax.contourf(sizes, widths, log_tail, conflict, colors=["#D9D9D9"])
            ax.plot(20, 1, "*", ms=13, c="black", mec="white", clip_on=False, zorder=5)
            ax.set(title=name, xlabel="Sample size")
            drawing.log_scale(ax.xaxis, LogLocator(subs=(2,)))
            drawing.log_scale(ax.yaxis, LogLocator())
        axes[0].set_ylabel("Width of the prior, over the paper's")
        keys = [Patch(color=c, label=band) for c, band in zip(colours, bands, strict=True)]
        keys.append(Patch(color="#D9D9D9", label="In conflict"))
        star = Line2D([], [], marker="*", ms=11, c="black", lw=0, label="The paper's")
        axes[-1].legend(
            handles=[*keys, star], title="Worst case", loc="center left", bbox_to_anchor=(1.02, 0.5)
        )


def predictives(comparison: Comparison, checks: Sequence[Check]) -> None:
    """What the prior predicts, and where each sample fell."""
    found = sum(bool(check.conflicts()) for check in checks)
    title = f"The data conflict with {comparison.part.subject} in {found} of {len(checks)} samples"
    if len(checks) == 1:
        title = f"The data {'' if found else 'do not '}conflict with {comparison.part.subject}"
    with _panels(comparison, "predictive", title) as panels:
        for (ax, label), check in zip(panels, checks, strict=True):
            check.plot(ax)
            ax.set_title(f"{label}\ntail probability {from_log(check.log_tail_probability, 3)}")


def ratio_maps(
    comparison: Comparison, rivals: Sequence[Pair], log_ratio: Callable[[Floats, Floats], Floats]
) -> None:
    """Contours of m_Q/m around the rivals. The last axis of `log_ratio` runs over the samples."""
    part, given = comparison.part, comparison.given
    columns = list(zip(*rivals, strict=True))
    x, y = np.meshgrid(*(_span(*each, given) for each in zip(part.varied, columns, strict=True)))
    powers = np.moveaxis(log_ratio(x[..., None], y[..., None]), -1, 0) / DECADE
    reach = max(2.0, powers.max())
    levels = np.asarray(MaxNLocator(10, integer=True, symmetric=True).tick_values(-reach, reach))
    title = f"A rival in the red predicted the data better than {part.subject} did"
    with _panels(comparison, "ratios", title, height=3.6) as panels:
        for (ax, label), power in zip(panels, powers, strict=True):
            filled = ax.contourf(x, y, power, levels=levels, cmap="RdBu_r", extend="min")
            ax.plot(*columns, "o", ms=5, mfc="white", mec="black", label="Rivals")
            prior = (given.prior[name] for name in part.varied)
            ax.plot(*prior, "*", ms=13, c="black", mec="white", label="Prior")
            ax.set(xlabel=part.axis_labels[0], ylabel=part.axis_labels[1])
            ax.set_title(f"{label}\nup to {from_log(power.max() * DECADE, 3)} on this map")
            for name, axis in zip(part.varied, (ax.xaxis, ax.yaxis), strict=True):
                if name != "prior_mean":
                    drawing.log_scale(axis, LogLocator(subs=(1, 3), numticks=12))
        axes = [ax for ax, _ in panels]
        name = "Probability of the data: Q over the prior"
        axes[0].figure.colorbar(filled, ax=axes, label=name, ticks=levels, format=drawing.POWERS)
        axes[0].legend(loc="upper left", ncols=2)


def ranges(comparison: Comparison, beliefs: Sequence[Belief], epsilon: float) -> None:
    """The ratio at every hypothesis, and how far any contamination of weight ε can move it."""
    title = f"Where the band crosses 1, a rival of weight {epsilon} can overturn the evidence"
    top = max(belief.log_max_ratio for belief in beliefs) / DECADE
    with _panels(comparison, "range", title) as panels:
        for (ax, label), belief in zip(panels, beliefs, strict=True):
            values = _hypotheses(ax, comparison, belief)
            logs = belief.log_ratio(values)
            # By (6), a contamination multiplies every ratio by the same factor.
            bounds = belief.evidence_bounds(belief.estimate, epsilon).ratio
            low, high = np.array([bounds.log_lower, bounds.log_upper]) - belief.log_max_ratio
            band = (logs + low) / DECADE, (logs + high) / DECADE
            ax.plot(values, logs / DECADE, color=COLOURS["ratio"], lw=1.2, label="Under the prior")
            ax.fill_between(values, *band, color=COLOURS["ratio"], alpha=0.3, lw=0, label="Range")
            ax.axhline(0, color=COLOURS["guide"], lw=1)
            ax.set(ylabel="Relative belief ratio", ylim=(-max(top, 2), 1.1 * top + 0.5))
            ax.yaxis.set(major_locator=MaxNLocator(6, integer=True), major_formatter=drawing.POWERS)
            ax.set_title(f"{label}\nthe band spans a factor of {from_log(high - low, 3)}")
        panels[0][0].legend(loc="upper right")


def breakdowns(comparison: Comparison, beliefs: Sequence[Belief], epsilon: float) -> None:
    """The breakdown point of every hypothesis, with those below ε shaded."""
    title = f"In the shaded stretches, the evidence breaks down before the weight reaches {epsilon}"
    with _panels(comparison, "breakdown", title) as panels:
        for (ax, label), belief in zip(panels, beliefs, strict=True):
            values = _hypotheses(ax, comparison, belief)
            points = belief.breakdown(values)
            ax.plot(values, points, color=COLOURS["posterior"])
            ax.fill_between(values, 1, where=points < epsilon, fc=COLOURS["tail"], alpha=0.25)
            ax.axhline(epsilon, color=COLOURS["guide"], lw=1)
            ax.set(ylabel="Breakdown point", ylim=(0, 1.03))
            limit = np.logaddexp(math.log1p(-epsilon), math.log(epsilon) + belief.log_worst_case)
            ax.set_title(f"{label}\nratios from {1 - epsilon} to {from_log(limit, 3)} are fragile")


@contextmanager
def _panels(
    comparison: Comparison, kind: str, title: str, height: float = 3.3
) -> Iterator[list[tuple[Axes, str]]]:
    """A figure with one panel for each sample. It yields each panel with its label."""
    name = "_".join(filter(None, [comparison.part.notebook, comparison.part.factor, kind]))
    labels = comparison.given.labels
    with figure(name, title, comparison.given.output_dir, len(labels), height=height) as axes:
        yield list(zip(axes, labels, strict=True))


def _span(name: str, values: Sequence[float], given: Parameters) -> Floats:
    """A grid for one hyperparameter that covers the rivals, and for a mean the samples too."""
    points = [*values, given.prior[name]]
    if name != "prior_mean":
        return np.geomspace(min(points) / 4, max(points) * 4, 60)
    points += [sample["mean"] for sample in given.samples]
    margin = 0.12 * np.ptp(points) or 1.0
    return np.linspace(min(points) - margin, max(points) + margin, 60)


def _hypotheses(ax: Axes, comparison: Comparison, belief: Belief) -> Floats:
    """Values for the x axis: finely where the data support them, and on to the hypothesis."""
    hypothesis, ends = comparison.given.hypothesis, np.ravel(belief.plausible_region().intervals)
    distances = np.abs(np.r_[ends, belief.estimate] - hypothesis)
    reach = 10 * max(distances[-1], distances[distances > 0].min())
    ends = ends.clip(hypothesis - reach, hypothesis + reach)  # the far end can be at 1e88
    near = np.clip(ends[[0, -1]] + np.ptp(ends) * np.array([-0.5, 0.5]), *comparison.part.support)
    far = np.linspace(min(near[0], hypothesis), max(near[1], hypothesis))
    ax.set(xlabel=f"Hypothesis about {comparison.part.parameter}", xlim=far[[0, -1]])
    ax.xaxis.set_major_locator(MaxNLocator(5))
    return np.unique(np.r_[np.linspace(near[0], near[1], 300), far, ends])[1:-1]

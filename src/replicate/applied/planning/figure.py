"""The figure of a plan: its biases against the size, and against a baseline that drifts."""

import numpy as np
from matplotlib.axes import Axes

from replicate.applied.planning.sample_size import SampleSize
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Array
from replicate.plots.canvas import COLOURS, capital, key, label, new_figure, style


@style()
def plot_sample_size(plan: SampleSize, ax: Axes | None = None) -> Axes:
    """Both biases against the size. For two groups, `ax.child_axes` holds that and the drift."""
    if plan.question.baseline is None:
        return _plot_sizes(plan, ax or new_figure().add_subplot())
    ax = ax or new_figure(7.4, 3.8).add_subplot()
    ax.set_axis_off()
    _plot_sizes(plan, ax.inset_axes((0, 0, 0.44, 1)))
    _plot_drift(plan, ax.inset_axes((0.56, 0, 0.44, 1)))
    return ax


def _plot_sizes(plan: SampleSize, ax: Axes) -> Axes:
    _draw_biases(plan, ax, *plan.curves())
    ax.axvline(plan.n, 0, 0.8, color=COLOURS["observed"], lw=1)
    ax.set_ylim(0, min(1.15, 6 * max(plan.targets)))
    key(ax, 1)
    title = f"At a size of {plan.n:,}, misleading evidence is as rare as you asked (dotted)"
    label(ax, title, "Sample size", "Probability")
    return ax


def _plot_drift(plan: SampleSize, ax: Axes) -> None:
    baselines, against, in_favour, conflict = plan.drift()
    _draw_biases(plan, ax, baselines, against, in_favour)
    ax.plot(
        baselines,
        conflict,
        color=COLOURS["prior"],
        ls="-.",
        lw=1.2,
        label="Conflict is found",
        zorder=3,
        clip_on=False,
    )
    for planned in np.ravel(np.asarray(plan.question.baseline)):
        ax.axvline(planned, 0, 0.78, color=COLOURS["observed"], lw=1)
    ax.set(ylim=(0, 1.28), yticks=np.linspace(0, 1, 6))
    key(ax, 1)
    name = _bias_names(plan)[1]
    title = f"If the baseline drifts, the {name} reaches {np.nanmax(in_favour):.2g}"
    label(ax, title, "True value in the second group", "Probability")


def _draw_biases(plan: SampleSize, ax: Axes, x: Array, *biases: Array) -> None:
    looks = (COLOURS["posterior"], "-"), (COLOURS["tail"], "--")
    for bias, target, name, look in zip(
        biases, plan.targets, _bias_names(plan), looks, strict=True
    ):
        ax.plot(x, bias, color=look[0], ls=look[1], lw=1.2, label=capital(f"the {name}"))
        ax.axhline(target, color=look[0], lw=1, ls=":")


def _bias_names(plan: SampleSize) -> tuple[str, str]:
    if isinstance(plan.question.hypothesis, Interval):
        return "one minus the power", "type I error"
    return "bias against a true value", "bias in favour of a false value"

"""Figures of beliefs, checks, contamination paths and widths, in one style."""

from replicate.plots.beliefs import plot_belief
from replicate.plots.canvas import COLOURS, style
from replicate.plots.checks import plot_check, plot_checks
from replicate.plots.paths import plot_path
from replicate.plots.widths import plot_widening

__all__ = [
    "COLOURS",
    "plot_belief",
    "plot_check",
    "plot_checks",
    "plot_path",
    "plot_widening",
    "style",
]

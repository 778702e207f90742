"""Figures of beliefs, checks, contamination paths and assessments, in one style."""

from replicate.plots.canvas import COLOURS, style
from replicate.plots.overview import plot_assessment
from replicate.plots.panels import plot_belief, plot_check, plot_checks, plot_path

__all__ = [
    "COLOURS",
    "plot_assessment",
    "plot_belief",
    "plot_check",
    "plot_checks",
    "plot_path",
    "style",
]

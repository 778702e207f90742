"""Figures of beliefs, checks and contamination paths, in one style."""

from replicate.plots.canvas import COLOURS, style
from replicate.plots.panels import plot_belief, plot_check, plot_checks, plot_path

__all__ = ["COLOURS", "plot_belief", "plot_check", "plot_checks", "plot_path", "style"]

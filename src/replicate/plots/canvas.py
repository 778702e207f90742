"""The one style, and the handling of axes that every figure shares."""

import math
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Bbox, TransformedBbox
from numpy.typing import ArrayLike, NDArray

from replicate.core.display import show

Floats = NDArray[np.floating]

STEPS = [1, 2, 5, 10]  # between ticks

# Okabe and Ito's palette, which stays distinct under colour blindness.
BLUE, VERMILION, GREEN, ORANGE, PURPLE = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7"
COLOURS = {
    "prior": "#767676",
    "posterior": BLUE,
    "ratio": GREEN,
    "observed": "#1A1A1A",
    "tail": VERMILION,
    "region": ORANGE,
    "guide": "#9A9A9A",
    "linear": BLUE,
    "geometric": ORANGE,
    "match": BLUE,
    "rounding": ORANGE,
    "discrepancy": VERMILION,
}


@contextmanager
def style() -> Iterator[None]:
    """Draw in the project's style, leaving matplotlib's own settings as they were."""
    with rc_context(
        {
            "figure.figsize": (6.4, 3.8),
            "figure.constrained_layout.use": True,
            "figure.titlesize": 12,
            "figure.titleweight": "bold",
            "font.size": 9.5,
            "axes.titlesize": 10.5,
            "axes.titlelocation": "left",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.formatter.offset_threshold": 6,
            "axes.formatter.limits": (-5, 7),
            "axes.prop_cycle": cycler(color=[BLUE, VERMILION, GREEN, ORANGE, PURPLE]),
            "lines.linewidth": 1.8,
            "legend.fontsize": 8.5,
            "legend.edgecolor": "none",
            "svg.hashsalt": "replicate",
        }
    ):
        yield


def new_figure(width: float = 6.4, height: float = 3.8) -> Figure:
    import matplotlib.pyplot as plt  # slow, and not needed by callers who bring their own axes

    return plt.figure(figsize=(width, height))


def stack(ax: Axes) -> tuple[Axes, Axes]:
    """Two panels inside `ax`, one above the other, which leave the title and x axis to it."""
    ax.yaxis.set_visible(False)
    ax.spines["left"].set_visible(False)
    upper, lower = (ax.inset_axes((0, y, 1, 0.47), sharex=ax) for y in (0.53, 0.0))
    for panel in (upper, lower):
        panel.xaxis.set_visible(False)
    return upper, lower


def label(ax: Axes, title: str = "", x: str = "", y: str = "") -> None:
    """Title and label a panel. The words are shown as given, never read as mathtext."""
    characters = max(24, int(13.5 * ax.bbox.width / ax.figure.dpi))
    ax.set_title(textwrap.fill(title, characters), parse_math=False)
    ax.set_xlabel(textwrap.fill(x, characters + 6), parse_math=False)
    ax.set_ylabel(y, parse_math=False)


def key(ax: Axes, columns: int = 2, clear_above: float | None = None) -> None:
    """A compact legend along the top of a panel, in the room left for it.

    Whatever has been drawn is cut off at `clear_above`, a share of the panel's height.
    """
    if clear_above is not None:
        for artist in *ax.lines, *ax.collections:
            artist.set_clip_box(
                TransformedBbox(Bbox.from_extents(0, 0, 1, clear_above), ax.transAxes)
            )
    spacing = {
        "columnspacing": 0.8,
        "handlelength": 1.2,
        "handletextpad": 0.4,
        "borderaxespad": 0.1,
    }
    legend = ax.legend(loc="upper left", ncols=columns, fontsize=7.5, framealpha=0, **spacing)
    legend.set_in_layout(False)


def space_ticks(ax: Axes, integer: bool = False) -> None:
    """As many ticks on the x axis as their labels leave room for."""
    low, high = ax.get_xlim()
    characters = max(len(show(end, high - low, 2)) for end in (low, high)) + 2
    room = int(ax.bbox.width / ax.figure.dpi * 13 / characters)
    ax.xaxis.set_major_locator(MaxNLocator(np.clip(room, 2, 6), steps=STEPS, integer=integer))


def ratio_axis(ax: Axes, largest_log: float, most: float = 200) -> Callable[[ArrayLike], Floats]:
    """Choose a scale for ratios, and return the map from log ratios to heights on it.

    Ratios above `most`, and small ones, are drawn as powers of ten, which cannot overflow.
    """
    linear = math.log(0.01) <= largest_log <= math.log(most)
    if ax.lines:  # a second curve takes the scale of the first
        linear = not isinstance(ax.yaxis.get_major_formatter(), FuncFormatter)
    if not linear:
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        ax.yaxis.set_major_formatter(lambda power, _: _power_of_ten(power))

    def height(logs: ArrayLike) -> Floats:
        logs = np.asarray(logs, dtype=float)
        return np.asarray(np.exp(logs) if linear else logs / math.log(10))

    return height


def _power_of_ten(power: float) -> str:
    if abs(power) <= 4:
        return f"{10**power:.5g}"
    return f"{10 ** (power % 1):.3g}e{math.floor(power)}"


def bulk(values: Floats, density: Floats, outside: float) -> tuple[float, float]:
    """The interval that leaves about `outside` of a tabulated distribution on each side."""
    density = np.where(np.isfinite(density), density, 0.0)
    mass = np.cumsum(np.append(0.0, np.diff(values) * np.minimum(density[1:], density[:-1])))
    if not mass[-1] > 0:
        return float(values[0]), float(values[-1])
    low, high = np.searchsorted(mass, [outside * mass[-1], (1 - outside) * mass[-1]])
    return float(values[max(low - 1, 0)]), float(values[high])


def peak(values: Floats, density: Floats) -> float:
    """The height that shows a density's shape, even if it is unbounded at an end."""
    finite = np.isfinite(density)
    heights = density[finite]
    if 0 < heights.argmax() < len(heights) - 1:
        return float(heights.max())
    low, high = bulk(values, density, 0.3)
    return float(
        min(heights.max(), 2.5 * density[finite & (low <= values) & (values <= high)].max())
    )


def fill_in(grid: Floats, low: float, high: float) -> Floats:
    """The grid's points between `low` and `high`, with enough added to draw a smooth curve."""
    low, high = max(low, grid[0]), min(high, grid[-1])
    return np.union1d(grid[(low <= grid) & (grid <= high)], np.linspace(low, high, 400))


def capital(words: str) -> str:
    """An axis label from a name in words. A variable's own name is left as it is."""
    name = words.removeprefix("the ")
    return name if name == words or name[1:2] == " " else name[0].upper() + name[1:]

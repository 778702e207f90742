"""A titled sheet to draw on, saved so that the same figure always gives the same bytes."""

import io
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from replicate import plots

CREDIT = "Our figure, not the paper's."


@contextmanager
def sheet(title: str, size: tuple[float, float]) -> Iterator[Figure]:
    with matplotlib.style.context("default"), plots.style():  # whatever the user's matplotlibrc
        figure = Figure(figsize=size, layout="constrained")
        figure.suptitle(textwrap.fill(title, int(10 * size[0])), x=0.01, ha="left")
        figure.supxlabel(CREDIT, x=0.99, ha="right", size=7.5, weight="normal", color="#666666")
        yield figure


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=100, metadata={"Software": None})
    return buffer.getvalue()


def save(figure: Figure, out: Path, name: str) -> str:
    """Write out/figures/name.svg, and return its text."""
    path = out / "figures" / f"{name}.svg"
    path.parent.mkdir(parents=True, exist_ok=True)
    # Laying the figure out here spares savefig a whole trial drawing, a fifth of its time.
    figure.set_dpi(72)
    FigureCanvasSVG(figure)
    ConstrainedLayoutEngine().execute(figure)
    with matplotlib.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        figure.savefig(path, metadata={"Date": None, "Creator": None})
    return path.read_text(encoding="utf-8")

"""How a notebook shows a sentence, a formula's source, a table or a figure."""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.axes import Axes

from replicate.paper import drawing, text

WIDTHS = {1: 7.0, 2: 8.4, 3: 10.0}  # in inches, by columns: any wider, and a page shrinks the words


def say(*paragraphs: str) -> None:
    """Show paragraphs of Markdown."""
    display(Markdown("\n\n".join(paragraphs)))


def source(*definitions: Callable[..., object]) -> None:
    """Show some functions as they stand in `formulas.py`."""
    code = "\n\n".join(map(inspect.getsource, definitions))
    say(f"```python\n# From formulas.py\n{code}```")


def show(frame: pd.DataFrame, logs: bool = False) -> None:
    """Show a table to four digits. With `logs`, its entries are the logs of what is shown."""
    cell = text.from_log if logs else text.short
    header = [name or "" for name in frame.index.names] + list(frame.columns)
    labels = frame.index.to_frame().to_numpy()
    rows = zip(labels, frame.to_numpy(), strict=True)
    say(text.table(map(str, header), ([*map(str, keys), *map(cell, row)] for keys, row in rows)))


@contextmanager
def figure(
    name: str,
    title: str,
    out: Path | None,
    panels: int = 1,
    across: int = 3,
    height: float = 3.3,
) -> Iterator[list[Axes]]:
    """Yield the panels of a figure in a grid, show it, and save it if there is a folder `out`."""
    rows = math.ceil(panels / across)
    columns = math.ceil(panels / rows)
    with drawing.sheet(title, (WIDTHS[columns], height * rows + 0.5)) as sheet:
        axes = [sheet.add_subplot(rows, columns, place + 1) for place in range(panels)]
        yield axes
        drawing.note_scales(sheet, axes)
        if out:
            display({"image/svg+xml": drawing.save(sheet, out, name)}, raw=True)
        else:
            # The site reads this, and shows the saved drawing in place of the stored picture.
            about = {"figure": {"name": name, "description": _description(title, axes)}}
            display(Image(drawing.png(sheet), alt=title), metadata=about)


def _description(title: str, axes: Sequence[Axes]) -> str:
    """What a figure shows, for a reader who cannot see it."""
    plotted = dict.fromkeys(
        f"{ax.get_ylabel()} against {ax.get_xlabel()}" for ax in axes if ax.get_ylabel()
    )
    return f"{title}. {'; '.join(plotted)}."

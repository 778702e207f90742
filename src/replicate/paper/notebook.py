"""How a notebook shows a sentence, a table or a figure."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from IPython.display import Image, Markdown, display
from matplotlib.axes import Axes

from replicate.paper import drawing, text
from replicate.paper.parameters import folder, refuse_unknown

__all__ = ["figure", "refuse_unknown", "say", "show_table"]


def say(*paragraphs: str) -> None:
    display(Markdown("\n\n".join(paragraphs)))


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    say(text.table(header, rows))


@contextmanager
def figure(
    name: str,
    title: str,
    output_dir: str | Path | None,
    rows: int = 1,
    columns: int = 1,
    height: float = 3.3,
) -> Iterator[list[Axes]]:
    """Yield the panels of a figure, show it, and save it if there is an `output_dir`."""
    with drawing.sheet(title, (max(7.0, 4.2 * columns), height * rows + 0.5)) as sheet:
        yield list(sheet.subplots(rows, columns, squeeze=False).flat)
        if out := folder(output_dir):
            display({"image/svg+xml": drawing.save(sheet, out, name)}, raw=True)
        else:
            display(Image(drawing.png(sheet), alt=title))

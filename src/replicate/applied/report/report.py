"""The report, and the forms it takes: text, HTML, a dictionary, JSON, a table and a figure."""

import html
import json
import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from replicate.applied.models.quantity import Quantity
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check
from replicate.core.inference.parts import Part
from replicate.core.inference.results import Interval
from replicate.core.robustness.widening import Widening

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

WIDTH = 88


class Verbatim(str):
    """Text that the reader is meant to copy, and so is never broken across lines."""


@dataclass
class Section:
    """Paragraphs under a heading, and the numbers that they rest on."""

    heading: str = ""
    paragraphs: list[str] = field(default_factory=list)
    numbers: dict[str, Any] = field(default_factory=dict)
    unanswered: dict[str, str] = field(default_factory=dict)

    def say(self, paragraph: str, **numbers: object) -> None:
        """Start a paragraph."""
        self.paragraphs.append(paragraph)
        self.record(**numbers)

    def add(self, sentence: str, **numbers: object) -> None:
        """Continue the last paragraph."""
        start = self.paragraphs.pop() if self.paragraphs else ""
        self.say(f"{start} {sentence}".strip(), **numbers)

    def record(self, **numbers: Any) -> None:
        """Keep numbers. A log_x also gives x, or None where floating point cannot hold x."""
        for name, value in numbers.items():
            if name.startswith("log_") and not name.endswith("_error"):
                self.numbers[name[4:]] = None
                with suppress(OverflowError):
                    self.numbers[name[4:]] = math.exp(value)
            self.numbers[name] = np.asarray(value).tolist()

    @contextmanager
    def attempt(
        self,
        subject: str,
        refusals: tuple[type[Exception], ...] = (ArithmeticError,),
        silently: bool = False,
    ) -> Iterator[None]:
        """If the block cannot compute its answer, give the reason in its place."""
        try:
            yield
        except refusals as error:
            earlier = [each for each, reason in self.unanswered.items() if reason == str(error)]
            reason = f", for the same reason as the {earlier[0]}" if earlier else f": {error}"
            self.unanswered[subject] = str(error)
            if not silently:
                self.say(f"The {subject} cannot be given{reason}.")


@dataclass(frozen=True, repr=False)
class Assessment:
    """What `assess` found. Print it, show it in Jupyter, or read a key, as in `report["ratio"]`.

    Attributes
    ----------
    belief : Belief
        What the data say under the prior.
    hypothesis : float, Interval or None
        As it was given.
    widening : Widening or None
        The wider and narrower relatives of the part of the prior that matters most, if it has any.
    """

    belief: Belief
    hypothesis: float | Interval | None
    sections: tuple[Section, ...]
    widening: Widening | None
    quantity: Quantity
    checks_by_part: dict[Part, Check]

    @property
    def checks(self) -> tuple[Check, ...]:
        """One for each part of the prior."""
        return tuple(self.checks_by_part.values())

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def to_dict(self) -> dict[str, Any]:
        """Every number, and under "unanswered" the reason for each that is missing."""
        numbers = {key: value for each in self.sections for key, value in each.numbers.items()}
        reasons = {key: value for each in self.sections for key, value in each.unanswered.items()}
        return numbers | {"unanswered": reasons}

    def to_json(self) -> str:
        """Strict JSON, in which an infinite number is null."""
        strict = json.loads(json.dumps(self.to_dict()), parse_constant=lambda _: None)
        return json.dumps(strict, indent=2)

    def to_frame(self) -> "DataFrame":
        """One row, so that `pandas.concat` sets several reports side by side."""
        import pandas as pd

        return pd.DataFrame([self.to_dict()])

    def plot(self, figure: "Figure | None" = None) -> "Figure":
        """Draw a panel for each question, on a new figure or on the empty one given."""
        from replicate.applied.report.figure import plot_assessment

        return plot_assessment(self, figure)

    def __repr__(self) -> str:
        blocks = []
        for section in self.sections:
            indent = "   " if section.heading else ""
            wrapper = textwrap.TextWrapper(
                WIDTH, indent, indent or "  ", break_long_words=False, break_on_hyphens=False
            )
            lines = [section.heading] + [
                f"{indent}   {text}" if isinstance(text, Verbatim) else wrapper.fill(text)
                for text in section.paragraphs
            ]
            blocks.append("\n".join(filter(None, lines)))
        return "\n\n".join(filter(None, blocks))

    def _repr_html_(self) -> str:
        parts = []
        for section in self.sections:
            if section.heading:
                parts.append(f"<h4>{_escaped(section.heading)}</h4>")
            parts += [f"<p>{_escaped(paragraph)}</p>" for paragraph in section.paragraphs]
        return f'<div class="tex2jax_ignore" style="max-width: 46em">{"".join(parts)}</div>'


def _escaped(text: str) -> str:
    """Jupyter also looks for mathematics between dollar signs, but not across tags."""
    return html.escape(text).replace("$", "<span>$</span>")

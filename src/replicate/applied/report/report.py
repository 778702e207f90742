"""The report, and the forms it takes: text, HTML, a dictionary, JSON, a table and a figure."""

import copy
import html
import json
import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from replicate.applied.report.findings import Findings
from replicate.applied.report.keys import keys
from replicate.applied.report.text import Section, Verbatim, sections
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import quiet
from replicate.core.numerics.values import Value
from replicate.core.robustness.widening import Widening

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

WIDTH = 88


class Source(NamedTuple):
    """What the command read, in a paragraph and as keys."""

    text: str
    keys: dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Value):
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

    findings: Findings
    source: Source | None = None
    """Given if the report was asked for at the command line."""

    @property
    def belief(self) -> Belief:
        return self.findings.question.belief

    @property
    def hypothesis(self) -> float | Interval | None:
        return self.findings.question.hypothesis

    @property
    def widening(self) -> Widening | None:
        return self.findings.family

    @property
    def checks(self) -> tuple[Check, ...]:
        """One for each part of the prior."""
        return tuple(self.findings.checks.values()) if self.findings.fits else ()

    def _content(self) -> tuple[object, ...]:
        return self.belief, self.to_json(), str(self)

    def __getitem__(self, key: str) -> Any:
        return self._keys[key]

    def to_dict(self) -> dict[str, Any]:
        """Every number, and under "unanswered" the reason for each that is missing."""
        return copy.deepcopy(self._keys)

    @cached_property
    @quiet
    def _keys(self) -> dict[str, Any]:
        return (self.source.keys if self.source else {}) | keys(self.findings)

    @cached_property
    @quiet
    def _sections(self) -> list[Section]:
        said = sections(self.findings, at_command=self.source is not None)
        return [Section("", [self.source.text]), *said] if self.source else said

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
        from replicate.applied.report.figure import plot_findings

        return plot_findings(self.findings, figure)

    def __repr__(self) -> str:
        blocks = []
        for section in self._sections:
            indent = "   " if section.heading else ""
            wrapper = textwrap.TextWrapper(
                WIDTH, indent, indent, break_long_words=False, break_on_hyphens=False
            )
            lines = [section.heading] + [
                f"{indent}   {text}" if isinstance(text, Verbatim) else wrapper.fill(text)
                for text in section.paragraphs
            ]
            blocks.append("\n".join(filter(None, lines)))
        return "\n\n".join(filter(None, blocks))

    def _repr_html_(self) -> str:
        parts = []
        for section in self._sections:
            if section.heading:
                parts.append(f"<h4>{_escaped(section.heading)}</h4>")
            parts += [f"<p>{_escaped(paragraph)}</p>" for paragraph in section.paragraphs]
        return f'<div class="tex2jax_ignore" style="max-width: 46em">{"".join(parts)}</div>'


def _escaped(text: str) -> str:
    """Jupyter also looks for mathematics between dollar signs, but not across tags."""
    return html.escape(text).replace("$", "<span>$</span>")

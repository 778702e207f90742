"""The user's own terms for a parameter and for a hypothesis about it."""

import math
from dataclasses import dataclass

from replicate.core.display import show
from replicate.core.inference.results import Interval


@dataclass(frozen=True)
class Terms:
    """What a parameter is about. The model gives most of it, and the user the names.

    Attributes
    ----------
    measure
        What one group has, such as "the mean".
    contrast
        For two groups, "difference", "ratio" or "odds_ratio".
    samples
        Each group's data in words.
    names, outcome
        What the two groups are called, and what was measured or counted.
    standardised, origin, sd
        Whether the parameter is an effect size, (measure − origin)/sd, and those two if known.
    """

    measure: str
    contrast: str = ""
    samples: tuple[str, ...] = ()
    names: tuple[str, str] = ("first", "second")
    outcome: str = ""
    standardised: bool = False
    origin: float = 0.0
    sd: float | None = None

    @property
    def parameter(self) -> str:
        """Such as "the difference in the mean of gain (drug less placebo)"."""
        return "the effect size in standard deviations" if self.standardised else self._quantity

    @property
    def no_effect(self) -> float | None:
        """The value that stands for no difference or no effect, if there is one."""
        if self.contrast.endswith("ratio"):
            return 1.0
        return 0.0 if self.contrast or self.standardised else None

    def claim(self, hypothesis: float | Interval) -> str:
        """The hypothesis as a clause, such as "the rate of falls is above 2"."""
        null = boundary(hypothesis) == self.no_effect is not None
        if null and self.contrast and not self.origin:
            first, second = map(self.part, ("first", "second"))
            if not isinstance(hypothesis, Interval):
                return f"{self._measured} is the same in {first} and {second}"
            side = "higher" if hypothesis.high == math.inf else "lower"
            return f"{self._measured} is {side} in {first} than in {second}"
        if not self.standardised:
            return f"{self._quantity} is {_position(hypothesis)}"
        claim = f"the effect size is {_position(hypothesis)}" + " standard deviations" * (not null)
        if self.sd is None:
            return claim
        in_units = _position(hypothesis, self.origin, self.sd, "about " * (not null))
        return f"{claim}, so that {self._quantity} is {in_units}"

    def value(self, number: float) -> str:
        """One value as the rival of a hypothesis, such as "no difference"."""
        if number == self.no_effect and not self.origin:
            return "no difference" if self.contrast else "no effect"
        return f"a value of exactly {number:.15g}"

    def opposite(self, hypothesis: float | Interval) -> str:
        """Everything that the hypothesis leaves out."""
        end = boundary(hypothesis)
        if not isinstance(hypothesis, Interval):
            return "the prior's other values"
        if end is None:
            return "a value outside that range"
        if end == self.no_effect:
            return f"{'a difference' if self.contrast else 'an effect'} in the other direction"
        return f"a value {'below' if hypothesis.high == math.inf else 'above'} {end:.15g}"

    def part(self, name: str) -> str:
        """A part of the prior, such as "the variance" or "the placebo group's mean"."""
        group, _, rest = name.partition(" ")
        if group == "both":
            return "both groups" + f"' {rest}s" * bool(rest)
        if group not in ("first", "second"):
            return f"the {name}"
        return f"the {self.names[group == 'second']} group" + f"'s {rest}" * bool(rest)

    def prior(self, part: str) -> str:
        """Such as "prior for the variance", or just "prior" if it has one part."""
        return "prior" if part == "prior" else f"prior for {self.part(part)}"

    @property
    def _measured(self) -> str:
        if not self.outcome:
            return self.measure
        return f"{self.measure.replace('success ', '')} of {self.outcome}"

    @property
    def _quantity(self) -> str:
        """The parameter, or for an effect size what it measures, in the data's own units."""
        first, second = self.names
        noun, of, outcome = self._measured.partition(" of ")
        plural = f"{noun}s".replace("ys", "ies") + of + outcome
        return {
            "": self._measured,
            "difference": f"the difference in {self._measured} ({first} less {second})",
            "ratio": f"the ratio of {plural} ({first} over {second})",
            "odds_ratio": f"the odds ratio of {self.outcome or 'success'} ({first} over {second})",
        }[self.contrast]


def boundary(hypothesis: float | Interval) -> float | None:
    """The value itself, or the finite end of a one-sided hypothesis."""
    if not isinstance(hypothesis, Interval):
        return hypothesis
    ends = [end for end in (hypothesis.low, hypothesis.high) if math.isfinite(end)]
    return ends[0] if len(ends) == 1 else None


def _position(
    hypothesis: float | Interval, origin: float = 0, unit: float = 1, about: str = ""
) -> str:
    """Such as "3", "above 3" or "from 3 to 4"."""

    def text(value: float) -> str:
        moved = origin + unit * value
        return f"{about}{show(moved, unit / 10)}" if about else f"{moved:.15g}"

    if not isinstance(hypothesis, Interval):
        return text(hypothesis)
    if hypothesis.high == math.inf:
        return f"above {text(hypothesis.low)}"
    if hypothesis.low == -math.inf:
        return f"below {text(hypothesis.high)}"
    return f"from {text(hypothesis.low)} to {text(hypothesis.high)}"

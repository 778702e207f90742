"""What a parameter measures in the user's own study: in which groups, and in what units."""

import re
from abc import abstractmethod
from dataclasses import dataclass, replace

from replicate.core.display import show
from replicate.core.inference.model import BaseModel
from replicate.core.inference.parts import GROUPS, is_code
from replicate.core.models.bernoulli import Bernoulli

_PER_TIME = r" per (?P<many>\d+(?:[, ]\d{3})* )?(?P<unit>(?:\w+-)?(?:year|month|week|day|hour))s?$"


class PairedDifference(str):
    """An outcome that is the difference within each pair."""


@dataclass(frozen=True)
class Quantity:
    """What a parameter is about. The model gives most of it, and the user the names.

    Attributes
    ----------
    measure
        What one group has, such as "the mean".
    contrast
        For two groups, "difference", "ratio" or "odds_ratio".
    samples
        From raw data, each group's in words.
    names, outcome
        What the two groups are called, and what was measured or counted.
    standardised, origin, sd
        Whether the parameter is an effect size, (measure − origin)/sd, and those two if known.
    is_ratio
        Whether it is a ratio by itself, as a published hazard ratio is.
    is_share, is_coefficient, is_paired, is_correlation
        Whether the measure is an outcome's probability, a regression's term, a difference within
        pairs, or their correlation.
    scale
        For a coefficient that is not in the outcome's own units, such as "log odds ratio".
    """

    measure: str
    contrast: str = ""
    samples: tuple[str, ...] = ()
    names: tuple[str, str] = GROUPS
    outcome: str = ""
    standardised: bool = False
    origin: float = 0.0
    sd: float | None = None
    is_ratio: bool = False
    is_share: bool = False
    is_coefficient: bool = False
    is_paired: bool = False
    is_correlation: bool = False
    scale: str = ""

    @property
    def name(self) -> str:
        """Such as "the difference in the mean of gain (drug less placebo)"."""
        if not self.standardised:
            return self.in_own_units
        if (self.outcome or self.contrast or self.is_paired) and not self.origin:
            return f"the standardised {self.in_own_units.removeprefix('the ')}"
        return "the effect size in standard deviations"

    @property
    def no_effect(self) -> float | None:
        """The value that stands for no difference or no effect, if there is one."""
        if self.is_ratio or self.contrast.endswith("ratio"):
            return 1.0
        is_effect = self.contrast or self.standardised or self.is_coefficient or self.is_correlation
        return 0.0 if is_effect else None

    @property
    def measured(self) -> str:
        """What one group has, with its outcome: "the rate of falls"."""
        scale = f" (a {self.scale})" if self.scale.startswith("log") else ""
        if not self.outcome:
            return self.measure + scale
        unnamed = self.measure == "the parameter"
        unnamed |= self.measure == "the ratio" and self.outcome.startswith("the ")
        if unnamed or self.measure.split()[-1] in self.outcome.split():
            return f"the {self.outcome.removeprefix('the ')}"  # it names the parameter itself
        link = "in the model for" if self.is_coefficient else "for" if self.is_ratio else "of"
        return (
            f"{'the probability' if self.is_share else self.measure} {link} {self.outcome}{scale}"
        )

    @property
    def without_outcome(self) -> "Quantity":
        """The same under a shorter name, for text that has said what the outcome is."""
        measure = "the probability" if self.is_share and self.outcome else self.measure
        if isinstance(self.outcome, PairedDifference) and measure == "the mean":
            return replace(self, measure="the mean difference", outcome="", is_paired=True)
        return replace(self, measure=measure, outcome="")

    def exposure(self, amount: float) -> str:
        """Such as "2,500 patient-days" for 2.5, if the outcome ends in "per 1000 patient-days"."""
        per = re.search(_PER_TIME, self.outcome)
        many = int(re.sub("[, ]", "", per["many"])) if per and per["many"] else 1
        total = f"{float(show(amount * many)):,.10g}"
        if not per:
            return f"an exposure of {total}"
        return f"{total} {per['unit']}{'' if total == '1' else 's'}"

    @property
    def in_own_units(self) -> str:
        """The parameter, or for an effect size what it measures, in the data's own units."""
        first, second = (f"group {name}" if is_code(name) else name for name in self.names)
        noun, of, outcome = self.measured.partition(" of ")
        plural = f"{noun}s".replace("ys", "ies") + of + outcome
        match self.contrast:
            case "difference":
                compared = self.measured if self.outcome else plural.removeprefix("the ")
                return f"the difference in {compared} ({first} less {second})"
            case "ratio":
                return f"the ratio of {plural} ({first} over {second})"
            case "odds_ratio":
                return f"the odds ratio{of}{outcome} ({first} over {second})"
        if self.names == GROUPS:
            return self.measured
        if self.is_coefficient:  # the groups say more than the name of their predictor does
            noun = f"the {self.scale}" if self.is_ratio else noun
            measure = f"{noun} for {first} against {second}"
            return replace(self, measure=measure, names=GROUPS).measured
        return f"{self.measured} ({first} against {second})"


class Described(BaseModel):
    """A model that knows more of its parameter than the name."""

    @property
    @abstractmethod
    def quantity(self) -> Quantity: ...

    def full_name(self, parameter: str) -> str:
        return self.quantity.name


def quantity_of(model: BaseModel | None, parameter: str) -> Quantity:
    if isinstance(model, Described):
        return model.quantity
    return Quantity(parameter, is_share=isinstance(model, Bernoulli))

"""The user's question, put to an `Estimate` that assumes nothing of the spread of the data."""

import math
import shlex
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special, stats

from replicate.applied.models.estimate import Estimate
from replicate.applied.models.quantity import quantity_of
from replicate.applied.models.spread import ModelCheck
from replicate.applied.models.summary import Summary
from replicate.core.display import number, show
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.families import Beta
from replicate.core.distributions.mixture import Mixture
from replicate.core.inference.belief import Belief
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Real, quiet
from replicate.core.numerics.coordinates import Logit


@dataclass(frozen=True)
class ModelFree:
    """An estimate, and the user's prior on its scale.

    Attributes
    ----------
    unit
        For an effect size, one standard deviation: the estimate is in the data's own units.
    as_odds
        Whether it is the odds of a proportion, whose log treats success and failure alike.
    stands_in
        Whether the prior only resembles the user's, which has no name on this scale.
    """

    summary: Summary
    prior: object
    unit: float
    as_odds: bool
    stands_in: bool

    @cached_property
    def belief(self) -> Belief:
        return Estimate(*self.summary).update(self.prior)

    @quiet
    def on_its_scale(self, hypothesis: float | Interval) -> float | Interval:
        """The user's hypothesis, as one about the estimate's parameter."""

        def moved(value: float) -> float:
            if not self.as_odds or math.isinf(value):
                return value * self.unit
            return float(np.divide(value, max(1 - value, 0)))

        if isinstance(hypothesis, Interval):
            return Interval(moved(hypothesis.low), moved(hypothesis.high))
        return moved(hypothesis)

    def in_own_units(self, value: Real) -> Real:
        """A value of the estimate's parameter, with odds taken back to a proportion."""
        return value / (1 + value) if self.as_odds else value

    def call(self, hypothesis: float | Interval | None, name: str) -> str:
        """The same analysis in Python, with the estimate under this name."""
        value, errors = self._numbers
        given = [value, *(f"{name}={text}" for name, text in errors.items())]
        if self.summary.log:
            given.append("log=True")
        words = [f"rb.Estimate({', '.join(given)})", priors.as_code(self._rounded_prior)]
        if (asked := self._rounded(hypothesis)) is not None:
            words.append(
                f"hypothesis=rb.{asked!r}"
                if isinstance(asked, Interval)
                else f"hypothesis={asked:.15g}"
            )
        words.append(f"outcome={name!r}")
        return f"rb.assess({', '.join(words)})"

    def command(self, hypothesis: float | Interval | None, name: str) -> str:
        """The same analysis at the command line."""
        value, errors = self._numbers
        words = [f"--estimate {value}", *(f"--{name} {text}" for name, text in errors.items())]
        if self.summary.log:
            words.append("--log")
        words.append(f'--prior "{priors.label(self._rounded_prior)}"')
        if (asked := self._rounded(hypothesis)) is not None:
            words.append(f"--hypothesis {_as_option(asked)}")
        words.append(f"--outcome {shlex.quote(name)}")
        return f"python -m replicate check estimate {' '.join(words)}"

    @property
    def _numbers(self) -> tuple[str, dict[str, str]]:
        """The estimate, and its error and any degrees of freedom, with enough digits to type."""
        value, se, df, log = self.summary
        errors = {"se": number(se, 5)} | ({"df": number(df, 5)} if df < math.inf else {})
        return show(value, se / 100 * (value if log else 1)), errors

    @property
    def _rounded_prior(self) -> object:
        return priors.rounded(self.prior, 4)

    def _rounded(self, hypothesis: float | Interval | None) -> float | Interval | None:
        if hypothesis is None:
            return None
        moved, digits = (
            self.on_its_scale(hypothesis),
            15 if self.unit == 1 and not self.as_odds else 6,
        )
        if isinstance(moved, Interval):
            return Interval(float(number(moved.low, digits)), float(number(moved.high, digits)))
        return float(number(moved, digits))


@quiet
def model_free(belief: Belief, check: ModelCheck) -> ModelFree:
    """The analysis that a check's summary stands for, under a belief's prior."""
    prior, unit = belief.prior, float(check.unit)
    origin = quantity_of(belief.model, belief.parameter).origin
    summary = check.summary._replace(value=check.summary.value - origin)
    as_odds = belief.u_ratio.coordinate == Logit()
    if as_odds:
        summary = summary.of_odds()
    elif belief.u_ratio.coordinate.low == 0 and not summary.log:
        summary = summary.of_log()
    if not 0 < summary.se < math.inf:
        raise ArithmeticError(
            "a group has no events or its values do not vary, so check the data, and compare two "
            "groups by their difference"
        )
    with suppress(ValueError):
        named = _of_odds(prior) if as_odds else priors.rounded(prior, 15, unit)
        return ModelFree(summary, named, unit, as_odds, stands_in=False)
    return ModelFree(summary, _stand_in(belief, summary, unit), unit, as_odds, stands_in=True)


def _of_odds(prior: Distribution) -> object:
    """The prior of a proportion's odds, which has a name for a beta or a mixture of betas."""
    if isinstance(prior, Mixture):
        return Mixture([_of_odds(part) for part in prior.components], prior.weights)
    if not isinstance(prior, Beta):
        raise ValueError("the prior of the odds has no name")
    return stats.betaprime(prior.a, prior.b)


def _stand_in(belief: Belief, summary: Summary, unit: float) -> object:
    """A normal or log-normal prior with the same median and the same central interval.

    That is the 68% interval, or a wider one if the prior piles most of its weight on one point.
    """
    prior, shares = belief.u_ratio.prior, np.array([0.16, 0.025, 0.001])
    median, *ends = (prior.u_quantile(share) for share in np.r_[0.5, shares, 1 - shares])
    spreads = unit * np.subtract(ends[:3], ends[3:]) / (2 * special.ndtri(shares))
    spread = float(number(spreads[np.argmax(spreads > summary.se)], 3))
    digits = 2 - math.floor(math.log10(spread))
    if not summary.log:
        return stats.norm(round(unit * float(prior.coordinate.back(median)), digits) + 0.0, spread)
    log_centre = median if prior.coordinate == Logit() else np.log(prior.coordinate.back(median))
    return stats.lognorm(spread, scale=math.exp(round(float(log_centre), digits)))


def _as_option(hypothesis: float | Interval) -> str:
    if not isinstance(hypothesis, Interval):
        return f"{hypothesis:.15g}"
    if hypothesis.high == math.inf:
        return f'">{hypothesis.low:.15g}"'
    if hypothesis.low == -math.inf:
        return f'"<{hypothesis.high:.15g}"'
    return f'"{hypothesis.low:.15g}..{hypothesis.high:.15g}"'

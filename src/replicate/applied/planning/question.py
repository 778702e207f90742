"""What a study is to decide, and the true values under which it could decide wrongly."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from replicate.core import arguments
from replicate.core.distributions.base import Distribution
from replicate.core.inference import hypotheses
from replicate.core.inference.decision import Bar
from replicate.core.inference.results import Interval
from replicate.core.numerics.arrays import Real
from replicate.core.numerics.values import Value

Stretch = tuple[float, float]
"""A range of true values, from the end that is nearest the hypothesis's edge to the far end."""


@dataclass(frozen=True, eq=False)
class Question(Value):
    """The arguments of `bias`, checked. `prior` is that of ψ, which may be a contrast."""

    prior: Distribution
    hypothesis: float | Interval
    delta: float
    bar: Bar
    baseline: Real | None

    def __post_init__(self) -> None:
        delta = arguments.single("delta", arguments.positive("delta", self.delta))
        arguments.store(self, delta=delta)
        if not isinstance(self.hypothesis, Interval):
            coordinate = self.prior.coordinate
            value = hypotheses.in_space(
                coordinate, hypotheses.points(self.hypothesis, "hypothesis")
            )
            hypotheses.require_allowed(value, self.prior.u_excludes(coordinate.forward(value)))
            arguments.store(self, hypothesis=arguments.single("hypothesis", value))

    @cached_property
    def log_prior_probability(self) -> float:
        """That of an interval."""
        members = hypotheses.as_set(self.prior.coordinate, self.hypothesis)
        inside, outside = (
            float(self.prior.u_log_probability(side)) for side in (members, ~members)
        )
        if min(inside, outside) < -15:
            raise ValueError(
                f"the prior all but settles hypothesis={self.hypothesis} already: move an end, or "
                "widen the prior"
            )
        return inside

    @cached_property
    def log_level(self) -> Real:
        """The log relative belief ratio that the data must reach to decide for the hypothesis."""
        is_interval = isinstance(self.hypothesis, Interval)
        return self.bar.log_ratio(self.log_prior_probability if is_interval else -math.inf)

    @property
    def limit_of_type_one(self) -> float:
        """For an interval, what the type I error tends to as the size grows."""
        return float(-np.expm1(self.log_level + self.log_prior_probability))

    def above(self, log_ratio: Real) -> "Question":
        """The same, with a threshold of probability that is just beyond an interval's ratio.

        One minus that threshold has five significant digits, so that it can be typed.
        """
        doubt = np.clip(-np.expm1(log_ratio + self.log_prior_probability), 1e-12, 0.9999)
        unit = 10 ** (np.floor(np.log10(doubt)) - 4)
        probability = 1 - np.floor((doubt - 2e-8 * (doubt > 1e-7)) / unit) * unit
        return replace(self, bar=Bar(probability=np.round(probability, 15)))

    def when_true(
        self, prior: Distribution, value_of: Callable[[float], float] = float
    ) -> list[Stretch]:
        """The values at which missing the hypothesis counts against the design.

        They are those of a parameter with this `prior`, whose value `value_of` finds from ψ.
        """
        if not isinstance(self.hypothesis, Interval):
            return self._allowed([(self.hypothesis, self.hypothesis)], prior, value_of)
        low, high = self.hypothesis.low + self.delta, self.hypothesis.high - self.delta
        middle = (low + high) / 2
        halves = [(end, middle) for end in (low, high) if math.isfinite(end) and low <= high]
        return self._allowed(halves, prior, value_of)

    def when_false(
        self, prior: Distribution, value_of: Callable[[float], float] = float
    ) -> list[Stretch]:
        """The same, for the values at which deciding for the hypothesis does."""
        if isinstance(self.hypothesis, Interval):
            low, high = self.hypothesis.low, self.hypothesis.high
        else:
            low, high = self.hypothesis - self.delta, self.hypothesis + self.delta
        sides = [(low, -math.inf), (high, math.inf)]
        return self._allowed([side for side in sides if side[0] != side[1]], prior, value_of)

    def _allowed(
        self, stretches: list[Stretch], prior: Distribution, value_of: Callable[[float], float]
    ) -> list[Stretch]:
        """The parts of some stretches that lie in the prior's support."""
        support, kept = prior.u_support, []
        for low, high in np.asarray(prior.coordinate.back(np.c_[support.lows, support.highs])):
            for ends in ([value_of(end) for end in stretch] for stretch in stretches):
                if min(ends) <= high + 1e-15 and max(ends) >= low - 1e-15 * abs(self.delta):
                    near, far = np.clip(ends, low, high).tolist()
                    kept.append((near, far))
        if not kept:
            where = "" if self.baseline is None else ", or its edge, at this baseline"
            raise ValueError(
                f"delta={self.delta:g} is too large: the prior allows no value that far from the "
                f"hypothesis{where}"
            )
        return kept

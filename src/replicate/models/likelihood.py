"""Any model with one real parameter, given as a function."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from replicate import arguments
from replicate.belief import Belief
from replicate.models.base import OneParameterModel, refuse_check
from replicate.numerics.arrays import Array, Real, quiet
from replicate.numerics.distributions import Distribution
from replicate.numerics.scales import Scale, Shift, scale_for
from replicate.numerics.scanning import Scanned

_MAGNITUDES = 10.0 ** np.r_[-50:-9:5, np.arange(-9, 9, 0.125), 9:20, 20:101:5]
_LINE = np.r_[-_MAGNITUDES, 0, _MAGNITUDES]
_STRETCHED = np.r_[-230:-20:10, np.arange(-20, 20, 0.2), 20:231:10]


@dataclass(frozen=True)
class Model(OneParameterModel):
    """A log likelihood, up to a constant, for a parameter that ranges over `support`.

    The function takes one value. If it also takes an array of values it is called that way,
    which is much quicker. A prior is any continuous SciPy distribution within the support.
    """

    log_likelihood: Callable[[Any], Any]
    support: tuple[float, float] = (-np.inf, np.inf)
    parameter = "the parameter"

    def __post_init__(self) -> None:
        if not callable(self.log_likelihood):
            raise ValueError(f"log_likelihood={self.log_likelihood!r:.60} is not a function")
        ends = arguments.numbers("support", self.support)
        if ends.shape != (2,) or not ends[0] < ends[1]:
            raise ValueError(
                f"support={self.support!r} is not allowed: give (low, high), low < high"
            )

    @quiet
    def update(self, prior: Any) -> Belief:
        """What the data say under a prior. A peak that only the quadrature met is kept too."""
        belief = super().update(prior)
        curve = belief.curve.including(belief.posterior.landmarks)
        if len(curve.turns) == len(belief.curve.turns):
            return belief
        return Belief.from_likelihood(self.parameter, belief.scale, belief.prior, curve)

    def check_prior(self, prior: Any) -> NoReturn:
        refuse_check()

    def _scale(self, prior: Any) -> Scale:
        return scale_for(*map(float, self.support))

    def _likelihood(self, scale: Scale, prior: Distribution) -> Scanned:
        """Scan the whole support coarsely and the prior's bulk finely, then refine."""
        limits = scale.resolved
        bulk = prior.centre + prior.spread * np.sinh(np.linspace(-4, 4, 129))
        coarse = _LINE if isinstance(scale, Shift) else _STRETCHED
        grid = np.clip(np.r_[coarse, bulk, prior.landmarks, limits], *limits)

        def curve(u: Real) -> Real:
            logs = self._evaluate(scale.back(np.clip(u, *limits)))
            if (at_end := np.isinf(u)).any() and not isinstance(scale, Shift):
                exact = self._evaluate(scale.back(np.asarray(u)))
                logs = np.where(at_end & (exact < np.inf), exact, logs)
            broken = ~(logs < np.inf)
            culprits = np.extract(broken & (np.abs(u - prior.centre) < 8 * prior.spread), u)
            if culprits.size:
                value = scale.back(culprits[0])
                raise ValueError(
                    f"log_likelihood({value:g}) is {self._evaluate(value)}: it must be a number or "
                    "-inf throughout the support, so narrow `support` or mend the function"
                )
            return np.where(broken, -np.inf, logs)[()]

        likelihood = Scanned.search(curve, grid)
        if likelihood.top == -np.inf:
            raise ValueError("log_likelihood is -inf wherever it was tried: narrow `support`")
        for end, inward in ((limits[0], 1), (limits[1], -1)):
            step = abs(end) / 2 if isinstance(scale, Shift) else 1
            if curve(end) == likelihood.top > curve(end + inward * step) + 1e-3:
                raise ValueError(
                    f"log_likelihood grows without bound towards {self.support[inward < 0]:g}, so "
                    "there is no estimate and no worst case: narrow `support`"
                )
        return likelihood

    def _evaluate(self, values: Real) -> Array:
        """The function at any array of values, with nan where it overflows or is undefined."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            function = self.log_likelihood if self._takes_arrays else self._one_by_one
            return np.asarray(function(np.ravel(values)), dtype=float).reshape(np.shape(values))

    def _one_by_one(self, values: Array) -> Array:
        logs = np.empty(len(values))
        for index, value in enumerate(values):
            try:
                result = self.log_likelihood(value)
            except (ArithmeticError, ValueError):
                result = np.nan
            if np.size(result) != 1 or result is None:
                raise ValueError(
                    f"log_likelihood({value:g}) returned {result!r:.40}: it must return one "
                    "number, the sum over the observations"
                )
            logs[index] = np.ravel(result)[0]
        return logs

    @cached_property
    def _takes_arrays(self) -> bool:
        """Whether one call on an array gives what calls on its elements do."""
        values = self._scale(None).back(np.linspace(-2.2, 3.1, 7))
        separately = self._one_by_one(values)
        try:
            together = np.asarray(self.log_likelihood(values), dtype=float)
            self.log_likelihood(values[:2])
        except (ArithmeticError, ValueError, TypeError, IndexError):
            return False
        return together.shape == (7,) and np.allclose(together, separately, equal_nan=True)

"""Any model with one real parameter, given as a function."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from replicate.applied.models.cache import CachedFunction
from replicate.core import arguments
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.tabulated import on
from replicate.core.inference.ratio import ExactRatio, Ratio
from replicate.core.models.base import OneParameterModel
from replicate.core.models.scanning import UndefinedError, scan
from replicate.core.numerics.arrays import Real, plain, quiet
from replicate.core.numerics.coordinates import coordinate_for


@dataclass(frozen=True, eq=False)
class Model(OneParameterModel):
    """A log likelihood for one parameter, under any continuous prior within its support.

    It gives beliefs, but no check for conflict. For that, subclass `SamplingModel`.

    Parameters
    ----------
    log_likelihood : callable
        From a value of the parameter to the log likelihood, up to a constant. It is called once
        for each value. If it also takes an array it is called that way, which is much quicker. It
        may fail, or lose its digits, wherever the posterior has no mass.
    support : (float, float)
        The values that the parameter can take.

    Examples
    --------
    >>> model = rb.Model(lambda rate: 7 * np.log(rate) - 2 * rate, support=(0, np.inf))
    >>> model.update(stats.gamma(2)).evidence(3)
    Evidence(value=3, ratio=2.646, strength=0.6893)
    """

    log_likelihood: Callable[[Any], Any]
    support: tuple[float, float] = (-np.inf, np.inf)
    _function: CachedFunction = field(init=False, repr=False, compare=False)

    @quiet
    def __post_init__(self) -> None:
        if not callable(self.log_likelihood):
            raise ValueError(f"log_likelihood={self.log_likelihood!r:.60} is not a function")
        ends = arguments.numbers("support", self.support)
        if ends.shape != (2,) or not ends[0] < ends[1]:
            raise ValueError(
                f"support={self.support!r} is not allowed: give (low, high), low < high"
            )
        arguments.store(self, support=tuple(ends.tolist()))
        probes = np.asarray(coordinate_for(*self.support).back(np.linspace(-2.21, 3.13, 7)))
        arguments.store(self, _function=CachedFunction(self.log_likelihood, probes))

    @quiet
    def log_marginal_ratio(self, prior: object, q: object) -> Real:
        """The log of `marginal_ratio`."""
        ratio = self.update(prior).u_ratio
        rival = ratio.under(priors.read(q, self.support, "q"))
        return plain(rival.log_marginal - ratio.log_marginal)

    def describe(self) -> str:
        """The data in words."""
        return "a log likelihood for one parameter"

    def _ratio(self, prior: Distribution) -> Ratio:
        coordinate = coordinate_for(*self.support)
        function = self._function
        try:
            return ExactRatio(prior, coordinate, scan(function, coordinate, on(coordinate, prior)))
        except UndefinedError as error:
            if cause := function.failures.get(error.value):
                raise UndefinedError(error.value, f"raised {cause}") from None
            raise

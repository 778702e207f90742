"""A weighted sum of distributions, which keeps whatever closed forms its parts have."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicate import formulas
from replicate.core import arguments
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.external import recognise
from replicate.core.distributions.finite import Finite
from replicate.core.distributions.tabulated import on
from replicate.core.numerics.arrays import Array, Real, plain, quiet
from replicate.core.numerics.coordinates import Coordinate, Shift
from replicate.core.numerics.sets import Intervals


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Mixture(Distribution):
    """A mixture of distributions, which unlike `stats.Mixture` takes frozen ones.

    A mixture of conjugate priors, the usual robust prior of a trial, stays in closed form. Its
    posterior is a `Mixture` too, whose `weights` are those after the data.

    Parameters
    ----------
    components : list of distributions
        SciPy's, frozen or new-style, or this library's.
    weights : list of float, optional
        Probabilities that sum to 1. By default they are equal.

    Examples
    --------
    >>> robust = rb.Mixture([stats.beta(32, 468), stats.beta(1, 1)], weights=[0.8, 0.2])
    >>> rb.Bernoulli(n=307, successes=52).update(robust).posterior.weights.round(4)
    array([8.000e-04, 9.992e-01])
    """

    components: tuple[Distribution, ...]
    weights: Array

    def __init__(self, components: Sequence[object], weights: ArrayLike | None = None) -> None:
        if not isinstance(components, (list, tuple)) or not components:
            raise ValueError(f"components={components!r:.60} is not allowed: give a list of priors")
        parts = tuple(recognise(each, "a component") for each in components)
        weights = np.full(len(parts), 1 / len(parts)) if weights is None else weights
        weights = arguments.probabilities("weights", weights, (len(parts),))
        first, *others = (part.coordinate for part in parts)
        coordinate = first if all(map(first.has_range_of, others)) else Shift()
        arguments.store(self, components=parts, weights=weights, coordinate=coordinate)

    @quiet
    def logpdf(self, x: ArrayLike) -> Real:
        return plain(self._sum(lambda part: part.logpdf(x)))

    @quiet
    def logcdf(self, x: ArrayLike) -> Real:
        return plain(np.minimum(self._sum(lambda part: part.logcdf(x)), 0))

    @quiet
    def logccdf(self, x: ArrayLike) -> Real:
        return plain(np.minimum(self._sum(lambda part: part.logccdf(x)), 0))

    def log_probability_no_denser(self, than: Real) -> Real:
        if self.array_shape:
            raise ValueError("an array of sizes needs a single prior, not a mixture: give one size")
        return super().log_probability_no_denser(than)

    def mean(self) -> Real:
        return plain(np.exp(self.log_weights) @ np.array([part.mean() for part in self.parts]))

    def at_widths(self, c: Real) -> "Mixture":
        """Each part is widened by its own rule, about its own centre."""
        return self.with_components(
            [on(part.coordinate, part).at_widths(c) for part in self.components]
        )

    def describe(self) -> str:
        parts = zip(self.weights, self.components, strict=True)
        return "a mixture of " + " and ".join(f"{w:g} x [{part.describe()}]" for w, part in parts)

    @classmethod
    def from_logs(cls, components: Sequence[Distribution], log_weights: Array) -> Self:
        """The mixture with these log weights, which are kept even if the weights underflow."""
        mixture = cls(components, special.softmax(log_weights))
        arguments.store(mixture, all_log_weights=log_weights)
        return mixture

    def with_components(self, components: Sequence[Distribution]) -> Self:
        """The mixture with the same weights on other components."""
        mixture = type(self)(components, self.weights)
        arguments.store(mixture, all_log_weights=self.all_log_weights)
        return mixture

    @cached_property
    @quiet
    def all_log_weights(self) -> Array:
        return np.log(self.weights)

    @cached_property
    def log_weights(self) -> Array:
        """The log weight of each of `parts`."""
        return self.all_log_weights[self.all_log_weights > -np.inf]

    @cached_property
    def parts(self) -> list[Distribution]:
        """The components that have any weight, on the mixture's coordinate."""
        pairs = zip(self.components, self.all_log_weights, strict=True)
        return [on(self.coordinate, part) for part, log_weight in pairs if log_weight > -np.inf]

    def exactly_on(self, coordinate: Coordinate) -> Distribution:
        if isinstance(first := self.components[0], Finite):
            return Finite(np.asarray(self.u_logpdf(first.u_points)), coordinate)
        return self.with_components([on(coordinate, part) for part in self.components])

    def _sum(self, log_term: Callable[[Distribution], Real]) -> Real:
        """The log of the weighted sum, over the parts, of a density or a probability."""
        return np.asarray(formulas.log_mixture(self.log_weights, map(log_term, self.parts)))

    def u_logpdf(self, u: Real) -> Real:
        return self._sum(lambda part: part.u_logpdf(u))

    def u_log_mass(self, low: Real, high: Real) -> Real:
        return self._sum(lambda part: part.u_log_mass(low, high))

    def u_logcdf(self, u: Real) -> Real:
        return self._sum(lambda part: part.u_logcdf(u))

    def u_logccdf(self, u: Real) -> Real:
        return self._sum(lambda part: part.u_logccdf(u))

    def u_log_outside(self, low: Real, high: Real) -> Real:
        return self._sum(lambda part: part.u_log_outside(low, high))

    def require_no_underflow(self, log_mean: Real) -> None:
        for part in self.parts:
            part.require_no_underflow(log_mean)

    @property
    def array_shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(*(part.array_shape for part in self.components))

    @cached_property
    def u_support(self) -> Intervals:
        return reduce(Intervals.__or__, (part.u_support for part in self.parts))

    @property
    def u_breakpoints(self) -> Array:
        return np.concatenate([part.u_breakpoints for part in self.parts])

    @property
    def u_outline(self) -> Array:
        return np.unique(np.concatenate([part.u_outline for part in self.parts]))

    @property
    def density_tie(self) -> float:
        return max(part.density_tie for part in self.parts)

    @property
    def u_centre(self) -> Real:
        return self.parts[np.argmax(self.log_weights)].u_centre

    @property
    def u_spread(self) -> Real:
        """The heaviest part's spread, plus the mean distance from its centre to the others'."""
        offsets = np.array([part.u_centre for part in self.parts]) - self.u_centre
        between = np.exp(self.log_weights) @ np.abs(offsets)
        return float(self.parts[np.argmax(self.log_weights)].u_spread + between)


def unmixed(prior: Distribution, log_weight: float = 0.0) -> Iterator[tuple[float, Distribution]]:
    """The log weight and the distribution of each part of a prior that is not itself a mixture."""
    if isinstance(prior, Mixture):
        for own, part in zip(prior.log_weights, prior.parts, strict=True):
            yield from unmixed(part, log_weight + own)
    else:
        yield log_weight, prior

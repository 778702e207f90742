"""The continuous families whose tails are special functions. Their parameters may be arrays.

SciPy's tails underflow far out, so there each family carries on in log space.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from replicate.core import arguments
from replicate.core.display import number, record
from replicate.core.distributions.base import ByTails, Distribution, InSciPy
from replicate.core.numerics.arrays import (
    Array,
    Indices,
    Mask,
    Real,
    blockwise,
    patch,
    plain,
    quiet,
)
from replicate.core.numerics.coordinates import Coordinate, Log, Logit, Shift
from replicate.core.numerics.quadrature import integrate_rows, log_integral_beyond
from replicate.core.numerics.special import LOG_TWO_PI, TINY, log_gamma_peak
from replicate.core.numerics.unimodal import (
    BetaKernel,
    GammaKernel,
    InverseGammaKernel,
    NormalKernel,
    Unimodal,
)
from replicate.core.numerics.values import select, shape_of

LOG_TWO = float(np.log(2))


class Named(ByTails):
    """A member of a family that `scipy.stats` has by name."""

    @abstractmethod
    def in_scipy(self) -> InSciPy: ...

    @abstractmethod
    def _tail(self, u: Real, side: int) -> Real:
        """The probability to one side of u. It need only be accurate above TINY."""

    @abstractmethod
    def _log_far_tail(self, u: Real, side: int) -> Real:
        """The log probability to one side of u. It need only be accurate below TINY."""

    def icdf(self, p: ArrayLike) -> Real:
        family, parameters = self.in_scipy()
        return plain(np.asarray(family.ppf(arguments.fraction("p", p), **parameters)))

    @quiet
    def mean(self) -> Real:
        family, parameters = self.in_scipy()
        return finite_mean(np.asarray(family.mean(**parameters)), self)

    def describe(self) -> str:
        return f"{in_words(*self.in_scipy())} {self._describe_central_interval()}"

    def __repr__(self) -> str:
        return record(self, **{name: number(each) for name, each in self.in_scipy()[1].items()})

    @property
    def array_shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(shape_of(self), shape_of(self.coordinate))

    def u_log_tail(self, u: Real, side: int) -> Real:
        tail = self._tail(u, side)
        return self._patch(np.log(tail), tail < TINY, lambda d, u: d._log_far_tail(u, side), u)

    def u_log_outside(self, low: Real, high: Real) -> Real:
        both = self._tail(low, -1) + self._tail(high, 1)
        return self._patch(np.log(both), both < TINY, ByTails.u_log_outside, low, high)

    def u_log_mass(self, low: Real, high: Real) -> Real:
        return self._patch(*self._subtract_tails(low, high), Named._log_narrow_mass, low, high)

    def _log_narrow_mass(self, low: Array, high: Array) -> Real:
        """By quadrature, for intervals so narrow that the tails at their two ends cancel."""

        def log_pdf(u: Array, row: Indices) -> Real:
            return select(self, low.shape, row).u_logpdf(u)

        return integrate_rows(log_pdf, np.c_[low, high]).log_totals

    def _patch(self, values: Real, mask: Mask, method: Callable[..., Real], *points: Real) -> Real:
        """`values`, with `method(self, *points)` in the masked places, and computed only there."""
        if not np.count_nonzero(mask):
            return values
        shape = shape_of(self)
        places = np.arange(np.prod(shape), dtype=float).reshape(shape)

        def call(places: Array, *points: Array) -> Real:
            return method(select(self, shape, places.astype(int)), *points)

        return patch(values, mask, partial(blockwise, call), places, *points)


def finite_mean(mean: Real, distribution: Distribution) -> Real:
    if not np.isfinite(mean).all():
        raise ArithmeticError(f"{distribution!r} has no finite mean: use icdf(0.5) for its median")
    return plain(mean)


def in_words(family: stats.rv_continuous, parameters: dict[str, Real]) -> str:
    """A distribution with every parameter by name, so that nobody takes a scale for a rate."""
    is_flat_beta = family is stats.beta and parameters["a"] == parameters["b"] == 1
    if family is stats.uniform or (is_flat_beta and "loc" in parameters):
        low = parameters["loc"]
        return f"uniform from {low:.15g} to {low + parameters['scale']:.15g}"
    listed = (f"{name}={number(x, 15 if name == 'loc' else 6)}" for name, x in parameters.items())
    return f"{family.name} with {', '.join(listed)}"


class LogConcave(Named):
    """A distribution whose log density on the coordinate is a concave kernel plus a constant."""

    @property
    @abstractmethod
    def _kernel(self) -> Unimodal: ...

    @property
    @abstractmethod
    def u_log_height(self) -> Real:
        """The log density at the peak."""

    @property
    def u_centre(self) -> Real:
        return self._kernel.peak

    def u_logpdf(self, u: Real) -> Real:
        return self._kernel(u) + self.u_log_height

    def _log_far_tail(self, u: Real, side: int) -> Real:
        return self.u_log_height + log_integral_beyond(self._kernel, self._kernel.slope(u), u, side)


@dataclass(frozen=True, eq=False, repr=False)
class Gaussian(LogConcave):
    """A quantity whose coordinate is normal: a normal, a log-normal or a logit-normal one."""

    u_mu: Real
    sigma: Real
    coordinate: Coordinate = field(default=Shift())

    def at_widths(self, c: Real) -> Self:
        return replace(self, sigma=self.sigma * c)

    @property
    def _kernel(self) -> NormalKernel:
        return NormalKernel(self.u_mu, self.sigma)

    @property
    def u_log_height(self) -> Real:
        return -np.log(self.sigma) - LOG_TWO_PI / 2

    @property
    def u_spread(self) -> Real:
        return self.sigma

    def _tail(self, u: Real, side: int) -> Real:
        return np.asarray(special.ndtr((self.u_mu - u) * (side / self.sigma)))

    def _log_far_tail(self, u: Real, side: int) -> Real:
        return np.asarray(special.log_ndtr((self.u_mu - u) * (side / self.sigma)))

    u_log_tail = _log_far_tail  # which is accurate everywhere

    def exactly_on(self, coordinate: Coordinate) -> Self | None:
        if not coordinate.has_range_of(self.coordinate):
            return None
        mu = self.u_mu + coordinate.forward(self.coordinate.back(0.0))
        return type(self)(mu, self.sigma, coordinate)


class Normal(Gaussian):
    """N(mu, sigma²)."""

    @property
    def mu(self) -> Real:
        return self.coordinate.back(self.u_mu)

    @quiet
    def logpdf(self, x: ArrayLike) -> Real:
        return plain(self.u_logpdf(self.coordinate.forward(arguments.numbers("x", x))))

    @quiet
    def log_probability_no_denser(self, than: Real) -> Real:
        """2{1 − Φ(|z|)}."""
        return Normal(0.0, self.sigma).u_logccdf(np.abs(than - self.mu)) + LOG_TWO

    def describe(self) -> str:
        return (
            f"normal with mean {self.mu:.15g} and standard deviation {self.sigma:.10g} "
            f"(variance {self.sigma**2:g})"
        )

    def in_scipy(self) -> InSciPy:
        return stats.norm, {"loc": self.mu, "scale": self.sigma}


class LogNormal(Gaussian):
    """A quantity whose log is normal, with standard deviation `sigma`."""

    def in_scipy(self) -> InSciPy:
        low = self.coordinate.low
        median = self.coordinate.back(self.u_mu) - low
        return stats.lognorm, {"s": self.sigma, **({"loc": low} if low else {}), "scale": median}


class LogitNormal(Gaussian):
    """A probability whose log odds are normal. SciPy knows it as Johnson's S_B."""

    def in_scipy(self) -> InSciPy:
        shapes = {"a": -self.u_mu / self.sigma + 0.0, "b": 1 / self.sigma}
        return stats.johnsonsb, shapes | _range_in_scipy(self.coordinate)


def _range_in_scipy(coordinate: Coordinate) -> dict[str, Real]:
    """The arguments that move a family from 0 to 1 onto another range."""
    low, high = coordinate.low, coordinate.high
    return {} if (low, high) == (0, 1) else {"loc": low, "scale": high - low}


@dataclass(frozen=True, eq=False, repr=False)
class StudentT(Named):
    """location + scale · t, with df degrees of freedom. With one, it is Cauchy's distribution."""

    df: Real
    u_location: Real
    scale: Real
    coordinate: Coordinate = field(default=Shift())

    @property
    def location(self) -> Real:
        return self.coordinate.back(self.u_location)

    @quiet
    def log_probability_no_denser(self, than: Real) -> Real:
        """Twice the tail beyond |t|."""
        return StudentT(self.df, 0.0, self.scale).u_logccdf(np.abs(than - self.location)) + LOG_TWO

    def at_widths(self, c: Real) -> Self:
        return replace(self, scale=self.scale * c)

    @property
    def u_centre(self) -> Real:
        return self.u_location

    @property
    def u_spread(self) -> Real:
        return self.scale

    def u_logpdf(self, u: Real) -> Real:
        height = special.poch(self.df / 2, 0.5) / (self.scale * np.sqrt(self.df * np.pi))
        z = (u - self.u_location) / self.scale
        return np.log(height) - (self.df + 1) / 2 * np.log1p(z * z / self.df)

    def _tail(self, u: Real, side: int) -> Real:
        outer = Beta(0.5, self.df / 2)._tail(self._log_square(u), 1) / 2
        return np.where(side * (u - self.u_location) > 0, outer, 1 - outer)

    def _log_far_tail(self, u: Real, side: int) -> Real:
        return Beta(0.5, self.df / 2).u_logccdf(self._log_square(u)) - LOG_TWO

    def _log_square(self, u: Real) -> Real:
        """log(t²/df), which is distributed as the logit of a beta(½, df/2) variable."""
        return 2 * np.log(np.abs(u - self.u_location) / (self.scale * np.sqrt(self.df)))

    def exactly_on(self, coordinate: Coordinate) -> Self:
        location = self.u_location + coordinate.forward(self.coordinate.back(0.0))
        return type(self)(self.df, location, self.scale, coordinate)

    def in_scipy(self) -> InSciPy:
        given = {"loc": self.location, "scale": self.scale}
        return (stats.cauchy, given) if np.all(self.df == 1) else (stats.t, {"df": self.df} | given)


@dataclass(frozen=True, eq=False, repr=False)
class Beta(LogConcave):
    """The density proportional to θ^(a − 1) (1 − θ)^(b − 1), on 0 to 1 or on another range."""

    a: Real
    b: Real
    coordinate: Coordinate = field(default=Logit())

    def at_widths(self, c: Real) -> Self:
        """Both shapes are divided by c², which keeps the mean."""
        return replace(self, a=_wider_shape(self.a, c), b=_wider_shape(self.b, c))

    @cached_property
    def _kernel(self) -> BetaKernel:
        return BetaKernel(self.a, self.b)

    @cached_property
    def u_log_height(self) -> Real:
        return log_gamma_peak(self.a) + log_gamma_peak(self.b) - log_gamma_peak(self.a + self.b)

    @property
    def u_spread(self) -> Real:
        return np.sqrt(1 / self.a + 1 / self.b)

    def _tail(self, u: Real, side: int) -> Real:
        if side > 0:
            return Beta(self.b, self.a)._tail(-u, -1)
        a, b = self.a, self.b
        tail: Real = np.asarray(special.betainc(a, b, special.expit(u)), dtype=float)
        tail = patch(tail, u > 7, _cdf_near_one, a, b, u)
        tail = patch(tail, np.abs(u) > 600, _cdf_by_power_law, a, b, u)
        return patch(tail, np.minimum(a, b) > 1e9, _cdf_by_saddlepoint, a, b, u)

    def in_scipy(self) -> InSciPy:
        return stats.beta, {"a": self.a, "b": self.b} | _range_in_scipy(self.coordinate)


def _cdf_near_one(a: Array, b: Array, logit: Array) -> Real:
    """The beta cdf from 1 − θ, for a θ that would round to 1."""
    return np.asarray(special.betaincc(b, a, special.expit(-logit)))


def _cdf_by_power_law(a: Array, b: Array, logit: Array) -> Real:
    """The beta cdf where θ or 1 − θ underflows, and the density is a pure power of it."""
    log_pdf = Beta(a, b).u_logpdf(logit)
    return np.where(logit < 0, np.exp(log_pdf - np.log(a)), -np.expm1(log_pdf - np.log(b)))


def _cdf_by_saddlepoint(a: Array, b: Array, logit: Array) -> Real:
    """The beta cdf at huge shapes, where SciPy's is off by up to 45% and this by about 1/a."""
    kernel, skewness = BetaKernel(a, b), (b - a) / np.sqrt(a * b * (a + b))
    root_deviance = np.sign(logit - kernel.peak) * np.sqrt(-2 * kernel(logit))
    return np.asarray(special.ndtr(root_deviance + skewness / 3))


@dataclass(frozen=True, eq=False, repr=False)
class F(Beta):
    """A multiple of an F variable, whose log is the logit of a beta variable.

    With `of_root`, values are ranked by the density of their square root, and not their own.
    """

    of_root: bool = False

    @classmethod
    def scaled(cls, dfn: Real, dfd: Real, scale: Real, of_root: bool = False) -> Self:
        """scale · F(dfn, dfd)."""
        return cls(dfn / 2, dfd / 2, Log(unit=scale * dfd / dfn), of_root)

    @quiet
    def log_probability_no_denser(self, than: Real) -> Real:
        """The probability outside the two values at which the density is as high as at `than`.

        With w = dfn·F / (dfn·F + dfd), which is beta(a, b), the density of F is proportional to
        w^(a − 1) (1 − w)^(b + 1). That of √F has ½ in place of each 1.
        """
        power = 0.5 if self.of_root else 1.0
        density = BetaKernel(np.maximum(self.a - power, 0), self.b + power)
        return self.u_log_probability_no_higher(density, self.coordinate.forward(than))

    def in_scipy(self) -> InSciPy:
        scale = self.coordinate.back(0.0) * self.a / self.b
        return stats.f, {"dfn": 2 * self.a, "dfd": 2 * self.b, "scale": scale}


@dataclass(frozen=True, eq=False, repr=False)
class Gamma(LogConcave):
    """The density proportional to λ^(shape − 1) exp(−rate · λ), where λ is measured from an end."""

    shape: Real
    rate: Real
    coordinate: Log = field(default=Log())
    kernel_class: ClassVar[type[GammaKernel]] = GammaKernel

    def icdf(self, p: ArrayLike) -> Real:
        scipy_errs = not self.array_shape and self.shape > 1e4  # as in `_tail`
        return Distribution.icdf(self, p) if scipy_errs else super().icdf(p)

    def at_widths(self, c: Real) -> Self:
        """The shape and the rate are divided by c², which keeps the gamma variable's mean."""
        return replace(self, shape=_wider_shape(self.shape, c), rate=self.rate / c**2)

    @property
    def rate_unit(self) -> Real:
        """What the rate is multiplied by, to give that of the gamma variable on the coordinate."""
        return self.coordinate.unit**self.kernel_class.sign

    @cached_property
    def _kernel(self) -> GammaKernel:
        return self.kernel_class(self.shape, self.rate * self.rate_unit)

    @cached_property
    def u_log_height(self) -> Real:
        return log_gamma_peak(self.shape)

    @property
    def u_spread(self) -> Real:
        return np.asarray(np.maximum(self.shape**-0.5, 0.3 / self.shape))

    def _tail(self, u: Real, side: int) -> Real:
        rate, sign = self._kernel.rate, self.kernel_class.sign
        x, lower = rate * np.exp(sign * u), side != sign
        tail = np.asarray((special.gammainc if lower else special.gammaincc)(self.shape, x), float)

        def from_far_tail(gamma: Gamma, u: Real) -> Real:
            log_lower = gamma._log_far_tail(u, -sign)
            return np.exp(log_lower) if lower else -np.expm1(log_lower)

        # For a large shape, SciPy's gammainc is off by up to 60% beyond 4.5 standard deviations.
        doubtful = (self.shape > 1e4) & (x < self.shape - 4 * np.sqrt(self.shape))
        return self._patch(tail, doubtful | (sign * u + np.log(rate) < -600), from_far_tail, u)

    def exactly_on(self, coordinate: Coordinate) -> Self | None:
        if isinstance(coordinate, Log) and coordinate.has_range_of(self.coordinate):
            return replace(self, coordinate=coordinate)
        return None

    def in_scipy(self) -> InSciPy:
        low, sign = self.coordinate.low, self.kernel_class.sign
        given = {"a": self.shape, **({"loc": low} if low else {}), "scale": self.rate**-sign}
        return stats.gamma if sign > 0 else stats.invgamma, given


class InverseGamma(Gamma):
    """The reciprocal of a gamma(shape, rate) variable."""

    kernel_class = InverseGammaKernel


def _wider_shape(shape: Real, c: Real) -> Real:
    return arguments.shape("a widened prior's shape", shape / c**2)

"""Reading a user's prior: a SciPy distribution, frozen or new-style, or an array of masses."""

from functools import cached_property
from typing import Any

import numpy as np

from replicate import arguments
from replicate.numerics.arrays import Array, Real, anywhere
from replicate.numerics.distributions import Distribution, Mixture, Points
from replicate.numerics.families import LogInverseGamma, LogitBeta, Normal
from replicate.numerics.quadrature import FAR, ladder
from replicate.numerics.scales import Labels, Log, Logit, Scale, Shift
from replicate.numerics.sets import Intervals

_QUANTILES = np.r_[1e-9, 1e-4, 0.02, 0.16, 0.3, 0.5, 0.7, 0.84, 0.98, 1 - 1e-4, 1 - 1e-9]
_DEFAULTS: dict[str, dict[str, Any]] = {
    "norm_gen": {"loc": 0.0, "scale": 1.0},
    "beta_gen": {"a": None, "b": None, "loc": 0.0, "scale": 1.0},
    "uniform_gen": {"loc": 0.0, "scale": 1.0},
    "invgamma_gen": {"a": None, "loc": 0.0, "scale": 1.0},
}


def read(prior: Any, scale: Scale, name: str = "prior") -> Any:
    """The prior as a distribution on the scale's coordinate, in closed form if it has one."""
    if isinstance(scale, Labels):
        prior = prior.pmf(scale.values) if hasattr(prior, "logpmf") else prior
        return Points(np.log(masses(prior, (len(scale.values),), name)))
    if (closed := _closed_form(prior, scale, name)) is not None:
        return closed
    if hasattr(prior, "components"):
        parts = tuple(read(part, scale, name) for part in prior.components)
        return Mixture(parts, np.log(prior.weights))
    return SciPyPrior(prior, scale, name)


def masses(prior: Any, shape: tuple[int, ...], name: str) -> Array:
    """Probabilities of the given shape."""
    array = np.asarray(arguments.fraction(name, prior))
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}: give an array of shape {shape}")
    if abs(array.sum() - 1) > 1e-6:
        raise ValueError(f"{name} sums to {array.sum():.7g}: give probabilities that sum to 1")
    return np.asarray(array / array.sum())


def normal_parameters(prior: Any, name: str) -> tuple[Real, Real] | None:
    """The mean and standard deviation, if the prior is normal."""
    family, given = _family(prior)
    if family != "norm_gen":
        return None
    mean, sd = given["loc"], given["scale"]
    return arguments.real(f"{name} mean", mean), arguments.positive(f"{name} sd", sd)


def _family(prior: Any) -> tuple[str, dict[str, Any]]:
    """The family and its parameters, read without calling SciPy, which would dominate the time."""
    family = type(getattr(prior, "dist", prior)).__name__
    if family in _DEFAULTS and hasattr(prior, "kwds"):
        defaults = _DEFAULTS[family]
        return family, defaults | dict(zip(defaults, prior.args, strict=False)) | prior.kwds
    if family in ("Normal", "StandardNormal") and hasattr(prior, "sigma"):
        return "norm_gen", {"loc": prior.mu, "scale": prior.sigma}
    return "", {}


def _closed_form(prior: Any, scale: Scale, name: str) -> Distribution | None:
    if isinstance(scale, Shift):
        normal = normal_parameters(prior, name)
        return None if normal is None else Normal(normal[0] - scale.origin, normal[1])
    family, given = _family(prior)
    if not family or not _equal(given["loc"], scale.low):
        return None
    if isinstance(scale, Log) and family == "invgamma_gen":
        shape = arguments.shape(f"{name} shape", given["a"])
        rate = arguments.positive(f"{name} scale", given["scale"])
        return LogInverseGamma(shape, np.log(rate / shape / scale.unit))
    fills = isinstance(scale, Logit) and _equal(given["scale"], scale.high - scale.low)
    if fills and family in ("beta_gen", "uniform_gen"):
        a, b = given.get("a", 1.0), given.get("b", 1.0)
        return LogitBeta(arguments.shape(f"{name} a", a), arguments.shape(f"{name} b", b))
    return None


def _equal(parameter: Any, value: float) -> bool:
    return isinstance(parameter, (float, int, np.number)) and bool(parameter == value)


class SciPyPrior(Distribution):
    """Any continuous SciPy distribution, of which only the density is trusted in the tails."""

    def __init__(self, prior: Any, scale: Scale, name: str) -> None:
        self.prior, self.scale, self.name = prior, scale, name
        frozen = hasattr(getattr(prior, "dist", None), "logpdf") or _has_no_parameters(prior)
        new_style = any(kind.__name__ == "ContinuousDistribution" for kind in type(prior).__mro__)
        if not (frozen or new_style):
            raise ValueError(
                f"{name}={_describe(prior)} is the wrong kind of prior: give a continuous SciPy "
                "distribution with its parameters, such as stats.norm(0, 1) or stats.beta(5, 20)"
            )
        low, high = prior.support()
        if np.ndim(low):
            raise ValueError(
                f"{name}={_describe(prior)} has array parameters, which only a conjugate prior "
                "may have: give one prior at a time"
            )
        if getattr(getattr(prior, "dist", None), "name", "") == "vonmises":
            raise ValueError(f"{name} is periodic, so improper on the line: give vonmises_line")
        if not low < high:
            raise ValueError(f"{name}={_describe(prior)} has invalid parameters: see SciPy's docs")
        if low < scale.low or high > scale.high:
            raise ValueError(
                f"{name}={_describe(prior)} is the wrong kind of prior: it ranges from {low:g} to "
                f"{high:g}, so give one that stays within {scale.low:g} to {scale.high:g}"
            )
        self.support = Intervals(((scale.forward(low), scale.forward(high)),))
        self._inside = np.nextafter(low, high), np.nextafter(high, low)
        self._resolved = scale.resolved if not isinstance(scale, Shift) else (-FAR, FAR)
        self._quantile = prior.ppf if frozen else prior.icdf

    @cached_property
    def quantiles(self) -> Array:
        values = np.clip(self._quantile(_QUANTILES), *self._inside)
        return np.asarray(np.clip(self.scale.forward(values), *self._resolved))

    @property
    def centre(self) -> float:
        return float(self.quantiles[5])

    @property
    def spread(self) -> float:
        return float(self.quantiles[7] - self.quantiles[3]) / 2 or 1.0

    @cached_property
    def landmarks(self) -> Array:
        marks = np.r_[self.quantiles, ladder(self.centre, self.spread)[[0, 2, -3, -1]]]
        return np.asarray(np.clip(marks[np.isfinite(marks)], *self.support.hull))

    def log_pdf(self, u: Real) -> Real:
        """Near an end of the parameter space ψ rounds, and the density is carried on as a power."""
        logs, reached = self._evaluate(np.clip(u, *self._resolved))
        if not isinstance(self.scale, Shift):
            (first, last), (left, right) = self._resolved, self._end_slopes
            slope = np.where(u < first + 20, left, np.where(u > last - 20, right, 0))
            logs = np.where(slope != 0, logs + slope * (u - reached), logs)
        low, high = self.support.hull
        in_bulk = (u > self.quantiles[0]) & (u < self.quantiles[-1])
        return np.where((u < low) | (u > high) | ~((logs < np.inf) | in_bulk), -np.inf, logs)[()]

    def require_reach(self, log_mean: Real) -> None:
        """SciPy takes some log densities as the log of a density, which underflows at e⁻⁷⁴⁵."""
        if not anywhere(log_mean < -650):
            return
        strides = self.spread * 2.0 ** np.arange(0, 40, 0.25)
        for u in self.centre - strides, self.centre + strides:
            logs = self.log_pdf(u[~self.scale.excludes(self.support, u)])
            if (logs == -np.inf).any() and -750 < logs[logs > -np.inf].min(initial=0) < -100:
                raise ArithmeticError(
                    f"the data lie so far out that SciPy's density for {_describe(self.prior)} "
                    f"underflows there: widen {self.name}, for the conflict is beyond doubt"
                )

    def _evaluate(self, u: Real) -> tuple[Real, Real]:
        """The log density at the nearest ψ that floating point holds, and that ψ's coordinate."""
        value = np.clip(self.scale.back(u), *self._inside)
        reached = self.scale.forward(value)
        return self.prior.logpdf(value) + self.scale.log_jacobian(reached), reached

    @cached_property
    def _end_slopes(self) -> tuple[float, float]:
        low, high = self._resolved
        logs, reached = self._evaluate(np.array([low, low + 1, high - 1, high]))
        left, right = (np.diff(logs) / np.diff(reached))[::2]
        return left if 0 < left < np.inf else 1e3, right if -np.inf < right < 0 else -1e3


def _has_no_parameters(prior: Any) -> bool:
    """A distribution that needs no freezing, such as `stats.rv_histogram(...)`."""
    return hasattr(prior, "logpdf") and getattr(prior, "numargs", None) == 0


def _describe(prior: Any) -> str:
    if hasattr(prior, "kwds"):
        given = [*map(str, prior.args), *(f"{key}={each}" for key, each in prior.kwds.items())]
        return f"{prior.dist.name}({', '.join(given):.60})"
    return f"{getattr(prior, 'name', None) or repr(prior):.80}"

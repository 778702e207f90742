"""SciPy's distributions come in here, frozen or new-style, and join our families if they can."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from replicate.core import arguments
from replicate.core.display import number
from replicate.core.distributions import scipy_internals
from replicate.core.distributions.base import ByTails, Distribution, InSciPy
from replicate.core.distributions.families import (
    Beta,
    Gamma,
    InverseGamma,
    LogitNormal,
    LogNormal,
    Normal,
    StudentT,
    finite_mean,
    in_words,
)
from replicate.core.distributions.scipy_internals import (
    FROZEN,
    NEW_CONTINUOUS,
    NEW_DISCRETE,
    before_transforming,
)
from replicate.core.numerics.arrays import Real, quiet
from replicate.core.numerics.coordinates import Coordinate, Log, Logit, Shift, Whole

_NEW_SHIFTED_OR_SCALED = type(stats.Normal() + 1)
_NEW_TRUNCATED: Any = type(stats.truncate(stats.Normal(), 0))
_FAMILIES = stats.rv_continuous, stats.rv_discrete
_OLD_NAMES = {"logccdf": "logsf", "ccdf": "sf", "icdf": "ppf", "standard_deviation": "std"}


def recognise(candidate: object, name: str) -> Distribution:
    """A prior as a member of one of our families if it is one, however it was written."""
    if isinstance(candidate, Distribution):
        return candidate
    if not (member := scipy_member(candidate)):
        return wrap(candidate, name)
    family, given = member
    return _in_our_family(family.name, given, name) or FromSciPy(family(**given))


def wrap(candidate: object, name: str) -> ByTails:
    """A distribution whose coordinate is its own scale. What is no distribution is refused."""
    if isinstance(candidate, ByTails) and candidate.coordinate.is_identity:
        return candidate
    complete = isinstance(candidate, _FAMILIES) and not candidate.shapes
    kinds = Distribution, FROZEN, NEW_CONTINUOUS, NEW_DISCRETE, stats.Mixture
    if complete or isinstance(candidate, kinds):
        return FromSciPy(candidate)
    shown = re.sub(r"\x1b\[[\d;]*m", "", getattr(candidate, "name", None) or repr(candidate))
    remedy = "a continuous SciPy distribution with its parameters, such as stats.norm(0, 1)"
    raise ValueError(f"{name}={shown:.60} is the wrong kind of prior: give {remedy}")


def parameter_names(family: stats.rv_continuous) -> list[str]:
    """The parameters of a SciPy family, in the order it takes them."""
    return [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]


def scipy_member(candidate: Any) -> InSciPy | None:
    """The family in `scipy.stats` that a distribution belongs to, with every argument by name."""
    if isinstance(candidate, stats.Normal):
        return stats.norm, {"loc": candidate.mu, "scale": candidate.sigma}
    if isinstance(candidate, stats.Uniform):
        return stats.uniform, {"loc": candidate.a, "scale": candidate.b - candidate.a}
    if isinstance(candidate, _NEW_SHIFTED_OR_SCALED):
        return _shifted_and_scaled(
            scipy_member(before_transforming(candidate)), candidate.loc, candidate.scale
        )
    if scipy_internals.is_exponentiated(candidate):
        log = before_transforming(candidate)
        if isinstance(log, stats.Normal):
            return stats.lognorm, {"s": log.sigma, "loc": 0, "scale": np.exp(log.mu)}
    new_style = isinstance(candidate, NEW_CONTINUOUS)
    if new_style:
        family = scipy_internals.borrowed_family(candidate)
    else:
        family = getattr(candidate, "dist", candidate)
    named = getattr(stats, str(getattr(family, "name", "")), None)
    if type(named) is not type(family) or not isinstance(family, stats.rv_continuous):
        return None
    names = parameter_names(family)
    given = dict(zip(names, getattr(candidate, "args", ()), strict=False))
    given |= scipy_internals.parameters(candidate) if new_style else getattr(candidate, "kwds", {})
    given = {"loc": 0, "scale": 1} | given
    return (
        (getattr(stats, family.name), {name: given[name] for name in names})
        if {*names} <= {*given}
        else None
    )


def before_cutting(candidate: Any) -> tuple[object, float, float] | None:
    """For a result of `stats.truncate`, or a `truncnorm`, the whole distribution and the limits."""
    family, given = scipy_member(candidate) or (None, {})
    if family is stats.truncnorm and not any(map(np.ndim, given.values())):
        a, b, loc, scale = map(float, given.values())
        return Normal(0.0, scale, Shift(loc)), loc + a * scale, loc + b * scale
    if isinstance(candidate, _NEW_TRUNCATED) and not np.ndim(candidate.lb + candidate.ub):
        return before_transforming(candidate), candidate.lb, candidate.ub
    return None


def _shifted_and_scaled(member: InSciPy | None, loc: Real, scale: Real) -> InSciPy | None:
    """The member of the same family that is loc + scale · X, unless that reflects X."""
    if member is None or not np.all(scale > 0):
        return None
    family, given = member
    return family, given | {"loc": loc + scale * given["loc"], "scale": scale * given["scale"]}


def _in_our_family(family: str, given: dict[str, Real], name: str) -> Distribution | None:
    """Our own class for a member of a SciPy family. Only a conjugate one may have arrays."""

    def shape(key: str) -> Real:
        return arguments.shape(f"{name} {key}", given[key])

    def scale(key: str = "scale") -> Real:
        return arguments.positive(f"{name} {key}", given["scale"])

    if family == "norm":
        return Normal(0.0, scale("sd"), Shift(arguments.real(f"{name} mean", given["loc"])))
    if np.ndim(loc := given["loc"]) or not np.isfinite(loc):
        return None
    if family == "chi2":
        return Gamma(shape("df") / 2, 0.5 / scale(), Log(float(loc)))
    if family in ("gamma", "erlang"):
        return Gamma(shape("a"), 1 / scale(), Log(float(loc)))
    if family == "invgamma":
        return InverseGamma(shape("a"), scale(), Log(float(loc)))
    if family in ("beta", "arcsine") and not np.ndim(given["scale"]):
        a, b = (shape("a"), shape("b")) if family == "beta" else (0.5, 0.5)
        return Beta(a, b, Logit(float(loc), float(loc + scale())))
    if any(map(np.ndim, given.values())):
        return None
    if family == "johnsonsb" and np.isfinite(given["a"]) and 0 < given["b"] < np.inf:
        mean, sd = float(-given["a"] / given["b"]), float(1 / given["b"])
        return LogitNormal(mean, sd, Logit(float(loc), float(loc + scale())))
    if not all(0 < each < np.inf for key, each in given.items() if key != "loc"):
        return None
    if family == "lognorm":
        return LogNormal(0.0, float(given["s"]), Log(float(loc), unit=scale()))
    if family in ("t", "cauchy"):
        return StudentT(float(given.get("df", 1)), 0.0, scale(), Shift(float(loc)))
    return None


@dataclass(frozen=True, eq=False, repr=False)
class FromSciPy(ByTails):
    """A distribution of no family of ours, whose own functions give every answer.

    That is enough for the sampling distribution of a user's model. A prior is `Tabulated` too.
    """

    source: object

    def __post_init__(self) -> None:
        counts = isinstance(self.family, (stats.rv_discrete, NEW_DISCRETE))
        arguments.store(self, coordinate=Whole() if counts else Shift())

    def logpdf(self, x: ArrayLike) -> Real:
        return self._call("logpmf" if self.discrete else "logpdf", x)

    def logcdf(self, x: ArrayLike) -> Real:
        return self._call("logcdf", np.floor(np.asarray(x)) if self.discrete else x)

    def logccdf(self, x: ArrayLike) -> Real:
        return self._call("logccdf", np.floor(np.asarray(x)) if self.discrete else x)

    def cdf(self, x: ArrayLike) -> Real:
        return self._call("cdf", np.floor(np.asarray(x)) if self.discrete else x)

    def icdf(self, p: ArrayLike) -> Real:
        return self._call("icdf", p)

    def support(self) -> tuple[Real, Real]:
        low, high = np.asarray(self._call("support"))
        return low, high

    def mean(self) -> Real:
        return finite_mean(self._call("mean"), self)

    def describe(self) -> str:
        family, given = self.in_scipy() or (None, {})
        if len(given) > 2 and (given["loc"], given["scale"]) == (0, 1):
            del given["loc"], given["scale"]
        name = in_words(family, given) if family else repr(self)
        return f"{name} {self._describe_central_interval()}"

    def __repr__(self) -> str:
        if member := self.in_scipy():
            listed = ", ".join(f"{name}={number(value)}" for name, value in member[1].items())
            return f"{member[0].name}({listed})"
        if isinstance(self.family, stats.rv_histogram):
            return "a histogram"
        return getattr(self.family, "name", None) or " ".join(str(self.source).split())

    def u_logpdf(self, u: Real) -> Real:
        return self.logpdf(u)

    def u_log_tail(self, u: Real, side: int) -> Real:
        return self.logcdf(u) if side < 0 else self.logccdf(u)

    @cached_property
    def u_centre(self) -> Real:
        # SciPy finds the quantiles of a count slowly.
        return self._call("mean") if self.discrete else self.icdf(0.5)

    @cached_property
    def u_spread(self) -> Real:
        if self.discrete:
            return np.maximum(self._call("standard_deviation"), 1.0)
        return (self.icdf(0.84) - self.icdf(0.16)) / 2

    def exactly_on(self, coordinate: Coordinate) -> Distribution | None:
        return self if self.discrete else None

    def in_scipy(self) -> InSciPy | None:
        return scipy_member(self.source)

    @property
    def family(self) -> object:
        """What the source was frozen from, or the source itself if it is not a frozen one."""
        return getattr(self.source, "dist", self.source)

    @quiet
    def _call(self, name: str, *x: ArrayLike) -> Real:
        """Call one of the source's methods, which is given by its new-style name."""
        old = isinstance(self.family, _FAMILIES)
        method: Callable[..., ArrayLike] = getattr(
            self.source, _OLD_NAMES.get(name, name) if old else name
        )
        return np.asarray(method(*(np.asarray(each, dtype=float) for each in x)), dtype=float)[()]

    def _content(self) -> tuple[object, ...]:
        """SciPy's distributions do not compare, so compare what defines or distinguishes them."""
        if member := self.in_scipy():
            return member[0].name, *member[1].values()
        quantiles = self.icdf(np.linspace(0, 1, 257))
        return quantiles, self.logpdf(np.asarray(quantiles)[1:-1])

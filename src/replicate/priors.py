"""Reading a user's prior: a SciPy distribution, frozen or new-style, or an array of masses."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from replicate import arguments
from replicate.numerics.arrays import Array, Real
from replicate.numerics.distributions import Distribution, Mixture, Points
from replicate.numerics.families import LogInverseGamma, LogitBeta, Normal
from replicate.numerics.scales import Labels, Log, Logit, Scale, Shift
from replicate.numerics.scipy_prior import SciPyPrior

_DEFAULTS: dict[str, dict[str, Any]] = {
    "norm_gen": {"loc": 0.0, "scale": 1.0},
    "beta_gen": {"a": None, "b": None, "loc": 0.0, "scale": 1.0},
    "uniform_gen": {"loc": 0.0, "scale": 1.0},
    "invgamma_gen": {"a": None, "loc": 0.0, "scale": 1.0},
}


@dataclass(frozen=True)
class Named:
    """`stats.norm` or `stats.beta` by name, which spares a command half a second of imports."""

    name: Literal["norm", "beta"]
    parameters: dict[str, float]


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
    return _continuous(prior, scale, name)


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
    if isinstance(prior, Named):
        return f"{prior.name}_gen", _DEFAULTS[f"{prior.name}_gen"] | prior.parameters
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


def _continuous(prior: Any, scale: Scale, name: str) -> SciPyPrior:
    def refusal(reason: str) -> ValueError:
        return ValueError(f"{name}={describe(prior)} {reason}")

    family = getattr(prior, "dist", prior)
    frozen = hasattr(family, "logpdf") and (
        family is not prior or getattr(prior, "numargs", 1) == 0
    )
    if not frozen and all(
        kind.__name__ != "ContinuousDistribution" for kind in type(prior).__mro__
    ):
        raise refusal(
            "is the wrong kind of prior: give a continuous SciPy distribution with its "
            "parameters, such as stats.norm(0, 1) or stats.beta(5, 20)"
        )
    low, high = prior.support()
    if np.ndim(low):
        raise refusal("has array parameters, as only a conjugate prior may: give one at a time")
    if not low < high:
        raise refusal("has invalid parameters: check their signs and their order")
    if getattr(family, "name", "") == "vonmises":
        raise refusal("is periodic, and so improper on the line: give vonmises_line")
    if low < scale.low or high > scale.high:
        raise refusal(
            f"is the wrong kind of prior: it ranges from {low:g} to {high:g}, so give one that "
            f"stays within {scale.low:g} to {scale.high:g}"
        )
    return SciPyPrior(prior, scale, (low, high))


def describe(prior: Any) -> str:
    if hasattr(prior, "kwds"):
        given = [*map(str, prior.args), *(f"{key}={each}" for key, each in prior.kwds.items())]
        return f"{prior.dist.name}({', '.join(given):.60})"
    return f"{getattr(prior, 'name', None) or repr(prior):.80}"

"""The one place where a user's prior is recognised, by its type."""

import textwrap
from typing import Protocol, runtime_checkable

import numpy as np
from scipy import stats

from replicate import arguments
from replicate._numerics.arrays import Real
from replicate._numerics.coordinates import Coordinate, Labels
from replicate._numerics.measures import Points
from replicate.display import number
from replicate.distributions.base import Computed, Distribution
from replicate.distributions.external import FROZEN, FromSciPy, wrap
from replicate.distributions.families import Beta, Gamma, InverseGamma, Normal, Parametric
from replicate.distributions.mixture import Mixture


@runtime_checkable
class Labelled(Protocol):
    """A prior on several parameters."""

    def label(self, digits: int) -> str: ...

    def describe(self) -> str: ...


LINE, POSITIVE, UNIT = (-np.inf, np.inf), (0, np.inf), (0, 1)


def read(prior: object, space: tuple[float, float], name: str = "prior") -> Distribution:
    """A continuous prior within the parameter space, in closed form if it fills that space."""
    prior = wrap(prior, name)
    if isinstance(prior, FromSciPy) and isinstance(prior.source, stats.Mixture):
        prior = Mixture(prior.source.components, prior.source.weights)
    if isinstance(prior, Mixture):
        return Mixture([read(part, space, name) for part in prior.components], prior.weights)
    if isinstance(prior, FromSciPy) and (closed := _closed_form(prior, space, name)):
        return closed
    if reason := _objection(prior, *space):
        raise ValueError(f"{name}={label(prior)} {reason}")
    return prior


def read_for(coordinate: Coordinate, prior: object, name: str = "prior") -> Distribution:
    """The same for a coordinate's space. On a finite one, a prior may be an array of masses."""
    if not isinstance(coordinate, Labels):
        return read(prior, (coordinate.low, coordinate.high), name)
    if not isinstance(prior, (list, tuple)) and not hasattr(prior, "__array__"):
        prior = wrap(prior, name).pmf(coordinate.values)
    masses = arguments.probabilities(name, prior, coordinate.values.shape)
    return Computed(Points(np.log(masses)), coordinate)


def in_scipy(prior: object) -> tuple[stats.rv_continuous, dict[str, Real]] | None:
    """Its family in `scipy.stats` and its arguments, if it has such a family."""
    prior = FromSciPy(prior) if isinstance(prior, FROZEN) else prior
    if isinstance(prior, Parametric):
        return prior.in_scipy()
    if isinstance(prior, FromSciPy) and prior.in_catalogue:
        return getattr(stats, prior.name), prior.parameters
    return None


def exported(prior: object) -> object:
    """The reverse of `read`: frozen SciPy distributions in place of ours, where there are any."""
    if isinstance(prior, tuple):
        return tuple(map(exported, prior))
    family, given = in_scipy(prior) or (None, {})
    return family(**given) if family else prior


def label(prior: object, digits: int = 4) -> str:
    """A prior as one would type it, such as "beta(5, 20)". A location keeps all its digits."""
    if isinstance(prior, Mixture):
        parts = zip(prior.weights, prior.components, strict=True)
        return " + ".join(f"{weight:.12g}*{label(part, digits)}" for weight, part in parts)
    if not (member := in_scipy(prior)):
        return textwrap.shorten(
            prior.label(digits) if isinstance(prior, Labelled) else repr(prior), 70
        )
    family, given = member
    text = {name: number(value, 15 if name == "loc" else digits) for name, value in given.items()}
    if not family.shapes:
        return f"{family.name}({', '.join(text.values())})"
    defaults = {"loc": "0", "scale": "1"}
    shapes = [each for name, each in text.items() if name not in defaults]
    moved = [
        f"{name}={text[name]}"
        for name in defaults
        if text.get(name, defaults[name]) != defaults[name]
    ]
    return f"{family.name}({', '.join(shapes + moved)})"


def _closed_form(prior: FromSciPy, space: tuple[float, float], name: str) -> Distribution | None:
    given = prior.parameters
    if isinstance(prior.source, stats.Normal):
        given = {"loc": prior.source.mu, "scale": prior.source.sigma}

    def is_a(*families: object) -> bool:
        return type(prior.family) in map(type, families)

    def shape(key: str) -> Real:
        return arguments.shape(f"{name} {key}", given.get(key, 1.0))

    if space == LINE and (is_a(stats.norm) or isinstance(prior.source, stats.Normal)):
        mean = arguments.real(f"{name} mean", given["loc"])
        return Normal(mean, arguments.positive(f"{name} sd", given["scale"]))
    if not given or np.count_nonzero(given["loc"]):
        return None
    if (
        space == UNIT
        and is_a(stats.beta, stats.uniform)
        and not np.count_nonzero(given["scale"] - 1)
    ):
        return Beta(shape("a"), shape("b"))
    if space == POSITIVE and is_a(stats.gamma, stats.expon):
        return Gamma(shape("a"), 1 / arguments.positive(f"{name} scale", given["scale"]))
    if space == POSITIVE and is_a(stats.invgamma):
        return InverseGamma(shape("a"), arguments.positive(f"{name} scale", given["scale"]))
    return None


def _objection(prior: Distribution, least: float, most: float) -> str:
    if prior.discrete:
        return "is the wrong kind of prior: give a continuous one, such as stats.norm(0, 1)"
    low, high = prior.support()
    if np.ndim(low):
        return "has array parameters, as only a conjugate prior may: give one at a time"
    if not low < high:
        return "has invalid parameters: check their signs and their order"
    circular = isinstance(prior, FromSciPy) and isinstance(prior.family, type(stats.vonmises))
    if circular and low == -np.inf:
        return "is periodic, and so improper on the line: give vonmises_line"
    rounding = 1e-14 * min(high - low, 1.0)
    if low < least - rounding - 1e-15 * abs(least) or high > most + rounding + 1e-15 * abs(most):
        return (
            f"is the wrong kind of prior: it ranges from {low:g} to {high:g}, so give one that "
            f"stays within {least:g} to {most:g}"
        )
    return ""

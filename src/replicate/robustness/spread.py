"""How a prior gets wider: a factor c multiplies its spread, and it keeps its family if it can."""

import numpy as np

from replicate._numerics.coordinates import Shift, coordinate_for
from replicate._numerics.stretched import Stretched
from replicate.distributions import priors
from replicate.distributions.base import Computed, Distribution
from replicate.distributions.families import Beta, Gamma, InverseGamma, Normal
from replicate.distributions.mixture import Mixture

_SHAPE_RULES = {
    # The power of c by which each parameter is multiplied. The first three keep the mean.
    "beta": {"a": -2, "b": -2},
    "gamma": {"a": -2, "scale": 2},
    "invgamma": {"a": -2, "scale": -2},  # the mean of the reciprocal
    "lognorm": {"s": 1},
}


def widen(prior: Distribution, space: tuple[float, float], c: float) -> Distribution:
    """Each part of a mixture is widened about its own centre."""
    match prior:
        case Mixture():
            return Mixture([widen(part, space, c) for part in prior.components], prior.weights)
        case Normal(mu, sigma):
            return Normal(mu, sigma * c)
        case Beta(a, b):
            return Beta(a / c**2, b / c**2)
        case Gamma(shape, rate) | InverseGamma(shape, rate):
            return type(prior)(shape / c**2, rate / c**2)
    family, given = priors.in_scipy(prior) or (None, {})
    if family and (powers := _SHAPE_RULES.get(family.name)):
        changed = {name: given[name] * c**power for name, power in powers.items()}
        return priors.read(family(**given | changed), space)
    coordinate, low, high = coordinate_for(*space), *prior.support()
    if family and (isinstance(coordinate, Shift) or np.isinf(high - low)):
        centre = pivot(prior)
        moved = {"loc": centre + (given["loc"] - centre) * c, "scale": given["scale"] * c}
        return priors.read(family(**given | moved), space)
    # Bounded like its space, it can be stretched only on the scale of the logit or the log.
    centre = pivot(prior) if isinstance(coordinate, Shift) else float(prior.icdf(0.5))
    return Computed(Stretched(prior.on(coordinate), coordinate.forward(centre), c), coordinate)


def only_stretches(prior: Distribution, space: tuple[float, float]) -> bool:
    """Whether `widen` is ψ ↦ pivot + c(ψ − pivot)."""
    family = priors.in_scipy(prior)
    own_rule = isinstance(prior, Mixture) or (family and family[0].name in _SHAPE_RULES)
    return space == priors.LINE and not own_rule


def pivot(prior: Distribution) -> float:
    """What stays in place: the end of a one-sided prior, and otherwise the median."""
    finite = [float(end) for end in prior.support() if np.isfinite(end)]
    if len(finite) == 1:
        return finite[0]
    median, (_, given) = float(prior.icdf(0.5)), priors.in_scipy(prior) or (None, {})
    symmetric = given and np.abs(median - given["loc"]) < 1e-9 * given["scale"]
    return float(given["loc"]) if symmetric else median

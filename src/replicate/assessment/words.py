"""Models, priors and results in words, with as many digits as their scale calls for."""

import math
from typing import Any

import numpy as np
from scipy import special

from replicate.belief import Belief
from replicate.display import from_log
from replicate.models.bernoulli import Bernoulli
from replicate.models.finite import FiniteModel
from replicate.models.location_scale import NormalLocationScale
from replicate.models.normal_gamma import NormalGamma
from replicate.models.normal_location import NormalLocation
from replicate.numerics.arrays import quiet
from replicate.priors import Named, normal_parameters
from replicate.results import Bounds, Evidence, Region

CENTRAL = np.array([0.025, 0.975])
MOST_POINTS = 12
NEUTRAL = 1e-12  # a log ratio this near 0 is rounding error


def show(value: float, width: float = math.inf) -> str:
    """Four significant digits, or more if it takes more to place a value within `width`."""
    size = abs(value) if math.isfinite(value) else 0.0
    whole = len(f"{size:.0f}") if size < 1e10 else 0
    extra = math.ceil(math.log10(size) - math.log10(width)) if size > width > 0 else 0
    return f"{value + 0.0:.{min(max(4, whole, 3 + extra), 17)}g}"


def show_estimate(belief: Belief) -> str:
    return f"{belief.estimate:.15g}" if belief.discrete else show(belief.estimate, _width(belief))


@quiet
def _width(belief: Belief) -> float:
    """About four posterior standard deviations, in the parameter's own units."""
    centre, reach = belief.posterior.centre, 2 * belief.posterior.spread
    return float(belief.scale.back(centre + reach) - belief.scale.back(centre - reach))


def percent(share: float) -> str:
    return f"{100 * share:.14g}%"


def span(low: float, high: float, width: float = math.inf) -> str:
    return " to ".join(show(end, min(width, high - low)) for end in (low, high))


def describe_region(region: Region, belief: Belief) -> str:
    if region.intervals:
        return " together with ".join(span(*pair, _width(belief)) for pair in region.intervals)
    listed = ", ".join(f"{point:.15g}" for point in region.points[:MOST_POINTS])
    more = len(region.points) - MOST_POINTS
    return f"{{{listed}{f' and {more} more' * (more > 0)}}}" if listed else "empty"


def describe_model(model: Any) -> str:
    match model:
        case Bernoulli(n, successes):
            return f"{successes:,} success{'es' * (successes != 1)} in {_counted(n, 'trial')}"
        case NormalLocation(n, mean, sd):
            return (
                f"{_counted(n, 'normal observation')} with mean {show(mean, sd / n**0.5)} "
                f"and known standard deviation {sd:.10g}"
            )
        case NormalLocationScale(n, mean, variance):
            return (
                f"{n:,} normal observations with mean {show(mean, (variance / n) ** 0.5)} "
                f"and variance {show(variance)} (standard deviation {show(variance**0.5)})"
            )
        case FiniteModel(likelihood):
            return f"a likelihood for {_counted(len(likelihood), 'value')} of the parameter"
    return "a log likelihood for one parameter"


@quiet
def describe_prior(prior: Any) -> str:
    """Every parameter by name, so that nobody takes an sd for a variance or a scale for a rate."""
    if isinstance(prior, NormalGamma):
        return (
            f"normal-gamma, in which 1/variance is gamma with shape {prior.shape:.10g} and rate "
            f"{prior.rate:.10g}, and the mean is normal around {prior.mean:.15g} with "
            f"{prior.tau2:.10g} times the variance of one observation"
        )
    if normal := normal_parameters(prior, "prior"):
        mean, sd = normal
        return f"normal with mean {mean:.15g} and standard deviation {sd:.10g} (variance {sd**2:g})"
    if isinstance(prior, Named):
        shapes = {name: prior.parameters[name] for name in "ab"}
        return _describe_family(
            "beta", shapes, special.betaincinv(shapes["a"], shapes["b"], CENTRAL)
        )
    if hasattr(prior, "components"):
        parts = zip(prior.weights, prior.components, strict=True)
        return "a mixture of " + " and ".join(f"{w:g} x [{describe_prior(p)}]" for w, p in parts)
    if hasattr(prior, "kwds"):
        given = scipy_parameters(prior)
        if len(given) > 2 and (given["loc"], given["scale"]) == (0, 1):
            del given["loc"], given["scale"]
        return _describe_family(prior.dist.name, given, prior.ppf(CENTRAL))
    if hasattr(prior, "support"):
        return " ".join(str(prior).split()) if hasattr(prior, "icdf") else type(prior).__name__
    return f"probabilities for {_counted(np.size(prior), 'point')}"


def _describe_family(name: str, parameters: dict[str, float], central: Any) -> str:
    listed = ", ".join(f"{key}={value:.15g}" for key, value in parameters.items())
    ends = span(*(end * (abs(end) > 1e-300) for end in central))
    return f"{name} with {listed} (its central 95% runs from {ends})"


def parameter_names(family: Any) -> list[str]:
    """The parameters of a SciPy family, in the order it takes them."""
    return [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]


def scipy_parameters(prior: Any) -> dict[str, float]:
    """Every parameter of a frozen SciPy distribution, by name."""
    names = parameter_names(prior.dist)
    given = {"loc": 0, "scale": 1} | dict(zip(names, prior.args, strict=False)) | prior.kwds
    return {name: float(given[name]) for name in names}


def direction(evidence: Evidence) -> str:
    if abs(evidence.log_ratio) <= NEUTRAL:
        return "neither"
    return "for" if evidence.log_ratio > 0 else "against"


def verdict(evidence: Evidence) -> str:
    phrases = {"for": "in favour of", "against": "against", "neither": "neither for nor against"}
    return f"evidence {phrases[direction(evidence)]} the value {evidence.value:.15g}"


def describe_evidence(evidence: Evidence) -> str:
    reading = {
        "for": " The nearer it is to 1, the stronger the evidence in favour.",
        "against": " The nearer it is to 0, the stronger the evidence against.",
        "neither": "",
    }
    return (
        f"There is {verdict(evidence)}: the data multiply belief in it by "
        f"{from_log(evidence.log_ratio)}, its relative belief ratio. {_monte_carlo(evidence)}"
        f"The strength is {from_log(evidence.log_strength)}, the posterior probability that the "
        f"true value has no greater ratio.{reading[direction(evidence)]}"
    )


def _monte_carlo(evidence: Evidence) -> str:
    if (error := evidence.log_ratio_error) is None:
        return ""
    interval = Bounds(evidence.log_ratio - 1.96 * error, evidence.log_ratio + 1.96 * error)
    doubt = ", so the draws do not settle the direction" * (
        interval.log_lower < 0 < interval.log_upper
    )
    return f"Its 95% Monte Carlo interval lies {between(interval)}{doubt}. "


def describe_breakdown(belief: Belief, evidence: Evidence, log_point: float, epsilon: float) -> str:
    if abs(evidence.log_ratio) <= NEUTRAL:
        return "The breakdown point is 0: there is no evidence either way to overturn."
    holds = math.exp(log_point) > epsilon or not epsilon
    outcome = f"{'no' if holds else 'some'} prior for {belief.parameter} overturns"
    point = from_log(log_point)
    return (
        f"Mixed in at a weight of {percent(epsilon)}, {outcome} the evidence. The breakdown "
        f"point, the least weight that can, is {point}{' to four digits' * (point == '1')}."
        + " That concerns only its direction: the ranges below may still be wide."
        * holds
    )


def between(bounds: Bounds) -> str:
    lower, upper = from_log(bounds.log_lower), from_log(bounds.log_upper)
    return f"at {lower}" if lower == upper else f"between {lower} and {upper}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

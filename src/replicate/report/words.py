"""Priors and results in words, with as many digits as their scale calls for."""

import math

import numpy as np

from replicate.display import counted, from_log, show, span
from replicate.distributions import priors
from replicate.distributions.base import Distribution
from replicate.distributions.normal_gamma import NormalGamma
from replicate.inference.belief import Belief
from replicate.inference.conflict import Check
from replicate.inference.results import Bounds, Evidence, Interval, Region

MOST_POINTS = 12
NEUTRAL = 1e-12  # a log ratio this near 0 is rounding error


def describe_prior(prior: object) -> str:
    if isinstance(prior, np.ndarray):
        return f"probabilities for {counted(prior.size, 'point')}"
    if isinstance(prior, tuple):
        first, second = map(describe_prior, prior)
        return f"for each group, {first}" if first == second else f"{first}; and {second}"
    if not isinstance(prior, (Distribution, NormalGamma)):
        prior = priors.read(prior, priors.LINE)
    return prior.describe()


def value(number: float, belief: Belief) -> str:
    return f"{number:.15g}" if belief.discrete else show(number, _width(belief))


def region(members: Region, belief: Belief) -> str:
    if members.intervals:
        return " together with ".join(span(*pair, _width(belief)) for pair in members.intervals)
    listed = ", ".join(f"{point:.15g}" for point in members.points[:MOST_POINTS])
    more = len(members.points) - MOST_POINTS
    return f"{{{listed}{f' and {more} more' * (more > 0)}}}" if listed else "empty"


def between(bounds: Bounds) -> str:
    lower, upper = from_log(bounds.log_lower), from_log(bounds.log_upper)
    return f"at {lower}" if lower == upper else f"between {lower} and {upper}"


def direction(evidence: Evidence) -> str:
    """A bound above 1 leaves it open."""
    log_ratio = float(evidence.log_ratio)
    if abs(log_ratio) <= NEUTRAL or (evidence.is_bound and log_ratio > 0):
        return "neither"
    return "for" if log_ratio > 0 else "against"


def grade(evidence: Evidence) -> str:
    """The weaker of two readings: by the size of the Bayes factor, and by the strength."""
    size, strength = abs(float(evidence.log_bayes_factor)), float(evidence.strength)
    by_size = (size >= math.log(3)) + (size >= math.log(10))
    if direction(evidence) != "for":
        by_strength = (strength <= 0.2) + (strength <= 0.05)
    elif isinstance(evidence.value, Interval):
        by_strength = (strength >= 0.8) + (strength >= 0.95)
    else:
        by_strength = (strength >= 0.1) + (strength >= 0.5)
    return ("weak", "moderate", "strong")[min(by_size, by_strength)]


def verdict(evidence: Evidence, belief: Belief) -> str:
    """Such as "strong evidence against the value 0 (ratio 0.004, strength 0.0002)"."""
    side, bound = direction(evidence), "at most " * bool(evidence.is_bound)
    numbers = [f"ratio {bound}{from_log(evidence.log_ratio)}"]
    if isinstance(evidence.value, Interval) or belief.discrete:
        least = "at least " * bool(evidence.opposite_is_bound)
        numbers += [f"Bayes factor {bound}{least}{from_log(evidence.log_bayes_factor)}"]
    name = "posterior probability" if isinstance(evidence.value, Interval) else "strength"
    numbers += [f"{name} {bound}{from_log(evidence.log_strength)}"]
    kind = {
        "for": f"{grade(evidence)} evidence in favour of",
        "against": f"{grade(evidence)} evidence against",
        "neither": "evidence of unknown direction about"
        if bound
        else "no evidence either way about",
    }
    reason = ""
    if side == "for" and evidence.strength < 0.1 and not isinstance(evidence.value, Interval):
        reason = (
            ": weak because the true value is very probably better supported, and a vague enough "
            "prior favours any value"
        )
    return f"{kind[side]} {hypothesis(evidence.value)} ({', '.join(numbers)}){reason}"


def hypothesis(value: object) -> str:
    return value.describe() if isinstance(value, Interval) else f"the value {value:.15g}"


def in_symbols(name: str, value: float | Interval) -> str:
    """A hypothesis such as "age = 0" or "age > 0"."""
    if not isinstance(value, Interval):
        return f"{name} = {value:.15g}"
    if value.high == math.inf:
        return f"{name} > {value.low:.15g}"
    return f"{value.low:.15g} < " * (value.low > -math.inf) + f"{name} < {value.high:.15g}"


def monte_carlo(evidence: Evidence) -> str:
    if (error := evidence.log_ratio_error) is None or evidence.is_bound:
        return ""
    interval = Bounds(evidence.log_ratio - 1.96 * error, evidence.log_ratio + 1.96 * error)
    doubt = ", so the draws do not settle the direction"
    unsettled = bool(interval.log_lower < 0 < interval.log_upper)
    return f" The ratio's 95% Monte Carlo interval lies {between(interval)}{doubt * unsettled}."


def conflict(checks: dict[str, Check], failed: list[str], threshold: float) -> str:
    tails = [
        "at most " * getattr(check, "is_bound", False)
        + from_log(check.log_tail_probability)
        + f" for {part(name)}" * (len(checks) > 1)
        for name, check in checks.items()
    ]
    noun = "probabilities" if len(checks) > 1 else "probability"
    numbers = f"(tail {noun} {' and '.join(tails)}; threshold {threshold:g})"
    for check in checks.values():
        error: float = getattr(check, "error", 0.0)
        if abs(float(check.tail_probability) - threshold) < 1.96 * error:
            numbers += f", but with a Monte Carlo error of {error:.2g} the draws do not settle it"
    if failed:
        which = f" for {part(failed[0])}" * (len(checks) > 1)
        return f"The prior{which} conflicts with the data {numbers}."
    for check in checks.values():
        if check.blind_to:
            return (
                f"The checks pass {numbers}, but with so few values they cannot tell whether "
                f"{check.statistic} is {check.blind_to} for the prior."
            )
    return f"The prior does not conflict with the data {numbers}."


def part(name: str) -> str:
    """Such as "the variance", "the first group" or "the first group's mean"."""
    group, _, rest = name.partition(" ")
    if group not in ("first", "second"):
        return f"the {name}"
    return f"the {group} group" + f"'s {rest}" * bool(rest)


def width(factor: float) -> str:
    return f"{factor:{',.0f' if 100 <= factor < 1e9 else '.3g'}} times as wide"


def _width(belief: Belief) -> float:
    """About four posterior standard deviations."""
    return 4 * float(belief.posterior._spread_of_x)

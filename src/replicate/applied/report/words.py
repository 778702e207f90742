"""Priors and results in words, with as many digits as their scale calls for."""

import math

import numpy as np

from replicate.applied.models.quantity import Quantity
from replicate.applied.report.verdict import direction, grade
from replicate.core.display import counted, from_log, show, span
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check
from replicate.core.inference.parts import Part
from replicate.core.inference.results import Bounds, Evidence, Interval, Region

MOST_POINTS = 12


def describe_prior(prior: object, names: tuple[str, str] = ("first", "second")) -> str:
    if isinstance(prior, np.ndarray):
        return f"probabilities for {counted(prior.size, 'point')}"
    if isinstance(prior, tuple):
        first, second = map(describe_prior, prior)
        both = f"for the {names[0]} group, {first}; for the {names[1]} group, {second}"
        return f"for each group, {first}" if first == second else both
    if not isinstance(prior, (Distribution, NormalGamma)):
        prior = priors.read(prior, priors.LINE)
    return prior.describe()


def value(number: float, belief: Belief) -> str:
    return f"{number:.15g}" if belief.discrete else show(number, _width(belief))


def without_dust(number: float, belief: Belief) -> float:
    """0 in place of a number that differs from it only by rounding, as a difference can."""
    signed = belief.u_ratio.coordinate.low < 0 and not belief.discrete
    return 0.0 if signed and abs(number) < 1e-8 * _width(belief) else number


def region(members: Region, belief: Belief) -> str:
    if members.intervals:
        return " together with ".join(span(*pair, _width(belief)) for pair in members.intervals)
    listed = ", ".join(f"{point:.15g}" for point in members.points[:MOST_POINTS])
    more = len(members.points) - MOST_POINTS
    return f"{{{listed}{f' and {more} more' * (more > 0)}}}" if listed else "empty"


def is_whole(members: Region, gamma: float) -> bool:
    """Whether a relative belief region had to take in every value, since they all tie."""
    return bool(members.intervals) and members.content > max(gamma + 1e-3, 1 - 1e-6)


def between(bounds: Bounds) -> str:
    lower, upper = from_log(bounds.log_lower), from_log(bounds.log_upper)
    return f"at {lower}" if lower == upper else f"between {lower} and {upper}"


def finding(evidence: Evidence, graded: str | None = None) -> str:
    """Such as "strong evidence against", with its own grade unless one is given."""
    if direction(evidence) != "neither":
        side = "in favour of" if direction(evidence) == "for" else "against"
        return f"{graded or grade(evidence)} evidence {side}"
    if evidence.is_bound:
        return "evidence of unknown direction about"
    return "no evidence either way about"


def verdict(evidence: Evidence, subject: str, graded: str | None = None) -> str:
    """Such as "the data are strong evidence against it (ratio 0.004, strength 0.0002)"."""
    bound, is_set = "at most " * bool(evidence.is_bound), isinstance(evidence.value, Interval)
    ratio, strength = (bound + from_log(x) for x in (evidence.log_ratio, evidence.log_strength))
    if direction(evidence) == "for" and evidence.strength < 0.1 and not is_set:
        return (
            f"with a strength of only {strength}, the data are at most {finding(evidence, graded)} "
            f"{subject} (ratio {ratio}): the true value is very probably better supported, and a "
            "vague enough prior favours any value"
        )
    name = "posterior probability" if is_set else "strength"
    strength = "over 0.9999" if is_set and strength == "1" else strength
    return f"the data are {finding(evidence, graded)} {subject} (ratio {ratio}, {name} {strength})"


def bayes_factor(log_factor: float, rival: str, bound: str = "") -> str:
    """A Bayes factor with its rival, the way round that exceeds 1."""
    size = "without limit" if math.isinf(log_factor) else f"by {bound}{from_log(abs(log_factor))}"
    return f"favours {f'it over {rival}' if log_factor >= 0 else f'{rival} over it'} {size}"


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def monte_carlo(evidence: Evidence) -> str:
    if (error := evidence.log_ratio_error) is None or evidence.is_bound:
        return ""
    interval = Bounds(evidence.log_ratio - 1.96 * error, evidence.log_ratio + 1.96 * error)
    doubt = ", so the draws do not settle the direction"
    unsettled = bool(interval.log_lower < 0 < interval.log_upper)
    return f" The ratio's 95% Monte Carlo interval lies {between(interval)}{doubt * unsettled}."


def conflict(
    checks: dict[Part, Check], failed: list[Part], threshold: float, quantity: Quantity
) -> str:
    """Which parts of the prior conflict. A flat one's tail probability is left out."""
    shown = {name: c for name, c in checks.items() if name in failed or not c.is_flat}
    if not shown:
        return "A flat prior expects every count equally, so it cannot conflict with the data."
    tails = [
        "at most " * check.is_bound
        + from_log(check.log_tail_probability)
        + f" for {name.describe(quantity.names)}" * (len(checks) > 1 and [*shown] != failed[:1])
        for name, check in shown.items()
    ]
    noun = "probabilities" if len(shown) > 1 else "probability"
    numbers = f"(tail {noun} {' and '.join(tails)}; threshold {threshold:g})"
    for check in checks.values():
        error = check.error
        if abs(float(check.tail_probability) - threshold) < 1.96 * error:
            numbers += f", but with a Monte Carlo error of {error:.2g} the draws do not settle it"
    if len(failed) > 1:
        listed = " and ".join(part.describe(quantity.names) for part in failed)
        return f"The priors for {listed} conflict with the data {numbers}."
    if failed:
        return f"The {failed[0].describe_prior(quantity.names)} conflicts with the data {numbers}."
    for check in checks.values():
        if check.blind_to:
            return (
                f"The checks pass {numbers}, but with so few values they cannot tell whether "
                f"{check.statistic} is {check.blind_to} for the prior."
            )
    return f"The prior does not conflict with the data {numbers}."


def _width(belief: Belief) -> float:
    """About four posterior standard deviations."""
    return 4 * float(belief.posterior.spread)

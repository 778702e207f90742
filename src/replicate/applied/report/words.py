"""Priors and results in words, to three digits unless their scale calls for more."""

import math

import numpy as np

from replicate.applied.models.correlation import Correlation
from replicate.applied.models.outliers import Outlier
from replicate.applied.models.quantity import PairedDifference, Quantity
from replicate.applied.models.spread import ModelCheck
from replicate.applied.report.estimates import Posterior
from replicate.applied.report.findings import Inquiry
from replicate.applied.report.verdict import CUT_OFFS, Verdict, direction, grade
from replicate.core.display import counted, from_log, number, padded, percent, show, span
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.inference.belief import Belief
from replicate.core.inference.model import BaseModel
from replicate.core.inference.parts import GROUPS, group_called
from replicate.core.inference.results import Evidence, Interval, Region
from replicate.core.numerics.arrays import Real

DIGITS, MOST_POINTS = 3, 12
SMALLEST, LARGEST = 1e-4, 1e6  # a paper gives a figure beyond these as a bound; the keys hold it
SIDES = {"for": "in favour of", "against": "against"}


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def factor(log_value: Real, at_most: bool = False, at_least: bool = False) -> str:
    """A ratio or a Bayes factor, with enough digits to show on which side of 1 it lies."""
    log_value = float(log_value)
    near_one = 1e-12 < abs(log_value) < 0.01
    digits = 1 - math.floor(math.log10(abs(log_value))) if near_one else DIGITS
    return _figure(log_value, digits, at_most, at_least)


def probability(log_value: Real, at_most: bool = False) -> str:
    if log_value > math.log(0.9995) and not at_most:
        return "over 0.999"
    return _figure(float(log_value), DIGITS, at_most)


def tail(log_value: Real, at_most: bool = False) -> str:
    """A tail probability or a strength, which unlike a posterior probability is often just 1."""
    return _figure(float(log_value), DIGITS, at_most)


def _figure(log_value: float, digits: int, at_most: bool, at_least: bool = False) -> str:
    """A positive number, from its log. It may be known only to be at most, or at least, that."""
    if -math.inf < log_value < math.log(SMALLEST) and not at_least:
        return f"below {SMALLEST:g}"
    if math.log(LARGEST) < log_value < math.inf and not at_most:
        return f"over {LARGEST:,.0f}"
    text = "infinite" if log_value == math.inf else from_log(log_value, digits)
    if math.log(999.5) <= log_value <= math.log(LARGEST):
        text = f"{float(text):,.0f}"
    elif math.log(SMALLEST) <= log_value <= math.log(LARGEST):
        text = _clear_of_cut_offs(math.exp(log_value), digits)
    return f"at least {text}" if at_least else f"at most {text}" if at_most else text


def _clear_of_cut_offs(value: float, digits: int) -> str:
    """With more digits, if it would otherwise be rounded onto a figure that decides a grade."""
    rounded = float(text := padded(value, digits=digits))
    is_on_one = any(text == padded(each, digits=digits) for each in CUT_OFFS)
    if is_on_one and not math.isclose(rounded, value, rel_tol=1e-6):
        return _clear_of_cut_offs(value, digits + 1)
    return text


def value(point: float, belief: Belief) -> str:
    return f"{point:.15g}" if belief.discrete else show(point, _width(belief), DIGITS)


def posterior(values: Posterior, question: Inquiry) -> str:
    """The median, with its interval."""
    median, low, high = (_limit(each, values.high - values.low, question) for each in values)
    return f"{median} ({percent(question.gamma)} credible interval {low} to {high})"


def _limit(value: float, width: float, question: Inquiry) -> str:
    """With more digits, if it would otherwise be rounded onto an end of the hypothesis."""
    if question.belief.discrete:
        return f"{value:.15g}"
    if math.isinf(value):
        return "beyond 1e308" if value > 0 else "beyond -1e308"
    text, asked = padded(value, width, DIGITS), question.hypothesis
    ends = [asked.low, asked.high] if isinstance(asked, Interval) else [asked]
    gap = abs(value - float(text))
    if float(text) in (*ends, question.quantity.no_effect) and gap > 1e-6 * width:
        return padded(value, 10 * gap, DIGITS)
    return text


def region(members: Region, belief: Belief) -> str:
    if members.intervals:
        spans = [span(low, high, _width(belief), DIGITS) for low, high in members.intervals]
        return " together with ".join(spans).replace("inf", "infinity")
    listed = ", ".join(f"{point:.15g}" for point in members.points[:MOST_POINTS])
    if (more := len(members.points) - MOST_POINTS) > 0:
        listed += f" and {more} more"
    return f"{{{listed}}}" if listed else "empty"


def is_whole(members: Region, gamma: float) -> bool:
    """Whether a relative belief region had to take in every value, since they all tie."""
    return bool(members.intervals) and members.content > max(gamma + 1e-3, 1 - 1e-6)


def _width(belief: Belief) -> float:
    """About four posterior standard deviations."""
    return 4 * float(belief.posterior.spread)


# ---- The evidence


def finding(evidence: Evidence, graded: str | None = None) -> str:
    """Such as "strong evidence against", with its own grade unless one is given."""
    if direction(evidence) != "neither":
        return f"{graded or grade(evidence)} evidence {SIDES[direction(evidence)]}"
    if evidence.is_bound:
        return "evidence of unknown direction about"
    return "no evidence either way about"


def figures(evidence: Evidence) -> str:
    """The numbers behind a finding, such as "relative belief ratio 0.004, strength 0.0002"."""
    at_most = bool(evidence.is_bound)
    ratio = f"relative belief ratio {factor(evidence.log_ratio, at_most)}"
    if isinstance(evidence.value, Interval):
        odds = factor(evidence.log_bayes_factor, at_most, bool(evidence.opposite_is_bound))
        after = probability(evidence.log_strength, at_most)
        return f"posterior probability {after}, {ratio}, Bayes factor {odds}"
    strength = f"strength {tail(evidence.log_strength, at_most)}"
    if evidence.strength_error:
        strength += f" with a Monte Carlo error of {evidence.strength_error:.2g}"
    return f"{ratio}, {strength}"


def in_brief(evidence: Evidence, is_unchanged: bool = False) -> str:
    """The one number by which a second analysis is set beside the first."""
    verb = "is still" if is_unchanged else "is"
    if isinstance(evidence.value, Interval):
        after = probability(evidence.log_strength)
        return f"the posterior probability of the hypothesis {verb} {after}"
    return f"the relative belief ratio {verb} {factor(evidence.log_ratio)}"


def second_analyses(verdict: Verdict, question: Inquiry) -> dict[str, Evidence]:
    """Each, by what it does without."""
    model, names, named = question.belief.model, question.quantity.names, {}
    if model and verdict.evidence and verdict.model_free:
        named[f"the assumption that {model.assumption}"] = verdict.model_free
    if (outlier := verdict.outlier) and verdict.without_outlier:
        name = _outlier(outlier, model, question.quantity)
        if outlier.group is not None:
            name += f" in {group_called(names[outlier.group])}"
        named[name] = verdict.without_outlier
    return named


def _outlier(outlier: Outlier, model: BaseModel | None, quantity: Quantity) -> str:
    value = show(outlier.value)
    if outlier.beside is None:
        noun = "difference" if isinstance(quantity.outcome, PairedDifference) else "value"
        return f"the most outlying observation (a {noun} of {value})"
    beside = show(outlier.beside)
    if isinstance(model, Correlation):
        return f"the most outlying pair ({value}, {beside})"
    if quantity.is_share:
        return f"the most outlying count ({value} of {beside})"
    exposure = quantity.exposure(outlier.beside)
    return f"the most outlying observation (a count of {value} in {exposure})"


def misfit(check: ModelCheck, quantity: Quantity) -> str:
    """What the check of the spread found, and in which group."""
    if check.group is None:
        return check.finding
    return f"in {group_called(quantity.names[check.group])} {check.finding}"


def model_tail(check: ModelCheck) -> str:
    p = check.tail_probability
    return f"p = {number(p, 2)}" if p >= 0.001 else "p < 0.001"


# ---- Priors


def describe_prior(prior: object, names: tuple[str, str] = GROUPS) -> str:
    if isinstance(prior, np.ndarray):
        return f"probabilities for {counted(prior.size, 'point')}"
    if isinstance(prior, tuple):
        first, second = map(describe_prior, prior)
        if first == second:
            return f"for each group, {first}"
        return f"for {group_called(names[0])}, {first}; for {group_called(names[1])}, {second}"
    if not isinstance(prior, (Distribution, NormalGamma)):
        prior = priors.read(prior, priors.LINE)
    return prior.describe()


def prior_of(belief: Belief, names: tuple[str, str]) -> str:
    return describe_prior(belief.prior if belief.model_prior is None else belief.model_prior, names)


def as_option(prior: object, digits: int, belief: Belief) -> str:
    """A prior as `--prior` takes it. For a correlation, a beta must say where it starts."""
    each = prior if isinstance(prior, tuple) else (prior,)
    with_loc = isinstance(belief.model, Correlation)
    return "; ".join(priors.label(own, digits, with_loc) for own in each)

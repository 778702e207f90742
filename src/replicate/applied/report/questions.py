"""The report's questions, each answered in sentences that are generated from the numbers."""

import math
from dataclasses import replace

from replicate.applied.models.quantity import Quantity, quantity_of
from replicate.applied.report import estimates, phrases, words
from replicate.applied.report.fit import model_fit, say_verdict
from replicate.applied.report.phrases import boundary
from replicate.applied.report.remedy import failing, remedy
from replicate.applied.report.report import Assessment, Section
from replicate.applied.report.verdict import direction, judge
from replicate.applied.report.width import say_tipping_point
from replicate.core import arguments
from replicate.core.display import number, show, weight
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.difference import Difference
from replicate.core.distributions.mixture import Mixture
from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.inference import hypotheses
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import THRESHOLD, Check, Checks
from replicate.core.inference.model import BaseModel, belief_of
from replicate.core.inference.parts import GROUPS, WHOLE, Part
from replicate.core.inference.results import Evidence, Interval, Region
from replicate.core.numerics.arrays import quiet
from replicate.core.robustness import tipping
from replicate.core.robustness.widening import Widening

_NO_CHECK = "draws do not say what other data the prior predicts, so give check=check_draws(...)"
_NOT_A_T_TEST = (
    "Under a normal-gamma prior, fixing the mean also changes the prior on the variance. For the "
    "usual t test, use rb.TTest or check t-test."
)


@quiet
def assess(
    model: BaseModel | Belief,
    prior: object = None,
    hypothesis: float | Interval | None = None,
    *,
    parameter: str | None = None,
    threshold: float = THRESHOLD,
    gamma: float = 0.95,
    epsilon: float = 0.1,
    check: Check | Checks | None = None,
    outcome: str = "",
    names: tuple[str, str] | None = None,
) -> Assessment:
    """What is the evidence, does the prior conflict with the data, and what would overturn it?

    Parameters
    ----------
    model : model or Belief
        A `Belief` has its prior already, so write `assess(belief, hypothesis=...)`.
    prior : distribution
        One that the model takes, such as `stats.beta(1, 1)`; for `TwoGroups`, a pair.
    hypothesis : float or Interval, optional
        The value or the range whose evidence is wanted. Without it, the report only estimates.
    parameter : {"mean", "variance"}, optional
        For the location-scale model, the one of interest. By default, the mean.
    threshold : float
        A tail probability at or below it is called a conflict.
    gamma : float
        The posterior probability of the relative belief region and of the central interval.
    epsilon : float
        The weight that any other prior may have, in the ranges among the report's keys.
    check : Check, optional
        One to use in place of the model's own, such as `check_draws(simulated, observed)`.
    outcome : str, optional
        What was measured or counted, such as "pancreatitis" or "weight in kg".
    names : (str, str), optional
        What to call two groups.

    Returns
    -------
    Assessment
        A question that cannot be answered gets the reason in place of its answer.

    Examples
    --------
    >>> report = rb.assess(rb.Bernoulli(n=20, successes=17), stats.beta(5, 20), hypothesis=0.25)
    >>> report["direction"], report["conflict"], report["repaired_prior"]
    ('against', True, 'beta(0.2592, 1.037)')
    """
    settings = {
        name: arguments.single(name, arguments.fraction(name, value))
        for name, value in {"threshold": threshold, "gamma": gamma, "epsilon": epsilon}.items()
    }
    threshold, gamma, epsilon = settings.values()
    belief = belief_of(model, prior, parameter)
    belief.u_ratio.require_single("an assessment")
    hypothesis = None if hypothesis is None else hypotheses.one(hypothesis)
    if check is not None and not isinstance(check, (Check, Checks)):
        raise ValueError(
            f"check={check!r:.60} is not a Check: give check_draws(simulated, observed)"
        )

    quantity = replace(quantity_of(belief.model, belief.parameter), outcome=str(outcome))
    quantity = quantity if names is None else replace(quantity, names=arguments.two_names(names))
    answer, details = Section(), Section(f"About {quantity.name}")
    ends = [hypothesis.low, hypothesis.high] if isinstance(hypothesis, Interval) else hypothesis
    answer.record(parameter=belief.parameter, hypothesis=ends, **settings)
    fit = model_fit(belief, hypothesis, quantity)
    if fit.unanswered:
        _data(setting := Section(), belief, quantity)
        _prior(setting, belief, quantity)
        return Assessment(belief, hypothesis, (answer, fit, setting), None, quantity, {})

    evidence = None if hypothesis is None else _evidence(answer, belief, hypothesis, quantity)
    region = estimates.say_best_values(details if evidence else answer, belief, quantity, gamma)
    estimates.say_posterior(details, belief, gamma)
    _data(answer, belief, quantity)
    checks = _conflict(answer, belief, check, threshold, quantity)
    _weights(answer, belief, quantity)
    parts, repair = tipping.families(belief), Section()
    if conflict := answer.numbers.get("conflict"):
        if evidence is not None:
            first = answer.paragraphs[0]
            answer.paragraphs[0] = f"Under a prior in conflict, {first[0].lower()}{first[1:]}"
        repair = remedy(belief, parts if check is None else {}, hypothesis, quantity, settings)
    widening = _family_to_draw(parts, failing(checks, threshold))
    if evidence is not None and hypothesis is not None:
        overturned = {repair.numbers.get("repaired_direction"), answer.numbers["direction"]}
        with answer.attempt("tipping point"):
            if parts:
                question = (
                    hypothesis,
                    evidence,
                    quantity,
                    threshold,
                    overturned == {"for", "against"},
                )
                nearest = say_tipping_point(answer, parts, *question)
                widening = nearest.family if nearest else widening
        _breakdown(details, belief, hypothesis, evidence, bool(conflict and len(checks) > 1))
    _ranges(details, belief, hypothesis if evidence else None, region, epsilon)
    _prior(fit, belief, quantity)
    sections = answer, fit, details, repair, _glossary(evidence, checks)
    return Assessment(belief, hypothesis, sections, widening, quantity, checks)


def _family_to_draw(parts: dict[Part, Widening], failed: list[Part]) -> Widening | None:
    """That of the first part in conflict, or else of the last, which may take in the others."""
    if failed and failed[0] in parts:
        return parts[failed[0]]
    return next(reversed(parts.values()), None)


def _evidence(
    section: Section, belief: Belief, hypothesis: float | Interval, quantity: Quantity
) -> Evidence | None:
    """Say what the evidence is, and return it. If it cannot be given, say why."""
    subject = hypothesis.describe() if isinstance(hypothesis, Interval) else f"{hypothesis:.15g}"
    with section.attempt(f"evidence about {subject}"):
        try:
            verdict = judge(belief, hypothesis)
            evidence = verdict.answer
        except ValueError as error:
            raise ValueError(str(error).replace("value=", "hypothesis=", 1)) from None
        text = say_verdict(section, verdict, hypothesis, quantity)
        section.say(
            words.sentence(text[:-1]) + words.monte_carlo(evidence),
            direction=verdict.direction,
            log_ratio=evidence.log_ratio,
            log_strength=evidence.log_strength,
            log_bayes_factor=evidence.log_bayes_factor,
            is_bound=evidence.is_bound,
        )
        if evidence.log_ratio_error is not None:
            section.record(
                log_ratio_error=evidence.log_ratio_error, strength_error=evidence.strength_error
            )
        if direction(evidence) != "neither":
            _bayes_factors(section, belief, hypothesis, evidence, quantity)
        weak = evidence.log_ratio > 0 and evidence.strength < 0.1
        if weak and isinstance(belief.model_prior, NormalGamma) and belief.choice == "mean":
            section.add(_NOT_A_T_TEST)
        return evidence
    return None


def _bayes_factors(
    section: Section,
    belief: Belief,
    hypothesis: float | Interval,
    evidence: Evidence,
    quantity: Quantity,
) -> None:
    """Give the factor against the opposite and, if the hypothesis is one-sided, its boundary."""
    least = "at least " * bool(evidence.is_bound or evidence.opposite_is_bound)
    rival = phrases.opposite(quantity, hypothesis)
    for side, edge in zip(("above", "below"), belief.u_ratio.prior.support(), strict=True):
        rival += f" (all {side} it)" * bool(hypothesis == edge)
    factors = [words.bayes_factor(float(evidence.log_bayes_factor), rival, least)]
    end = boundary(hypothesis)
    if isinstance(hypothesis, Interval) and end is not None and not (belief.discrete or least):
        with section.attempt("Bayes factor against the boundary", silently=True):
            log_factor = float(evidence.log_ratio - belief.log_ratio(end))
            section.record(log_bayes_factor_against_boundary=log_factor)
            factors += [words.bayes_factor(log_factor, phrases.value(quantity, end))]
    section.add(f"The Bayes factor {', and '.join(factors)}.")


def _data(section: Section, belief: Belief, quantity: Quantity) -> None:
    """Say what the data are, group by group."""
    if (model := belief.model) is not None:
        samples = quantity.samples or [model.describe()]
        if len(samples) == 2:
            groups = zip(quantity.names, samples, strict=True)
            samples = [f"{sample} in the {name} group" for name, sample in groups]
        if quantity.standardised and quantity.samples:
            samples = [*samples[:-1], f"{samples[-1]} (t = {show(model.statistics['t'], 1)})"]
        text = f"Observed: {', and '.join(samples)}."
        section.say(text, model=type(model).__name__, **model.statistics)


def _prior(section: Section, belief: Belief, quantity: Quantity) -> None:
    """Say what the prior is or, for draws, how good they are."""
    if belief.model is not None:
        prior = belief.prior if belief.model_prior is None else belief.model_prior
        text = words.describe_prior(prior, quantity.names)
        section.say(f"Prior: {text}.", prior=text)
    if (size := belief.effective_sample_size) is not None:
        section.say(
            f"The draws are worth {size:,.0f} independent ones, and their R-hat is "
            f"{belief.r_hat:.3f}.",
            effective_sample_size=size,
            r_hat=belief.r_hat,
        )


def _conflict(
    section: Section,
    belief: Belief,
    given: Check | Checks | None,
    threshold: float,
    quantity: Quantity,
) -> dict[Part, Check]:
    """Say whether the prior conflicts with the data, and return the check of each part."""
    with section.attempt("tail probability"):
        if given is None and belief.model is None:
            raise ArithmeticError(_NO_CHECK)
        checks = belief.checks if given is None else given.parts
        failed = failing(checks, threshold)
        section.say(
            words.conflict(checks, failed, threshold, quantity),
            log_tail_probability=min(float(each.log_tail_probability) for each in checks.values()),
            conflict=bool(failed),
            at_fault=failed[0].name if failed else None,
        )
        for part, check in checks.items() if len(checks) > 1 else ():
            key = f"log_{part.name.replace(' ', '_')}"
            section.record(**{f"{key}_tail_probability": check.log_tail_probability})
            section.record(**{f"{key}_worst_case": check.log_worst_case})
        return checks
    return {}


def _weights(section: Section, belief: Belief, quantity: Quantity) -> None:
    """Say how the data move a mixture's weights, since a mixture can pass by giving way."""
    before, after = belief.model_prior, belief.posterior
    pairs = {WHOLE: (before, after)}
    if isinstance(before, tuple) and isinstance(after, Difference):
        pairs = {
            Part.named(group): pair
            for group, pair in zip(GROUPS, zip(before, after.both, strict=True), strict=True)
        }
    for part, (prior, posterior) in pairs.items():
        if isinstance(prior, Mixture) and isinstance(posterior, Mixture):
            old, new = (" and ".join(number(w, 3) for w in m.weights) for m in (prior, posterior))
            whose = part.describe_prior(quantity.names)
            section.add(f"The data move the weights of the {whose} from {old} to {new}.")
            key = "posterior_weights" if part == WHOLE else f"{part.name}_posterior_weights"
            section.record(**{key: posterior.weights})


def _breakdown(
    section: Section,
    belief: Belief,
    hypothesis: float | Interval,
    evidence: Evidence,
    rest_in_doubt: bool,
) -> None:
    """Say what weight of another prior overturns the evidence, unless that tells nothing.

    It is often one minus the ratio. And it holds the rest of the prior fixed, so it is no comfort
    if that may be in conflict.
    """
    with section.attempt("breakdown point", silently=True):
        log_point = float(belief.log_breakdown(hypothesis))
        section.record(log_breakdown=log_point)
        repeats = math.isclose(
            math.exp(log_point), -math.expm1(min(float(evidence.log_ratio), 0)), rel_tol=1e-6
        )
        if not (repeats or rest_in_doubt or direction(evidence) == "neither"):
            least = "at least " * bool(evidence.is_bound or evidence.opposite_is_bound)
            fixed = ", with the rest of the model's prior held fixed"
            section.say(
                f"The most hostile other prior, mixed in, overturns the evidence at a weight of "
                f"{least}{weight(log_point)}"
                f"{fixed * (not isinstance(belief.model_prior, Distribution))}."
            )


def _ranges(
    section: Section,
    belief: Belief,
    hypothesis: float | Interval | None,
    region: Region | None,
    epsilon: float,
) -> None:
    """Record, without a word, how far a weight ε of any other prior can move the results."""
    if hypothesis is not None:
        with section.attempt("range of the evidence", silently=True):
            bounds = belief.evidence_bounds(hypothesis, epsilon)
            section.record(
                log_ratio_lower=bounds.ratio.log_lower,
                log_ratio_upper=bounds.ratio.log_upper,
                log_strength_lower=bounds.strength.log_lower,
                log_strength_upper=bounds.strength.log_upper,
            )
    if region is not None:
        with section.attempt("range of the credible region's probability", silently=True):
            content = belief.content_bounds(region, epsilon)
            section.record(log_content_lower=content.log_lower, log_content_upper=content.log_upper)
    with section.attempt("worst case", silently=True):
        section.record(log_worst_case=belief.log_worst_case)


def _glossary(evidence: Evidence | None, checks: dict[Part, Check]) -> Section:
    """The definitions of the terms that this report uses."""
    section = Section()
    if evidence is not None:
        section.add("The ratio is the factor by which the data multiply belief.")
    if evidence is not None and not isinstance(evidence.value, Interval):
        section.add("The strength is the posterior probability of values with no higher ratio.")
    if evidence is not None:
        section.add("The grade is the weaker of the Bayes factor's and that probability's.")
    if checks:
        section.add("A tail probability is the prior's chance of data this surprising.")
    return section

"""The report's questions, each answered in sentences that are generated from the numbers."""

import math

from replicate import arguments
from replicate._numerics.arrays import quiet
from replicate.display import percent, span, weight
from replicate.inference import hypotheses
from replicate.inference.belief import Belief
from replicate.inference.conflict import Check, Checks
from replicate.inference.model import BaseModel
from replicate.inference.results import Evidence, Interval, Region
from replicate.report import words
from replicate.report.fit import model_fit
from replicate.report.remedy import remedy
from replicate.report.report import Assessment, Section
from replicate.robustness.widening import Widening

_NO_CHECK = "draws do not say what other data the prior predicts, so give check=check_draws(...)"


@quiet
def assess(
    model: BaseModel | Belief,
    prior: object = None,
    hypothesis: float | Interval | None = None,
    *,
    parameter: str | None = None,
    threshold: float = 0.05,
    gamma: float = 0.95,
    epsilon: float = 0.1,
    check: Check | Checks | None = None,
) -> Assessment:
    """What is the evidence, does the prior conflict with the data, and what would overturn it?

    Parameters
    ----------
    model : model or Belief
        A `Belief` has its prior already, so write `assess(belief, hypothesis=...)`.
    prior : prior
    hypothesis : float or Interval, optional
    parameter : {"mean", "variance"}, optional
        For the location-scale model, the one of interest.
    threshold : float
        A tail probability at or below it is called a conflict.
    gamma : float
        The posterior probability of the relative belief region and of the central interval.
    epsilon : float
        The weight that any other prior may have.
    check : Check, optional
        One to use in place of the model's own, such as `check_draws(simulated, observed)`.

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
    threshold, gamma, epsilon = (
        arguments.single(name, arguments.fraction(name, value))
        for name, value in {"threshold": threshold, "gamma": gamma, "epsilon": epsilon}.items()
    )
    belief = _update(model, prior, parameter)
    belief._ratio.require_single("an assessment")
    if hypothesis is not None and not isinstance(hypothesis, Interval):
        hypothesis = arguments.single("hypothesis", hypotheses.points(hypothesis, "hypothesis"))
    if check is not None and not isinstance(check, (Check, Checks)):
        raise ValueError(
            f"check={check!r:.60} is not a Check: give check_draws(simulated, observed)"
        )

    answer, details = Section(), Section(f"About {belief.parameter}")
    ends = [hypothesis.low, hypothesis.high] if isinstance(hypothesis, Interval) else hypothesis
    answer.record(parameter=belief.parameter, hypothesis=ends)
    answer.record(threshold=threshold, gamma=gamma, epsilon=epsilon)
    fit = model_fit(belief, hypothesis)
    if fit.unanswered:
        return Assessment(belief, hypothesis, (), None, (answer, fit, _setting(belief)))
    evidence = None if hypothesis is None else _evidence(answer, belief, hypothesis)
    region = _estimates(details if evidence else answer, details, belief, gamma)
    checks = _conflict(answer, belief, check, threshold)
    family = _family(belief)
    if evidence is not None and hypothesis is not None:
        _overturning(answer, belief, family, hypothesis, evidence)
    _ranges(
        details if evidence else answer, belief, hypothesis if evidence else None, region, epsilon
    )
    sections = [answer, _setting(belief), fit, details]
    if answer.numbers.get("conflict"):
        sections.append(
            remedy(belief if check is None else None, hypothesis, threshold, gamma, epsilon)
        )
    return Assessment(belief, hypothesis, checks, family, (*sections, _glossary(evidence, checks)))


def _update(model: object, prior: object, parameter: str | None) -> Belief:
    """The belief to assess, from a model and a prior or as it was given."""
    if parameter is not None and not getattr(model, "parameters", ()):
        raise ValueError(f"parameter={parameter!r} is for NormalLocationScale only: leave it out")
    if isinstance(model, Belief):
        if prior is not None:
            raise ValueError("a Belief already has its prior: write assess(belief, hypothesis=...)")
        return model
    if not isinstance(model, BaseModel):
        raise ValueError(
            f"model={model!r:.60} is not a model or a Belief: give one such as "
            "Bernoulli(n=20, successes=17) or TTest.from_sample(x)"
        )
    if prior is None:
        raise ValueError("prior is missing: write assess(model, prior)")
    return model.update(prior, *[parameter] * (parameter is not None))


def _family(belief: Belief) -> Widening | None:
    """The prior's wider and narrower relatives, if it has any."""
    try:
        model, prior = belief._source()
        return Widening(model, prior, *belief._choice)
    except ArithmeticError:
        return None


def _setting(belief: Belief) -> Section:
    """The sentences that say what the data and the prior are."""
    section = Section()
    if (model := belief.model) is not None:
        section.say(f"Data: {model.describe()}.", model=type(model).__name__, **model.statistics)
        prior = belief.prior if belief._model_prior is None else belief._model_prior
        section.say(f"Prior: {words.describe_prior(prior)}.", prior=words.describe_prior(prior))
    if (size := belief.effective_sample_size) is not None:
        section.say(
            f"The draws are worth {size:,.0f} independent ones, and their R-hat is "
            f"{belief.r_hat:.3f}.",
            effective_sample_size=size,
            r_hat=belief.r_hat,
        )
    return section


def _evidence(section: Section, belief: Belief, hypothesis: float | Interval) -> Evidence | None:
    """Say what the evidence is, and return it. If it cannot be given, say why."""
    with section.attempt(
        f"evidence about {words.hypothesis(hypothesis).removeprefix('the value ')}"
    ):
        try:
            evidence = belief.evidence(hypothesis)
        except ValueError as error:
            raise ValueError(str(error).replace("value=", "hypothesis=", 1)) from None
        section.say(
            f"The data are {words.verdict(evidence, belief)}.{words.monte_carlo(evidence)}",
            direction=words.direction(evidence),
            log_ratio=evidence.log_ratio,
            log_strength=evidence.log_strength,
            log_bayes_factor=evidence.log_bayes_factor,
            is_bound=evidence.is_bound,
        )
        if evidence.log_ratio_error is not None:
            section.record(
                log_ratio_error=evidence.log_ratio_error, strength_error=evidence.strength_error
            )
        return evidence
    return None


def _conflict(
    section: Section, belief: Belief, given: Check | Checks | None, threshold: float
) -> tuple[Check, ...]:
    """Say whether the prior conflicts with the data, and return the check of each part."""
    with section.attempt("tail probability"):
        if given is None:
            if belief.model is None:
                raise ArithmeticError(_NO_CHECK)
            model, prior = belief._source()
            given = model.check_prior(prior)
        checks = given.parts
        limit = math.log(threshold) if threshold else -math.inf
        failed = [part for part, check in checks.items() if check.log_tail_probability <= limit]
        section.say(
            words.conflict(checks, failed, threshold),
            log_tail_probability=min(float(each.log_tail_probability) for each in checks.values()),
            conflict=bool(failed),
            at_fault=failed[0] if failed else None,
        )
        for part, check in checks.items() if len(checks) > 1 else ():
            key = f"log_{part.replace(' ', '_')}"
            section.record(**{f"{key}_tail_probability": check.log_tail_probability})
            section.record(**{f"{key}_worst_case": check.log_worst_case})
        return tuple(checks.values())
    return ()


def _overturning(
    section: Section,
    belief: Belief,
    family: Widening | None,
    hypothesis: float | Interval,
    evidence: Evidence,
) -> None:
    """Say what weight of another prior, and what width of this one, overturn the evidence."""
    by_mixing = by_width = ""
    with section.attempt("breakdown point"):
        log_point = float(belief.log_breakdown(hypothesis))
        section.record(log_breakdown=log_point)
        least = "at least " * bool(evidence.is_bound or evidence.opposite_is_bound)
        by_mixing = (
            f"To overturn the evidence, another prior needs a weight of {least}{weight(log_point)}."
        )
    if family is not None:
        with section.attempt("tipping point"):
            factor, narrowest, widest = family.search(hypothesis)
            section.record(tipping_point=factor)
            short = ", and the search could go no further" * (narrowest > 1e-3 or widest < 1e3)
            by_width = (
                f" No prior from {narrowest:.3g} to {words.width(widest)} overturns it{short}."
            )
            if factor is not None:
                by_width = f" A prior {words.width(factor)} overturns it."
    if words.direction(evidence) != "neither" and (by_mixing or by_width):
        section.say(f"{by_mixing}{by_width}".strip())


def _estimates(first: Section, section: Section, belief: Belief, gamma: float) -> Region | None:
    """Without a hypothesis the estimate is the answer, so it goes in the `first` section."""
    region = None
    with first.attempt("estimate"):
        estimate = float(belief.estimate)
        first.say(
            f"The best supported value is {words.value(estimate, belief)}.", estimate=estimate
        )
    with first.attempt("credible region"):
        region = belief.credible_region(gamma)
        first.add(
            f"The {percent(gamma)} relative belief region is {words.region(region, belief)}"
            + f", with posterior probability {region.content:.4g}" * belief.discrete
            + ".",
            credible_region=region.intervals or region.points,
            credible_content=region.content,
        )
    with section.attempt("posterior interval"):
        low, high = belief._ratio.central_interval(gamma)
        section.say(
            f"The ordinary posterior has a central {percent(gamma)} interval of {span(low, high)}.",
            posterior_interval=[low, high],
        )
    with section.attempt("posterior mean"):
        mean = belief._ratio.posterior_mean()
        section.add(f"Its mean is {words.value(mean, belief)}.", posterior_mean=mean)
    with section.attempt("plausible region"):
        plausible = belief.plausible_region()
        section.say(
            f"The values with evidence in their favour are {words.region(plausible, belief)}, with "
            f"posterior probability {plausible.content:.4g}.",
            plausible_region=plausible.intervals or plausible.points,
            plausible_content=plausible.content,
        )
    return region


def _ranges(
    section: Section,
    belief: Belief,
    hypothesis: float | Interval | None,
    region: Region | None,
    epsilon: float,
) -> None:
    """Say how far a weight ε of any other prior can move the evidence or the region."""
    mixing = f"With up to {percent(epsilon)} of any other prior for {belief.parameter} mixed in,"
    if hypothesis is not None:
        with section.attempt("range of the evidence"):
            bounds = belief.evidence_bounds(hypothesis, epsilon)
            section.say(
                f"{mixing} the ratio stays {words.between(bounds.ratio)}.",
                log_ratio_lower=bounds.ratio.log_lower,
                log_ratio_upper=bounds.ratio.log_upper,
                log_strength_lower=bounds.strength.log_lower,
                log_strength_upper=bounds.strength.log_upper,
            )
    if region is not None:
        with section.attempt("range of the credible region's probability"):
            content = belief.content_bounds(region, epsilon)
            section.record(log_content_lower=content.log_lower, log_content_upper=content.log_upper)
            if hypothesis is None:
                section.say(f"{mixing} the region's probability stays {words.between(content)}.")
    with section.attempt("worst case", silently=True):
        section.record(log_worst_case=belief.log_worst_case)


def _glossary(evidence: Evidence | None, checks: tuple[Check, ...]) -> Section:
    """The definitions of the terms that this report uses."""
    terms = []
    if evidence is not None:
        terms += ["The ratio is the factor by which the data multiply belief."]
    if evidence is not None and not isinstance(evidence.value, Interval):
        terms += ["The strength is the posterior probability of a ratio no greater than this."]
    if evidence is not None:
        terms += ["Evidence is graded by the weaker of its two measures."]
    if checks:
        terms += ["A tail probability is the prior's chance of data this surprising."]
    return Section(paragraphs=[" ".join(terms)] if terms else [])

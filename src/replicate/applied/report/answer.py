"""The report's first paragraph: the data, the estimate, the evidence and any conflict."""

import math
import re
from dataclasses import replace

from replicate.applied.draws.estimate import Z
from replicate.applied.models.estimate import Estimate
from replicate.applied.models.poisson import Poisson
from replicate.applied.models.quantity import Quantity
from replicate.applied.models.two_groups import TwoGroups
from replicate.applied.report import phrases, words
from replicate.applied.report.estimates import Effect
from replicate.applied.report.findings import Findings
from replicate.applied.report.model_free import ModelFree
from replicate.applied.report.verdict import CLEAR, Verdict, direction, grade, strength_needed
from replicate.core.display import padded, percent, show
from replicate.core.inference.conflict import THRESHOLD
from replicate.core.inference.model import BaseModel
from replicate.core.inference.parts import GROUPS, group_called
from replicate.core.inference.results import Evidence, Interval
from replicate.core.models.bernoulli import Bernoulli

_SCALES = {"difference": "difference", "ratio": "ratio", "odds_ratio": "odds ratio"}


def first_paragraph(found: Findings) -> str:
    sentences = [*_data(found), *_misfit(found), *_estimate(found)]
    if found.verdict and found.question.hypothesis is not None:
        sentences += _evidence(found, found.verdict, found.question.hypothesis)
    if found.checks:
        sentences.append(_conflict(found))
    return " ".join(sentences)


def _data(found: Findings) -> list[str]:
    model, quantity = found.question.belief.model, found.question.quantity
    if model is None:
        return []
    if quantity.is_coefficient:
        fit = f"the model for {quantity.outcome}" if quantity.outcome else "the fitted model"
        return [f"In {fit}, {quantity.without_outcome.name} has {model.describe()}."]
    if _is_summary(found):
        return [f"For {quantity.name}, the data give {model.describe()}."]
    groups = (model.first, model.second) if isinstance(model, TwoGroups) else (model,)
    samples = list(quantity.samples) or [
        each.describe(quantity.exposure(float(each.exposure)))
        if isinstance(each, Poisson)
        else each.describe()
        for each in groups
    ]
    if len(samples) == 2:
        named = zip(samples, quantity.names, strict=True)
        samples = [f"{sample} in {group_called(name)}" for sample, name in named]
    if found.observed_effect:
        effect, level, limits = _in_own_units(found, found.observed_effect)
        if quantity.contrast:
            samples[-1] += f", a difference of {effect} ({level} {limits})"
        else:
            samples[-1] += f", with a {level} of {limits}"
    if quantity.is_share:
        return [f"We observed {quantity.outcome or 'success'} in {', and in '.join(samples)}."]
    observed = f"we observed {', and '.join(samples)}"
    return [words.sentence(f"for {quantity.outcome}, {observed}" if quantity.outcome else observed)]


def _in_own_units(found: Findings, effect: Effect) -> tuple[str, str, str]:
    """A t test's effect, the name of its interval, and that. Its posterior is standardised."""
    value, low, high = (padded(each, effect.high - effect.low, words.DIGITS) for each in effect)
    limits = f"{low} to {high}"
    level = f"{percent(found.question.gamma)} confidence interval"
    if found.question.quantity.contrast:
        limits += ", assuming equal variances"
    return value, level, limits


def _is_summary(found: Findings) -> bool:
    """Whether the data are just an estimate of the parameter."""
    model = found.question.belief.model
    return isinstance(model, Estimate) and not model.raw_data


def _in_brief(found: Findings) -> Quantity:
    """The quantity, less what the sentence on the data has said and need not be repeated."""
    quantity = found.question.quantity
    if _is_summary(found):
        if quantity.is_coefficient and quantity.names != GROUPS:
            return Quantity(f"this {quantity.scale or 'coefficient'}", is_ratio=quantity.is_ratio)
        named = quantity.without_outcome if quantity.is_coefficient else quantity
        return replace(named, names=GROUPS)
    if found.question.belief.model is None or (quantity.is_share and not quantity.contrast):
        return quantity
    return quantity.without_outcome


def _misfit(found: Findings) -> list[str]:
    model, check = found.question.belief.model, found.model_check
    if model is None or check is None or check.fits:
        return []
    sentences = [
        f"The {_kind(model)} does not fit: it assumes that {model.assumption}, but "
        f"{words.misfit(check, found.question.quantity)} ({words.model_tail(check)})."
    ]
    if other := check.other_misfit:
        sentences.append(f"Likewise, {words.misfit(other, found.question.quantity)}.")
    if free := found.model_free:
        _, se, df, log = free.summary
        prior = f", and {_matched_prior(free)}" if free.stands_in else ""
        scale = " on the log odds scale" if free.as_odds else " on the log scale" if log else ""
        kind = "Welch's" if found.question.quantity.standardised else "a robust"
        freedom = f", with {df:.3g} degrees of freedom" if df < math.inf else ""
        observed = show(check.summary.value, digits=words.DIGITS)
        noun = _SCALES.get(found.question.quantity.contrast, "value")
        sentences.append(
            f"The results therefore rest on the observed {noun} of {observed} with {kind} standard "
            f"error ({show(se, digits=words.DIGITS)}{scale}{freedom}){prior}."
        )
    return sentences


def _matched_prior(free: ModelFree) -> str:
    """The prior that stands in for the user's, which no methods section will have stated."""
    prior = free.belief.prior
    median, spread = (
        show(each, digits=words.DIGITS)
        for each in (prior.coordinate.back(prior.u_centre), prior.u_spread)
    )
    family, scale = ("log-normal", " on the log scale") if free.summary.log else ("normal", "")
    return (
        f"a {family} prior{' for the odds' if free.as_odds else ''} matched to the original "
        f"(median {median}, standard deviation {spread}{scale})"
    )


def _kind(model: BaseModel) -> str:
    group = model.first if isinstance(model, TwoGroups) else model
    if isinstance(group, Poisson):
        return "Poisson model"
    return "binomial model" if isinstance(group, Bernoulli) else "model"


def _estimate(found: Findings) -> list[str]:
    if (values := found.in_own_units) is None:
        return []
    quantity = _in_brief(found)
    if found.model_free:
        quantity = replace(quantity, standardised=False)
    subject = "" if _is_summary(found) and found.fits else f" of {quantity.name}"
    return [f"The posterior median{subject} is {words.posterior(values, found.question)}."]


def _hypothesis(found: Findings, hypothesis: float | Interval) -> str:
    """A probability keeps its outcome, so that it is not taken for that of the hypothesis."""
    quantity, end = found.question.quantity, phrases.boundary(hypothesis)
    if not quantity.is_share:
        quantity = _in_brief(found)
    if not found.fits and end == 0 and not quantity.origin:
        quantity = replace(quantity, standardised=False)
    just_named = quantity.contrast and found.posterior and not quantity.standardised
    if just_named and end != quantity.no_effect:
        quantity = Quantity(f"this {_SCALES[quantity.contrast]}")
    return f"the hypothesis that {phrases.claim(quantity, hypothesis)}"


def _evidence(found: Findings, verdict: Verdict, hypothesis: float | Interval) -> list[str]:
    evidence, subject = verdict.answer, _hypothesis(found, hypothesis)
    scale = ""
    if found.other_scale:
        scale = f"on the {_SCALES[found.question.quantity.contrast]} scale, "
    others = words.second_analyses(verdict, found.question)
    if verdict.is_within_error:
        return [
            f"The draws do not settle the evidence about {subject} ({words.figures(evidence)})."
        ]
    if verdict.direction == "unsettled":
        return [
            words.sentence(f"{scale}the evidence about {subject} is unsettled"),
            f"The main analysis gives {_graded(evidence)}.",
            *(
                f"But without {name}, {_effect_without(found, other)}there is "
                f"{_graded(other, 'the hypothesis')}."
                for name, other in others.items()
                if verdict.is_overturned_by(other)
            ),
        ]
    finding = words.finding(evidence, verdict.grade)
    claim = f"{scale}there is {finding} {subject} ({words.figures(evidence)})"
    if found.needs_an_effect:
        claim = f"if there is {_some_effect(found.question.quantity)} at all, {claim}"
    sentences = [words.sentence(claim), *_why_weak(verdict), *_against_no_effect(found, hypothesis)]
    if found.is_outshone:
        sentences.append("The low strength shows that other values are better supported.")
    for name, other in others.items():
        lowers = verdict.grade != grade(evidence) and (
            direction(other) != verdict.direction or grade(other) == verdict.grade
        )
        effect = ""
        if lowers:
            effect = f", so the evidence is rated {verdict.grade} rather than {grade(evidence)}"
        if direction(other) not in (verdict.direction, "neither"):
            effect = f", which is instead {words.SIDES[direction(other)]} the hypothesis{effect}"
        is_same = words.in_brief(other) == words.in_brief(evidence)
        sentences.append(f"Without {name}, {words.in_brief(other, is_same)}{effect}.")
    if (other_scale := found.other_scale) and other_scale.reverses:
        scale, other = _SCALES[other_scale.contrast], other_scale.evidence
        sentences.append(f"But on the {scale} scale, there is {_graded(other)}.")
    return sentences


def _effect_without(found: Findings, other: Evidence) -> str:
    """For a t test without its outlier, what the other values show."""
    if not (found.verdict and other is found.verdict.without_outlier and found.effect_of_the_rest):
        return ""
    effect, level, limits = _in_own_units(found, found.effect_of_the_rest)
    noun = "difference" if found.question.quantity.contrast else "mean"
    return f"the {noun} is {effect} ({level} {limits}), and "


def _graded(evidence: Evidence, subject: str = "it") -> str:
    return f"{words.finding(evidence)} {subject} ({words.figures(evidence)})"


def _why_weak(verdict: Verdict) -> list[str]:
    """Why the grade is low, if the Bayes factor would lead a reader to expect more."""
    evidence = verdict.answer
    is_large = abs(float(evidence.log_bayes_factor)) >= CLEAR
    if not (isinstance(evidence.value, Interval) and is_large and grade(evidence) == "weak"):
        return []
    before, after = map(words.probability, (evidence.log_prior_probability, evidence.log_strength))
    moves, side = ("rises", "below") if verdict.direction == "for" else ("falls", "above")
    return [
        f"It is rated weak because the probability of the hypothesis {moves} from {before} only to "
        f"{after}, still {side} the grading cut-off of {strength_needed('moderate', evidence):g}."
    ]


def _some_effect(quantity: Quantity) -> str:
    """What there is, unless the parameter has its null value. A regression shows no cause."""
    if quantity.is_correlation or quantity.is_coefficient:
        return "an association"
    return "a difference" if quantity.contrast else "an effect"


def _one_such(quantity: Quantity) -> str:
    """Any value of the parameter, such as "a rate ratio"."""
    if quantity.no_effect == 1:  # "a ratio" alone could be the relative belief ratio
        kind = re.search("(odds|hazard|risk|rate) ratio", quantity.name)
        if not kind and quantity.contrast:
            return f"a {quantity.measure.split()[-1]} ratio"
        noun = kind[0] if kind else "ratio"
        return f"an {noun}" if noun == "odds ratio" else f"a {noun}"
    if quantity.is_correlation or quantity.is_coefficient:
        return "a correlation" if quantity.is_correlation else "a coefficient"
    is_difference = quantity.contrast or quantity.without_outcome.is_paired
    return "a difference" if is_difference and not quantity.origin else "an effect size"


def _against_no_effect(found: Findings, hypothesis: float | Interval) -> list[str]:
    """A one-sided question takes for granted that there is an effect, which the data may not."""
    boundary, quantity = found.boundary, found.question.quantity
    if not (boundary and found.is_about_a_sign and isinstance(hypothesis, Interval)):
        return []
    is_own = boundary.log_factor == boundary.log_factor_of_favoured
    side = "above" if is_own == (hypothesis.high == math.inf) else "below"
    some = _one_such(quantity)
    none, sided = f"exactly {quantity.no_effect:g}", f"{side} {quantity.no_effect:g}"
    log_factor = abs(boundary.log_factor_of_favoured)
    favour = "slightly favour" if log_factor < CLEAR else "favour"
    size = f"(Bayes factor {words.factor(log_factor)})"
    if found.needs_an_effect:
        return [f"However, the data {favour} {some} of {none} over one {sided} {size}."]
    return [f"The data also {favour} {some} {sided} over one of {none} {size}."]


def _conflict(found: Findings) -> str:
    """Which parts of the prior conflict. A flat one's tail probability is left out."""
    checks, failed = found.checks, found.failing
    threshold, names = found.question.threshold, found.question.quantity.names
    shown = {part: checks[part] for part in failed}
    shown = shown or {part: check for part, check in checks.items() if not check.is_flat}
    if not shown and len(checks) > 1:
        return "The priors are flat, so they cannot conflict with the data."
    if not shown:
        return "The prior is flat, so it cannot conflict with the data."
    tails = []
    for part, check in shown.items():
        owner = f" for {part.describe(names)}" if len(checks) > 1 and len(failed) != 1 else ""
        tails.append(words.tail(check.log_tail_probability, check.is_bound) + owner)
    noun = "probabilities" if len(shown) > 1 else "probability"
    level = "" if threshold == THRESHOLD else f"; threshold {threshold:g}"
    numbers = f"(tail {noun} {' and '.join(tails)}{level})"
    for check in checks.values():
        if abs(float(check.tail_probability) - threshold) < Z * check.error:
            return (
                f"With a Monte Carlo error of {check.error:.2g}, the draws do not settle whether "
                f"the prior conflicts with the data {numbers}."
            )
    caution = "so these results may depend heavily on"
    if len(failed) > 1:
        listed = " and ".join(part.describe(names) for part in failed)
        return f"The priors for {listed} conflict with the data {numbers}, {caution} them."
    if failed:
        prior = failed[0].describe_prior(names)
        return f"The {prior} conflicts with the data {numbers}, {caution} it."
    for check in checks.values():
        if check.blind_to:
            return (
                f"The prior passes its checks {numbers}, but with so few values they cannot tell "
                f"whether {check.statistic} is {check.blind_to} for the prior."
            )
    matched = "matched " if found.model_free and found.model_free.stands_in else ""
    return f"The {matched}prior does not conflict with the data {numbers}."

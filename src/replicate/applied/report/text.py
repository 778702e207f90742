"""The report after its first paragraph: robustness, the way on, and what was assumed."""

import math
from typing import NamedTuple

from replicate.applied.draws.estimate import Z
from replicate.applied.models.spread import LEVEL
from replicate.applied.report import words
from replicate.applied.report.answer import first_paragraph
from replicate.applied.report.findings import Findings
from replicate.applied.report.remedy import Remedy
from replicate.applied.report.verdict import GRADES, Verdict, direction
from replicate.applied.report.width import Widths
from replicate.core.display import counted, from_log, number, percent, span, times_as_wide, weight
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.families import Beta, Gamma
from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.inference.parts import WHOLE
from replicate.core.inference.results import Interval
from replicate.core.robustness.tipping import Width

# The findings whose absence is explained in the text, by the words that it uses for each.
_EXPLAINED = {
    "analysis without that assumption": "analysis without that assumption",
    "posterior interval": "posterior interval",
    "tail probability": "check for conflict",
    "estimate": "best supported value",
    "credible region": "relative belief region",
    "tipping point": "tipping point",
    "repaired prior": "repaired prior",
}
FAR_WIDTH = 10  # a tipping point so far off is a comfort, and is worded as one
_NOT_A_T_TEST = (
    "Under a normal-gamma prior, fixing the mean also changes the prior on the variance. For the "
    "usual t test, use rb.TTest or check t-test."
)


class Verbatim(str):
    """Text that the reader is meant to copy, and so is never broken across lines."""


class Section(NamedTuple):
    heading: str
    paragraphs: list[str]


def sections(found: Findings, at_command: bool) -> list[Section]:
    """All that the report says. A way on is written for the command line, or for Python."""
    said = [
        Section("", [first_paragraph(found)]),
        Section("", [" ".join(_robustness(found))]),
        Section("", _refusals(found)),
        _way_on(found, at_command),
        Section("Details", _details(found)),
    ]
    return [section for section in said if any(section.paragraphs)]


def _refusals(found: Findings) -> list[str]:
    """Each reason once, with all that it stopped."""
    subjects = dict(_EXPLAINED)
    if found.question.hypothesis is not None:
        subjects = {found.question.evidence: found.question.evidence} | subjects
    if found.region_shown:
        del subjects["credible region"]
    stopped: dict[str, list[str]] = {}
    for key, subject in subjects.items():
        if key in found.refused:
            stopped.setdefault(str(found.refused[key]), []).append(subject)
    return [f"There is no {' or '.join(each)} to give: {why}." for why, each in stopped.items()]


# ---- Robustness


def _robustness(found: Findings) -> list[str]:
    verdict = found.verdict
    if verdict and verdict.without_outlier and verdict.is_overturned_by(verdict.without_outlier):
        return [
            "Check the outlying observation against its source. If it stands, report both results."
        ]
    if not found.fits or verdict is None or verdict.grade is None:
        return []
    sentences = [_widths(found, found.widths, verdict)] if found.widths else []
    if found.is_outshone:
        sentences.insert(
            0, "A vague prior can give evidence in favour of a value far from the data."
        )
    evidence, log_point = verdict.answer, found.log_breakdown
    # The breakdown point is often just one minus the ratio. And it holds the rest of the prior
    # fixed, so it is no comfort if that may be in conflict.
    if log_point is not None and not (found.failing and len(found.checks) > 1):
        least = -math.expm1(min(float(evidence.log_ratio), 0))
        if not math.isclose(math.exp(log_point), least, rel_tol=1e-6):
            bound = "at least " if evidence.is_bound or evidence.opposite_is_bound else ""
            if not bound and math.exp(log_point) < found.question.epsilon:
                bound = "only "
            whole = isinstance(found.question.belief.model_prior, Distribution)
            prior = "the prior's weight" if whole else "the parameter's own prior weight"
            sentences.append(
                f"Overturning the evidence would take moving {bound}{weight(log_point)} of {prior} "
                "to the values that most oppose the verdict."
            )
    return sentences


def _widths(found: Findings, widths: Widths, verdict: Verdict) -> str:
    names, remedy = found.question.quantity.names, found.remedy
    if width := widths.overturns:
        checked = found.question.belief.model is not None and found.checks
        passes = ", and does not conflict with the data" if checked else ""
        said = f"A {_named(width, names)} overturns the evidence{passes}."
        if width is widths.nearest:
            turn = f"at a {_named(width, names)}"
            said = f"The evidence changes direction only {turn}."
            if width.distance < FAR_WIDTH:
                held = ", which does not conflict with the data" if checked else ""
                said = f"The evidence changes direction {turn}{held}."
        if widths.log_prior_probability is None:
            return said
        before = words.probability(widths.log_prior_probability)
        return f"{said} Before the data, that prior gives the hypothesis a probability of {before}."
    repaired = remedy.results.evidence if remedy else None
    if repaired and direction(repaired) not in (verdict.direction, "neither"):
        return (
            "The prior suggested below overturns the evidence, and does not conflict with the data."
        )
    if widths.nearest:
        shaped = priors.least_shape(widths.nearest.varied) < math.inf
        extreme = " or favours extreme values" if shaped else ""
        stands = (
            "Among the wider and narrower priors tried, the evidence changes direction only where "
            f"the prior conflicts with the data{extreme}"
        )
    else:
        stands = f"The evidence keeps its direction {_widths_tried(widths)}"
    if widths.lowers and (bar := widths.bar):
        odds, chance = "relative belief ratio", "strength"
        if isinstance(found.question.hypothesis, Interval):
            odds, chance = "Bayes factor", "posterior probability"
        level = f"{odds} is {bar.cutoff:.3g}"
        if bar.probability is not None:
            level = f"{chance} is {number(bar.probability, 3)}"
        refuted = ", though that prior conflicts with the data" if widths.lowers_conflicts else ""
        prior = _named(widths.lowers, names)
        lower = GRADES[GRADES.index(str(verdict.grade)) - 1]
        return f"The grade falls to {lower} under a {prior}, where the {level}{refuted}. {stands}."
    if verdict.grade == "weak" and not widths.nearest:
        return f"Though weak, the evidence keeps its direction {_widths_tried(widths)}."
    return f"{stands}."


def _named(width: Width, names: tuple[str, str]) -> str:
    """Such as "prior for the placebo group that is 3 times as wide".

    A beta or a gamma changes its shape as it widens, so it is also named.
    """
    part, own = width.family.part, width.varied[0]
    name = f" ({priors.label(own, 3)})" if isinstance(own, (Beta, Gamma)) else ""
    link = "" if part == WHOLE else " that is"
    return f"{part.describe_prior(names)}{link} {times_as_wide(width.factor)}{name}"


def _widths_tried(widths: Widths) -> str:
    """The range over which every part was searched, and why any search stopped short."""
    searches = widths.searches.values()
    narrowest, widest = max(s.narrowest for s in searches), min(s.widest for s in searches)
    which = "the prior" if len(searches) == 1 else "each part of the prior"
    reach = f"at the widths tried, with {which} from {narrowest:.3g} to {times_as_wide(widest)}"
    obstacles = sorted({search.obstacle for search in searches if search.obstacle})
    return f"{reach} ({'; '.join(obstacles)})" if obstacles else reach


# ---- The way on


def _way_on(found: Findings, at_command: bool) -> Section:
    if free := found.model_free:
        asked = found.question.hypothesis, found.analysed_name
        call = free.command(*asked) if at_command else free.call(*asked)
        scale = ", on the scale of the odds" if free.as_odds else ""
        if found.verdict and found.verdict.outlier:
            scale += ", without the check for an outlier"
        return Section("", [f"For the whole report on that analysis{scale}, run:", Verbatim(call)])
    heading = "What to do about the conflict"
    if found.remedy:
        return Section(heading, _remedy(found, found.remedy, at_command))
    if found.failing:
        refit = "If both stand, refit under a wider prior, and report both results."
        return Section(heading, [f"{_advice(found)} {refit}"])
    return Section(heading, [])


def _advice(found: Findings) -> str:
    has_units = math.isinf(found.question.belief.u_ratio.coordinate.high)
    units = " and their units" if has_units and not found.question.quantity.standardised else ""
    return f"Check the data{units}, then what the prior was based on."


def _remedy(found: Findings, remedy: Remedy, at_command: bool) -> list[str]:
    question, causes = found.question, []
    if remedy.is_vague:
        causes += [_advice(found), "No width tried ends the conflict, so take a vague prior."]
    else:
        for part, factor in remedy.factors.items():
            kind = "expects other data than these"
            if factor < 1:
                kind = "is too vague: it piles its weight at the extremes, away from these data"
            whose = part.describe_prior(question.quantity.names)
            causes.append(
                f"The {whose} {kind}. Making it {times_as_wide(factor)} just ends the conflict."
            )
        if max(remedy.factors.values()) > 1:
            causes.append(_advice(found))
    typed = priors.as_code(remedy.prior, remedy.digits)
    if at_command:
        typed = f'--prior "{words.as_option(remedy.prior, remedy.digits, question.belief)}"'
    results = f"Under it, the posterior median is {words.posterior(remedy.posterior, question)}"
    if evidence := remedy.results.evidence:
        finding = f"{words.finding(evidence)} the hypothesis ({words.figures(evidence)})"
        results += f", and the model gives {finding}"
    if remedy.is_vague and remedy.mixed and (mixed := remedy.mixed.evidence):
        results += (
            f". If you mix it in with a weight of {question.epsilon:g}, {words.in_brief(mixed)}"
        )
    causes.append("This prior is chosen after seeing the data, so report it beside the original:")
    return [" ".join(causes), Verbatim(typed), f"{results}."]


# ---- Details


def _details(found: Findings) -> list[str]:
    parts = _prior(found), _assumptions(found), _best_values(found), _definitions(found)
    return [" ".join(sentences) for sentences in parts if sentences]


def _prior(found: Findings) -> list[str]:
    """What the prior is or, for draws, how good they are."""
    belief, names = found.question.belief, found.question.quantity.names
    if belief.model is None:
        return _draws(found)
    sentences = [f"Prior: {words.prior_of(belief, names)}."]
    if (free := found.model_free) and (free.unit != 1 or free.as_odds or free.stands_in):
        sentences.append(f"On the scale of the estimate it is {words.describe_prior(free.prior)}.")
    for part, weights in found.weights.items():
        old, new = (" and ".join(number(w, words.DIGITS) for w in each) for each in weights)
        whose = part.describe_prior(names)
        sentences.append(f"The data move the weights of the {whose} from {old} to {new}.")
    is_of_mean = isinstance(belief.model_prior, NormalGamma) and belief.choice == "mean"
    if found.is_outshone and is_of_mean:
        sentences.append(_NOT_A_T_TEST)
    return sentences


def _draws(found: Findings) -> list[str]:
    belief = found.question.belief
    size, r_hat = belief.effective_sample_size, belief.r_hat
    sentences = [
        f"The draws are worth {size:,.0f} independent ones, and their R-hat is {r_hat:.3f}."
    ]
    evidence = found.verdict.answer if found.verdict else None
    if evidence and (error := evidence.log_ratio_error):
        low, high = (from_log(evidence.log_ratio + z * error, words.DIGITS) for z in (-Z, Z))
        sentences.append(f"The ratio's 95% Monte Carlo interval runs from {low} to {high}.")
    if count := belief.u_ratio.divergences:
        sentences.append(
            f"The sampler had {counted(count, 'divergence')}, so it may have missed part of the "
            "posterior, which no error here allows for: reparametrise, and sample again."
        )
    return sentences


def _assumptions(found: Findings) -> list[str]:
    model, check, sentences = found.question.belief.model, found.model_check, []
    if model is None:
        return []
    if check and check.tail_probability >= LEVEL:
        tail = f"{words.model_tail(check)}, at a level of {LEVEL:g}"
        sentences.append(f"The model passes a test of the spread that it assumes ({tail}).")
    elif check and check.fits:
        sentences.append(
            f"The model assumes that {model.assumption}, but "
            f"{words.misfit(check, found.question.quantity)} ({words.model_tail(check)})."
        )
        change = f"the standard error changes by only {abs(check.inflation - 1):.0%}"
        if found.verdict and found.verdict.rests_on_the_spread:
            sentences.append(f"It is kept because {change}, but the verdict allows for that.")
        else:
            sentences.append(f"That does not matter here, for {change}.")
    unchecked = [model.never_checked] if check else [model.assumption, model.never_checked]
    if listed := ", and that ".join(filter(None, unchecked)):
        sentences.append(f"It is assumed, unchecked, that {listed}.")
    return sentences


def _best_values(found: Findings) -> list[str]:
    belief, gamma, region = found.question.belief, found.question.gamma, found.region
    if region and words.is_whole(region, gamma):
        name = found.question.quantity.name
        return [f"The data tell nothing about {name}: they support every value equally."]
    sentences, title = [], f"The {percent(gamma)} relative belief region"
    if best := found.best:
        ties = " and ".join(words.value(each, belief) for each in best.ties)
        tied = f", which ties with {ties}" if ties else ""
        sentences.append(f"The best supported value is {words.value(best.value, belief)}{tied}.")
    if region:
        more = region.content > gamma + 1e-3
        content = f", with posterior probability {region.content:.3g}" if more else ""
        sentences.append(f"{title} is {words.region(region, belief)}{content}.")
    elif shown := found.region_shown:
        part = span(*shown, digits=words.DIGITS)
        sentences.append(f"{title} runs on beyond the draws. The part that they show is {part}.")
    return sentences


def _definitions(found: Findings) -> list[str]:
    """Those of the terms that this report uses, and that a statistician may not know."""
    sentences = []
    if found.verdict:
        sentences.append("A relative belief ratio is the factor by which the data multiply belief.")
        if not isinstance(found.question.hypothesis, Interval):
            sentences.append(
                "Its strength is the posterior probability of values no better supported."
            )
    if found.verdict and found.verdict.is_weak_for_its_ratio_alone:
        sentences.append("Despite so low a strength, a ratio above 1/3 is graded weak.")
    if found.failing:
        sentences.append("A tail probability is the prior's chance of data this surprising.")
    return sentences

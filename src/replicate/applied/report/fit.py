"""Does the model fit, and does its verdict survive without its assumption or an outlier?"""

from dataclasses import replace

from replicate.applied.models.quantity import Quantity
from replicate.applied.models.spread import LEVEL, ModelCheck
from replicate.applied.report import phrases, words
from replicate.applied.report.model_free import model_free
from replicate.applied.report.report import Section, Verbatim
from replicate.applied.report.verdict import Verdict, direction, judge
from replicate.core.display import from_log, number, show
from replicate.core.inference.belief import Belief
from replicate.core.inference.results import Interval

WITHHELD = ["evidence", "tail probability", "estimate", "breakdown point", "tipping point"]


def model_fit(belief: Belief, hypothesis: float | Interval | None, quantity: Quantity) -> Section:
    """What the check of the model finds, and what it leaves unchecked."""
    section, model = Section(), belief.model
    if model is None:
        return section
    check = model.check_model()
    if check:
        section.record(model_fits=check.fits, model_tail_probability=check.tail_probability)
        tail = f"tail probability {number(check.tail_probability, 2)}"
        tail = tail if check.tail_probability > 1e-6 else "tail probability below 1e-06"
        if check.tail_probability >= LEVEL:
            section.say(f"The check of the spread finds no fault ({tail}).")
        elif check.fits:
            section.say(
                f"The model assumes that {model.assumption}, and {check.finding} ({tail}). That "
                "does not matter here, for the standard error hardly changes."
            )
        else:
            section.say(
                f"The model does not fit. It assumes that {model.assumption}, but {check.finding} "
                f"({tail})."
            )
            section.unanswered |= dict.fromkeys(
                WITHHELD, f"the model does not fit: {check.finding}"
            )
            with section.attempt("analysis without that assumption"):
                _answer_without(section, belief, check, hypothesis, quantity)
    if unchecked := [
        each for each in ("" if check else model.assumption, model.never_checked) if each
    ]:
        section.say(f"It is assumed, unchecked, that {', and that '.join(unchecked)}.")
    return section


def _answer_without(
    section: Section,
    belief: Belief,
    check: ModelCheck,
    hypothesis: float | Interval | None,
    quantity: Quantity,
) -> None:
    free = model_free(belief, check)
    if hypothesis is not None:
        verdict = judge(belief, hypothesis)
        section.add(
            f"Without that assumption, {say_verdict(section, verdict, hypothesis, quantity)}"
        )
    subject = replace(quantity, standardised=False).name
    section.say(f"Either of these asks about {subject} without that assumption:")
    section.say(Verbatim(call := free.call(hypothesis)), model_free_call=call)
    section.say(Verbatim(command := free.command(hypothesis)), model_free_command=command)


def say_verdict(
    section: Section, verdict: Verdict, hypothesis: float | Interval, quantity: Quantity
) -> str:
    """Record a verdict's second analyses, and return it in words."""
    subject, others = f"the hypothesis that {phrases.claim(quantity, hypothesis)}", {}
    if verdict.grade:
        section.record(grade=verdict.grade)
    if free := verdict.model_free:
        section.record(model_free_direction=direction(free), log_model_free_ratio=free.log_ratio)
        if verdict.evidence:
            others["the assumed spread"] = free
    if verdict.outlier and verdict.without_outlier:
        section.record(
            outlier=verdict.outlier.value,
            log_without_outlier_ratio=verdict.without_outlier.log_ratio,
        )
        others[f"the value {show(verdict.outlier.value)}"] = verdict.without_outlier
    text = words.verdict(verdict.answer, subject, verdict.grade)
    if verdict.direction == "unsettled":
        ratio = from_log(verdict.answer.log_ratio)
        text = f"the evidence about {subject} is unsettled (ratio {ratio})"
    return f"{text}." + "".join(
        f" Without {name}, the ratio is {from_log(e.log_ratio)}." for name, e in others.items()
    )

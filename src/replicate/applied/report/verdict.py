"""The verdict on a hypothesis, which from raw data must survive a second analysis.

A test of the model has little power in a small sample, so passing it proves little. The question
is therefore asked again without the assumed spread, and without the most outlying observation.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

from replicate.applied.draws.estimate import Z
from replicate.applied.models.outliers import Outlier, outlier
from replicate.applied.models.quantity import quantity_of
from replicate.applied.models.spread import ModelCheck
from replicate.applied.report.model_free import model_free
from replicate.core.inference.belief import Belief
from replicate.core.inference.decision import Bar
from replicate.core.inference.results import Evidence, Interval

GRADES = ("weak", "moderate", "strong")
_NEEDS = {"moderate": (3, 0.2), "strong": (10, 0.05)}  # the Bayes factor, and the doubt left
_LEAST_STRENGTH = {"moderate": 0.1, "strong": 0.5}  # of evidence in favour of one value
CUT_OFFS = {
    *_LEAST_STRENGTH.values(),
    *(x for factor, doubt in _NEEDS.values() for x in (factor, 1 / factor, doubt, 1 - doubt)),
}
NEUTRAL = 1e-12  # a log ratio this near 0 is rounding error
CLEAR = math.log(3)  # a Bayes factor that is worth disagreeing about


@dataclass(frozen=True)
class Verdict:
    """The evidence by each analysis that could be made, and what they say together.

    `evidence` is the model's, or None if that does not fit. The answer is then `model_free`, and
    `without_outlier` does without the assumption too.
    """

    evidence: Evidence | None
    model_free: Evidence | None = None
    outlier: Outlier | None = None
    without_outlier: Evidence | None = None

    @property
    def analyses(self) -> list[Evidence]:
        """The answer, and then the second analyses."""
        return [each for each in (self.evidence, self.model_free, self.without_outlier) if each]

    @property
    def answer(self) -> Evidence:
        return self.analyses[0]

    def is_overturned_by(self, other: Evidence) -> bool:
        """Whether another analysis differs in direction, and one of the two is clear."""
        if direction(other) == direction(self.answer):
            return False
        return max(abs(float(each.log_bayes_factor)) for each in (self.answer, other)) >= CLEAR

    @property
    def is_within_error(self) -> bool:
        """Whether draws leave the direction open."""
        error = self.answer.log_ratio_error
        return bool(error and abs(float(self.answer.log_ratio)) <= Z * float(error))

    @property
    def rests_on_the_spread(self) -> bool:
        """Whether the direction or the grade is another without the model's assumption."""
        if not (self.evidence and self.model_free):
            return False
        return any(
            judged(self.evidence) != judged(self.model_free) for judged in (direction, grade)
        )

    @property
    def is_weak_for_its_ratio_alone(self) -> bool:
        """Whether evidence against a value has a small strength, and yet a ratio near 1."""
        answer = self.answer
        if self.direction != "against" or isinstance(answer.value, Interval):
            return False
        return bool(answer.strength <= _NEEDS["strong"][1] and answer.log_ratio > -CLEAR)

    @property
    def direction(self) -> str:
        """One of "for", "against", "neither" and "unsettled"."""
        if self.is_within_error or any(map(self.is_overturned_by, self.analyses[1:])):
            return "unsettled"
        return direction(self.answer)

    @property
    def grade(self) -> str | None:
        """The weakest of the analyses' grades, if there is a direction."""
        if self.direction not in ("for", "against"):
            return None
        if any(direction(each) != self.direction for each in self.analyses):
            return "weak"
        return min(map(grade, self.analyses), key=GRADES.index)


def judge(belief: Belief, hypothesis: float | Interval) -> Verdict:
    """Weigh a hypothesis by every analysis that a belief's data allow."""
    require_possible(belief, hypothesis)
    if (model := belief.model) is None:
        return Verdict(belief.evidence(hypothesis))
    evidence, check = belief.evidence(hypothesis), model.check_model()
    free = without = None
    if check and not check.fits:
        free = _without_assumption(belief, check, hypothesis)
        if wild := outlier(model, by_own_spread=True):
            with suppress(ArithmeticError, ValueError):
                if rest := wild.without.check_model():
                    without = _without_assumption(belief, rest, hypothesis)
        return Verdict(None, free, wild if without else None, without)
    if check:
        with suppress(ArithmeticError, ValueError):
            free = _without_assumption(belief, check, hypothesis)
    if wild := outlier(model):
        with suppress(ArithmeticError, ValueError):
            without = wild.without.update_about(belief.choice, belief.source()[1]).evidence(
                hypothesis
            )
    return Verdict(evidence, free, wild if without else None, without)


def require_possible(belief: Belief, hypothesis: float | Interval) -> None:
    """Refuse 0 for a ratio, where "no effect" was surely meant."""
    if hypothesis == 0 and quantity_of(belief.model, belief.parameter).no_effect == 1:
        raise ValueError(
            f"hypothesis=0 is no value that {belief.parameter} can take: for no effect, give 1"
        )


def _without_assumption(
    belief: Belief, check: ModelCheck, hypothesis: float | Interval
) -> Evidence:
    free = model_free(belief, check)
    return free.belief.evidence(free.on_its_scale(hypothesis))


def direction(evidence: Evidence) -> str:
    """A bound above 1 leaves it open."""
    log_ratio = float(evidence.log_ratio)
    if abs(log_ratio) <= NEUTRAL or (evidence.is_bound and log_ratio > 0):
        return "neither"
    return "for" if log_ratio > 0 else "against"


def bars(graded: str, evidence: Evidence) -> list[Bar]:
    """The Bayes factor, and for an interval the probability, that a grade above weak needs."""
    factor = _NEEDS[graded][0]
    by_factor = Bar(factor if direction(evidence) == "for" else 1 / factor)
    by_probability = Bar(probability=strength_needed(graded, evidence))
    return [by_probability, by_factor] if isinstance(evidence.value, Interval) else [by_factor]


def strength_needed(graded: str, evidence: Evidence) -> float:
    """For a grade above weak: the least for evidence in favour, the most for evidence against."""
    doubt = _NEEDS[graded][1]
    if direction(evidence) != "for":
        return doubt
    return 1 - doubt if isinstance(evidence.value, Interval) else _LEAST_STRENGTH[graded]


def grade(evidence: Evidence) -> str:
    """The weaker of two readings: by the size of the Bayes factor, and by the strength."""
    size, strength = abs(float(evidence.log_bayes_factor)), float(evidence.strength)
    for name in "strong", "moderate":
        needed = strength_needed(name, evidence)
        sure = strength >= needed if direction(evidence) == "for" else strength <= needed
        if sure and size >= math.log(_NEEDS[name][0]):
            return name
    return "weak"

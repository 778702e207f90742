"""What a report finds, as numbers. Its text, its keys, its table and its figure come after."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, TypeVar

from replicate.applied.models.quantity import Quantity
from replicate.applied.models.spread import ModelCheck
from replicate.applied.report import estimates, phrases, rivals
from replicate.applied.report.model_free import ModelFree, model_free
from replicate.applied.report.remedy import Remedy, failing, remedy
from replicate.applied.report.verdict import Verdict, judge
from replicate.applied.report.width import Widths, widths
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import THRESHOLD, Check, Checks
from replicate.core.inference.parts import Part
from replicate.core.inference.results import (
    Bounds,
    EvidenceBounds,
    Interval,
    PartlyKnownError,
    Region,
)
from replicate.core.robustness import tipping
from replicate.core.robustness.widening import Widening

T = TypeVar("T")
Refusals = tuple[type[Exception], ...]
ANY_REFUSAL = ArithmeticError, ValueError
_NO_CHECK = "draws do not say what other data the prior predicts, so give check=check_draws(...)"


class Inquiry(NamedTuple):
    """The arguments of `assess`, checked."""

    belief: Belief
    hypothesis: float | Interval | None
    quantity: Quantity
    threshold: float = THRESHOLD
    gamma: float = 0.95
    epsilon: float = 0.1
    check: Check | Checks | None = None

    @property
    def evidence(self) -> str:
        """The name under which a refusal of the evidence is kept."""
        asked = self.hypothesis
        subject = asked.describe() if isinstance(asked, Interval) else f"{asked:.15g}"
        return f"evidence about {subject}"


class Gaps(dict[str, Exception]):
    """Why each finding that is missing could not be computed."""

    def attempt(
        self, subject: str, compute: Callable[[], T], refusals: Refusals = (ArithmeticError,)
    ) -> T | None:
        try:
            return compute()
        except refusals as error:
            self[subject] = error
            return None


@dataclass(frozen=True)
class Findings:
    """Each answer, or None if it does not apply or was `refused`.

    If the model does not fit there is a `model_free` analysis. The posterior, the checks and
    the boundary are then its own, and nothing further is asked.
    """

    question: Inquiry
    refused: Gaps
    model_check: ModelCheck | None = None
    model_free: ModelFree | None = None
    verdict: Verdict | None = None
    posterior: estimates.Posterior | None = None
    posterior_mean: float | None = None
    checks: dict[Part, Check] = field(default_factory=dict)
    log_breakdown: float | None = None
    # What only a whole report asks for.
    boundary: rivals.AgainstBoundary | None = None
    other_scale: rivals.OtherScale | None = None
    observed_effect: estimates.Effect | None = None
    effect_of_the_rest: estimates.Effect | None = None  # without an outlier
    best: estimates.Best | None = None
    region: Region | None = None
    plausible_region: Region | None = None
    weights: dict[Part, estimates.Weights] = field(default_factory=dict)
    widths: Widths | None = None
    family: Widening | None = None
    remedy: Remedy | None = None
    evidence_bounds: EvidenceBounds | None = None
    content_bounds: Bounds | None = None
    log_worst_case: float | None = None

    @property
    def fits(self) -> bool:
        return self.model_check is None or self.model_check.fits

    @property
    def analysed(self) -> tuple[Belief, float | Interval | None]:
        """The belief that the answers come from, and the hypothesis on its scale."""
        belief, hypothesis = self.question.belief, self.question.hypothesis
        if (free := self.model_free) is None:
            return belief, hypothesis
        return free.belief, None if hypothesis is None else free.on_its_scale(hypothesis)

    @property
    def analysed_name(self) -> str:
        """What the parameter of that belief is."""
        quantity, free = self.question.quantity, self.model_free
        if free is None:
            return quantity.name
        if free.as_odds:
            return f"the odds of {quantity.outcome or 'success'}"
        name = quantity.in_own_units
        return f"{name}, less {quantity.origin:g}" if quantity.origin else name

    @property
    def in_own_units(self) -> estimates.Posterior | None:
        """The posterior, taken back from any model-free scale to the units of the data."""
        if self.posterior is None or (free := self.model_free) is None:
            return self.posterior
        origin = self.question.quantity.origin
        return estimates.Posterior(*(float(free.in_own_units(x)) + origin for x in self.posterior))

    @property
    def failing(self) -> list[Part]:
        """The parts of the prior that conflict with the data."""
        return failing(self.checks, self.question.threshold)

    @property
    def is_about_a_sign(self) -> bool:
        """Whether the hypothesis is one side of "no effect", and was weighed against that too."""
        hypothesis, no_effect = self.question.hypothesis, self.question.quantity.no_effect
        return bool(self.boundary and hypothesis and phrases.boundary(hypothesis) == no_effect)

    @property
    def needs_an_effect(self) -> bool:
        """Whether the data favour "no effect" over both of its sides."""
        beaten = self.boundary is not None and self.boundary.log_factor_of_favoured < 0
        return self.is_about_a_sign and beaten

    @property
    def is_outshone(self) -> bool:
        """Whether a value has evidence in its favour, and yet nearly every likely one has more."""
        verdict = self.verdict
        if verdict is None or isinstance(self.question.hypothesis, Interval):
            return False
        return verdict.direction == "for" and bool(verdict.answer.strength < 0.1)

    @property
    def region_shown(self) -> tuple[float, float] | None:
        """The part that draws show of a region that runs on beyond them."""
        error = self.refused.get("credible region")
        return error.span if isinstance(error, PartlyKnownError) else None


def main_findings(question: Inquiry, refusals: Refusals = (ArithmeticError,)) -> Findings:
    """Those that a row of a table needs. The `refusals` are the errors that stop only one."""
    belief, hypothesis, refused = question.belief, question.hypothesis, Gaps()
    attempt = partial(refused.attempt, refusals=refusals)
    found = Findings(question, refused, belief.model.check_model() if belief.model else None)
    if (check := found.model_check) and not check.fits:
        free = attempt("analysis without that assumption", lambda: model_free(belief, check))
        if free is None:
            return found
        found = replace(found, model_free=free)
    analysed, asked = found.analysed
    if hypothesis is not None:
        verdict = attempt(question.evidence, lambda: judge(belief, hypothesis))
        found = replace(found, verdict=verdict)
    if found.verdict and asked is not None:
        log_point = attempt("breakdown point", lambda: float(analysed.log_breakdown(asked)))
        found = replace(found, log_breakdown=log_point)
    posterior = partial(estimates.posterior, analysed, question.gamma)
    return replace(
        found,
        posterior=attempt("posterior interval", posterior),
        posterior_mean=attempt("posterior mean", lambda: estimates.mean(analysed)),
        checks=attempt("tail probability", lambda: _checks(analysed, question.check)) or {},
    )


def all_findings(question: Inquiry) -> Findings:
    found = main_findings(question)
    belief, attempt = question.belief, found.refused.attempt
    if found.verdict:
        boundary = partial(rivals.boundary, found.analysed[0], found.verdict.answer)
        subject = "Bayes factor against the boundary"
        found = replace(found, boundary=attempt(subject, boundary, ANY_REFUSAL))
    if not found.fits:
        return found
    found = replace(
        found,
        observed_effect=estimates.observed_effect(belief.model, question.gamma),
        best=attempt("estimate", lambda: estimates.best(belief)),
        region=attempt("credible region", lambda: belief.credible_region(question.gamma)),
        plausible_region=attempt("plausible region", belief.plausible_region),
        weights=estimates.mixture_weights(belief),
        log_worst_case=attempt("worst case", lambda: float(belief.log_worst_case)),
    )
    if region := found.region:
        content = partial(belief.content_bounds, region, question.epsilon)
        subject = "range of the credible region's probability"
        found = replace(found, content_bounds=attempt(subject, content))
    parts = tipping.families(belief)
    if found.failing and parts and question.check is None and 0 < question.threshold < 1:
        settings = question.threshold, question.gamma, question.epsilon
        asked = question.hypothesis if found.verdict else None
        way_on = partial(remedy, belief, parts, asked, *settings)
        found = replace(found, remedy=attempt("repaired prior", way_on, ANY_REFUSAL))
    if found.verdict:
        found = _about_the_evidence(found, found.verdict, parts)
    return replace(found, family=_family_to_draw(found, parts))


def _about_the_evidence(found: Findings, verdict: Verdict, parts: dict[Part, Widening]) -> Findings:
    """Its rivals, and how far other priors move it. A failure here never stops the report."""
    question, evidence = found.question, verdict.answer
    belief, attempt = question.belief, partial(found.refused.attempt, refusals=ANY_REFUSAL)
    ranges = partial(belief.evidence_bounds, evidence.value, question.epsilon)
    rest = verdict.outlier.without if verdict.outlier else None
    search = partial(widths, parts, verdict, question.threshold)
    return replace(
        found,
        effect_of_the_rest=estimates.observed_effect(rest, question.gamma),
        other_scale=rivals.other_scale(belief, verdict),
        evidence_bounds=attempt("range of the evidence", ranges),
        widths=attempt("tipping point", search) if parts else None,
    )


def _checks(belief: Belief, given: Check | Checks | None) -> dict[Part, Check]:
    if given is None and belief.model is None:
        raise ArithmeticError(_NO_CHECK)
    return belief.checks if given is None else given.parts


def _family_to_draw(found: Findings, parts: dict[Part, Widening]) -> Widening | None:
    """That of the width to report, or of the first part in conflict, or else of the last."""
    if found.widths and (width := found.widths.reported):
        return width.family
    if found.failing and found.failing[0] in parts:
        return parts[found.failing[0]]
    return next(reversed(parts.values()), None)

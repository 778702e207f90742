"""What to do about a conflict: the nearest width of the prior that ends it."""

import math
from contextlib import suppress

from replicate.applied.models.quantity import Quantity
from replicate.applied.report import words
from replicate.applied.report.report import Section, Verbatim
from replicate.applied.report.verdict import direction
from replicate.core.display import times_as_wide
from replicate.core.distributions import priors
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check
from replicate.core.inference.parts import Part
from replicate.core.inference.results import Interval
from replicate.core.robustness.linear import LinearContamination
from replicate.core.robustness.widening import Widening

_ADVICE = "Check the data and their units, then what the prior was based on."


def failing(checks: dict[Part, Check], threshold: float) -> list[Part]:
    """The parts of the prior that conflict with the data."""
    return [part for part, check in checks.items() if check.conflicts(threshold)]


def remedy(
    belief: Belief,
    parts: dict[Part, Widening],
    hypothesis: float | Interval | None,
    quantity: Quantity,
    settings: dict[str, float],
) -> Section:
    """The section on what to do. Without any `parts` to widen, it holds only advice."""
    section, threshold = Section("What to do about the conflict"), settings["threshold"]
    if not parts or not 0 < threshold < 1:
        section.say(f"{_ADVICE} If both stand, refit under a wider prior, and report both results.")
        return section
    with section.attempt("repaired prior"):
        repaired, factors = _repaired(belief, parts, threshold)
        repaired, text = _as_typed(repaired, threshold)
        prior = repaired.model_prior
        section.record(
            repair_factor=max(factors.values(), key=lambda factor: abs(math.log(factor))),
            repaired_prior=text,
            wide_prior=words.describe_prior(prior, quantity.names),
        )
        for part, factor in factors.items():
            kind = "is too vague: it piles its weight at the extremes, away from these data"
            kind = kind if factor < 1 else "expects other data than these"
            whose = part.describe_prior(quantity.names)
            section.add(f"The {whose} {kind}. It just passes if {times_as_wide(factor)}.")
        section.add(_ADVICE * (max(factors.values()) > 1))
        typed = Verbatim(text or "rb.Widening(model, prior).repair().prior")
        try:
            results = _results(section, repaired, "repaired", hypothesis, settings["gamma"])
        except (ArithmeticError, ValueError) as error:
            raise ArithmeticError(
                f"the nearest that passes, {typed}, does not serve, since under it {error}"
            ) from None
        section.say("Report the results under this prior too:")
        section.say(typed)
        section.say(results)
        if not isinstance(prior, tuple):
            with suppress(ArithmeticError):
                mixed = LinearContamination(belief, prior).at(settings["epsilon"])
                _results(section, mixed, "mixed", hypothesis, settings["gamma"])
    return section


def _repaired(
    belief: Belief, parts: dict[Part, Widening], threshold: float
) -> tuple[Belief, dict[Part, float]]:
    """The parts are repaired in turn, since a later check can rely on an earlier part."""
    factors: dict[Part, float] = {}
    for part in belief.checks:
        if part in failing(belief.checks, threshold):
            family = Widening(belief, part=part) if factors else parts[part]
            factors[part] = factor = family.repair(threshold).factor
            with suppress(ValueError):  # go a little further if possible, for room to round it
                further = factor * 1.002 ** math.copysign(1, factor - 1)
                factor = factor if family.conflicts(further, threshold, part) else further
            belief = belief.refit(family.widened_prior(factor))
    return belief, factors


def _as_typed(belief: Belief, threshold: float) -> tuple[Belief, str | None]:
    """The belief under its prior in the fewest digits that still pass, and that prior's text."""
    prior = belief.model_prior
    for digits in (4, 6, 17):
        with suppress(ValueError):  # it has no name, or rounding took it out of the space
            rounded = belief.refit(priors.rounded(prior, digits))
            if not failing(rounded.checks, threshold):
                each = prior if isinstance(prior, tuple) else (prior,)
                return rounded, "; ".join(priors.label(own, digits) for own in each)
    return belief, None


def _results(
    section: Section, belief: Belief, key: str, hypothesis: float | Interval | None, gamma: float
) -> str:
    """Record the region and the evidence under another prior, and return them as a sentence."""
    evidence = None if hypothesis is None else belief.evidence(hypothesis)
    region = belief.credible_region(gamma)
    text = f"Under it, the relative belief region is {words.region(region, belief)}"
    text = "Under it, the data favour no value" if words.is_whole(region, gamma) else text
    section.record(**{f"{key}_credible_region": region.intervals})
    if evidence is not None:
        text += f", and {words.verdict(evidence, 'the hypothesis')}"
        section.record(**{f"{key}_direction": direction(evidence)})
        section.record(**{f"log_{key}_ratio": evidence.log_ratio})
        section.record(**{f"log_{key}_strength": evidence.log_strength})
    return f"{text}."

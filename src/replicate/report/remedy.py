"""What to do about a conflict: the least widening of the prior that ends it."""

import math
from contextlib import suppress

from replicate.distributions import priors
from replicate.inference.belief import Belief
from replicate.inference.model import BaseModel
from replicate.inference.results import Interval
from replicate.report import words
from replicate.report.report import Section, Verbatim
from replicate.robustness.linear import LinearContamination
from replicate.robustness.widening import Widening


def remedy(
    belief: Belief | None,
    hypothesis: float | Interval | None,
    threshold: float,
    gamma: float,
    epsilon: float,
) -> Section:
    """The section on what to do. Without a belief to refit, it holds only advice."""
    section = Section("What to do about the conflict")
    section.say("Check the data and their units, then what the prior was based on.")
    if belief is None or not 0 < threshold < 1:
        section.add("If both stand, refit under a wider prior, and report both results.")
        return section
    with section.attempt("repaired prior"):
        model, prior = belief._source()
        prior, factor = _repaired(model, prior, threshold)
        prior, text = _as_typed(model, prior, threshold)
        section.add(
            f"If both stand, report the results under this one too, which is {words.width(factor)} "
            f"and just passes the check:",
            repair_factor=factor,
            repaired_prior=text,
            wide_prior=words.describe_prior(prior),
        )
        section.say(Verbatim(text or "rb.Widening(model, prior).repair().prior"))
        _results(section, belief._refit(prior), "repaired", hypothesis, gamma)
        if not isinstance(prior, tuple):
            mixed = Section()
            _results(
                mixed, LinearContamination(belief, prior).at(epsilon), "mixed", hypothesis, gamma
            )
            section.numbers |= mixed.numbers
    return section


def _failing(model: BaseModel, prior: object, threshold: float) -> list[str]:
    parts = model.check_prior(prior).parts.items()
    return [name for name, check in parts if check.log_tail_probability <= math.log(threshold)]


def _repaired(model: BaseModel, prior: object, threshold: float) -> tuple[object, float]:
    """Each part in conflict is widened in turn, since a later check can rely on an earlier part."""
    factors = [1.0]
    while failing := _failing(model, prior, threshold):
        part = None if failing == ["prior"] else failing[0]
        family = Widening(model, prior, part)
        factors.append(family.repair(threshold).factor)
        prior = family.prior(factors[-1] * 1.002)  # room to round it
    return prior, max(factors)


def _as_typed(model: BaseModel, prior: object, threshold: float) -> tuple[object, str | None]:
    """The prior in the fewest digits that still pass the check, and its text if it has one."""
    each = prior if isinstance(prior, tuple) else (prior,)
    for digits in (4, 6, 17):
        with suppress(ValueError):  # it has no name, or rounding took it out of the space
            rounded = priors.rounded(prior, digits)
            if not _failing(model, rounded, threshold):
                return rounded, "; ".join(priors.label(own, digits) for own in each)
    return prior, None


def _results(
    section: Section, belief: Belief, key: str, hypothesis: float | Interval | None, gamma: float
) -> None:
    """Say what the region and the evidence are under another prior, under keys named `key`."""
    region = belief.credible_region(gamma)
    text = f"Under it, the relative belief region is {words.region(region, belief)}"
    section.record(**{f"{key}_credible_region": region.intervals})
    if hypothesis is not None:
        evidence = belief.evidence(hypothesis)
        text += f", and the data are {words.verdict(evidence, belief)}"
        section.record(**{f"{key}_direction": words.direction(evidence)})
        section.record(**{f"log_{key}_ratio": evidence.log_ratio})
        section.record(**{f"log_{key}_strength": evidence.log_strength})
    section.say(f"{text}.")

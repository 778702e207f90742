"""The way on from a conflict: a prior that passes, and that can be typed."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from replicate.applied.models.two_groups import TwoGroups
from replicate.applied.report.estimates import Posterior, posterior
from replicate.core.display import number
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check
from replicate.core.inference.model import BaseModel
from replicate.core.inference.parts import Part
from replicate.core.inference.results import Evidence, Interval, Region
from replicate.core.robustness.linear import LinearContamination
from replicate.core.robustness.tipping import JEFFREYS
from replicate.core.robustness.widening import Widening


class Results(NamedTuple):
    """The relative belief region under another prior, and any evidence."""

    region: Region
    evidence: Evidence | None


@dataclass(frozen=True)
class Remedy:
    """A prior that passes the check, with what the data say under it.

    Attributes
    ----------
    factors
        For each part in conflict, the nearest width that ends it, if there is one for all.
    prior, digits
        That prior, and the digits that write it. If it `is_vague`, no width would serve.
    results, mixed
        Those under it, and with a weight ε of it mixed into the user's own.
    posterior
        The median and the central interval under it.
    """

    factors: dict[Part, float]
    prior: object
    digits: int
    is_vague: bool
    results: Results
    mixed: Results | None
    posterior: Posterior


def failing(checks: dict[Part, Check], threshold: float) -> list[Part]:
    """The parts of the prior that conflict with the data."""
    return [part for part, check in checks.items() if check.conflicts(threshold)]


def remedy(
    belief: Belief,
    parts: dict[Part, Widening],
    hypothesis: float | Interval | None,
    threshold: float,
    gamma: float,
    epsilon: float,
) -> Remedy:
    """The nearest width that ends the conflict or, if that will not serve, a vague prior."""

    def results(under: Belief) -> Results:
        evidence = None if hypothesis is None else under.evidence(hypothesis)
        return Results(under.credible_region(gamma), evidence)

    def with_results(repaired: Belief, is_vague: bool) -> Remedy:
        repaired, digits = _as_typed(repaired, threshold)
        prior, own, mixed = repaired.model_prior, results(repaired), None
        if not isinstance(prior, tuple):
            with suppress(ArithmeticError):
                mixed = results(LinearContamination(belief, prior).at(epsilon))
        return Remedy(factors, prior, digits, is_vague, own, mixed, posterior(repaired, gamma))

    factors: dict[Part, float] = {}
    with suppress(ArithmeticError, ValueError):
        widened, factors = _widened(belief, parts, threshold)
        return with_results(widened, is_vague=False)
    return with_results(belief.refit(_vague(*belief.source(), threshold)), is_vague=True)


def _widened(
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


def _vague(model: BaseModel, prior: object, threshold: float) -> object:
    """In place of a prior in conflict: a flat one, or a wide one with the same median."""
    if isinstance(model, TwoGroups) and isinstance(prior, tuple):
        groups = zip((model.first, model.second), prior, strict=True)
        return tuple(_vague(group, own, threshold) for group, own in groups)
    if not failing(model.check_prior(prior).parts, threshold):
        return prior
    if not isinstance(prior, Distribution):
        raise ArithmeticError("no width of it ends the conflict: move its centre")
    low, high, median = prior.coordinate.low, prior.coordinate.high, float(prior.icdf(0.5))
    if math.isfinite(high - low):
        return stats.beta(1, 1, low, high - low)
    if low == 0 and priors.least_shape(prior) < JEFFREYS:  # its median may be all but 0
        median = float(prior.mean())
    spread = float(np.ptp(prior.icdf([0.16, 0.84])))
    centre = float(number(median, 2)) if low == 0 else round(median, 1 - round(math.log10(spread)))
    family = stats.lognorm(1, scale=centre) if low == 0 else stats.norm(centre, spread)
    repair = Widening(model, family).repair(threshold)
    return priors.rounded(repair.family.widened_prior(2 * repair.factor), 2)


def _as_typed(belief: Belief, threshold: float) -> tuple[Belief, int]:
    """The belief under its prior in the fewest digits that still pass, and their number."""
    for digits in (4, 6, 17):
        with suppress(ValueError):  # it has no name, or rounding took it out of the space
            rounded = belief.refit(priors.rounded(belief.model_prior, digits))
            if not failing(rounded.checks, threshold):
                return rounded, digits
    raise ArithmeticError("no prior that can be typed was found to pass: move its centre")

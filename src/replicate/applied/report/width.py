"""The report's one question about the prior's width: which other widths overturn the evidence?"""

from replicate.applied.models.quantity import Quantity
from replicate.applied.report.report import Section
from replicate.applied.report.verdict import direction
from replicate.core.display import times_as_wide
from replicate.core.distributions import priors
from replicate.core.distributions.families import Beta, Gamma
from replicate.core.inference.parts import WHOLE, Part
from replicate.core.inference.results import Evidence, Interval
from replicate.core.robustness import tipping
from replicate.core.robustness.tipping import Width
from replicate.core.robustness.widening import Search, Widening

_PASSES = ", and does not conflict with the data"


def say_tipping_point(
    section: Section,
    parts: dict[Part, Widening],
    hypothesis: float | Interval,
    evidence: Evidence,
    quantity: Quantity,
    threshold: float,
    repair_overturns: bool,
) -> Width | None:
    """Give the nearest width that overturns the evidence, and say if the data refute it."""
    nearest, searches = tipping.nearest(parts, hypothesis)
    section.record(tipping_point=nearest and nearest.factor)
    if direction(evidence) == "neither":
        return None
    if nearest is None:
        section.say(_none_found(searches, quantity))
    else:
        conflicts = nearest.conflicts(threshold)
        verdict = {True: ", but conflicts with the data", False: _PASSES, None: ""}
        section.say(
            f"A {_named(nearest, quantity)} overturns the evidence{verdict[conflicts]}.",
            tipping_part=nearest.family.part.name,
            tipping_conflicts=conflicts,
        )
        if not conflicts:
            return nearest
    if repair_overturns:
        section.add(f"However, the prior suggested below overturns it{_PASSES}.")
    elif nearest:
        other = next(
            tipping.unrefuted(parts, hypothesis, float(evidence.log_ratio), threshold), None
        )
        section.add(
            f"A {_named(other, quantity)} overturns it too{_PASSES}."
            if other
            else "So does every other width that was found to overturn it." + _stops(searches)
        )
    return nearest


def _named(width: Width, quantity: Quantity) -> str:
    """Such as "prior for the placebo group that is 3 times as wide".

    A beta or a gamma changes its shape as it widens, so it is also named.
    """
    part, prior = width.family.part, width.family.widened_prior(width.factor)
    own = prior
    if isinstance(prior, tuple):
        own = prior[0] if part.within("first") else prior[1]
    name = f", {priors.label(own, 3)}," if isinstance(own, (Beta, Gamma)) else ""
    if isinstance(own, Beta) and max(float(own.a), float(own.b)) < 0.5:
        name += " which piles its weight at the two ends,"
    link = "" if part == WHOLE else " that is"
    return f"{part.describe_prior(quantity.names)}{link} {times_as_wide(width.factor)}{name}"


def _none_found(searches: dict[Part, Search], quantity: Quantity) -> str:
    """The range over which every part was searched, and why any search stopped short."""
    narrowest = max(each.narrowest for each in searches.values())
    widest = min(each.widest for each in searches.values())
    which = "prior" if len(searches) == 1 else "prior with one part"
    reach = f"from {narrowest:.3g} to {times_as_wide(widest)}"
    return f"No {which} {reach} overturns the evidence.{_stops(searches)}"


def _stops(searches: dict[Part, Search]) -> str:
    obstacles = sorted({each.obstacle for each in searches.values() if each.obstacle})
    return f" The search stopped because {', and '.join(obstacles)}." * bool(obstacles)

"""The report's estimates: the best supported values, and the ordinary posterior."""

from contextlib import suppress

import numpy as np

from replicate.applied.models.quantity import Quantity
from replicate.applied.report import words
from replicate.applied.report.report import Section
from replicate.core.display import percent, span
from replicate.core.inference.belief import Belief
from replicate.core.inference.results import PartlyKnownError, Region

SAME_HEIGHT = 1e-6  # log ratios from quadrature that differ by less are the same


def say_best_values(
    section: Section, belief: Belief, quantity: Quantity, gamma: float
) -> Region | None:
    """Give the estimate and the relative belief region, which is returned."""
    region, subject = None, f" of {quantity.name}" * (not section.heading)
    with section.attempt("estimate"):
        estimate = words.without_dust(float(belief.estimate), belief)
        ties = " and ".join(words.value(each, belief) for each in _ties(belief))
        best = f"The best supported value{subject} is {words.value(estimate, belief)}"
        section.say(f"{best}{f', which ties with {ties}' * bool(ties)}.", estimate=estimate)
    with section.attempt("credible region"):
        try:
            region = belief.credible_region(gamma)
        except PartlyKnownError as error:
            section.unanswered["credible region"] = str(error)
            section.add(
                f"The {percent(gamma)} relative belief region runs on beyond the draws. The part "
                f"that they show is {span(*error.span)}.",
                credible_region_shown=error.span,
            )
            return None
        ends, content = region.intervals or region.points, region.content
        section.record(credible_region=ends, credible_content=content)
        if words.is_whole(region, gamma):
            section.paragraphs[-1:] = [
                f"The data tell nothing about {quantity.name}: they support every value equally."
            ]
        else:
            section.add(
                f"The {percent(gamma)} relative belief region is {words.region(region, belief)}"
                + f", with posterior probability {content:.4g}" * (content > gamma + 1e-3)
                + "."
            )
    return region


def say_posterior(section: Section, belief: Belief, gamma: float) -> None:
    """Give the central interval and the mean, and record the plausible region."""
    with section.attempt("posterior interval"):
        low, high = belief.u_ratio.central_interval(gamma)
        section.say(
            f"The ordinary posterior has a central {percent(gamma)} interval of {span(low, high)}.",
            posterior_interval=[low, high],
        )
    with section.attempt("posterior mean"):
        mean = words.without_dust(belief.u_ratio.posterior_mean(), belief)
        section.add(f"Its mean is {words.value(mean, belief)}.", posterior_mean=mean)
    with section.attempt("plausible region", silently=True):
        plausible = belief.plausible_region()
        section.record(
            plausible_region=plausible.intervals or plausible.points,
            plausible_content=plausible.content,
        )


def _ties(belief: Belief) -> list[float]:
    """Up to three other peaks of the ratio that are as high as that at the estimate."""
    ratio = belief.u_ratio
    with suppress(ArithmeticError):
        turns = ratio.likelihood.turns[ratio.prior.u_support.contains(ratio.likelihood.turns)]
        apart = turns[np.abs(turns - ratio.peak) > ratio.posterior.u_spread / 10]
        tied = apart[ratio(apart) > ratio(ratio.peak) - SAME_HEIGHT][:3] if apart.size else apart
        return [float(ratio.coordinate.back(u)) for u in tied]
    return []

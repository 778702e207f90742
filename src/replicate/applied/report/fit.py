"""Does the model fit? If it does not, how to ask the same question without its assumption."""

import math
from dataclasses import replace

import numpy as np
from scipy import special, stats

from replicate.applied.models.model_check import ModelCheck, Summary
from replicate.applied.models.quantity import Quantity
from replicate.applied.report.report import Section, Verbatim
from replicate.core.display import number, show
from replicate.core.distributions import priors
from replicate.core.distributions.base import Distribution
from replicate.core.inference.belief import Belief
from replicate.core.inference.results import Interval

WITHHELD = ["evidence", "tail probability", "estimate", "breakdown point", "tipping point"]


def model_fit(belief: Belief, hypothesis: float | Interval | None, quantity: Quantity) -> Section:
    """One sentence if the model fits or cannot be checked, and otherwise the whole finding."""
    section, model = Section(), belief.model
    if model is None or not model.assumption:
        return section
    if (check := model.check_model()) is None:
        section.say(f"It is assumed, unchecked, that {model.assumption}.")
        return section
    section.record(model_fits=check.fits, model_tail_probability=check.tail_probability)
    tail = f"tail probability {number(check.tail_probability, 2)}"
    tail = tail if check.tail_probability > 1e-6 else "tail probability below 1e-06"
    if check.fits:
        section.say(f"The spread of the data fits the model well enough ({tail}).")
        return section
    wrong = (
        f"{number(1 / check.inflation, 3)} times the right size" if check.inflation else "too large"
    )
    whose = "that group's" if quantity.contrast and not quantity.standardised else "its"
    section.say(
        f"The model does not fit. It assumes that {model.assumption}, but {check.finding} "
        f"({tail}). That makes {whose} standard error {wrong}, so no verdict is given on the prior "
        "or the hypothesis."
    )
    section.unanswered |= dict.fromkeys(WITHHELD, f"the model does not fit: {check.finding}")
    with section.attempt("analysis without that assumption"):
        _offer_estimate(section, belief.prior, check, hypothesis, quantity)
    return section


def _offer_estimate(
    section: Section,
    prior: Distribution,
    check: ModelCheck,
    hypothesis: float | Interval | None,
    quantity: Quantity,
) -> None:
    """Give the call and the command that ask the same of an `Estimate`."""
    summary, unit = (
        check.summary._replace(value=check.summary.value - quantity.origin),
        float(check.unit),
    )
    if not 0 < summary.se < math.inf:
        raise ArithmeticError(
            "a group has no events or its values do not vary, so check the data, and compare two "
            "groups by their difference"
        )
    if prior.coordinate.low == 0 and not summary.log:  # a rate is asked about through its log
        summary = Summary(summary.value, summary.se / summary.value, summary.df, log=True)
    try:
        named = priors.rounded(prior, 4, unit)
        note = f", in the data's own units (one standard deviation is {show(unit)})" * (unit != 1)
    except ValueError:
        named = _stand_in(prior, summary, unit)
        note = ", under a prior with about the centre and the spread that yours implies"
    note += f", and measured from {quantity.origin:.15g}" * bool(quantity.origin)
    value = show(summary.value, summary.se / 100 * (summary.value if summary.log else 1))
    numbers = {"se": number(summary.se, 5), "df": number(summary.df, 5)}
    given = [value, *(f"{name}={text}" for name, text in numbers.items() if text != "inf")]
    in_python, in_shell = _as_typed(hypothesis, unit)
    call = (
        f"rb.assess(rb.Estimate({', '.join(given + ['log=True'] * summary.log)}), "
        f"{priors.as_code(named)}{in_python})"
    )
    options = " ".join(f"--{each.replace('=', ' ')}" for each in given[1:] + ["log"] * summary.log)
    command = (
        f"python -m replicate check estimate --estimate {value} {options} "
        f'--prior "{priors.label(named)}"{in_shell}'
    )
    subject = replace(quantity, standardised=False).name
    section.say(f"Either of these asks about {subject} without that assumption{note}:")
    section.say(Verbatim(call), model_free_call=call)
    section.say(Verbatim(command), model_free_command=command)


def _stand_in(prior: Distribution, summary: Summary, unit: float) -> object:
    """A normal or log-normal prior with the same median and the same central interval.

    That is the 68% interval, or a wider one if the prior piles most of its weight on one point.
    """
    shares = np.array([0.16, 0.025, 0.001])
    median, *ends = (prior.u_quantile(share) for share in np.r_[0.5, shares, 1 - shares])
    spreads = unit * np.subtract(ends[:3], ends[3:]) / (2 * special.ndtri(shares))
    spread = float(number(spreads[np.argmax(spreads > summary.se)], 3))
    centre = unit * float(prior.coordinate.back(median))
    if summary.log:
        return stats.lognorm(spread, scale=float(number(centre, 3)))
    return stats.norm(round(centre, 2 - math.floor(math.log10(spread))) + 0.0, spread)


def _as_typed(hypothesis: float | Interval | None, unit: float) -> tuple[str, str]:
    """The hypothesis in the data's units, as an argument in Python and as an option."""
    if hypothesis is None:
        return "", ""
    digits = 15 if unit == 1 else 4
    if not isinstance(hypothesis, Interval):
        value = number(hypothesis * unit, digits)
        return f", hypothesis={value}", f" --hypothesis {value}"
    low, high = (number(end * unit, digits) for end in (hypothesis.low, hypothesis.high))
    text = f">{low}" if high == "inf" else f"<{high}" if low == "-inf" else f"{low}..{high}"
    return f", hypothesis=rb.{Interval(float(low), float(high))!r}", f' --hypothesis "{text}"'

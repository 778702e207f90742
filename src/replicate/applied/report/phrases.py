"""A hypothesis and its rivals, in the user's own terms."""

import math

from replicate.applied.models.quantity import Quantity
from replicate.core.display import show
from replicate.core.inference.parts import group_called
from replicate.core.inference.results import Interval


def claim(quantity: Quantity, hypothesis: float | Interval) -> str:
    """The hypothesis as a clause, such as "the rate of falls is above 2"."""
    is_null = quantity.no_effect is not None and boundary(hypothesis) == quantity.no_effect
    if is_null and quantity.contrast and not quantity.origin:
        first, second = map(group_called, quantity.names)
        if not isinstance(hypothesis, Interval):
            return f"{quantity.measured} is the same in {first} and {second}"
        side = "higher" if hypothesis.high == math.inf else "lower"
        return f"{quantity.measured} is {side} in {first} than in {second}"
    if not quantity.standardised:
        return f"{quantity.in_own_units} is {_position(hypothesis)}"
    if quantity.sd is None:
        unit = "" if is_null else " standard deviations"
        return f"the effect size is {_position(hypothesis)}{unit}"
    about = "" if is_null else "about "
    in_units = _position(hypothesis, quantity.origin, quantity.sd, about)
    if is_null:
        return f"{quantity.in_own_units} is {in_units}"
    in_sds = f"{_position(hypothesis)} standard deviations"
    if quantity.origin:
        return f"the effect size is {in_sds}, meaning that {quantity.in_own_units} is {in_units}"
    return f"{quantity.in_own_units} is {in_sds}, or {in_units} in the original units"


def boundary(hypothesis: float | Interval) -> float | None:
    """The value itself, or the finite end of a one-sided hypothesis."""
    if not isinstance(hypothesis, Interval):
        return hypothesis
    ends = [end for end in (hypothesis.low, hypothesis.high) if math.isfinite(end)]
    return ends[0] if len(ends) == 1 else None


def _position(
    hypothesis: float | Interval, origin: float = 0, unit: float = 1, about: str = ""
) -> str:
    """Such as "3", "above 3" or "between 3 and 4"."""

    def text(value: float) -> str:
        moved = origin + unit * value
        return f"{about}{show(moved, unit, 3)}" if about else f"{moved:.15g}"

    if not isinstance(hypothesis, Interval):
        return text(hypothesis)
    if hypothesis.high == math.inf:
        return f"above {text(hypothesis.low)}"
    if hypothesis.low == -math.inf:
        return f"below {text(hypothesis.high)}"
    return f"between {text(hypothesis.low)} and {text(hypothesis.high).removeprefix(about)}"

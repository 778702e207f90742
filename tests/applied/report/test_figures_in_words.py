"""A figure in a sentence is true of the number behind it, and is written as a paper would."""

import math

from hypothesis import example, given
from hypothesis import strategies as st

from replicate.applied.report import words


@given(st.floats(-30, 30) | st.floats(-1e6, 1e6), st.sampled_from(["", "at most", "at least"]))
@example(math.log(1e6), "")
@example(math.log(1e-4), "")
@example(math.log(999.6), "")
def test_a_factor_says_no_more_than_is_known(log_value, bound):
    text = words.factor(log_value, bound == "at most", bound == "at least")
    said, _, figure = text.rpartition(" ")
    mantissa, _, exponent = figure.replace(",", "").partition("e")
    log_figure = math.log(float(mantissa)) + int(exponent or 0) * math.log(10)
    if said == "below":
        assert log_value < log_figure
        assert bound != "at least"
    elif said == "over":
        assert log_value > log_figure
        assert bound != "at most"
    else:
        assert said == bound
        assert abs(log_figure - log_value) < 0.0051
    assert bound or not exponent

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


@given(st.sampled_from([0.05, 0.1, 0.2, 1 / 3, 0.5, 0.8, 0.95, 3, 10]), st.floats(-5.5, -2))
def test_a_figure_stays_on_its_side_of_a_cut_off(cut_off, log_gap):
    below, above = (math.log(cut_off * (1 + side * 10**log_gap)) for side in (-1, 1))
    assert float(words.factor(below)) < cut_off < float(words.factor(above))

"""One row for each coefficient, whatever is wrong with some of them."""

import numpy as np
import pytest
from scipy import stats

import replicate as rb

RNG = np.random.default_rng(0)
FIT = {
    "b": RNG.normal([0.05, 0.25, 0.6], 0.1, (4, 1000, 3)),
    "flat": RNG.normal(size=(4, 1000)),
    "stuck": RNG.normal(size=(4, 1000)) + np.c_[[0, 0, 0, 2]],
    "scale": np.abs(RNG.normal(0, 0.3, (4, 1000))),
    "fixed": np.ones((4, 1000)),
}


@pytest.fixture(scope="module")
def beliefs():
    return rb.from_draws(FIT, dict.fromkeys(FIT, stats.norm()))


def test_each_coefficient_gets_an_answer_or_a_reason(beliefs):
    table = rb.evidence_table(beliefs)
    assert table["direction"].to_dict() == {
        "b[0]": "in favour",
        "b[1]": "against",
        "b[2]": "against",
        "flat": "unsettled",
        **dict.fromkeys(["stuck", "scale", "fixed"], "no answer"),
    }
    assert table.index[table["is_bound"]].tolist() == ["b[2]"]
    for name, cause in {"stuck": "R-hat", "scale": "stop dead", "fixed": "no density"}.items():
        assert cause in table.loc[name, "reason"]
        assert np.isnan(table.loc[name, "ratio"])
        assert name in repr(beliefs[name])
    assert table.loc["stuck", "r_hat"] > 1.2


def test_a_row_holds_what_its_belief_says(beliefs):
    belief = beliefs["b[0]"]
    row, evidence = rb.evidence_table(belief, 0.1).iloc[0], belief.evidence(0.1)
    for name in ("ratio", "log_ratio_error", "strength", "strength_error"):
        assert row[name] == getattr(evidence, name)
    assert (row["breakdown"], row["r_hat"]) == (belief.breakdown(0.1), belief.r_hat)
    assert row["ratio"] == pytest.approx(stats.norm.pdf(0.5) / 0.1 / stats.norm.pdf(0.1), rel=0.05)


def test_exact_beliefs_have_rows_too():
    belief = rb.NormalLocation(n=20, mean=0.2591, sd=1).update(stats.norm(0.5, 1))
    table = rb.evidence_table({"mean": belief})
    assert table.loc["mean", "ratio"] == belief.ratio(0)
    assert np.isnan(table.loc["mean", "log_ratio_error"])


def test_bad_arguments_are_not_hidden_in_the_rows(beliefs):
    with pytest.raises(ValueError, match="use from_draws"):
        rb.evidence_table(FIT)
    with pytest.raises(ValueError, match="hypothesis"):
        rb.evidence_table(beliefs, "zero")

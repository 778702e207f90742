"""Evidence from draws for an interval, held against the closed form."""

import numpy as np
import pytest
from scipy import stats

import replicate as rb

PRIOR = stats.norm(0, 1)


def pair(mean, seed=0, drawn=False):
    rng = np.random.default_rng(seed)
    draws = rng.normal(0.99 * mean, 0.1, (4, 1000))
    exact = rb.NormalLocation(n=99, mean=mean, sd=1).update(PRIOR)
    return rb.from_draws(draws, rng.normal(size=4000) if drawn else PRIOR), exact


@pytest.mark.parametrize("drawn", [False, True])
def test_the_errors_cover_the_truth(drawn):
    intervals = [
        rb.Interval(low=0),
        rb.Interval(high=0),
        rb.Interval(-0.05, 0.05),
        rb.Interval(0, 1e-6),
    ]
    scores = []
    for seed in range(12):
        beliefs = pair(0.2, seed, drawn)
        for ours, exact in ([each.evidence(h) for each in beliefs] for h in intervals):
            scores += [(ours.log_ratio - exact.log_ratio) / ours.log_ratio_error]
            assert abs(ours.strength - exact.strength) < 3 * ours.strength_error
    assert np.mean(np.abs(scores) < 1.96) >= 0.9
    assert np.std(scores) > 0.4


def test_robustness_agrees_with_the_closed_form():
    rope = rb.Interval(0.05, 0.15)
    for answer in (
        lambda belief: belief.breakdown(rope),
        lambda belief: belief.evidence_bounds(rope, 0.1).ratio.lower,
        lambda belief: rb.LinearContamination(belief, stats.norm(0, 0.3)).at(0.5).ratio(rope),
        lambda belief: belief.evidence(rope).bayes_factor,
    ):
        ours, exact = map(answer, pair(0.1))
        assert ours == pytest.approx(exact, rel=0.06)


@pytest.mark.parametrize("interval", [rb.Interval(high=0), rb.Interval(-0.05, 0.05)])
def test_an_interval_beyond_the_draws_gets_a_bound(interval):
    belief, exact = pair(0.5)
    ours, true = belief.evidence(interval), exact.evidence(interval)
    assert ours.is_bound
    assert true.ratio < ours.ratio < 0.05
    assert true.strength < ours.strength < 0.002
    assert true.bayes_factor < ours.bayes_factor < 0.05
    assert 0.001 < belief.breakdown(interval) < exact.breakdown(interval)
    ranges, exactly = (each.evidence_bounds(interval, 0.1) for each in (belief, exact))
    assert ranges.ratio.lower == 0
    assert exactly.ratio.upper < ranges.ratio.upper < 1
    assert exactly.strength.upper < ranges.strength.upper < 0.1
    with pytest.raises(ArithmeticError, match="beyond the draws"):
        belief.ratio(interval)
    with pytest.raises(ArithmeticError, match="beyond the draws"):
        rb.LinearContamination(belief, stats.norm(0, 2)).derivative(interval)
    moved, truly = (rb.LinearContamination(b, stats.norm(0.5, 1)).at(0.5) for b in (belief, exact))
    assert truly.ratio(interval) < moved.evidence(interval).ratio < 0.1


def test_an_interval_that_holds_every_draw_gets_a_ratio_and_a_least_bayes_factor():
    ours, true = (each.evidence(rb.Interval(low=0)) for each in pair(0.5))
    assert not ours.is_bound
    assert abs(ours.log_ratio - true.log_ratio) < ours.log_ratio_error < 0.01
    assert 500 < ours.bayes_factor < true.bayes_factor
    assert "bayes_factor=at least" in repr(ours)


def test_a_narrow_interval_at_a_boundary_is_as_well_known_as_the_boundary():
    belief = rb.from_draws(np.random.default_rng(0).beta(1, 31, 4000), stats.uniform())
    evidence = belief.evidence(rb.Interval(high=1e-6))
    assert abs(evidence.log_ratio - np.log(31)) < 2 * evidence.log_ratio_error
    assert evidence.log_ratio_error < 1.1 * belief.evidence(0).log_ratio_error


def test_a_discrete_quantity():
    rng, prior = np.random.default_rng(0), stats.binom(4, 0.5)
    draws = rng.binomial(2, 0.5, 4000)
    belief = rb.from_draws(draws, prior)
    low = belief.evidence(rb.Interval(high=1))
    assert low.ratio == pytest.approx(np.mean(draws <= 1) / prior.cdf(1))
    assert low.strength_error == pytest.approx((0.75 * 0.25 / 4000) ** 0.5, rel=0.7)
    assert belief.evidence(rb.Interval(low=2.5)).is_bound
    odds = np.mean(draws == 1) / np.mean(draws != 1)
    assert belief.evidence(1).bayes_factor == pytest.approx(3 * odds)
    certain = rb.from_draws(np.ones((4, 1000)), stats.bernoulli(0.5)).evidence(1)
    assert certain.opposite_is_bound
    assert certain.bayes_factor == pytest.approx(4000 / np.log(100))


def test_a_table_takes_an_interval():
    beliefs = {mean: pair(mean)[0] for mean in (-0.5, -0.1, 0.5)}
    table = rb.evidence_table(beliefs, rb.Interval(low=0))
    assert table["direction"].tolist() == ["against", "against", "in favour"]
    assert table["is_bound"].tolist() == [True, False, False]
    assert table["breakdown"].between(0, 1).all()

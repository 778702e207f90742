"""Interval hypotheses, against point masses and finite differences."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from test_conformance import PATHS, ROUTES, paths

import replicate as rb

COIN = rb.Bernoulli(16, 13).update(stats.beta(2, 2))
N1 = rb.NormalLocation(20, 0.2591, sd=1).update(stats.norm(0.5, 1))
SHARES = np.linspace(0, 1, 401)


@pytest.mark.parametrize(
    ("belief", "interval", "expected"),
    [
        (COIN, rb.Interval(low=0.6), (2.643142875, 24.60372576, 0.69858804)),
        (N1, rb.Interval(-0.1, 0.1), (2.452473644, 2.755192701, 0.27489623)),
    ],
)
def test_known_values(belief, interval, expected):
    evidence = belief.evidence(interval)
    found = evidence.ratio, evidence.bayes_factor, belief.breakdown(interval)
    assert found == pytest.approx(expected, rel=2e-8)
    assert belief.ratio(interval) == evidence.ratio


def test_probabilities_and_the_strength():
    evidence = COIN.evidence(rb.Interval(low=0.6))
    assert evidence.prior_probability == pytest.approx(stats.beta.sf(0.6, 2, 2))
    assert evidence.posterior_probability == pytest.approx(stats.beta.sf(0.6, 15, 5))
    assert evidence.strength == pytest.approx(evidence.posterior_probability)


def test_the_bayes_factor_of_a_point_a_bin_and_a_point_of_a_finite_space():
    assert N1.evidence(0).bayes_factor == N1.ratio(0)
    assert N1.evidence(0, delta=0.2).bayes_factor == pytest.approx(2.755192701)
    finite = rb.FiniteModel([0.1, 0.2, 0.3, 0.4]).update([0.25] * 4)
    assert finite.evidence([0, 3]).bayes_factor == pytest.approx([0.1 / 0.3, 0.4 / 0.2])
    assert finite.evidence(rb.Interval(2, 3)).bayes_factor == pytest.approx(7 / 3)


def test_the_support_interval():
    ((low, high),) = N1.plausible_region(at_least=3).intervals
    assert N1.ratio([low, high]) == pytest.approx([3, 3])
    assert N1.plausible_region(at_least=5).intervals == ()


def test_bounds_beyond_floating_point():
    belief, far = rb.NormalLocation(20, 100, sd=1).update(stats.norm()), rb.Interval(low=90)
    assert belief.log_ratio(far) > 4000
    assert belief.evidence_bounds(far, 0.1).ratio.lower < 1
    assert belief.log_breakdown(far) < -1000


def contaminated(belief, interval, epsilon, atoms, weights):
    """RB(H) by Bayes' rule, for Q with atoms along the last axis."""
    evidence, inside = belief.evidence(interval), (interval.low <= atoms) & (atoms <= interval.high)
    prior = (1 - epsilon) * evidence.prior_probability + epsilon * (weights * inside).sum(-1)
    joint = epsilon * weights * belief.ratio(atoms)
    posterior = (1 - epsilon) * evidence.posterior_probability + (joint * inside).sum(-1)
    return posterior / (1 - epsilon + joint.sum(-1)) / prior


@given(st.integers(0, 12), st.floats(0, 0.9), st.floats(0.03, 0.6), st.floats(0.01, 0.9))
def test_two_atoms_attain_the_bounds_and_no_prior_passes_them(t, low, width, epsilon):
    belief, interval = rb.Bernoulli(12, t).update(stats.beta(2, 3)), rb.Interval(low, low + width)
    bounds, rng = belief.evidence_bounds(interval, epsilon).ratio, np.random.default_rng(t)
    random = contaminated(
        belief, interval, epsilon, rng.random((2000, 3)), rng.dirichlet([0.3] * 3, 2000)
    )
    assert bounds.lower * (1 - 1e-9) <= random.min() <= random.max() <= bounds.upper * (1 + 1e-9)

    assume(low > 1e-6 and abs(low + width - 1) > 1e-6)
    ends = np.clip([0, 1, t / 12, low, low + width, low - 1e-12, low + width + 1e-12], 0, 1)
    pairs = np.array(np.meshgrid(ends, ends)).reshape(2, -1).T[:, None]
    shares = np.r_[SHARES, np.geomspace(1e-9, 0.1, 900)]
    attained = contaminated(belief, interval, epsilon, pairs, np.c_[shares, 1 - shares])
    assert (attained.min(), attained.max()) == pytest.approx((bounds.lower, bounds.upper), rel=2e-4)


@pytest.mark.parametrize("name", ROUTES)
def test_every_route_takes_an_interval(name):
    route = ROUTES[name]
    belief, interval = route.belief, rb.Interval(low=route.value)
    if (point := belief.breakdown(interval)) < 1:
        bounds = belief.evidence_bounds(interval, point).ratio
        assert (bounds.lower if belief.ratio(interval) > 1 else bounds.upper) == pytest.approx(1)
    for path in (path for kind in PATHS for path in paths(route, kind, route.q)):
        found = [path.at(k * 1e-4).evidence(interval) for k in range(3)]
        f0, f1, f2 = np.array([(each.ratio, each.strength) for each in found])
        derivative = path.derivative(interval)
        expected = pytest.approx((4 * f1 - f2 - 3 * f0) / 2e-4, rel=1e-3, abs=1e-5)
        assert (derivative.ratio, derivative.strength) == expected

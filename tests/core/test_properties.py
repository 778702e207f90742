"""What must hold of any model, prior and data."""

import numpy as np
import pytest
from differences import finite_difference, summary
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import integrate, special, stats

import replicate as rb

kinds = st.sampled_from([rb.LinearContamination, rb.GeometricContamination])
parts = st.sampled_from(["both", "marginal", "conditional"])
shares, shapes, means = st.floats(0.01, 0.99), st.floats(1, 30), st.floats(-2, 2)
spreads = st.floats(0.5, 3)


def tables(shape, least=1):
    """Small whole numbers, so that ties are common."""
    weights = arrays(int, shape, elements=st.integers(least, 6), fill=st.nothing()).filter(np.any)
    return weights.map(lambda each: each / each.sum())


@st.composite
def trials(draw):
    n = draw(st.integers(1, 200))
    return rb.Bernoulli(n, draw(st.integers(0, n)))


normal_gammas = st.builds(rb.NormalGamma, means, spreads, st.floats(2, 10), st.floats(2, 10))
samples = st.builds(rb.NormalLocationScale, st.integers(2, 50), means, spreads)
beliefs = st.one_of(
    st.builds(lambda model, a, b: model.update(stats.beta(a, b)), trials(), shapes, shapes),
    st.builds(
        lambda n, x, sd, df: rb.NormalLocation(n, x, sd=1).update(stats.t(df, 0, sd)),
        *(st.integers(1, 200), means, spreads, shapes),
    ),
    st.builds(
        rb.NormalLocationScale.update, samples, normal_gammas, st.sampled_from(["mean", "variance"])
    ),
)


@given(
    samples,
    normal_gammas,
    normal_gammas,
    st.sampled_from(["mean", "variance"]),
    kinds,
    parts,
    spreads,
)
def test_derivatives_equal_finite_differences(model, prior, q, parameter, kind, part, value):
    belief = model.update(prior, parameter)
    assume(1e-3 < belief.evidence(value).strength < 0.95)
    assume(abs(model.log_marginal_ratio(prior, q)) < 3)
    path = kind(belief, q, part)
    derivative = list(vars(path.derivative(value)).values())
    assume(np.abs(derivative).max() < 20)
    assert derivative == pytest.approx(finite_difference(path, value, 2e-5), rel=1e-3, abs=1e-5)


@given(tables((4, 2)), tables((4, 2)), tables((4, 2)), kinds, parts, st.integers(0, 3))
def test_a_finite_derivative_is_refused_only_if_the_strength_jumps(f, prior, q, kind, part, value):
    path = kind(rb.FiniteModel(f).update(prior), q, part)
    start, moved = (summary(path.at(epsilon), value) for epsilon in (0, 1e-3))
    if abs(moved[1] - start[1]) > 0.01:
        with pytest.raises(ArithmeticError, match="tie"):
            path.derivative(value)
    else:
        slopes = list(vars(path.derivative(value)).values())
        assert slopes == pytest.approx((moved - start) / 1e-3, rel=0.03, abs=0.01)


@given(tables((4, 3)), tables((4, 3)), kinds, parts, st.integers(0, 3))
def test_derivatives_vanish_towards_the_prior_itself(likelihood, prior, kind, part, value):
    derivative = kind(rb.FiniteModel(likelihood).update(prior), prior, part).derivative(value)
    assert list(vars(derivative).values()) == pytest.approx([0, 0, 0], abs=1e-12)


@given(tables(5, least=0), tables(5), st.sets(st.integers(0, 4)), shares, st.integers(0, 4))
def test_point_masses_attain_hubers_bounds(likelihood, prior, members, epsilon, value):
    belief, members = rb.FiniteModel(likelihood).update(prior), sorted(members)
    moved = [rb.LinearContamination(belief, mass).at(epsilon) for mass in np.eye(5)]
    bounds = belief.evidence_bounds(value, epsilon)
    for found, attained in [
        (
            belief.content_bounds(members, epsilon),
            [b.posterior_density(range(5))[members].sum() for b in moved],
        ),
        (bounds.ratio, [each.ratio(value) for each in moved]),
        (bounds.strength, [each.evidence(value).strength for each in moved]),
    ]:
        assert (found.lower, found.upper) == pytest.approx((min(attained), max(attained)))


@given(trials(), shapes, shapes)
def test_the_prior_mean_of_the_ratio_is_one(model, a, b):
    belief = model.update(stats.beta(a, b))
    total, _ = integrate.fixed_quad(
        lambda p: belief.ratio(p) * stats.beta.pdf(p, a, b), 0, 1, n=600
    )
    assert total == pytest.approx(1, rel=1e-4)


@given(beliefs, shares)
def test_the_strength_is_at_most_the_ratio(belief, value):
    evidence = belief.evidence(value)
    assert evidence.log_strength <= min(evidence.log_ratio, 0) + 1e-9


@given(tables(5), tables(5), st.integers(0, 4))
def test_the_strength_is_at_least_the_probability_of_a_tie(likelihood, prior, value):
    belief = rb.FiniteModel(likelihood).update(prior)
    tied = belief.posterior_density(np.flatnonzero(likelihood == likelihood[value])).sum()
    assert tied - 1e-12 <= belief.evidence(value).strength <= belief.ratio(value) + 1e-12


@given(beliefs, shares)
def test_the_strength_at_the_edge_of_a_region_is_what_it_leaves_out(belief, gamma):
    edges = np.ravel(belief.credible_region(gamma).intervals)
    edges = edges[
        (edges > belief.u_ratio.coordinate.low + 1e-9)
        & (edges < belief.u_ratio.coordinate.high - 1e-9)
    ]
    assert belief.evidence(edges).strength == pytest.approx([1 - gamma] * len(edges), abs=1e-7)


@given(trials(), means, spreads, shares)
def test_inferences_are_invariant_under_reparametrization(model, mean, sd, value):
    t, n = model.successes, model.n
    assume(0 < t < n)
    log_odds = rb.Model(lambda u: t * special.log_expit(u) + (n - t) * special.log_expit(-u))
    one = log_odds.update(stats.norm(mean, sd))
    other = model.update(stats.johnsonsb(-mean / sd, 1 / sd))  # the logit-normal distribution
    first, second = one.evidence(special.logit(value)), other.evidence(value)
    assert first.log_ratio == pytest.approx(second.log_ratio, abs=1e-8)
    assert first.log_strength == pytest.approx(second.log_strength, abs=1e-6)
    intervals = special.expit(one.credible_region(0.9).intervals)
    assert intervals == pytest.approx(np.array(other.credible_region(0.9).intervals), rel=1e-7)


@given(trials(), st.integers(1, 60), st.integers(1, 60))
def test_the_bernoulli_check_equals_a_sum_of_whole_numbers(model, a, b):
    n = model.n
    ways = [
        special.comb(k + a - 1, k, exact=True) * special.comb(n - k + b - 1, n - k, exact=True)
        for k in range(n + 1)
    ]
    expected = sum(each for each in ways if each <= ways[model.successes]) / sum(ways)
    assert model.check_prior(stats.beta(a, b)).tail_probability == pytest.approx(
        expected, rel=1e-11
    )


@given(samples, normal_gammas, normal_gammas)
def test_no_direction_exceeds_the_worst_case(model, prior, q):
    check = model.check_prior(prior)
    assert model.log_marginal_ratio(prior, q, "variance") <= check.variance.log_worst_case
    q = rb.NormalGamma(q.mean, q.tau2, prior.shape, prior.rate)
    assert model.log_marginal_ratio(prior, q, "mean") <= check.mean.log_worst_case

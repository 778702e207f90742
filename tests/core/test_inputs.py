"""Bad input gets an error that names it; awkward input gets the right answer."""

import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import replicate as rb

NORMAL, TRIALS = rb.NormalLocation(20, 0.2591, sd=1), rb.Bernoulli(20, 3)
SAMPLE, PRIOR = rb.NormalLocationScale(20, -0.1, 0.9), rb.NormalGamma(0, 1, 5, 5)
BELIEF = TRIALS.update(stats.beta(5, 20))
MEAN = NORMAL.update(stats.norm())
FINITE = rb.FiniteModel([0.1, 0.2, 0.2]).update([0.5, 0.5, 0])
LABELLED = pd.Series({"well": 0.1, "ill": 0.9})
GAP = stats.Mixture([stats.Uniform(a=-2, b=-1), stats.Uniform(a=1, b=2)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rb.Bernoulli(0, 0), "n=0"),
        (lambda: rb.Bernoulli(2e9, 0), "n=2.*1e9"),
        (lambda: rb.Bernoulli(20, 23), "successes=23 exceeds n=20"),
        (lambda: rb.Bernoulli(20, [3, 23]), "successes=23 exceeds n=20"),
        (lambda: rb.Bernoulli(20, 2.5), "successes=2.5"),
        (lambda: rb.Bernoulli.from_sample([0, 1, 2]), "x holds 2"),
        (lambda: rb.NormalLocation(20, math.nan, sd=1), "mean=nan"),
        (lambda: rb.NormalLocation(20, [0, math.inf], sd=1), "mean=inf"),
        (lambda: rb.NormalLocation(20, "0.3", sd=1), "mean='0.3'"),
        (lambda: rb.NormalLocation(20, None, sd=1).update(stats.norm()), "mean=None"),
        (lambda: rb.NormalLocation(20, 0, sd=0), "sd=0"),
        (lambda: rb.NormalLocation([1, 2], [1, 2, 3], sd=1), "broadcast"),
        (lambda: rb.NormalLocation.from_sample([]), "at least 1"),
        (lambda: rb.NormalLocation.from_sample([[1, 2], [3, 4]]), "one sample"),
        (lambda: rb.NormalLocation.from_sample([100, 120, 140]), "sd is missing"),
        (lambda: rb.Bernoulli.from_sample(pd.Series(["Yes", "No"])), r"x=\['Yes', 'No'\]"),
        (lambda: rb.FiniteModel(LABELLED).update(LABELLED[::-1]), "reindex"),
        (lambda: rb.NormalLocation(20, 0.3), "sd is missing"),
        (lambda: rb.Bernoulli(n=20).check_prior(stats.beta(1, 1)), "design without data"),
        (lambda: rb.Poisson(-1, 2), "events=-1"),
        (lambda: rb.Poisson(1, 0), "exposure=0"),
        (lambda: rb.Poisson.from_sample([1, -2, 3]), "counts=-2"),
        (lambda: rb.Poisson.from_sample([1, 2, 3], [1, 2]), "one for each of the 3"),
        (lambda: rb.Poisson(1, 2).update(stats.norm()), "stays within 0 to inf"),
        (lambda: rb.TTest(n=1, t=2), "n=1"),
        (lambda: rb.TTest.from_sample([2, 2, 2]), "no variation in x"),
        (lambda: rb.TTest.from_sample([0.1, 0.1], [3, 3, 3]), "no variation in x or y"),
        (lambda: rb.Interval(1, 1), "is empty"),
        (lambda: rb.Interval(), "every value"),
        (lambda: BELIEF.evidence((0.1, 0.3)), "tuple.*Interval.*list"),
        (lambda: BELIEF.breakdown((0.1, 0.3)), "tuple.*Interval.*list"),
        (lambda: BELIEF.evidence(rb.Interval(2, 3)), "no prior probability"),
        (lambda: BELIEF.breakdown(rb.Interval(low=-1)), "all the prior probability"),
        (lambda: rb.Mixture([stats.norm(), stats.t(3)], [0.5, 0.6]), "weights sums to 1.1"),
        (lambda: rb.Mixture([stats.norm(), 3]), "a component=3"),
        (lambda: rb.compare(MEAN, MEAN, "odds_ratio"), "be a probability"),
        (lambda: rb.compare(MEAN, MEAN, "ratio"), "be positive"),
        (lambda: rb.compare(MEAN, BELIEF), "same kind"),
        (lambda: rb.compare(BELIEF, TRIALS), "second=.*cannot be compared"),
        (lambda: rb.compare(BELIEF, BELIEF, "sum"), "by='sum'"),
        (lambda: rb.Widening(NORMAL, stats.norm()).prior(0), "factor=0"),
        (lambda: rb.Widening(NORMAL, stats.norm(), "variance"), "parameter='variance'"),
        (lambda: TRIALS.bias(stats.beta(1, 1), 0.5, delta=0.6), "delta=0.6 is too large"),
        (lambda: TRIALS.bias(stats.beta(1, 1), rb.Interval(1e-9), 0.1), "all but settles"),
        (lambda: rb.sample_size(rb.NormalLocation, stats.norm(), 0, 0.5), "lambda n"),
        (lambda: rb.sample_size(TRIALS, stats.beta(1, 1), 0.5, 0.1), "gives no model"),
        (lambda: rb.sample_size(rb.Bernoulli, stats.beta(1, 1), 0.5, 0.1, 0), "bias of 0"),
        (lambda: rb.NormalLocationScale(1, 0, 1), "n=1"),
        (lambda: rb.NormalLocationScale(5, 0, -1), "variance=-1"),
        (lambda: rb.NormalLocationScale.from_sample([2, 2, 2]), "variance=0"),
        (lambda: rb.NormalGamma(0, 1, 0, 1), "shape=0"),
        (lambda: rb.FiniteModel([0.1, -0.2]), "likelihood=-0.2"),
        (lambda: rb.FiniteModel([0.1, 0.2]).update([1, 1]), "prior sums to 2"),
        (lambda: rb.FiniteModel([0.1, 0.2]).update([1]), "prior has shape"),
        (lambda: rb.FiniteModel([0, 0.2]).update([1, 0]), "impossible"),
        (lambda: NORMAL.update(stats.norm(0, -1)), "prior sd=-1"),
        (lambda: NORMAL.update(stats.t(-3)), "invalid parameters"),
        (lambda: NORMAL.update(stats.poisson(3)), "wrong kind"),
        (lambda: NORMAL.update(stats.gamma), "wrong kind"),
        (lambda: NORMAL.check_prior(PRIOR), "wrong kind"),
        (lambda: NORMAL.marginal_ratio(stats.norm(), 3), "q=3"),
        (lambda: NORMAL.update(stats.t([3, 4])), "array parameters"),
        (lambda: TRIALS.check_prior(stats.norm()), "wrong kind.*0 to 1"),
        (lambda: TRIALS.update(stats.beta(0, 1)), "prior a=0"),
        (lambda: SAMPLE.update(stats.norm()), "NormalGamma"),
        (lambda: SAMPLE.update(PRIOR, parameter="sd"), "parameter='sd'"),
        (lambda: SAMPLE.marginal_ratio(PRIOR, PRIOR, factor="sd"), "factor='sd'"),
        (lambda: rb.Model(np.log).update(stats.norm()), "is nan"),
        (lambda: rb.Model(lambda t: [t, t]).update(stats.norm()), "one number"),
        (lambda: rb.Model(lambda t: -np.log(t), (0, 1)).update(stats.beta(2, 2)), "without bound"),
        (lambda: BELIEF.ratio(1.5), "value=1.5 is outside the parameter space"),
        (lambda: BELIEF.evidence(math.nan), "value=nan"),
        (lambda: BELIEF.evidence(0.2, delta=0), "delta=0"),
        (lambda: BELIEF.credible_region(95), "gamma=95"),
        (lambda: BELIEF.evidence_bounds(0.2, 1), "epsilon=1"),
        (lambda: BELIEF.content_bounds([(0.3, 0.1)], 0.1), "not a set"),
        (lambda: NORMAL.update(stats.expon()).evidence(-1), "outside the prior's support"),
        (lambda: NORMAL.update(GAP).evidence(0), "outside the prior's support"),
        (lambda: FINITE.evidence(2), "outside the prior's support"),
        (lambda: FINITE.evidence(0.5), "not a point"),
        (
            lambda: rb.Bernoulli(20, [1, 2]).update(stats.beta(1, 1)).credible_region(),
            "one at a time",
        ),
        (lambda: rb.LinearContamination(BELIEF, stats.beta(2, 2), "conditional"), "nuisance"),
        (lambda: rb.LinearContamination(BELIEF, stats.beta(2, 2)).at(-0.1), "epsilon=-0.1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def geometric(prior, q):
    return rb.GeometricContamination(NORMAL.update(prior), q).derivative(0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: geometric(stats.norm(), stats.uniform(-1, 2)), "vanishes"),
        (lambda: geometric(stats.cauchy(), stats.norm()), "no finite mean"),
        (lambda: rb.GeometricContamination(FINITE, [0, 0.5, 0.5]).derivative(1), "vanishes"),
        (
            lambda: rb.NormalLocation(20, 1000, sd=1).check_prior(stats.norm()).worst_case,
            "log_worst_case",
        ),
        (lambda: rb.Model(lambda t: 0 * t).update(stats.norm()).estimate, "no estimate"),
        (lambda: rb.Model(np.cos).check_prior(stats.norm()), "check_draws"),
        (lambda: TRIALS.update(stats.beta(0.5, 0.5)).prior_density(0), "unbounded"),
        (lambda: rb.NormalLocation(20, 1000, sd=1).update(stats.laplace()), "underflows"),
        (lambda: rb.NormalLocation(20, 1000, sd=1).check_prior(stats.laplace()), "underflows"),
    ],
)
def test_what_cannot_be_computed_says_why(call, message):
    with pytest.raises(ArithmeticError, match=message):
        call()


def test_results_print_values_beyond_floating_point():
    check = rb.NormalLocation(1, 500.0, sd=3).check_prior(stats.norm(0, 4))
    assert repr(check) == "Check(tail_probability=2.688e-2174, worst_case=4.946e+2171)"


def test_a_region_prints_enough_digits_to_tell_its_ends_apart():
    region = rb.NormalLocation(100, 299850, 8).update(stats.norm(299850, 1e6)).credible_region()
    assert repr(region) == "Region(intervals=[(299848.43, 299851.57)], content=0.95)"


def test_a_sample_whose_mean_dwarfs_its_spread_keeps_its_variance():
    model = rb.NormalLocationScale.from_sample(1e12 + np.array([0.0, 1, 1]))
    assert model.variance == pytest.approx(1 / 3, rel=1e-14)


def test_statistics_and_hyperparameters_broadcast():
    n, t, a = np.array([[20], [50]]), np.array([0, 3, 20]), np.array([0.5, 5, 2])
    check = rb.Bernoulli(n, t).check_prior(stats.beta(a, 4))
    evidence = rb.Bernoulli(n, t).update(stats.beta(a, 4)).evidence(0.3)
    for i, j in np.ndindex(2, 3):
        model, prior = rb.Bernoulli(n[i, 0], t[j]), stats.beta(a[j], 4)
        assert check.tail_probability[i, j] == pytest.approx(
            model.check_prior(prior).tail_probability
        )
        assert check.worst_case[i, j] == pytest.approx(model.check_prior(prior).worst_case)
        assert evidence.strength[i, j] == pytest.approx(model.update(prior).evidence(0.3).strength)


def test_a_set_may_be_one_interval_or_several_that_overlap():
    forms = [0.1, 0.3], (0.1, 0.3), [(0.2, 0.3), (0.1, 0.25)], rb.Region(0, ((0.1, 0.3),))
    for form in forms:
        content = BELIEF.content_bounds(form, 0).lower
        assert content == pytest.approx(np.diff(stats.beta.cdf([0.1, 0.3], 8, 37))[0])


def test_an_estimate_stays_out_of_a_gap_in_the_prior():
    belief = NORMAL.update(GAP)
    assert belief.estimate == 1
    assert belief.credible_region(1).intervals == ((-2, -1), (1, 2))


def test_a_likelihood_may_take_one_value_at_a_time():
    x = np.array([0.3, 1.2, 0.7, 2.5, 0.1, 0.9, 1.4])
    model = rb.Model(lambda rate: len(x) * math.log(rate) - (rate * x).sum(), (0, math.inf))
    belief = model.update(stats.gamma(2))
    expected = stats.gamma.pdf(1.5, 2 + len(x), scale=1 / (1 + x.sum())) / stats.gamma.pdf(1.5, 2)
    assert (belief.ratio(1.5), belief.estimate) == pytest.approx((expected, 1 / x.mean()), rel=1e-7)


def test_a_likelihood_may_jump():
    model = rb.Model(lambda top: np.where(top >= 3, -5 * np.log(top), -np.inf), (0, np.inf))
    belief = model.update(stats.pareto(2))
    assert belief.estimate == pytest.approx(3)
    assert belief.evidence(4).strength == pytest.approx(stats.pareto.sf(4, 7, scale=3))


def test_a_narrow_second_peak_is_found():
    model = rb.Model(lambda t: np.logaddexp(-t * t / 2, 2 - ((t - 3.3) / 0.02) ** 2 / 2))
    assert model.update(stats.norm(0, 10)).estimate == pytest.approx(3.3, abs=1e-4)


def test_a_flat_likelihood_gives_no_evidence():
    belief = rb.Model(lambda t: 0 * t).update(stats.norm())
    assert (belief.ratio(1), belief.evidence(1).strength) == pytest.approx((1, 1))
    assert belief.plausible_region().intervals == ()


def test_data_a_million_standard_errors_outside_the_priors_support():
    belief = rb.NormalLocation(10**8, -100.0, sd=1).update(stats.expon())
    assert belief.evidence(1e-10).strength == pytest.approx(np.exp(-1), rel=1e-8)


def test_a_prior_may_be_unbounded_at_the_edge_of_its_support():
    ratio = rb.NormalLocation(1, 0.0, sd=1).update(stats.gamma(0.25)).ratio(0)
    assert 1 / ratio == pytest.approx(np.exp(1 / 4) * special.pbdv(-0.25, 1)[0], rel=1e-7)


def test_importing_the_library_loads_nothing_heavy():
    code = "import sys, replicate; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "matplotlib", "papermill", "arviz"} & set(loaded)

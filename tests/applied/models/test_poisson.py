"""Counts against known values and sums."""

import mpmath as mp
import numpy as np
import pytest
from disguises import NewGamma
from scipy import stats
from test_sweep import SEED, SIZE

import replicate as rb


@pytest.mark.parametrize(
    ("model", "prior", "value", "expected"),
    [
        (rb.Poisson(165, 190.5), stats.gamma(20, scale=1 / 40), 0.8, (0.007449398583, 41.05776505)),
        (rb.Poisson(0, 12), stats.gamma(3, scale=0.1), 0.1, (0.306344345, 3.207115968)),
    ],
)
def test_known_values(model, prior, value, expected):
    found = model.check_prior(prior).tail_probability, model.update(prior).ratio(value)
    assert found == pytest.approx(expected, rel=1e-9)


def test_counts_and_exposures_are_summed():
    assert rb.Poisson.from_sample([1, 0, 4]) == rb.Poisson(5, 3)
    assert rb.Poisson.from_sample([1, 0, 4], 2) == rb.Poisson(5, 6)
    assert rb.Poisson.from_sample([1, 0, 4], [0.5, 0, 2]) == rb.Poisson(5, 2.5)


def test_exposures_broadcast():
    check = rb.Poisson([3, 9, 3], [1, 1, 4]).check_prior(stats.gamma(2))
    each = [rb.Poisson(*pair).check_prior(stats.gamma(2)) for pair in [(3, 1), (9, 1), (3, 4)]]
    assert check.tail_probability == pytest.approx([one.tail_probability for one in each])


def test_a_mixture_of_gammas_stays_in_closed_form():
    prior = rb.Mixture([stats.gamma(20, scale=1 / 40), stats.expon()], [0.8, 0.2])
    parts = rb.Poisson(165, 190.5).predictive(prior).components
    assert [type(part).__name__ for part in parts] == ["NegativeBinomial"] * 2


@pytest.mark.parametrize("case", range(SIZE))
@pytest.mark.parametrize("closed", [True, False], ids=["closed", "numerical"])
def test_the_check_equals_a_sum(case, closed):
    rng = np.random.default_rng([SEED, case])
    shape, mean, exposure = 10 ** rng.uniform([-1, -1, -6], [3, 3.5, 6])
    counts = np.arange(int(mean * (3 + 150 / shape)) + 200)
    masses = stats.nbinom.pmf(counts, shape, shape / (shape + mean))
    t = rng.choice(counts, p=masses**0.3 / (masses**0.3).sum())
    scale = mean / shape / exposure
    prior = stats.gamma(shape, scale=scale) if closed else NewGamma(a=shape) * scale
    check, rel = rb.Poisson(t, exposure).check_prior(prior), 1e-9 if closed else 1e-6
    assert check.tail_probability == pytest.approx(masses[masses <= masses[t]].sum(), rel=rel)
    assert check.worst_case == pytest.approx(stats.poisson.pmf(t, t) / masses[t], rel=rel)


@pytest.mark.parametrize("case", range(SIZE))
@mp.workdps(40)
def test_the_evidence_against_mpmath(case):
    rng = np.random.default_rng([SEED, case])
    t = int(rng.choice([0, 1, 10**9, *10 ** rng.uniform(0, 7, 3)]))
    shape, exposure, off = 10 ** rng.uniform([-3, -6, -1], [4, 6, 1])
    rate = shape * exposure / (t + 1) * off
    a, b = mp.mpf(shape) + t, mp.mpf(rate) + exposure
    value = float(a / b * mp.exp(rng.normal(0, 2) / mp.sqrt(a + 1)))
    log_ratio = (t * mp.log(value) - exposure * mp.mpf(value) + a * mp.log(b) - mp.loggamma(a)) - (
        shape * mp.log(rate) - mp.loggamma(shape)
    )
    belief = rb.Poisson(t, exposure).update(stats.gamma(shape, scale=1 / rate))
    assert belief.log_ratio(value) == pytest.approx(
        float(log_ratio), rel=1e-9, abs=1e-9 + t * 1e-15
    )
    ((low, high),) = belief.credible_region(0.9).intervals
    ends = stats.gamma.cdf([low, high], float(a), scale=float(1 / b))
    assert ends[1] - ends[0] == pytest.approx(0.9, abs=1e-6)

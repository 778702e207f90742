"""Random extreme inputs against 50-digit arithmetic: each result is right, or a clear error.

For a longer sweep on new inputs: SWEEP_SEED=7 SWEEP_SIZE=300 pytest tests/core/test_sweep.py
"""

import os
from itertools import pairwise

import exact
import mpmath as mp
import numpy as np
import pytest
from disguises import NewBeta
from scipy import stats

import replicate as rb

SEED, SIZE = int(os.environ.get("SWEEP_SEED", "0")), int(os.environ.get("SWEEP_SIZE", "6"))
pytestmark = pytest.mark.parametrize("case", range(SIZE))


class Draw:
    def __init__(self, case):
        self.rng = np.random.default_rng([SEED, case])

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def magnitude(self, low, high):
        return float(10 ** self.rng.uniform(np.log10(low), np.log10(high)))

    def n(self, least=1):
        return self.pick(
            least, least + 1, 20, 10**9, *(int(self.magnitude(2, 1e9)) for _ in "abcd")
        )

    def hyper(self):
        return self.pick(
            1.0, 0.5, self.magnitude(0.1, 100), *(self.magnitude(1e-3, 1e9) for _ in "abc")
        )

    def distance(self):
        return (
            self.pick(-1, 1) * self.pick(0, 1e-4, 0.5, 2, 6, 40, 1000) * self.rng.uniform(0.9, 1.1)
        )

    def share(self):
        return self.pick(0, 1e-12, 0.1, 0.5, 0.95, 1 - 1e-12)


@pytest.fixture
def draw(case):
    with mp.workdps(exact.DIGITS):
        yield Draw(case)


def agree(log_value, truth, tolerance):
    """Relative to the value if floating point holds it, and otherwise to its log."""
    __tracebackhide__ = True
    if mp.isinf(truth):
        assert log_value == truth
    else:
        error = float(abs(log_value - truth) / (abs(truth) if abs(truth) > 700 else 1))
        assert error <= tolerance, f"{log_value} for {float(truth)}"


def agree_on_belief(belief, levels, value, to_line, draw, tolerance):
    u, epsilon = to_line(value), draw.share()
    evidence, log_ratio, top = belief.evidence(value), levels.function(u), levels.top
    strength = levels.below_point(u)
    agree(evidence.log_ratio, log_ratio, tolerance)
    agree(evidence.log_strength, mp.log(strength), tolerance)
    agree(belief.log_max_ratio, top, tolerance)
    assert 0 <= evidence.strength <= 1

    bounds, ratio, e = belief.evidence_bounds(value, epsilon), mp.exp(log_ratio), mp.mpf(epsilon)
    slack = tolerance * (max(abs(top), abs(log_ratio)) if max(top, -log_ratio) > 700 else 1)
    if ratio:
        lower = log_ratio - mp.log(1 - e + e * mp.exp(top))
        assert abs(bounds.ratio.log_lower - lower) <= slack
        upper = ((1 - e) * strength + e * ratio) / (1 - e + e * ratio)
        agree(bounds.strength.log_upper, mp.log(upper), tolerance)
    breakdown = (ratio - 1) / mp.expm1(top) if ratio > 1 else 1 - ratio
    assert abs(belief.breakdown(value) - breakdown) <= slack / min(1, max(top, tolerance))

    gamma = draw.share()
    region = belief.credible_region(gamma)
    assert region.content == pytest.approx(gamma, abs=tolerance)
    # The plausible region must be the level set of a log ratio that is 0 to within the tolerance.
    least, most = (float(1 - levels.below(mp.mpf(side * tolerance))) for side in (1, -1))
    assert least - tolerance <= belief.plausible_region().content <= most + tolerance


def logit(p):
    return mp.log(p) - mp.log(1 - mp.mpf(p))


def tolerance_for(n, numerical=False):
    return 1e-6 if numerical or n > 1e6 else 1e-9


def normal_case(draw, closed):
    n, sd = draw.n(), draw.magnitude(1e-9, 1e9)
    prior_sd = sd * (draw.hyper() ** 0.5 if draw.pick(True, False) else draw.hyper())
    prior_mean = sd * draw.pick(0, 3, 1e9 if closed else 1e3)
    mean = prior_mean + draw.distance() * prior_sd
    levels, log_m, tail = exact.normal_location(n, mean, sd, prior_mean, prior_sd)
    centre, spread = levels.distribution.mode, mp.sqrt(levels.distribution.variance)
    value = draw.pick(mean, prior_mean, *(float(centre + spread * draw.distance()) for _ in "ab"))
    return rb.NormalLocation(n, mean, sd), prior_mean, prior_sd, levels, log_m, tail, value


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "numerical"])
def test_normal_location(draw, closed):
    model, prior_mean, prior_sd, levels, log_m, tail, value = normal_case(draw, closed)
    prior = (stats.norm if closed else lambda *p: stats.t(np.inf, *p))(prior_mean, prior_sd)
    tolerance = tolerance_for(model.n, not closed)
    check = model.check_prior(prior)
    agree(check.log_tail_probability, mp.log(tail), tolerance)
    agree(check.log_worst_case, levels.top, tolerance)
    q = model.mean + prior_sd * draw.distance(), prior_sd * draw.magnitude(1e-3, 1e3)
    log_q = exact.normal_location(model.n, model.mean, model.sd, *q)[1]
    agree(model.log_marginal_ratio(prior, stats.norm(*q)), log_q - log_m, tolerance)
    agree_on_belief(model.update(prior), levels, value, mp.mpf, draw, tolerance)


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "numerical"])
def test_bernoulli(draw, closed):
    n, a = draw.n(), draw.hyper()
    b = draw.pick(a, draw.hyper(), draw.hyper())
    if not closed:  # beyond this, SciPy's own beta density is too noisy
        a, b = min(a, 1e6), min(b, 1e6)
    typical = n * a / (a + b) + draw.distance() * (n * a * b * (a + b + n) / (a + b + 1)) ** 0.5 / (
        a + b
    )
    t = draw.pick(0, n, 1, int(draw.rng.integers(n + 1)), *[int(np.clip(typical, 0, n))] * 3)
    model, prior = rb.Bernoulli(n, t), stats.beta(a, b) if closed else NewBeta(a=a, b=b)
    (levels, log_m), tolerance = exact.bernoulli(n, t, a, b), tolerance_for(n, not closed)
    check = model.check_prior(prior)
    tail = mp.log(exact.beta_binomial_tail(n, t, a, b))
    if not closed and check.log_tail_probability > tail + tolerance:  # quadrature allows for ties
        most = mp.log(exact.beta_binomial_tail(n, t, a, b, tie=2e-10))
        tail = min(most, check.log_tail_probability)
    agree(check.log_tail_probability, tail, tolerance)
    agree(check.log_worst_case, levels.top, tolerance)
    q = draw.hyper(), draw.hyper()
    log_q = exact.bernoulli(n, t, *q)[1]
    agree(model.log_marginal_ratio(prior, stats.beta(*q)), log_q - log_m, tolerance)
    step = draw.distance() * (1 / (a + t + 1) + 1 / (b + n - t + 1)) ** 0.5
    near = float(1 / (1 + mp.exp(-levels.distribution.mode - np.clip(step, -30, 30))))
    value = draw.pick(0.0, 1.0, t / n, 0.5, near, near, near)

    agree_on_belief(model.update(prior), levels, value, logit, draw, tolerance)


def test_heavy_tailed_priors(draw):
    n, sd, df = draw.n(), draw.magnitude(1e-9, 1e9), draw.pick(0.5, 1, 3)
    scale, error = sd * draw.magnitude(1e-3, 1e6), sd / n**0.5
    mean = draw.distance() * draw.pick(scale, error)
    value = mean + error * draw.pick(0.1, -2, 9)
    prior, noise = (
        exact.Student(mp.mpf(df), 0, mp.mpf(scale) ** 2),
        exact.Normal(0, mp.mpf(error) ** 2),
    )
    points = [mp.mpf(mean) + k * mp.mpf(error) for k in range(-16, 17)]
    points += [side * min(scale, error) * mp.mpf(3) ** k for side in (-1, 1) for k in range(70)]

    def integral(function, *cuts):
        edges = sorted({0, *points, *cuts})
        parts = (
            exact.gauss(lambda u: mp.exp(prior.log_pdf(u)) * function(u), *p)
            for p in pairwise(edges)
        )
        return sum(parts)

    def likelihood(u):
        return mp.exp(noise.log_pdf(u - mean))

    reach, m = abs(mp.mpf(value) - mean), integral(likelihood)
    strength = (
        integral(lambda u: likelihood(u) * (abs(u - mean) > reach), mean - reach, mean + reach) / m
    )
    tail = 2 * integral(
        lambda u: mp.ncdf(max(min((u - abs(mean)) / error, 99), -99)), *(-p for p in points)
    )

    prior, model = stats.t(df, 0, scale), rb.NormalLocation(n, mean, sd)
    agree(model.check_prior(prior).log_tail_probability, mp.log(tail), 1e-6)
    resolved = error > 1e-9 * abs(mean)  # Model works on μ itself, which must resolve the peak
    for each in [model, rb.Model(lambda mu: -(((mu - mean) / error) ** 2) / 2)][: 1 + resolved]:
        evidence = each.update(prior).evidence(value)
        agree(evidence.log_ratio, mp.log(likelihood(mp.mpf(value)) / m), 1e-6)
        agree(evidence.log_strength, mp.log(strength), 1e-6)


def mixed(family, first, second, epsilon):
    """The parameters on the geometric path: natural parameters are interpolated."""
    (a0, b0), (a1, b1), rest = map(mp.mpf, first), map(mp.mpf, second), 1 - epsilon
    if family is stats.beta:
        return rest * a0 + epsilon * a1, rest * b0 + epsilon * b1
    precision = rest / b0**2 + epsilon / b1**2
    return (rest * a0 / b0**2 + epsilon * a1 / b1**2) / precision, precision**-0.5


@pytest.mark.parametrize("family", [stats.norm, stats.beta], ids=["normal", "beta"])
def test_paths_and_bins(draw, family):
    n = draw.n()
    if family is stats.norm:
        model, *first, _, _, _, value = normal_case(draw, closed=True)
        second = first[0] + draw.distance() * first[1], first[1] * draw.magnitude(1e-2, 1e2)
        data, solve, to_line = (model.n, model.mean, model.sd), exact.normal_location, mp.mpf
        width = min(first[1], model.sd / model.n**0.5)
    else:
        data = n, draw.pick(0, n, int(draw.rng.integers(n + 1)))
        model, first, second = rb.Bernoulli(*data), *((draw.hyper(), draw.hyper()) for _ in "ab")
        solve, to_line, width = exact.bernoulli, logit, (n + sum(first)) ** -0.5
        value = np.clip(
            (data[1] + first[0]) / (n + sum(first)) + draw.distance() * width, 1e-6, 1 - 1e-6
        )
    belief, u, tolerance = model.update(family(*first)), to_line(value), tolerance_for(model.n)
    (start, log_m, *_), (end, log_q, *_) = solve(*data, *first), solve(*data, *second)
    epsilon, rho = mp.mpf(draw.pick(draw.share(), 1)), mp.exp(log_q - log_m)

    linear = rb.LinearContamination(belief, family(*second))
    moved, growth = linear.at(float(epsilon)).evidence(value), 1 - epsilon + epsilon * rho
    strengths = start.below_point(u), end.below_point(u)
    agree(moved.log_ratio, start.function(u) - mp.log(growth), tolerance)
    strength = ((1 - epsilon) * strengths[0] + epsilon * rho * strengths[1]) / growth
    agree(moved.log_strength, mp.log(strength), tolerance)
    ratio = mp.exp(start.function(u))
    if max(ratio, 1) * max(rho, 1) < 1e250:
        slopes, size = linear.derivative(value), rho * max(strengths)
        assert abs(slopes.ratio - ratio * (1 - rho)) <= tolerance * ratio * (1 + rho) + 1e-300
        assert (
            abs(slopes.strength - rho * (strengths[1] - strengths[0])) <= tolerance * size + 1e-300
        )

    def along(epsilon):
        return solve(*data, *mixed(family, first, second, epsilon))[0]

    geometric = rb.GeometricContamination(belief, family(*second))
    moved = geometric.at(float(epsilon)).evidence(value)
    agree(moved.log_ratio, along(epsilon).function(u), tolerance)
    agree(moved.log_strength, mp.log(along(epsilon).below_point(u)), tolerance)
    if 1e-200 < ratio < 1e200:
        step = mp.mpf(10) ** -24
        slope = (along(step).function(u) - along(-step).function(u)) / (2 * step)
        assert geometric.derivative(value).ratio / ratio == pytest.approx(slope, 1e-6, 1e-6)

    delta = max(width * draw.magnitude(1e-3, 10), 1e-8 * abs(belief.u_ratio.locate(value)))
    ends = [mp.mpf(value) + side * mp.mpf(delta) / 2 for side in (-1, 1)]
    ends = [to_line(end if family is stats.norm else min(max(end, 0), 1)) for end in ends]
    a, b = map(mp.mpf, first)
    prior = exact.Normal(a, b**2) if family is stats.norm else exact.logit_beta(a, b)
    masses = [mp.log(each.mass(*ends)) for each in (start.distribution, prior)]
    binned = belief.evidence(value, delta)
    assert abs(binned.log_ratio - (masses[0] - masses[1])) <= 1e-6 * max(1, -masses[0] / 700)
    assert masses[0] * (1 + 1e-6) - 1e-6 <= binned.log_strength <= 0


@pytest.mark.parametrize("parameter", ["mean", "variance"])
def test_location_scale(draw, parameter):
    n, unit, tau2, shape = draw.n(2), draw.magnitude(1e-9, 1e9), draw.hyper(), draw.hyper()
    prior_mean, rate = unit * draw.pick(0, 3, 1e9), shape * unit**2
    wobble = draw.distance() * (2 / n + 1 / shape) ** 0.5
    variance = unit**2 * float(np.exp(np.clip(wobble, -14, 14)))
    mean = prior_mean + draw.distance() * unit * tau2**0.5
    model, prior = rb.NormalLocationScale(n, mean, variance), (prior_mean, tau2, shape, rate)
    truth, tolerance = exact.LocationScale(n, mean, variance, *prior), tolerance_for(n)
    prior = rb.NormalGamma(*prior)

    check = getattr(model.check_prior(prior), parameter)
    agree(check.log_tail_probability, mp.log(getattr(truth, f"{parameter}_tail")), tolerance)
    agree(check.log_worst_case, getattr(truth, f"log_{parameter}_worst"), tolerance)
    q = mean + unit * draw.distance(), draw.hyper(), 3.0, unit**2 * draw.hyper()
    log_rho = exact.LocationScale(n, mean, variance, *q).log_marginal - truth.log_marginal
    agree(model.log_marginal_ratio(prior, rb.NormalGamma(*q)), log_rho, tolerance)

    belief, levels = model.update(prior, parameter), getattr(truth, parameter)
    posterior, step = levels.distribution, draw.distance()
    if parameter == "mean":
        near = float(posterior.mode + step * mp.sqrt(posterior.breadth / posterior.df))
        value, to_line = draw.pick(prior_mean, belief.estimate, near, near), mp.mpf
    else:
        near = float(mp.exp(posterior.mode + np.clip(step / (shape + n / 2) ** 0.5, -10, 10)))
        value, to_line = draw.pick(unit**2, belief.estimate, near, near), mp.log
    agree_on_belief(belief, levels, value, to_line, draw, tolerance)

"""One suite for every route to a belief, and the numerical routes held to the closed forms."""

import pickle
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
from differences import finite_difference
from disguises import NewBeta
from matplotlib.figure import Figure
from recipe import Variance
from scipy import integrate, special, stats

import replicate as rb

PATHS = [rb.LinearContamination, rb.GeometricContamination]


def disguised_normal(mean, sd):
    """A normal prior that the library does not recognise, and so integrates numerically."""
    return stats.t(np.inf, mean, sd)


def normal_model(n, mean):
    return rb.Model(lambda mu: -n * (mu - mean) ** 2 / 2)


def bernoulli_model(n, t):
    return rb.Model(lambda p: special.xlogy(t, p) + special.xlog1py(n - t, -p), support=(0, 1))


@dataclass
class Route:
    model: Any
    prior: Any
    q: Any
    value: float
    options: tuple = ()

    def __post_init__(self):
        self.belief = self.model.update(self.prior, *self.options)

    def cells(self):
        """Many small cells of the space: their values, prior masses and posterior masses."""
        values = self.belief.grid()
        if self.belief.discrete:
            widths = 1.0
        else:
            low, high = values[0], values[-1]
            bounded = self.belief.u_ratio.coordinate.low > -np.inf
            low, high = (
                (
                    self.belief.u_ratio.coordinate.low,
                    min(4 * high, self.belief.u_ratio.coordinate.high),
                )
                if bounded
                else (low - 3, high + 3)
            )
            edges = np.linspace(low, high, 200_001)
            values, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        densities = self.belief.prior_density(values), self.belief.posterior_density(values)
        return values, *(density * widths for density in densities)


NORMAL, TRIALS = rb.NormalLocation(20, 0.2591, sd=1), rb.Bernoulli(20, 3)
SAMPLE, NORMAL_GAMMA = rb.NormalLocationScale(20, -0.1066, 0.9087), rb.NormalGamma(0, 1, 5, 5)
TWO_HUMPS = stats.Mixture([stats.Normal(mu=-1, sigma=0.3), stats.Normal(mu=1, sigma=0.5)])
HISTOGRAM = stats.rv_histogram(([2, 1, 0, 3], [-2, -0.5, 0.1, 0.4, 2]), density=False)
ROBUST = rb.Mixture([stats.beta(5, 20), stats.beta(1, 1)], [0.8, 0.2])
OUTLIERS = np.array([-4.0, -3.6, 0.5, 4.0, 4.3])
TABLE = np.array([[0.1, 0.3], [0.4, 0.8], [0.5, 0.2], [0.05, 0.6]])
ROUTES = {
    "normal": Route(NORMAL, stats.norm(0.5, 1), stats.norm(1, 2), 0),
    "normal, new-style prior": Route(NORMAL, stats.Normal(mu=0.5), stats.t(3), 0),
    "normal, Cauchy prior": Route(NORMAL, stats.cauchy(0, 0.707), stats.t(3, 1), 0),
    "normal, truncated prior": Route(NORMAL, stats.truncnorm(0, np.inf), stats.expon(), 0.6),
    "normal, mixture prior": Route(NORMAL, TWO_HUMPS, stats.norm(0, 2), 0),
    "Bernoulli": Route(TRIALS, stats.beta(5, 20), stats.beta(2, 2), 0.25),
    "Bernoulli, no successes": Route(rb.Bernoulli(20, 0), stats.beta(2, 3), stats.uniform(), 0.1),
    "Bernoulli, triangular prior": Route(TRIALS, stats.triang(0.3), stats.beta(2, 2), 0.25),
    "mean": Route(SAMPLE, NORMAL_GAMMA, rb.NormalGamma(1, 2, 2, 3), 0.2),
    "mean, two peaks": Route(
        rb.NormalLocationScale(2, 3.0, 0.01), rb.NormalGamma(0, 0.1, 2, 2), NORMAL_GAMMA, 1.0
    ),
    "variance": Route(SAMPLE, NORMAL_GAMMA, rb.NormalGamma(1, 2, 2, 3), 1.3, ("variance",)),
    "variance, marginal q": Route(SAMPLE, NORMAL_GAMMA, stats.lognorm(1), 1.3, ("variance",)),
    "Model, several modes": Route(
        rb.Model(lambda mu: -sum(np.log1p((x - mu) ** 2) for x in OUTLIERS)),
        stats.norm(0, 5),
        stats.t(4),
        2,
    ),
    "Model, maximum on the boundary": Route(
        rb.Model(lambda rate: -3 * rate, support=(0, np.inf)), stats.gamma(2), stats.expon(), 0.5
    ),
    "the recipe": Route(Variance(30, 1.4), stats.gamma(6, scale=0.2), stats.lognorm(0.5), 1.1),
    "correlation": Route(
        rb.Correlation(30, 0.4), stats.uniform(-1, 2), stats.beta(2, 2, -1, 2), 0.1
    ),
    "estimate": Route(rb.Estimate(2.1, 0.9, df=8), stats.norm(0, 2), stats.t(4, 1), 0),
    "estimate of a ratio": Route(
        rb.Estimate(0.8, 0.1, log=True), stats.lognorm(0.35), stats.gamma(9, scale=0.1), 1
    ),
    "normal, histogram prior": Route(NORMAL, HISTOGRAM, stats.norm(0, 2), 0.6),
    "Bernoulli, robust prior": Route(TRIALS, ROBUST, stats.beta(2, 2), 0.25),
    "t test": Route(rb.TTest(n=12, n2=9, t=1.9), stats.cauchy(0, 0.707), stats.t(3, 0.5), 0),
    "t test, one-sided": Route(rb.TTest(n=3, t=2.5), stats.halfnorm(), stats.expon(), 0.3),
    "Poisson": Route(rb.Poisson(9, 4), stats.gamma(3), stats.gamma(2, scale=2), 1.5),
    "Poisson, no events": Route(rb.Poisson(0, 2), stats.lognorm(0.7), stats.lognorm(1), 0.5),
    "finite": Route(rb.FiniteModel(TABLE[:, 0]), [0.1, 0.2, 0.3, 0.4], [0.4, 0.3, 0.2, 0.1], 1),
    "finite, nuisance": Route(
        rb.FiniteModel(TABLE), np.full((4, 2), 1 / 8), TABLE / TABLE.sum(), 2
    ),
}


@pytest.fixture(params=ROUTES)
def route(request):
    return ROUTES[request.param]


def test_the_prior_and_the_posterior_are_distributions(route):
    values, *masses = route.cells()
    for distribution, mass in zip(
        (route.belief.prior, route.belief.posterior), masses, strict=True
    ):
        low, high = distribution.icdf([0.3, 0.8])
        between = mass[(low < values) & (values <= high)].sum()
        assert distribution.cdf(high) - distribution.cdf(low) == pytest.approx(between, abs=2e-3)
        assert distribution.cdf(high) + distribution.ccdf(high) == pytest.approx(1, abs=1e-9)
        assert distribution.cdf(high) >= 0.8 - 1e-9
    assert route.belief.posterior.mean() == pytest.approx(values @ masses[1], abs=0.02)


def test_the_ratio_is_the_likelihood_over_the_predictive(route):
    if isinstance(model := route.model, rb.SamplingModel):
        given, t = model.sampling(route.value), model.observed
        predictive, check = model.predictive(route.prior), model.check_prior(route.prior)
        likelihood = given.pmf(t) if predictive.discrete else given.pdf(t)
        assert route.belief.ratio(route.value) == pytest.approx(likelihood / predictive.pdf(t))
        assert check.worst_case == pytest.approx(route.belief.worst_case)
        rival = model.update(route.q).ratio(route.value)
        expected = route.belief.ratio(route.value) / rival
        assert model.marginal_ratio(route.prior, route.q) == pytest.approx(expected)


def test_the_check_equals_a_sum_over_cells(route):
    if isinstance(model := route.model, rb.SamplingModel):
        predictive = model.predictive(route.prior)
        low, high = predictive.icdf([1e-9 if predictive.discrete else 0.02, 0.98])
        level = predictive.pdf(model.observed)
        if predictive.discrete:
            masses = predictive.pmf(np.arange(low, predictive.icdf(1 - 1e-9) + 1))
            assert predictive.mean() == pytest.approx(masses @ (low + np.arange(len(masses))), 1e-5)
            inside = masses[masses > level * (1 + 1e-9)].sum()
        else:
            values, step = np.linspace(low - 2, high + 2, 3001, retstep=True)
            heights = predictive.pdf(values)
            inside = heights[heights > level].sum() * step
        tail = model.check_prior(route.prior).tail_probability
        assert tail == pytest.approx(1 - inside, abs=1e-6 if predictive.discrete else 5e-3)


def test_the_report_repeats_the_belief(route):
    report = rb.assess(route.belief, hypothesis=route.value)
    assert report["ratio"] == pytest.approx(route.belief.ratio(route.value))
    checked = isinstance(route.model, (rb.SamplingModel, rb.NormalLocationScale))
    assert ("tail_probability" in report.to_dict()) == checked
    report.plot(Figure()).draw_without_rendering()


def test_results_are_values(route):
    again = route.model.update(route.prior, *route.options)
    results = [
        (belief, belief.evidence([route.value] * 2), belief.credible_region(), *other)
        for belief in (route.belief, again)
        for other in [[kind(belief, route.q).at(0.3) for kind in PATHS]]
    ]
    assert results[0] == results[1]
    assert route.belief != results[0][-1]
    assert route.belief.model == route.model
    if not isinstance(route.model, rb.Model):  # whose lambda is beyond pickle
        report = rb.assess(route.belief, hypothesis=route.value)
        assert pickle.loads(pickle.dumps((report, results[0]))) == (report, results[1])


def test_the_ratio_is_posterior_over_prior(route):
    belief, value = route.belief, route.value
    expected = belief.posterior_density(value) / belief.prior_density(value)
    assert belief.ratio(value) == pytest.approx(expected, rel=1e-10)
    assert belief.ratio(belief.estimate) == pytest.approx(belief.max_ratio, rel=1e-10)


def test_strength_and_regions_equal_sums_over_cells(route):
    belief, (values, prior, posterior) = route.belief, route.cells()
    ratios, close = belief.ratio(values), {"abs": 2e-3}
    assert posterior.sum() == pytest.approx(1, **close)
    assert ratios[prior > 0].max() <= belief.max_ratio * (1 + 1e-12)
    expected = posterior[ratios <= belief.ratio(route.value)].sum()
    assert belief.evidence(route.value).strength == pytest.approx(expected, **close)
    assert belief.plausible_region().content == pytest.approx(posterior[ratios > 1].sum(), **close)

    region = belief.credible_region(0.8)
    inside = np.isin(values, region.points)
    for low, high in region.intervals:
        inside |= (low <= values) & (values <= high)
    assert region.content >= 0.8 - 1e-10
    assert region.content == pytest.approx(posterior[inside].sum(), **close)
    assert ratios[inside].min() >= ratios[~inside & (prior > 0)].max()
    assert belief.estimate in region


def test_arrays_give_what_single_values_give(route):
    values = np.resize(route.belief.grid()[2::7], (3, 20))
    values = np.where(route.belief.prior_density(values) > 0, values, route.value)
    together = route.belief.evidence(values)
    for place in (0, 0), (1, 7), (2, 19):
        single = route.belief.evidence(values[place])
        assert together.log_ratio[place] == pytest.approx(single.log_ratio, rel=1e-9)
        assert together.log_strength[place] == pytest.approx(single.log_strength, abs=1e-8)


def test_the_breakdown_point_brings_a_bound_to_one(route):
    bounds = route.belief.evidence_bounds(
        route.value, min(route.belief.breakdown(route.value), 1 - 1e-16)
    )
    nearest = bounds.ratio.lower if route.belief.ratio(route.value) > 1 else bounds.ratio.upper
    assert nearest == pytest.approx(1, rel=1e-9)


def paths(route, kind, q):
    whole = isinstance(q, rb.NormalGamma) or np.ndim(q) > 1
    parts = ["both", "marginal", "conditional"] if whole else ["both"]
    return [kind(route.belief, q, part) for part in parts]


@pytest.mark.parametrize("kind", PATHS)
def test_derivatives_equal_finite_differences(route, kind):
    for path in paths(route, kind, route.q):
        derivative = path.derivative(route.value)
        expected = finite_difference(path, route.value, 1e-5)
        assert list(vars(derivative).values()) == pytest.approx(expected, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("kind", PATHS)
def test_derivatives_vanish_towards_the_prior_itself(route, kind):
    for path in paths(route, kind, route.prior):
        assert list(vars(path.derivative(route.value)).values()) == pytest.approx([0] * 3, abs=1e-9)


def test_a_marginal_contamination_stays_within_the_bounds(route):
    bounds = route.belief.evidence_bounds(route.value, 0.2)
    moved = rb.LinearContamination(route.belief, route.q, "marginal").at(0.2).evidence(route.value)
    assert bounds.ratio.lower <= moved.ratio <= bounds.ratio.upper
    assert bounds.strength.lower <= moved.strength <= bounds.strength.upper


@pytest.mark.parametrize("kind", PATHS)
@pytest.mark.parametrize("parameter", ["mean", "variance"])
def test_the_strength_has_a_corner_at_the_estimate(kind, parameter):
    belief = SAMPLE.update(NORMAL_GAMMA, parameter)
    path = kind(belief, rb.NormalGamma(1, 2, 2, 3))
    slope = (path.at(1e-3).evidence(belief.estimate).strength - 1) / 1e-3
    assert path.derivative(belief.estimate).strength == pytest.approx(slope, rel=0.01)


@pytest.mark.parametrize("delta", [0.01, 0.3, 2])
@pytest.mark.parametrize("name", ["normal", "normal, Cauchy prior", "Bernoulli", "variance"])
def test_binned_evidence_equals_listing_the_bins(name, delta):
    route = ROUTES[name]
    belief, reach = route.belief, int(8 / delta)
    edges = route.value + delta * (np.arange(-reach, reach + 2) - 0.5)
    edges = np.clip(
        edges, belief.u_ratio.coordinate.low + 1e-12, belief.u_ratio.coordinate.high - 1e-12
    )
    points = np.linspace(edges[:-1], edges[1:], 1 + 2 * int(400 * delta + 8))
    prior, posterior = (
        integrate.simpson(density(points), dx=1, axis=0) * (points[1] - points[0])
        for density in (belief.prior_density, belief.posterior_density)
    )
    ratios = posterior / np.maximum(prior, 1e-300)
    evidence = belief.evidence(route.value, delta=delta)
    assert evidence.ratio == pytest.approx(ratios[reach], rel=1e-6)
    assert evidence.strength == pytest.approx(posterior[ratios <= ratios[reach]].sum(), rel=1e-4)


def everything(model, prior, q, value):
    """Logs of positive results, so that an absolute tolerance is a relative one."""
    belief = model.update(prior)
    evidence, region = belief.evidence(value), belief.credible_region(0.95)
    ((low, high),) = region.intervals
    return [
        evidence.log_ratio,
        evidence.log_strength,
        belief.log_max_ratio,
        np.log(high - low),
        np.log(belief.plausible_region().content),
        belief.content_bounds(region, 0.1).log_lower,
        model.log_marginal_ratio(prior, q),
        rb.GeometricContamination(belief, q).at(0.3).log_ratio(value),
    ]


def hold_together(closed, function, conjugate, disguised, q, value, tolerance):
    expected = everything(closed, conjugate, q, value)
    for model in closed, function:
        assert everything(model, disguised, q, value) == pytest.approx(expected, abs=tolerance)
    tails = [closed.check_prior(prior).log_tail_probability for prior in (conjugate, disguised)]
    assert tails[1] == pytest.approx(tails[0], abs=tolerance)


@pytest.mark.parametrize(
    ("n", "mean", "tolerance"),
    [(20, 0.2591, 1e-8), (20, 4.0867, 1e-8)]
    + [(n, mean, 1e-6) for n in (1, 100, 10**5, 10**8) for mean in (0.9, 30.5)],
)
def test_the_numerical_routes_agree_with_the_normal_closed_form(n, mean, tolerance):
    value = 0 if n == 20 else mean - 2 / n**0.5
    models = rb.NormalLocation(n, mean, sd=1), normal_model(n, mean)
    priors = stats.norm(0.5, 1), disguised_normal(0.5, 1)
    hold_together(*models, *priors, stats.norm(1, 2), value, tolerance)


@pytest.mark.parametrize(
    ("n", "t", "a", "b", "tolerance"),
    [(20, 3, 5, 20, 1e-8), (20, 17, 5, 20, 1e-8), (1, 0, 5, 20, 1e-6), (1, 1, 0.5, 0.5, 1e-6)]
    + [(n, int(n * p), 400, 1600, 1e-6) for n in (100, 10**5, 10**8) for p in (0.21, 0.47)],
)
def test_the_numerical_routes_agree_with_the_beta_closed_form(n, t, a, b, tolerance):
    value = 0.25 if n <= 20 else t / n - 1 / n**0.5
    models = rb.Bernoulli(n, t), bernoulli_model(n, t)
    hold_together(*models, stats.beta(a, b), NewBeta(a=a, b=b), stats.beta(2, 2), value, tolerance)


@pytest.mark.parametrize("mean", [0.2591, 4.0867, 300])
def test_the_check_under_a_cauchy_prior_follows_the_voigt_profile(mean):
    def density(x):
        return special.voigt_profile(x, 20**-0.5, 0.707)

    check = rb.NormalLocation(20, mean, sd=1).check_prior(stats.cauchy(0, 0.707))
    tail = integrate.quad(lambda v: density(mean / v) * mean / v**2, 0, 1, epsabs=0, epsrel=1e-11)[
        0
    ]
    assert check.tail_probability == pytest.approx(2 * tail, rel=1e-8)
    assert check.worst_case == pytest.approx(stats.norm.pdf(0, 0, 20**-0.5) / density(mean))


def test_the_check_under_a_mixture_equals_a_sum_over_counts():
    shapes, weights, counts = [(30, 90), (200, 20), (0.5, 0.5)], [0.5, 0.3, 0.2], np.arange(401)
    prior = stats.Mixture([NewBeta(a=a, b=b) for a, b in shapes], weights=weights)
    masses = weights @ np.array([stats.betabinom.pmf(counts, 400, a, b) for a, b in shapes])
    expected = [masses[masses <= masses[t]].sum() for t in counts[::80]]
    check = rb.Bernoulli(400, counts[::80]).check_prior(prior)
    assert check.tail_probability == pytest.approx(expected, rel=1e-8)

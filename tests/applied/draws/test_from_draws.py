"""Beliefs from draws, held against exact beliefs about the same problems."""

import numpy as np
import pytest
from scipy import signal, special, stats

import replicate as rb

PRIOR = stats.norm(0.5, 1)


def normal(mean, size=(4, 1000), seed=0):
    """Posterior draws for a normal mean from 20 observations, and the exact belief."""
    draws = np.random.default_rng(seed).normal((20 * mean + 0.5) / 21, 21**-0.5, size)
    return draws, rb.NormalLocation(n=20, mean=mean, sd=1).update(PRIOR)


@pytest.fixture(scope="module")
def pair():
    draws, exact = normal(0.2591, size=40_000)
    return rb.from_draws(draws, PRIOR), exact


@pytest.fixture(scope="module")
def conflict():
    """17 of 20 under beta(5, 20): the ratio peaks at 0.85, past every draw."""
    return rb.from_draws(np.random.default_rng(0).beta(22, 23, 4000), stats.beta(5, 20))


@pytest.fixture(scope="module")
def two_modes():
    rng = np.random.default_rng(0)
    return rb.from_draws(rng.normal(rng.choice([-3, 3], 4000), 0.1), stats.norm(0, 3))


@pytest.mark.parametrize(
    "answer",
    [
        lambda belief: belief.ratio(np.array([0, 0.3, 0.6])),
        lambda belief: belief.evidence(0).strength,
        lambda belief: belief.evidence(0, delta=0.2).ratio,
        lambda belief: [belief.estimate, belief.max_ratio, belief.worst_case],
        lambda belief: belief.posterior_density(0.1),
        lambda belief: belief.credible_region(0.9).intervals[0],
        lambda belief: belief.plausible_region().content,
        lambda belief: belief.content_bounds([(0, 0.4)], 0.1).lower,
        lambda belief: belief.evidence_bounds(0, 0.1).ratio.lower,
        lambda belief: belief.evidence_bounds(0, 0.1).strength.upper,
        lambda belief: belief.breakdown(np.array([0, -0.3])),
    ],
)
def test_inferences_agree_with_the_closed_form(pair, answer):
    estimated, exact = map(answer, pair)
    assert estimated == pytest.approx(exact, rel=0.04)


@pytest.mark.parametrize("kind", [rb.LinearContamination, rb.GeometricContamination])
def test_contamination_agrees_with_the_closed_form(pair, kind):
    ours, exact = (kind(belief, stats.norm(1, 1)) for belief in pair)
    for epsilon in (0.3, 1):
        evidence = ours.at(epsilon).evidence(0)
        assert abs(evidence.log_ratio - exact.at(epsilon).log_ratio(0)) < 0.02
        assert 0 < evidence.log_ratio_error < 0.03
    slope = ours.derivative(0).ratio
    assert slope == pytest.approx(exact.derivative(0).ratio, rel=0.03)
    assert slope == pytest.approx((ours.at(1e-4).ratio(0) - pair[0].ratio(0)) / 1e-4, rel=1e-3)


def test_reweighting_reports_kishs_effective_sample_size():
    draws, q = normal(0.2591)[0], stats.norm(0.5, 0.1)
    belief, weights = rb.from_draws(draws, PRIOR), q.pdf(draws) / PRIOR.pdf(draws)
    share = rb.LinearContamination(belief, q).at(1).effective_sample_size
    share /= belief.effective_sample_size
    assert share == pytest.approx(weights.mean() ** 2 / (weights**2).mean(), rel=0.02)


@pytest.mark.parametrize("q", [stats.norm(1.1, 0.05), stats.norm(30, 0.1)])
def test_reweighting_to_a_prior_past_the_draws_is_refused(q):
    path = rb.LinearContamination(rb.from_draws(normal(0.2591)[0], PRIOR), q)
    for question in (lambda: path.at(1).ratio(0), lambda: path.derivative(0)):
        with pytest.raises(ArithmeticError, match="effective sample size"):
            question()


def test_a_mixture_that_hides_its_mass_past_the_draws_is_refused(conflict):
    with pytest.raises(ArithmeticError, match="effective sample size"):
        rb.LinearContamination(conflict, stats.beta(900, 100)).at(0.1).ratio(0.5)


def test_a_geometric_path_goes_as_far_as_the_draws_allow(conflict):
    path = rb.GeometricContamination(conflict, stats.uniform())
    exact = rb.Bernoulli(n=20, successes=17).update(stats.beta(4.6, 18.1))
    assert path.at(0.1).ratio(0.5) == pytest.approx(exact.ratio(0.5), rel=0.05)
    with pytest.raises(ArithmeticError, match="effective sample size"):
        path.at(0.95).ratio(0.5)


def test_a_maximum_beyond_the_draws_is_refused_but_the_evidence_is_not(conflict):
    exact = rb.Bernoulli(n=20, successes=17).update(stats.beta(5, 20)).evidence(0.4)
    assert conflict.evidence(0.4).ratio == pytest.approx(exact.ratio, rel=0.06)
    assert conflict.evidence(0.4).strength == pytest.approx(exact.strength, abs=0.02)
    for question in (
        lambda: conflict.estimate,
        lambda: conflict.max_ratio,
        lambda: conflict.worst_case,
        lambda: conflict.breakdown(0.4),
        lambda: conflict.evidence_bounds(0.4, 0.1),
        lambda: conflict.content_bounds([(0.4, 0.5)], 0.1),
        conflict.credible_region,
        conflict.plausible_region,
    ):
        with pytest.raises(ArithmeticError, match="beyond the draws"):
            question()


@pytest.mark.parametrize("method", ["ratio", "evidence", "posterior_density", "breakdown"])
def test_a_value_between_modes_is_refused(two_modes, method):
    for value in (0, [3, 0]):
        with pytest.raises(ArithmeticError, match="beyond the draws"):
            getattr(two_modes, method)(value)


def test_two_modes_give_two_intervals(two_modes):
    expected = [[-3.196, -2.804], [2.804, 3.196]]
    assert two_modes.credible_region().intervals == pytest.approx(np.array(expected), abs=0.03)


def test_a_boundary_is_answered_only_if_the_ratio_is_finite_and_positive_there():
    rng = np.random.default_rng(0)
    none, one = (rb.from_draws(rng.beta(1 + t, 31 - t, 4000), stats.uniform()) for t in (0, 1))
    assert none.ratio(0) == pytest.approx(31, rel=0.06)
    assert none.estimate == 0
    with pytest.raises(ArithmeticError, match="beyond the draws"):
        one.ratio(0)


def test_a_cauchy_prior_as_a_distribution_or_as_draws():
    rng, prior = np.random.default_rng(0), stats.cauchy(0, 0.707)
    proposals = rng.normal(0.2591, 20**-0.5, 5000)
    draws = proposals[rng.random(5000) < prior.pdf(proposals) / prior.pdf(0)]
    exact, drawn = (
        rb.from_draws(draws, each).evidence(0)
        for each in (prior, prior.rvs(4000, random_state=rng))
    )
    assert [exact.ratio, drawn.ratio] == pytest.approx([2.40909] * 2, rel=0.07)
    assert exact.log_ratio_error < drawn.log_ratio_error


@pytest.mark.parametrize(("shift", "unit"), [(0, 1e-9), (0, 1e9), (1e9, 1)])
def test_the_units_do_not_matter(shift, unit):
    draws = normal(0.2591)[0]
    moved = rb.from_draws(shift + unit * draws, stats.norm(shift + 0.5 * unit, unit))
    assert moved.ratio(shift) == pytest.approx(rb.from_draws(draws, PRIOR).ratio(0), rel=1e-3)
    assert moved.evidence(shift).strength == pytest.approx(0.2357, abs=0.02)
    assert moved.evidence(shift, delta=0.1 * unit).ratio == pytest.approx(2.42, rel=0.05)


def mixture(*parts, weights=None):
    prior = stats.Mixture(parts, weights=weights)
    return prior, prior.sample(10**5, rng=np.random.default_rng(1))


@pytest.mark.parametrize("as_draws", [False, True])
@pytest.mark.parametrize(
    ("prior", "sample"),
    [
        mixture(stats.Normal(sigma=0.003), stats.Normal(sigma=2), weights=[0.2, 0.8]),
        mixture(stats.Uniform(a=-1, b=0.2), stats.Uniform(a=-2, b=2), weights=[0.8, 0.2]),
        mixture(stats.Uniform(a=-1, b=0.1), stats.Uniform(a=0.3, b=2)),
        (stats.dgamma(0.2), stats.dgamma.rvs(0.2, size=10**5, random_state=1)),
    ],
    ids=["spike", "step", "gap", "pole"],
)
def test_a_sharp_feature_of_the_prior_leaves_no_mark_on_the_ratio(prior, sample, as_draws):
    likelihood, values = stats.norm(0.26, 0.22).pdf, np.array([0, 0.05, 0.4])
    weights = likelihood(sample)
    draws = np.random.default_rng(0).choice(sample, 4000, p=weights / weights.sum())
    evidence = rb.from_draws(draws, sample[:4000] if as_draws else prior).evidence(values)
    miss = evidence.log_ratio - np.log(likelihood(values) / weights.mean())
    assert (abs(miss) < 2.5 * evidence.log_ratio_error).all()
    assert (evidence.log_ratio_error < 0.2).all()


def test_prior_draws_over_forty_decades():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        belief = rb.from_draws(rng.gamma(0.1, 1 / 1.1, 4000), rng.gamma(0.1, 10, 4000))
        assert belief.evidence(0.01).ratio == pytest.approx(11**0.1 * np.exp(-0.01), rel=0.1)


def test_prior_draws_keep_the_ends_of_their_support():
    rng, model = np.random.default_rng(0), rb.Bernoulli(n=20, successes=0)
    belief = rb.from_draws(rng.beta(1, 21, 4000), rng.random(4000))
    ours, exact = (
        each.content_bounds(each.credible_region(0.9), 0.1).lower
        for each in (belief, model.update(stats.uniform()))
    )
    assert ours == pytest.approx(exact, abs=0.03)
    with pytest.raises(ValueError, match="within 0 to 1"):
        rb.LinearContamination(belief, stats.norm())


@pytest.mark.parametrize(
    "saved", [np.float32, lambda draws: draws.round(2), lambda draws: (draws * 40).round() / 40]
)
def test_draws_saved_to_few_digits(saved):
    draws, exact = normal(0.2591, size=10**5)
    values = np.linspace(0, 0.5, 101)
    ratios = rb.from_draws(saved(draws), PRIOR).ratio(values)
    assert ratios == pytest.approx(exact.ratio(values), rel=0.015)


def test_whole_numbers_too_many_to_count():
    rng = np.random.default_rng(0)
    draws, exact = rng.normal(5000, 300, 4000).astype(int), 20_000 * stats.norm.pdf(0, 0, 300)
    for prior in (stats.uniform(0, 20_000), rng.integers(20_000, size=4000)):
        assert rb.from_draws(draws, prior).max_ratio == pytest.approx(exact, rel=0.08)
    with pytest.raises(ArithmeticError, match="too thinly"):
        _ = rb.from_draws(draws, stats.randint(0, 20_000)).max_ratio


@pytest.mark.parametrize("rho", [0, 0.6])
def test_the_effective_sample_size_of_a_sticky_chain(rho):
    """Each step repeats the last with probability ρ, so a draw is worth (1 − ρ)/(1 + ρ)."""
    rng, sizes = np.random.default_rng(0), []
    for _ in range(30):
        draws = rng.normal(size=4000)[(rng.random(4000) >= rho).cumsum() - 1]
        sizes.append(rb.from_draws(draws, stats.norm(0, 3)).effective_sample_size)
    assert np.median(sizes) == pytest.approx(4000 * (1 - rho) / (1 + rho), rel=0.08)


def test_a_new_style_prior_bounded_above():
    prior = stats.truncate(stats.Normal(mu=0, sigma=1), ub=0)
    draws = -np.abs(np.random.default_rng(0).normal(0, 0.25, 4000))
    assert rb.from_draws(draws, prior).ratio(0) == pytest.approx(4, rel=0.06)


@pytest.mark.parametrize("rho", [0, 0.85])
def test_the_error_covers_the_truth_without_being_idle(rho):
    """A skewed posterior that none of the three-term shapes fits: gamma(3), a half-normal prior."""
    prior, scores = stats.halfnorm(0, 4), []
    values = np.array([0.5, 1, 1.5, 2.5, 4, 6])
    truth = stats.gamma.logpdf(values, 3) - prior.logpdf(values)
    for seed in range(60):
        noise = np.random.default_rng(seed).normal(size=(4, 1100))
        chains = signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], noise)[:, 100:]
        evidence = rb.from_draws(special.gammaincinv(3, special.ndtr(chains)), prior).evidence(
            values
        )
        scores.append((evidence.log_ratio - truth) / evidence.log_ratio_error)
    assert np.mean(np.abs(scores) < 1.96) >= 0.9
    assert np.std(scores) > 0.5


@pytest.mark.parametrize("form", ["frozen", "new", "listed", "draws"])
def test_a_discrete_quantity_agrees_with_the_finite_model(form):
    rng, points = np.random.default_rng(0), np.arange(5)
    likelihood, masses = np.array([0.1, 0.3, 0.9, 0.5, 0.2]), stats.binom.pmf(points, 4, 0.4)
    prior = {
        "frozen": stats.binom(4, 0.4),
        "new": stats.Binomial(n=4, p=0.4),
        "listed": stats.rv_discrete(values=(points, masses)),
        "draws": rng.binomial(4, 0.4, 40_000),
    }[form]
    draws = rng.choice(5, 20_000, p=masses * likelihood / (masses @ likelihood))
    belief, exact = rb.from_draws(draws, prior), rb.FiniteModel(likelihood).update(masses)
    evidence = belief.evidence(points)
    assert (abs(evidence.log_ratio - exact.log_ratio(points)) < 3 * evidence.log_ratio_error).all()
    assert evidence.strength == pytest.approx(exact.evidence(points).strength, abs=0.01)
    assert belief.credible_region(0.7).points == exact.credible_region(0.7).points
    assert belief.breakdown(3) == pytest.approx(exact.breakdown(3), abs=0.05)
    ours, theirs = (rb.LinearContamination(each, np.full(5, 0.2)) for each in (belief, exact))
    assert ours.at(0.5).ratio(2) == pytest.approx(theirs.at(0.5).ratio(2), rel=0.03)


def test_a_discrete_quantity_refuses_what_was_not_drawn():
    belief = rb.from_draws(np.random.default_rng(0).poisson(9, 4000), stats.poisson(3))
    assert belief.ratio(8) == pytest.approx(3**8 * np.exp(-6), rel=0.12)
    for question in (lambda: belief.ratio(0), lambda: belief.max_ratio, belief.credible_region):
        with pytest.raises(ArithmeticError, match="beyond the draws"):
            question()


DRAWS = normal(0.2591)[0].ravel()


@pytest.mark.parametrize(
    ("posterior", "prior", "message"),
    [
        (np.r_[DRAWS, np.nan], PRIOR, "posterior=nan"),
        (DRAWS, np.r_[DRAWS, np.inf], "prior=inf"),
        (DRAWS[:50], PRIOR, "too few draws"),
        (DRAWS, stats.expon(), "outside the prior's support"),
        (DRAWS, stats.poisson(3), "outside the prior's support"),
        (DRAWS, stats.rv_histogram(([1, 0, 1], [-2, 0, 0.3, 2]), density=True), "support"),
        (DRAWS.reshape(500, 8), PRIOR, "one quantity"),
        (DRAWS.reshape(4, 500, 2), PRIOR, "one quantity"),
        (np.ones(1000), PRIOR, "no density"),
        (np.maximum(DRAWS, 0.2), PRIOR, "no density"),
        (DRAWS, stats.norm([0, 1], 1), "one quantity"),
        (DRAWS, stats.gamma, "with its parameters"),
        (DRAWS, stats.norm(0, -1), "prior sd=-1 is not allowed"),
        (DRAWS, stats.t(-3), "invalid parameters"),
        (DRAWS, "normal", "prior='normal'"),
    ],
)
def test_bad_input_is_named(posterior, prior, message):
    with pytest.raises(ValueError, match=message):
        rb.from_draws(posterior, prior)


def test_prior_draws_must_reach_the_posterior():
    with pytest.raises(ArithmeticError, match="prior has no draws"):
        rb.from_draws(normal(4.0867)[0], PRIOR.rvs(1000, random_state=np.random.default_rng(0)))


def test_a_density_past_the_priors_draws_is_refused():
    belief = rb.from_draws(DRAWS, PRIOR.rvs(4000, random_state=0))
    assert belief.prior_density(2) == pytest.approx(PRIOR.pdf(2), rel=0.08)
    with pytest.raises(ArithmeticError, match="beyond the draws"):
        belief.prior_density(9)


def test_plots_show_what_the_draws_can_tell(pair, conflict, two_modes):
    from matplotlib.figure import Figure

    for belief in (pair[0], conflict, two_modes):
        values, heights = belief.plot(Figure().subplots()).child_axes[1].lines[0].get_data()
        assert belief.covers(values[np.isfinite(heights)]).all()
    path = rb.GeometricContamination(conflict, stats.uniform())
    assert 0 < path.plot(Figure().subplots(), value=0.5).lines[0].get_xdata()[-1] < 1

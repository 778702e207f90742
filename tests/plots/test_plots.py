"""What is drawn is what was computed, on any scale."""

import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import replicate as rb

MODEL, PRIOR = rb.NormalLocation(20, 0.2591, sd=1), stats.norm(0.5, 1)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def title(ax):
    return " ".join(ax.get_title("left").split())


def test_belief_curves(ax):
    assert MODEL.update(PRIOR).plot(ax) is ax
    upper, lower = ax.child_axes
    posterior = stats.norm((0.5 + 20 * 0.2591) / 21, 21**-0.5)
    x, ratio = lower.lines[0].get_data()
    np.testing.assert_allclose(upper.lines[0].get_ydata(), PRIOR.pdf(x))
    np.testing.assert_allclose(upper.lines[1].get_ydata(), posterior.pdf(x))
    np.testing.assert_allclose(ratio, posterior.pdf(x) / PRIOR.pdf(x), atol=1e-4)
    assert title(ax) == "The data support 0.2591 most, multiplying belief in it by 4.71"


def test_no_ratio_is_drawn_where_the_prior_has_no_belief(ax):
    rb.Bernoulli(20, 17).update(stats.uniform(0, 0.5)).plot(ax)
    x, ratio = ax.child_axes[1].lines[0].get_data()
    assert x[np.isfinite(ratio)].max() == pytest.approx(0.5, abs=0.002)


@pytest.mark.parametrize("successes", [0, 3, 9])
def test_the_marked_bars_add_up_to_the_tail(ax, successes):
    check = rb.Bernoulli(20, successes).check_prior(stats.beta(5, 20))
    tail = check.plot(ax).containers[1]
    assert sum(tail.datavalues) == pytest.approx(check.tail_probability)


@pytest.mark.parametrize("kind", [rb.LinearContamination, rb.GeometricContamination])
def test_a_path_and_its_tangent(ax, kind):
    path = kind(MODEL.update(PRIOR), stats.norm(1, 1))
    curve, tangent, _ = (line.get_xydata() for line in path.plot(ax, 0.0).lines)
    assert curve[-1, 1] == pytest.approx(MODEL.update(stats.norm(1, 1)).ratio(0))
    chord = (curve[1, 1] - curve[0, 1]) / curve[1, 0]
    assert tangent[1, 1] - tangent[0, 1] == pytest.approx(chord, rel=0.01)


def test_a_second_path_shares_the_scale_and_stays_in_view(ax):
    for q in (stats.norm(1, 1), stats.norm(4, 1)):
        rb.LinearContamination(MODEL.update(PRIOR), q).plot(ax, 0.0)
    end = ax.lines[3].get_ydata()[-1]
    assert end == pytest.approx(MODEL.update(q).ratio(0))
    assert end < ax.get_ylim()[1]


def test_a_users_name_is_not_read_as_mathematics(ax):
    name = r"$\nonsense$"
    draws = {"posterior": {name: np.random.default_rng(0).normal(0, 0.2, (2, 1000))}}
    rb.from_draws(draws, stats.norm(), name).plot(ax).figure.savefig(io.BytesIO(), format="svg")
    assert ax.get_xlabel() == name


@pytest.mark.parametrize(
    ("model", "prior", "hypothesis", "panels"),
    [
        (rb.NormalLocation(100, 299850, 80), stats.norm(299800, 100), 299792.458, 3),
        (rb.NormalLocation(20, 1000, sd=1), stats.norm(0, 1), 0, 3),
        (rb.Bernoulli(20, 0), stats.beta(0.5, 0.5), 0, 3),
        (rb.NormalLocationScale(20, 0.095, 23.96), rb.NormalGamma(0, 1, 5, 5), None, 3),
        (rb.TTest(n=10, t=4), stats.halfcauchy(), rb.Interval(low=0.2), 3),
        (rb.Poisson(0, 12), stats.gamma(3, scale=0.1), 0.1, 3),
        (rb.FiniteModel([0, 0.2, 0.3, 0.4]), [0.25] * 4, 0, 1),
    ],
)
def test_a_report_is_drawn_around_its_estimate(model, prior, hypothesis, panels):
    report = rb.assess(model, prior, hypothesis)
    figure = report.plot(Figure())
    figure.draw_without_rendering()
    assert len(figure.axes) == panels
    low, high = figure.axes[0].get_xlim()
    assert low <= report["estimate"] <= high


def test_the_region_is_marked_and_in_view(ax):
    rb.Bernoulli(307, 52).update(stats.beta(32, 468)).plot(ax)
    (band,) = ax.child_axes[1].patches
    ends = band.get_x(), band.get_x() + band.get_width()
    assert ends == pytest.approx((0.087, 0.281), abs=5e-4)
    assert ax.get_xlim()[0] < ends[0] < ends[1] < ax.get_xlim()[1]


def test_the_posterior_is_legible_under_a_vague_prior(ax):
    MODEL.update(stats.norm(0, 1e4)).plot(ax)
    assert np.ptp(ax.get_xlim()) < 13 * 20**-0.5


def test_both_sides_of_a_tail_are_shaded_and_nothing_between(ax):
    rb.NormalLocation(20, 4.0867, sd=1).check_prior(PRIOR).plot(ax)
    for shading in ax.collections:
        left, right = (path.vertices[:, 0] for path in shading.get_paths())
        assert (left.max(), right.min()) == pytest.approx((1 - 4.0867, 4.0867), abs=0.03)
        assert min(np.ptp(left), np.ptp(right)) > 0.2


def test_the_profile_of_the_variance_is_its_density():
    check = rb.NormalLocationScale(20, 0, 0.9).check_prior(rb.NormalGamma(0, 1, 5, 3)).variance
    values, logs = check.profile()
    np.testing.assert_allclose(logs, stats.f.logpdf(values, 19, 10, scale=3 / 5), atol=1e-9)


def test_a_path_names_its_rival(ax):
    rb.LinearContamination(MODEL.update(PRIOR), stats.norm(1, 2)).plot(ax, 0.0)
    assert ax.lines[0].get_label() == "Linear path to norm(1, 2)"


def test_the_width_curve(ax):
    rb.Widening(MODEL, PRIOR).plot(ax, 0.0)
    factors, heights = ax.lines[0].get_data()
    ratios = stats.norm.pdf(0.2591, 0, 0.05**0.5) / stats.norm.pdf(
        0.2591, 0.5, np.hypot(factors, 0.05**0.5)
    )
    np.testing.assert_allclose(10**heights, ratios)
    tipping = ax.lines[-1].get_xdata()[0]
    assert MODEL.update(stats.norm(0.5, tipping)).ratio(0) == pytest.approx(1)


def test_the_biases_are_drawn_against_the_size(ax):
    rb.sample_size(lambda n: rb.NormalLocation(n, sd=1), PRIOR, 0, 0.5).plot(ax)
    (sizes, against), (_, in_favour) = ax.lines[0].get_data(), ax.lines[2].get_data()
    bias = rb.NormalLocation(sizes[5], sd=1).bias(PRIOR, 0, 0.5)
    assert (against[5], in_favour[5]) == pytest.approx((bias.against, bias.in_favour))

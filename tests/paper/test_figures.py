"""What the figures plot, against plain formulas and the printed inputs."""

import math
import re

import numpy as np
import pytest
from matplotlib.path import Path
from scipy import stats

from replicate.paper import ROOT, drawing, figures, ledger, published

NUMBERS = published.read_numbers()


def line(ax, label):
    return next(each for each in ax.lines if each.get_label().startswith(label)).get_xydata().T


def covers(path, point):
    """Whether a filled shape, which may have holes, covers a point."""
    starts = np.flatnonzero(path.codes == Path.MOVETO)[1:] if len(path.vertices) else []
    return sum(Path(ring).contains_point(point) for ring in np.split(path.vertices, starts)) % 2


def example_1_ratio(mean, mu):
    return stats.norm.pdf(mean, mu, 20**-0.5) / stats.norm.pdf(mean, 0.5, 1.05**0.5)


@pytest.fixture
def drawn(monkeypatch):
    """Draw a figure of the report, and return its panel."""

    def draw(function):
        saved = []
        monkeypatch.setattr(drawing, "save", lambda figure, *_: saved.append(figure))
        function(ledger.build(), None)
        return saved[0].axes[0]

    return draw


@pytest.mark.parametrize("table", range(1, 10))
def test_a_ratio_map_has_each_cell_of_its_table_in_the_right_colour(ran, table):
    numbers = [number for number in NUMBERS if number.place == f"Table {table}"]
    part, data = numbers[0].part, numbers[0].data
    run = ran(part.notebook)
    panel = [data.items() <= sample.items() for sample in run.names["given"].samples].index(True)
    name = "_".join(filter(None, [part.notebook, part.factor, "ratios"]))
    ax = run.figures[name].axes[panel]
    (bands,) = ax.collections
    edges = [-np.inf, *bands.levels]
    assert line(ax, "Rivals").T.tolist() == [list(number.direction) for number in numbers]
    for number in numbers:
        power = math.log10(number.compute())
        (band,) = (i for i, path in enumerate(bands.get_paths()) if covers(path, number.direction))
        assert edges[band] - 0.05 < power < edges[band + 1] + 0.05  # the map is interpolated
        red, _, blue, _ = bands.get_facecolor()[band]
        assert (red > blue) == (edges[band] >= 0)


def test_the_thesis_has_the_worst_case_against_the_tail_probability(drawn):
    ax = drawn(figures.thesis)
    assert ax.get_xlabel().startswith("Tail probability")
    assert ax.get_ylabel().startswith("Worst case")
    tails, worst = line(ax, "Normal location")
    assert worst == pytest.approx(21**0.5 * np.exp(stats.norm.isf(tails / 2) ** 2 / 2))
    tails, worst = line(ax, "Location-scale: x̄")
    assert worst == pytest.approx(21**0.5 * (1 + stats.t.isf(tails / 2, 29) ** 2 / 29) ** 15)
    assert line(ax, "Bernoulli")[:, 17] == pytest.approx([6.213e-6, 46396.43], rel=1e-4)
    tails, worst = line(ax, "The paper's samples")
    assert (len(tails), tails[0], worst[0]) == pytest.approx((10, 0.8141, 4.711), rel=1e-4)


def test_a_variance_that_passes_the_check_can_have_a_worst_case_of_100(drawn):
    tails, worst = line(drawn(figures.thesis), "Location-scale: s²")
    first = np.argmax(tails > 0.05)
    s2, m = figures.VARIANCES[first], stats.f(19, 10)
    beyond = np.geomspace(1, 100, 100_000)
    tail = m.cdf(s2) + m.sf(beyond[np.argmax(m.pdf(beyond) <= m.pdf(s2))])
    expected = tail, stats.gamma.pdf(s2, 9.5, scale=s2 / 9.5) / m.pdf(s2)
    assert (tails[first], worst[first]) == pytest.approx(expected, rel=1e-3)
    assert worst[first] > 100


def test_the_ledger_has_a_mark_for_each_number(drawn):
    ax = drawn(figures.ledger)
    assert [len(line(ax, verdict).T) for verdict in ledger.VERDICTS] == [67, 11, 26]
    row = [label.get_text() for label in ax.get_yticklabels()].index("Table 2")
    assert [x for x, y in line(ax, "discrepancy").T if y == row] == [2, 3, 4]


@pytest.mark.parametrize(("panel", "mean", "factor"), [(0, 0.2591, "1.52"), (1, 4.0867, "234")])
def test_the_band_is_the_range_of_the_ratio(ran, panel, mean, factor):
    ax = ran("normal_location").figures["normal_location_range"].axes[panel]
    mu, powers = line(ax, "Under the prior")
    assert 10**powers == pytest.approx(example_1_ratio(mean, mu), rel=1e-9, abs=0)
    outline = ax.collections[0].get_paths()[0].vertices
    top = example_1_ratio(mean, mean)
    for x in mu[::40]:
        heights = 10 ** outline[outline[:, 0] == x, 1] / example_1_ratio(mean, x)
        assert (heights.min(), heights.max()) == pytest.approx((1 / (0.9 + 0.1 * top), 1 / 0.9))
    assert ax.get_title("left").endswith(f"a factor of {factor}")


def test_the_breakdown_points_and_their_shading(ran):
    ax = ran("normal_location").figures["normal_location_breakdown"].axes[1]
    mu, points = ax.lines[0].get_xydata().T
    ratio, top = example_1_ratio(4.0867, mu), example_1_ratio(4.0867, 4.0867)
    assert points == pytest.approx(np.where(ratio > 1, (ratio - 1) / (top - 1), 1 - ratio))
    paths = ax.collections[0].get_paths()
    shaded = [x for x in (2, 3.5, 4.0867, 4.7) if any(covers(path, (x, 0.5)) for path in paths)]
    assert shaded == [3.5, 4.7]


def test_the_first_figure_shades_the_strength_and_the_region(ran):
    upper, lower = ran("normal_location").figures["relative_belief"].axes
    areas = [np.trapezoid(*path.vertices.T[::-1]) for path in upper.collections[0].get_paths()]
    assert np.abs(areas).sum() == pytest.approx(0.2357, abs=0.004)
    mu, ratios = line(lower, "Posterior over prior")
    assert ratios == pytest.approx(example_1_ratio(0.2591, mu))
    (region,) = lower.patches
    low, high = region.get_x() + np.array([0, region.get_width()])
    assert np.diff(stats.norm.cdf([low, high], 5.682 / 21, 21**-0.5)) == pytest.approx(0.95)


def test_the_reversal_crosses_1_at_the_true_variance(ran):
    run = ran("location_scale")
    left, right = run.figures["location_scale_reversal"].axes
    for label, epsilon in ("The paper's prior", 0), ("With ε = 1e-6", 1e-6):
        variances, powers = line(left, label)
        assert 10**powers == pytest.approx(run.names["variance_ratio"](variances, epsilon), 1e-9, 0)
    weights, powers = right.lines[0].get_xydata().T
    assert 10**powers == pytest.approx(run.names["variance_ratio"](1, weights))


def test_the_geometric_strength_is_that_of_a_normal_compromise(ran):
    ax = ran("geometric_contamination").figures["geometric_strength"].axes[0]
    assert ax.get_ylim() == (0, 1)
    weights, strengths = line(ax, "Geometric")
    precision = (1 - weights) + weights / 2 + 20
    centre = ((1 - weights) * 0.5 + weights / 2 + 20 * 0.2591) / precision
    posterior = stats.norm(centre, precision**-0.5)
    assert strengths == pytest.approx(posterior.cdf(0) + posterior.sf(2 * 0.2591))


def test_no_set_with_the_estimate_lies_under_the_staircase(ran):
    (ax,) = ran("propositions").figures["propositions_regions"].axes
    (contents, widths), (steps, heights) = line(ax, "Sets with the"), line(ax, "Relative belief")
    assert len(contents) == 128
    assert all(widths >= heights[np.searchsorted(steps, contents)])


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("location_scale_mean_ratios", ""),
        ("location_scale_mean_range", "The panels differ in horizontal scale. "),
        ("normal_location_predictive", "The panels differ in horizontal scale. "),
    ],
)
def test_a_figure_says_when_its_panels_differ_in_scale(ran, name, note):
    figure = ran("_".join(name.split("_")[:2])).figures[name]
    assert figure.get_supxlabel() == note + drawing.CREDIT


def test_six_samples_make_a_grid(run):
    for figure in run("bernoulli", successes=[0, 3, 6, 9, 12, 20]).figures.values():
        assert figure.axes[0].get_gridspec().get_geometry() == (2, 3)


def test_rounding_in_a_position_leaves_the_file_as_it_was(tmp_path):
    def svg(left):
        with drawing.sheet("Title", (4, 3)) as sheet:
            sheet.add_axes((left, 0.2, 0.6, 0.6)).plot([0, 1], "o-")
            sheet.add_subplot(5, 1, 5)
            return drawing.save(sheet, tmp_path, "figure")

    assert svg(0.2) == svg(0.2 + 1e-14)
    for path in (ROOT / "figures").glob("*.svg"):
        assert not re.search(r'id="\w*[0-9a-f]{10}"', path.read_text(encoding="utf-8")), path.name


@pytest.mark.parametrize(
    ("panel", "size", "width", "band", "conflict"),
    [
        (0, 21, 1, 0, False),  # the paper's three sound samples are robust
        (1, 21, 1, 0, False),
        (2, 21, 1, 0, False),
        (0, 2000, 1, 1, False),  # √2001 · exp(z²/2) is 46
        (0, 2000, 50, 3, False),
        (0, 10_000, 0.05, 3, True),  # z is 4.7
        (1, 200, 80, 3, True),  # the prior is piled at 0 and 1
    ],
)
def test_the_map_of_robustness(ran, panel, size, width, band, conflict):
    bands, grey = ran("claims").figures["claims_robustness"].axes[panel].collections
    assert [i for i, path in enumerate(bands.get_paths()) if covers(path, (size, width))] == [band]
    assert covers(grey.get_paths()[0], (size, width)) == conflict


def test_the_bounds_hold_each_counts_worst_case(ran):
    (ax,) = ran("claims").figures["claims_bounds"].axes
    counts, worst = line(ax, "The worst case")
    assert worst == pytest.approx(
        stats.binom.pmf(counts, 20, counts / 20) / stats.betabinom.pmf(counts, 20, 5, 20)
    )
    outline = ax.collections[0].get_paths()[0].vertices
    assert np.unique(outline[outline[:, 0] == 17, 1]) == pytest.approx([39_086, 820_806], abs=1)

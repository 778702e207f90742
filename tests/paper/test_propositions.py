import inspect
import pkgutil
import re
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import definitions
import numpy as np
import pytest
from scipy import stats

import replicate as rb
from replicate import formulas
from replicate.paper import ROOT, published
from replicate.paper.verdicts import Case

REPORT = (ROOT / "docs" / "replication.md").read_text(encoding="utf-8")
WRONG = {  # (as printed, right); None where only the verdict is held
    "σ̃²": [(0.98891603448, 0.98719189655)],
    "δ(C)": [(0.16259711431, 0.10242587601), (0.32776287643, 0.09047663282)],
    "Proposition 7, continuous": [None, (0.0062951134593, 0.0014918543633)],
    "Proposition 7, discrete": [(0, 0.125)],
    "Proposition 8": [(0.31, 0.43), (0.073803444024, 0.057628474381)],
    "Second paper, Appendix A": [
        None,
        (-1.0625677056, 0.67960610781),
        (-1.2290205602, 0.21878246282),
    ],
    "Content of the region": [(0.9, 0.7)],
}
RIGHT = {
    "Lemma 1, upper": [79 / 106],
    "Lemma 1, lower": [9 / 14],
    "(6)": [2.4587008191],
    "Proposition 3": [0.5018321784],
    "Proposition 4": [0.0043146306101],
    "Proposition 5": [-0.088369459266],
    "Proposition 6": [0.025550894922],
    "(13)": [0.13554748089],
    "Second paper, Appendix B": [None, 0.0062869775736, 0.10808793656],
}


def close(value):
    return pytest.approx(value, rel=1e-9, abs=0)


@pytest.fixture
def cases(ran):
    """The cases of one formula, as the notebooks evaluate them."""
    verdicts = [ran(name).names["verdicts"] for name in ("propositions", "geometric_contamination")]
    found = [case for each in verdicts for case, _ in each.cases.values()]
    return lambda formula: [case for case in found if case.formula == formula]


@pytest.fixture
def every_set(ran):
    return ran("propositions").names["every_set"]


@pytest.mark.parametrize("formula", WRONG)
def test_wrong_as_printed(formula, cases):
    for case, expected in zip(cases(formula), WRONG[formula], strict=True):
        assert case.row("wrong")
        assert expected is None or (case.printed, case.library) == close(expected)


@pytest.mark.parametrize("formula", RIGHT)
def test_right_as_printed(formula, cases):
    for case, expected in zip(cases(formula), RIGHT[formula], strict=True):
        assert case.row("right")
        assert expected is None or (case.printed, case.library) == close((expected, expected))


def test_printed_proposition_7_is_positive_when_nothing_moves(cases):
    case = cases("Proposition 7, continuous")[0]
    assert case.printed > 1e-3
    assert (case.corrected, case.direct) == pytest.approx((0, 0), abs=1e-10)


def test_binning_leaves_the_strength_sensitive(cases):
    edges = np.r_[0, 0.25:60:0.5]
    rates = [5 + 19 * 0.9087 / 2 + 20 * (-0.1066 - mean) ** 2 / 42 for mean in (0, 1)]
    own, rival = (-np.diff(stats.invgamma.sf(edges, 15, scale=rate)) for rate in rates)
    ratios = own / -np.diff(stats.invgamma.sf(edges, 5, scale=5))
    lower = ratios <= ratios[np.searchsorted(edges, 2) - 1]
    rho = (rates[0] / rates[1]) ** 15
    (case,) = cases("Proposition 7, in bins")
    assert case.library == pytest.approx(rho * (rival - own)[lower].sum())


@pytest.mark.parametrize("seed", range(10))
def test_corrected_proposition_8_is_the_librarys_derivative(seed):
    rng = np.random.default_rng(seed)
    model, (prior, q) = rb.FiniteModel(rng.random((3, 2))), rng.dirichlet(np.ones(6), 2)
    prior, q = prior.reshape(3, 2), q.reshape(3, 2)
    belief, rho, w = (
        model.update(prior),
        model.marginal_ratio(prior, q),
        q[0].sum() / prior[0].sum(),
    )
    ratio, rival = belief.ratio(0), model.update(q).ratio(0)
    stated = ratio * (1 - rho) + w * (rho * rival - ratio)
    assert rb.LinearContamination(belief, q).derivative(0).ratio == close(stated)


def test_the_invariant_version_of_check_11():
    row = published.read_rows("published.csv")["example3.no-conflict.variance-tail"]
    assert f"that of s gives {definitions.value(row, power=0.5):.4f}" in REPORT


@pytest.fixture
def small_spaces(every_set):
    """Up to seven points of positive mass, in whole numbers so that ratios and contents tie."""
    rng, spaces = np.random.default_rng(2), []
    for size, epsilon, _ in product(range(2, 8), [0.01, 0.3, 0.9], range(4)):
        likelihood, prior = rng.integers(1, 7, (2, size))
        prior = prior / prior.sum()
        belief = rb.FiniteModel(likelihood).update(prior)
        spaces.append((belief, every_set(likelihood, prior, epsilon), epsilon))
    return spaces


@pytest.fixture
def regions(small_spaces):
    """Each credible region of each space, with its content and its δ."""
    return [
        (belief, sets, sets.content[points], sets.delta[points])
        for belief, sets, _ in small_spaces
        for points in {region(belief, gamma) for gamma in set(sets.content) - {0}}
    ]


def region(belief, gamma):
    return frozenset(belief.credible_region(gamma).points)


def least_delta(sets, low, high):
    return sets.delta[sets.content.between(low - 1e-12, high + 1e-12)].min()


def test_subsets_agree_with_exact_arithmetic(every_set):
    likelihood, prior, epsilon = [1, 5, 2], [Fraction(k, 6) for k in (3, 1, 2)], Fraction(1, 4)
    sets = every_set(np.array(likelihood), np.array(prior, float), float(epsilon))
    rivals = [q for q in product(range(5), repeat=3) if sum(q) == 4]  # mixed as well as pure
    joints = np.array(
        [((1 - epsilon) * np.array(prior) + epsilon * np.array(q) / 4) * likelihood for q in rivals]
    )
    for points in [*combinations(range(3), 1), *combinations(range(3), 2)]:
        contents, row = joints[:, points].sum(axis=1) / joints.sum(axis=1), frozenset(points)
        assert (sets.lower[row], sets.upper[row]) == close((min(contents), max(contents)))


def test_lemma_1_on_all_subsets(small_spaces):
    for belief, sets, epsilon in small_spaces:
        bounds = [belief.content_bounds(sorted(points), epsilon) for points in sets.index]
        assert [each.lower for each in bounds] == close(list(sets.lower))
        assert [each.upper for each in bounds] == close(list(sets.upper))
        assert list(sets.delta) == pytest.approx(list(sets.delta)[::-1])


def test_proposition_2_part_1(regions):
    for _, sets, content, delta in regions:
        assert delta == pytest.approx(least_delta(sets[sets.has_estimate], 0, content))


def test_proposition_2_part_2_is_a_bound_attained_at_exact_content(regions):
    exact = short = 0
    for belief, sets, content, _ in regions:
        least = least_delta(sets[sets.has_estimate.to_numpy()[::-1]], content, 1)
        if not np.isnan(least):
            named = region(belief, 1 - content)
            gap = least - sets.delta[named]
            assert gap > -1e-12
            if sets.content[named] == pytest.approx(1 - content):
                assert gap < 1e-12
                exact += 1
            short += gap > 1e-6
    assert exact
    assert short


def test_proposition_2_part_3_in_its_stronger_form(regions):
    for _, sets, content, delta in regions:
        if content >= 0.5:
            assert delta == pytest.approx(least_delta(sets, 1 - content, content))


def test_proposition_2_fails_without_its_conditions(cases):
    (no_prior_mass,) = cases("Proposition 2(i), least δ")
    (inexact_content,) = cases("Proposition 2(ii), least δ")
    assert no_prior_mass.printed > no_prior_mass.direct + 0.01
    assert inexact_content.printed < inexact_content.direct - 0.01


@pytest.mark.parametrize(
    ("change", "verdict", "complaint"),
    [
        ({"corrected": 1}, "wrong", "differs"),
        ({"library": 1}, "wrong", "differs"),
        ({}, "right", "does not hold"),
        ({"printed": 2}, "wrong", "does not hold"),
    ],
)
def test_a_wrong_correction_or_verdict_is_refused(change, verdict, complaint):
    case = Case("", "", printed=1, library=2, direct=2, corrected=2)
    with pytest.raises(AssertionError, match=complaint):
        replace(case, **change).row(verdict)


def test_the_report_marks_the_printed_value_under_its_verdict():
    without_links = re.sub("</?a.*?>", "", REPORT)
    sections = dict(part.split("\n", 1) for part in without_links.split("\n### ")[1:])
    assert "| **0.31** ✗ | 0.43 | 0.43 |" in sections["Wrong as printed"]
    assert "| 0.501832 | 0.501832 | 0.501832 |" in sections["Right as printed"]
    assert "| **0.9** ✗ | 0.7 | 0.7 |" in sections["Right under a condition"]
    assert "| **2.34** ✗ | 0.35 |" in sections["Table 5: s² = 23.9593"]
    assert "perhaps" not in sections["Demonstrated by a formula"]


@pytest.mark.parametrize("gamma", [0.3, 0.6, 0.9])
def test_the_range_of_a_credible_region_is_that_of_lemma_1(gamma):
    ratios = np.array([0.4, 0.8, 1.2, 1.6])
    belief = rb.FiniteModel(ratios).update([0.25] * 4)
    region = belief.credible_region(gamma)
    inside = np.isin(range(4), region.points)
    contents = (0.9 * region.content + 0.1 * ratios * inside) / (0.9 + 0.1 * ratios)  # each atom
    found = formulas.credible_region_range(region.content, 1.6, ratios[~inside].max(), 0.1)
    assert found == pytest.approx(np.ptp(contents))


def equation_rows():
    page = (ROOT / "docs" / "equations.md").read_text(encoding="utf-8")
    rows = [line.strip("| ").split(" | ") for line in page.splitlines() if line.startswith("| ")]
    return [row for row in rows if row[0] not in ("Result", "---")]


def test_the_map_lists_every_function():
    listed = {name for row in equation_rows() for name in re.findall(r"`formulas\.(\w+)`", row[2])}
    functions = inspect.getmembers(formulas, inspect.isfunction)
    assert listed == {
        name for name, f in functions if f.__module__ == formulas.__name__ and name[0] != "_"
    }


def test_the_map_lists_every_numbered_result():
    listed = {row[0] for row in equation_rows()}
    numbered = [f"({n})" for n in range(1, 15)] + [f"Proposition {n}" for n in range(1, 9)]
    assert {"Lemma 1", *numbered} <= listed


@pytest.mark.parametrize("row", equation_rows(), ids=lambda row: row[0])
def test_the_map_names_functions_and_tests_that_exist(row):
    functions, tests = re.findall(r"`(.+?)`", row[2]), re.findall(r"\[(\w+)\]\((.+?)\)", row[3])
    assert functions
    assert tests
    for name in functions:
        assert pkgutil.resolve_name(f"replicate.{name}")
    for name, file in tests:
        assert f"def {name}(" in (ROOT / "docs" / file).read_text(encoding="utf-8")

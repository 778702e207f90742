import pkgutil
import re
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy import integrate, optimize, stats

import replicate as rb
from replicate.paper import ROOT, direct, formulas, published, report

WRONG = {  # (as printed, right); None where only the verdict is held
    "predictive_scale": [(0.98891603448, 0.98719189655)],
    "region_delta": [(0.16259711431, 0.10242587601), (0.32776287643, 0.09047663282)],
    "proposition_7": [(0, 0.125), None, (0.0062951134593, 0.0014918543633)],
    "proposition_8": [(0.31, 0.43), (0.073803444024, 0.057628474381)],
    "appendix_a": [None, (-1.0625677056, 0.67960610781), (-1.2290205602, 0.21878246282)],
    "cut_off": [(0.9, 0.7)],
}
RIGHT = {
    "lemma_1": [79 / 106, 9 / 14],
    "marginal_prior": [2.4587008191, 0.5018321784, 0.0043146306101, -0.088369459266],
    "proposition_6": [0.025550894922],
    "equation_13": [0.13554748089],
    "appendix_b": [None, 0.0062869775736, 0.10808793656],
}


def close(value):
    return pytest.approx(value, rel=1e-9, abs=0)


@pytest.mark.parametrize("name", WRONG)
def test_wrong_as_printed(name):
    for row, expected in zip(getattr(formulas, name)(), WRONG[name], strict=True):
        assert not row.holds
        assert expected is None or (row.printed, row.corrected) == close(expected)


@pytest.mark.parametrize("name", RIGHT)
def test_right_as_printed(name):
    for row, expected in zip(getattr(formulas, name)(), RIGHT[name], strict=True):
        assert row.holds
        assert expected is None or (row.printed, row.corrected) == close((expected, expected))


def test_printed_proposition_7_is_positive_when_nothing_moves():
    row = formulas.proposition_7()[1]
    assert row.printed > 1e-3
    assert (row.corrected, row.direct) == pytest.approx((0, 0), abs=1e-10)


def test_binning_leaves_the_strength_sensitive():
    edges = np.r_[0, 0.25:60:0.5]
    priors = formulas.SAMPLE_PRIOR, formulas.MOVED_MEAN
    rates = [5 + 19 * 0.9087 / 2 + 20 * (-0.1066 - prior.mean) ** 2 / 42 for prior in priors]
    own, rival = (-np.diff(stats.invgamma.sf(edges, 15, scale=rate)) for rate in rates)
    ratios = own / -np.diff(stats.invgamma.sf(edges, 5, scale=5))
    lower = ratios <= ratios[np.searchsorted(edges, 2) - 1]
    rho = (rates[0] / rates[1]) ** 15
    assert formulas.binned_slope(0.5) == pytest.approx(rho * (rival - own)[lower].sum())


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
    def density(s):
        return 2 * s * stats.f.pdf(s**2, 19, 10)

    observed = 0.9087**0.5
    other = optimize.brentq(lambda s: density(s) - density(observed), 0.1, 0.99 * observed)
    tail = 1 - integrate.quad(density, other, observed)[0]
    claim = next(c for c in published.read_claims() if c.id == "example3.no-conflict.variance-tail")
    assert round(tail, 4) == 0.9271
    assert report.tail_by_sd(claim) == close(tail)


def small_spaces():
    """Up to seven points of positive mass, in whole numbers so that ratios and contents tie."""
    rng = np.random.default_rng(2)
    for size, epsilon, _ in product(range(2, 8), [0.01, 0.3, 0.9], range(4)):
        likelihood, prior = rng.integers(1, 7, (2, size))
        prior = prior / prior.sum()
        yield (
            rb.FiniteModel(likelihood).update(prior),
            direct.Subsets(likelihood, prior, epsilon),
            epsilon,
        )


def regions():
    """Each credible region of each space, with its content and its δ."""
    for belief, sets, _ in small_spaces():
        found = {belief.credible_region(gamma) for gamma in np.unique(sets.content[1:].clip(0, 1))}
        for region in found:
            yield belief, sets, region.content, sets.delta[sets.row(region.points)]


def test_subsets_agree_with_exact_arithmetic():
    likelihood, prior, epsilon = [1, 5, 2], [Fraction(k, 6) for k in (3, 1, 2)], Fraction(1, 4)
    sets = direct.Subsets(likelihood, np.array(prior, float), float(epsilon))
    rivals = [q for q in product(range(5), repeat=3) if sum(q) == 4]  # mixed as well as pure
    joints = np.array(
        [((1 - epsilon) * np.array(prior) + epsilon * np.array(q) / 4) * likelihood for q in rivals]
    )
    for points in [*combinations(range(3), 1), *combinations(range(3), 2)]:
        contents, row = joints[:, points].sum(axis=1) / joints.sum(axis=1), sets.row(points)
        assert (sets.lower[row], sets.upper[row]) == close((min(contents), max(contents)))


def test_lemma_1_on_all_subsets():
    for belief, sets, epsilon in small_spaces():
        bounds = [belief.content_bounds(np.flatnonzero(each), epsilon) for each in sets.members]
        assert [each.lower for each in bounds] == close(sets.lower)
        assert [each.upper for each in bounds] == close(sets.upper)
        assert sets.delta == pytest.approx(sets.delta[::-1])


def test_proposition_2_part_1():
    for _, sets, content, delta in regions():
        least = sets.delta[sets.has_estimate & sets.between(0, content)].min()
        assert delta == pytest.approx(least)


def test_proposition_2_part_2_is_a_bound_attained_at_exact_content():
    exact = short = 0
    for belief, sets, content, _ in regions():
        allowed = sets.delta[sets.has_estimate[::-1] & sets.between(content, 1)]
        if allowed.size:
            named = belief.credible_region(1 - content)
            gap = allowed.min() - sets.delta[sets.row(named.points)]
            assert gap > -1e-12
            if named.content == pytest.approx(1 - content):
                assert gap < 1e-12
                exact += 1
            short += gap > 1e-6
    assert exact
    assert short


def test_proposition_2_part_3_in_its_stronger_form():
    for _, sets, content, delta in regions():
        if content >= 0.5:
            assert delta == pytest.approx(sets.delta[sets.between(1 - content, content)].min())


def test_proposition_2_fails_without_its_conditions():
    no_prior_mass, inexact_content = formulas.proposition_2()
    assert no_prior_mass.printed > no_prior_mass.direct + 0.01
    assert inexact_content.printed < inexact_content.direct - 0.01


def test_a_wrong_correction_or_verdict_is_refused():
    (row,) = formulas.predictive_scale()
    with pytest.raises(ArithmeticError, match="differ"):
        replace(row, corrected=row.printed)
    with pytest.raises(ArithmeticError, match="wrong verdict"):
        formulas.table([row], holds=True)


def test_report_puts_each_formula_under_its_verdict():
    opening, wrong, right, conditional = formulas.report_section().split("\n### ")
    assert opening.startswith("## The formulas")
    assert "| **0.31** ✗ | 0.43 | 0.43 |" in wrong
    assert "| 0.501832 | 0.501832 | 0.501832 |" in right
    assert "| **0.9** ✗ | 0.7 | 0.7 |" in conditional


def equation_rows():
    page = (ROOT / "docs" / "equations.md").read_text(encoding="utf-8")
    rows = [line.strip("| ").split(" | ") for line in page.splitlines() if line.startswith("| ")]
    return [row for row in rows if row[0] not in ("Result", "---")]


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

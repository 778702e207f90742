"""What we take from SciPy without its promise. A failure here names what a release has changed."""

from scipy import stats

from replicate.core.distributions import scipy_internals

NORMAL = stats.Normal(mu=1, sigma=2)


def test_one_class_holds_every_frozen_distribution():
    assert isinstance(stats.beta(1, 2), scipy_internals.FROZEN)
    assert isinstance(stats.poisson(1), scipy_internals.FROZEN)
    assert not isinstance(NORMAL, scipy_internals.FROZEN)


def test_two_classes_part_the_new_style_distributions():
    kinds = scipy_internals.NEW_CONTINUOUS, scipy_internals.NEW_DISCRETE
    count = stats.make_distribution(stats.poisson)(mu=1)
    assert [isinstance(NORMAL, kind) for kind in kinds] == [True, False]
    assert [isinstance(count, kind) for kind in kinds] == [False, True]


def test_a_transformed_distribution_keeps_the_original():
    for transformed in 2 * NORMAL + 1, stats.truncate(NORMAL, 0), stats.exp(NORMAL):
        original = scipy_internals.before_transforming(transformed)
        assert (original.mu, original.sigma) == (1, 2)


def test_exp_can_be_told_from_other_transformations():
    assert scipy_internals.is_exponentiated(stats.exp(NORMAL))
    assert not scipy_internals.is_exponentiated(NORMAL**3)


def test_a_made_distribution_keeps_its_family_and_its_parameters():
    made = stats.make_distribution(stats.beta)(a=2, b=3)
    assert scipy_internals.borrowed_family(made).name == "beta"
    assert scipy_internals.parameters(made) == {"a": 2, "b": 3}

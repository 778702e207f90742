"""The containers of each sampler give what their arrays give."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import signal, stats

import replicate as rb

with warnings.catch_warnings(action="ignore"):  # it announces its next version
    import arviz

RNG = np.random.default_rng(0)
PRIOR = stats.norm(0, 2)


def group(sd):
    variables = {
        "mu": (("chain", "draw"), RNG.normal(0, sd, (2, 1000))),
        "theta": (("chain", "draw", "school"), RNG.normal([0, 0.5], sd, (2, 1000, 2))),
    }
    return xr.Dataset(variables, coords={"school": ["Choate", "St. Paul's"]})


GROUPS = {"posterior": group(0.5), "prior": group(2)}


@pytest.fixture(params=["DataTree", "InferenceData"])
def fit(request):
    if request.param == "DataTree":
        return xr.DataTree.from_dict(GROUPS)
    if not arviz.__version__.startswith("0."):
        pytest.skip("ArviZ 1 has only the DataTree")
    return arviz.InferenceData(**GROUPS)


def test_a_scalar(fit):
    posterior, prior = (each["mu"].to_numpy() for each in GROUPS.values())
    belief = rb.from_draws(fit, PRIOR, "mu")
    assert belief.parameter == "mu"
    assert belief.ratio(0) == rb.from_draws(posterior, PRIOR).ratio(0)
    assert rb.from_draws(fit, fit, "mu").ratio(0) == rb.from_draws(posterior, prior).ratio(0)


def test_a_vector_is_never_pooled(fit):
    posterior, prior = (each["theta"].to_numpy()[..., 1] for each in GROUPS.values())
    expected, name = rb.from_draws(posterior, prior).ratio(0), "theta[St. Paul's]"
    beliefs = rb.from_draws(fit, fit, "theta")
    assert list(beliefs) == ["theta[Choate]", name]
    assert beliefs[name].ratio(0) == expected
    assert rb.from_draws(fit, fit, name).ratio(0) == expected
    assert rb.from_draws(fit, prior, name).ratio(0) == expected


def test_labelled_arrays_are_read_by_their_dimensions():
    mu = GROUPS["posterior"]["mu"]
    expected = rb.from_draws(mu.to_numpy(), PRIOR).ratio(0)
    for source in (mu.T, mu.stack(sample=["chain", "draw"]), mu.to_series()):
        assert rb.from_draws(source, PRIOR).ratio(0) == expected
    assert len(rb.from_draws(GROUPS["posterior"]["theta"], PRIOR)) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [(None, "mu, theta"), ("nu", "mu, theta"), ("theta[0]", "Choate"), ("mu[0]", "'mu'")],
)
def test_a_wrong_name_gets_the_right_ones(fit, name, message):
    with pytest.raises(ValueError, match=message):
        rb.from_draws(fit, PRIOR, name)


@pytest.mark.parametrize(("held", "missing"), [("posterior", "prior"), ("prior", "posterior")])
def test_a_missing_group_is_named(held, missing):
    fit = xr.DataTree.from_dict({held: GROUPS[held]})
    with pytest.raises(ValueError, match=f"no group '{missing}'"):
        rb.from_draws(fit, fit, "mu")


def test_neither_arviz_nor_xarray_is_imported():
    code = "import sys, replicate; print({'arviz', 'xarray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_fit_as_its_own_prior_gives_every_variable(fit):
    assert list(rb.from_draws(fit, fit)) == ["mu", "theta[Choate]", "theta[St. Paul's]"]
    priors = {"theta[Choate]": PRIOR, "theta": stats.norm(0.5, 2)}
    beliefs = rb.from_draws(fit, priors, "theta")
    assert [each.prior.mean() for each in beliefs.values()] == pytest.approx([0, 0.5])


STICKY = signal.lfilter([0.3], [1, -0.8], RNG.normal(size=(4, 1000, 3)), axis=1) + np.arange(3)
LABELLED = xr.DataArray(
    STICKY, {"chain": range(4), "draw": range(1000)}, ["chain", "draw", "th_dim_0"], "th"
)
SHUFFLE = RNG.permutation(4000)
STAN = pd.DataFrame(
    {"chain__": np.arange(4000) // 1000 + 1.0, "iter__": np.arange(4000) % 1000 + 1.0}
    | {"draw__": np.arange(4000) + 1.0, "lp__": 0.0}
    | {f"th[{i + 1}]": STICKY[..., i].ravel() for i in range(3)}
)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        pytest.param({"th": STICKY}, "th[1]", id="NumPyro, grouped by chain"),
        pytest.param(LABELLED.to_dataset(), "th[1]", id="draws_xr"),
        pytest.param(LABELLED.stack(sample=["draw", "chain"]), "th[1]", id="stacked by draw"),
        pytest.param(LABELLED.stack(s=["chain", "draw"]).isel(s=SHUFFLE), "th[1]", id="shuffled"),
        pytest.param(STAN, "th[2]", id="draws_pd"),
        pytest.param(STAN.iloc[SHUFFLE], "th[2]", id="a shuffled DataFrame"),
        pytest.param(LABELLED[..., 1].to_dataframe().iloc[SHUFFLE], "th", id="a MultiIndex"),
    ],
)
def test_labels_restore_the_chains(source, name):
    ours, expected = rb.from_draws(source, PRIOR, name), rb.from_draws(STICKY[..., 1], PRIOR)
    assert ours.evidence(1) == expected.evidence(1)
    assert (ours.r_hat, ours.effective_sample_size) == (
        expected.r_hat,
        expected.effective_sample_size,
    )


@pytest.mark.parametrize("size", [4000, 3001])
def test_extracted_draws_are_put_back_in_order(size):
    fit = xr.DataTree.from_dict({"posterior": LABELLED.to_dataset()})
    if arviz.__version__.startswith("0."):
        fit = arviz.InferenceData(posterior=LABELLED.to_dataset())
    ours = rb.from_draws(arviz.extract(fit, num_samples=size), PRIOR, "th[1]")
    expected = rb.from_draws(fit, PRIOR, "th[1]").effective_sample_size
    assert ours.effective_sample_size == pytest.approx(expected, rel=0.2)


def test_draws_by_elements_as_numpyro_and_cmdstanpy_give_them():
    flat = STICKY.reshape(4000, 3)
    expected = rb.from_draws(flat[:, 1], PRIOR).evidence(1)
    for source, name in (
        ({"th": flat}, "th[1]"),
        (flat, "th[1]"),
        ({"th": flat[:, None]}, "th[0,1]"),
        (pd.DataFrame(flat, columns=list("abc")), "b"),
    ):
        assert rb.from_draws(source, PRIOR, name).evidence(1) == expected
    assert list(rb.from_draws({"th": flat}, PRIOR, "th")) == ["th[0]", "th[1]", "th[2]"]
    assert list(rb.from_draws(STAN, PRIOR, "th")) == ["th[1]", "th[2]", "th[3]"]


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        ({"th": STICKY.reshape(4000, 3).T}, "th[2]", "no element"),
        ({"th": STICKY[..., 0]}, "th[99]", "no element"),
        (STICKY[..., 0].ravel(), "th[99]", "no element"),
        ({"th": STICKY}, "th[3]", "no element"),
        ({"th": STICKY[0, :100]}, "th[0]", "too few draws"),
        (STAN, "th[0]", r"like 'th\[1\]'"),
        (LABELLED.to_dataframe(), "th", "its own column"),
    ],
)
def test_an_index_is_never_ignored(source, name, message):
    with pytest.raises(ValueError, match=message):
        rb.from_draws(source, PRIOR, name)

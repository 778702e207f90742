"""Both of ArviZ's containers give what their arrays give."""

import subprocess
import sys
import warnings

import numpy as np
import pytest
import xarray as xr
from scipy import stats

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

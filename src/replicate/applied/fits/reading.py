"""A fit's coefficients by name, and the scale that they are on."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from replicate.core.numerics.arrays import Array, Flags, quiet


@dataclass(frozen=True)
class Coefficients:
    """Every parameter of a fit, in the order of its `params`.

    `is_spread` marks a variance or a dispersion, which is no coefficient.
    """

    names: list[str]
    values: Array
    errors: Array
    df: float
    is_spread: Flags


def is_kind(thing: object, *kinds: str) -> bool:
    """Whether it is of one of statsmodels' classes, which need not be imported to tell."""
    return any(kind.__name__ in kinds for kind in type(thing).__mro__)


@quiet
def coefficients(fit: Any) -> Coefficients:
    if not (hasattr(fit, "params") and hasattr(fit, "model") and "bse" in dir(fit)):
        raise ValueError(
            f"fit={fit!r:.60} is not a statsmodels result with standard errors: give model.fit(), "
            "or after a lasso fit_regularized(refit=True)"
        )
    if np.ndim(fit.params) != 1:
        raise ValueError("the fit has several equations: give each coefficient to rb.Estimate")
    try:
        errors = np.asarray(fit.bse, dtype=float)
    except (AttributeError, TypeError, ValueError) as error:
        raise ValueError(
            f"the fit has no standard errors ({error}): fit it again, without remove_data()"
        ) from None
    names = _names(fit)
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"the fit has two parameters named {twice[0]!r}: rename a column")
    df = np.inf
    if getattr(fit, "use_t", False):
        df = getattr(fit, "df_resid_inference", fit.df_resid)
    values = np.asarray(fit.params, dtype=float)
    return Coefficients(names, values, errors, float(df), _is_spread(fit, names))


def _names(fit: Any) -> list[str]:
    """The names that statsmodels keeps beside `params`, which need not be the columns of `exog`."""
    if hasattr(fit.params, "index"):
        return [str(name) for name in fit.params.index]
    names = getattr(getattr(fit.model, "data", None), "param_names", None)
    if names is None or len(names) != len(fit.params):
        raise ValueError("the fit does not name each parameter: fit it on a pandas DataFrame")
    return [str(name) for name in names]


def _is_spread(fit: Any, names: list[str]) -> Flags:
    places = np.arange(len(names))
    if is_kind(fit.model, "MixedLM"):
        return places >= int(fit.model.k_fe)
    if is_kind(fit.model, "MLEModel", "MarkovSwitching"):
        return np.array([name.startswith("sigma2") for name in names])
    dispersed = is_kind(fit.model, "CountModel") and getattr(fit.model, "k_extra", 0) > 0
    return np.array([dispersed and name in ("alpha", "zm_alpha") for name in names])


def ratio_name(fit: Any) -> str:
    """What the exponential of a coefficient is, or "" if its coefficients are not logs."""
    model, family = fit.model, getattr(fit.model, "family", None)
    link = type(getattr(family, "link", None)).__name__.lower()
    if is_kind(model, "PHReg"):
        return "hazard ratio"
    ordered = is_kind(model, "OrderedModel") and model.distr.name == "logistic"
    if is_kind(model, "Logit", "ConditionalLogit") or link == "logit" or ordered:
        return "odds ratio"
    if is_kind(model, "GenericZeroInflated", "HurdleCountModel"):  # their two parts differ
        return "ratio"
    if is_kind(model, "CountModel", "ConditionalPoisson"):
        return "rate ratio"
    if link == "log":
        counts = is_kind(family, "Poisson", "NegativeBinomial")
        return "rate ratio" if counts else "risk ratio" if is_kind(family, "Binomial") else "ratio"
    return ""

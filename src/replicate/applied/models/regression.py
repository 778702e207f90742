"""Beliefs about the coefficients of a statsmodels fit, each from its estimate and its error."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from replicate.applied.models.estimate import Estimate
from replicate.core.inference.belief import Belief
from replicate.core.numerics.arrays import quiet


def from_fit(fit: object, prior: object, var_name: str | None = None) -> Belief | dict[str, Belief]:
    """The `Belief` about each coefficient of a regression, with no sampler.

    Each coefficient is an `Estimate`, with the fit's own standard error, robust or not, and with t
    or z as the fit has it. For least squares that is exact, under flat priors on the other
    coefficients and on log σ. For any other fit it is Wald's approximation.

    Parameters
    ----------
    fit
        The result of a statsmodels model's `fit()`.
    prior : distribution or dict
        One for every coefficient, or a dict of them by name, on the scale of `fit.params`.
    var_name : str, optional
        One coefficient. By default, all that `prior` covers.

    Returns
    -------
    Belief or dict of Belief
        One if `var_name` is given, and otherwise a dict of them by name.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> data = sm.datasets.stackloss.load_pandas()
    >>> fit = sm.OLS(data.endog, sm.add_constant(data.exog)).fit()
    >>> round(rb.from_fit(fit, stats.norm(0, 1), "ACIDCONC").ratio(0), 2)
    3.97
    """
    estimates = _estimates(fit)
    priors = prior if isinstance(prior, Mapping) else dict.fromkeys(estimates, prior)
    for name in priors if var_name is None else [var_name]:
        if name not in estimates or name not in priors:
            known = ", ".join(each for each in estimates if var_name is None or each in priors)
            raise ValueError(
                f"{name!r} is not a coefficient with a prior: give one of {known:.200}"
            )
    if var_name is not None:
        return estimates[var_name].update(priors[var_name])
    return {name: estimates[name].update(each) for name, each in priors.items()}


def _estimates(fit: Any) -> dict[str, Estimate]:
    """Each coefficient by name. A variance or another further parameter is left out."""
    if not all(hasattr(fit, name) for name in ("params", "bse", "model", "use_t")):
        raise ValueError(f"fit={fit!r:.60} is not a statsmodels result: give model.fit()")
    if np.ndim(fit.params) != 1:
        raise ValueError("the fit has several equations: give each coefficient to rb.Estimate")
    design = np.asarray(fit.model.exog, dtype=float)
    if np.linalg.matrix_rank(design / np.abs(design).max(axis=0).clip(1e-300)) < design.shape[1]:
        raise ArithmeticError(
            "the fit's predictors are collinear, so its coefficients are not determined: drop one"
        )
    _require_maximum(fit, design)
    df = getattr(fit, "df_resid_inference", fit.df_resid) if fit.use_t else np.inf
    rows = zip(fit.model.exog_names, np.asarray(fit.params), np.asarray(fit.bse), strict=False)
    return {
        name: Estimate(value, se, df, parameter=f"the coefficient of {name}")
        for name, value, se in list(rows)[: design.shape[1]]
    }


@quiet
def _require_maximum(fit: Any, design: Any) -> None:
    """Refuse a fit that stopped short of a maximum of its likelihood, or that has none.

    At a maximum one more step of Newton's method goes nowhere. Under separation every step moves
    some linear predictors by about 1, however many have been taken.
    """
    reports = getattr(fit, "mle_retvals", None) or {}
    settled = reports.get("converged", getattr(fit, "converged", True))
    kinds = {kind.__name__ for kind in type(fit.model).__mro__}
    if settled and kinds & {"DiscreteModel", "GLM", "PHReg"} and "GEE" not in kinds:
        params = np.asarray(fit.params)
        try:
            step = np.linalg.solve(fit.model.hessian(params), fit.model.score(params))
            moves = (design - design.mean(axis=0) * ("PHReg" in kinds)) @ step[: design.shape[1]]
            settled = np.abs(moves).max() < 0.1
        except np.linalg.LinAlgError:
            settled = False
    if not settled:
        raise ArithmeticError(
            "the fit did not converge, or a predictor separates the outcomes, so its standard "
            "errors mean nothing: raise maxiter, drop or merge that predictor, or sample the model "
            "with its priors and use from_draws"
        )

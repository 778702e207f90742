"""Why a coefficient's standard error means nothing, if it does not."""

import warnings
from typing import Any

import numpy as np
from scipy import linalg

from replicate.applied.fits.reading import Coefficients, is_kind
from replicate.core.numerics.arrays import Array, Flags, quiet

FIXED = "it was fixed, dropped or could not be estimated, so it has no standard error"
COLLINEAR = "its predictor is collinear with others, so it is not determined: drop one of them"
ROUNDING = (
    "its standard error is only rounding, as when the fit is exact or there are too few clusters "
    "for it: use more clusters, or a mixed model"
)
SEPARATED = (
    "a predictor separates the outcomes, so it has no finite estimate: drop or merge that "
    "predictor, or sample the model with its priors and use from_draws"
)
UNSETTLED = "the fit stopped short of the likelihood's maximum: raise maxiter, or drop any penalty"
_WITH_NEWTONS_STEP = "DiscreteModel", "GLM", "PHReg", "OrderedModel", "_ConditionalModel"


@quiet
def faults(fit: Any, found: Coefficients) -> list[str]:
    """For each parameter, the reason why it cannot be assessed, or ""."""
    fixed = ~(np.isfinite(found.values) & np.isfinite(found.errors) & (found.errors > 0))
    collinear = _collinear(fit, len(fixed))
    separated, unsettled = _short_of_a_maximum(fit, found, ~(fixed | collinear | found.is_spread))
    reasons = {
        COLLINEAR: collinear,
        FIXED: fixed,
        SEPARATED: separated,
        UNSETTLED: np.full(len(fixed), unsettled),
        ROUNDING: _only_rounding(fit, found),
    }
    return [next((why for why, has in reasons.items() if has[i]), "") for i in range(len(fixed))]


def _collinear(fit: Any, size: int) -> Flags:
    """Least squares and its relatives answer all the same, through a pseudo-inverse."""
    design = getattr(fit.model, "exog", None)
    by_least_squares = is_kind(fit.model, "RegressionModel", "GLM", "RLM", "DiscreteModel", "PHReg")
    if (
        not by_least_squares
        or design is None
        or np.shape(design)[1] != size
        or _constraints(fit) is not None
    ):
        return np.zeros(size, dtype=bool)
    scaled = np.asarray(design, dtype=float) / np.abs(design).max(axis=0).clip(1e-300)
    free = linalg.null_space(np.linalg.qr(scaled, mode="r"), rcond=len(scaled) * 1e-15)
    return np.asarray(np.abs(free).max(axis=1, initial=0) > 1e-8)


def _only_rounding(fit: Any, found: Coefficients) -> Flags:
    """A robust error may vanish beside the plain one, and any error does in an exact fit."""
    plain: Any = getattr(fit, "cov_naive", None)
    if plain is None and getattr(fit, "cov_type", "nonrobust") in ("cluster", "hac-panel"):
        plain = np.asarray(fit.normalized_cov_params) * fit.scale
    floor = 1e-12 * np.abs(found.values)
    if is_kind(fit.model, "RegressionModel") and getattr(fit.model, "endog", None) is not None:
        residuals = np.asarray(fit.resid)
        floor = np.where(
            np.abs(residuals).max() < 1e-13 * np.abs(fit.model.endog).max(), np.inf, floor
        )
    if np.shape(plain) == 2 * found.values.shape:
        floor = np.maximum(floor, 1e-5 * np.sqrt(np.diag(np.asarray(plain))))
    return np.asarray(found.errors < floor)


def _short_of_a_maximum(fit: Any, found: Coefficients, free: Flags) -> tuple[Flags, bool]:
    """Which coefficients are separated, and whether the others have yet to settle.

    At a maximum, one more step of Newton's method goes nowhere. Under separation every step
    multiplies a coefficient's variance by about e, however many have been taken.
    """
    said = _says_it_converged(fit)
    separated, model = np.zeros(len(free), dtype=bool), _likelihood(fit)
    if model is None or not free.any():
        return separated, not said
    constraints = _constraints(fit)
    basis = np.eye(len(free))[:, free] if constraints is None else linalg.null_space(constraints)

    def covariance(values: Array) -> Array:
        return np.asarray(
            basis @ np.linalg.solve(-basis.T @ model.hessian(values) @ basis, basis.T)
        )

    try:
        with warnings.catch_warnings(action="ignore"):
            before = covariance(found.values)
            step = before @ model.score(found.values)
            growth = np.diag(covariance(found.values + step)) / np.diag(before)
    except np.linalg.LinAlgError:
        return free, False
    except NotImplementedError:
        return separated, not said
    if is_kind(fit.model, "GEE"):  # it need not be at the maximum of that likelihood
        return free & (growth > 2) & (np.diag(before) > 100 * found.errors**2), not said
    unsettled = bool(np.any(free & (np.abs(step) > 0.1 * np.sqrt(np.diag(before)))))
    separated = free & ~((growth > 0) & (growth < 1.5)) & (not unsettled)
    return separated, unsettled or not (said or separated.any())


def _says_it_converged(fit: Any) -> bool:
    """Any step of iterated least squares is a fit, and a constrained fit's flag means nothing."""
    if is_kind(fit.model, "GLSAR") or _constraints(fit) is not None:
        return True
    if isinstance(reports := getattr(fit, "mle_retvals", None), dict):
        return bool(reports.get("converged", True))
    return bool(getattr(fit, "converged", True))


def _likelihood(fit: Any) -> Any:
    """The model whose likelihood may have no maximum, or None."""
    model = fit.model
    if not is_kind(model, *_WITH_NEWTONS_STEP) or getattr(model, "exog", None) is None:
        return None
    if is_kind(model, "GLM") and not is_kind(
        model.family, "Binomial", "Poisson", "NegativeBinomial"
    ):
        return None
    if is_kind(model, "GLMGam", "HurdleCountModel", "NominalGEE", "OrdinalGEE"):
        return None
    if not is_kind(model, "GEE"):
        return model
    from statsmodels.genmod.generalized_linear_model import GLM

    return GLM(model.endog, model.exog, family=model.family, offset=getattr(model, "offset", None))


def _constraints(fit: Any) -> Array | None:
    """The rows of R, for a fit under the constraints R · params = q."""
    constraints = getattr(fit, "constraints", None)
    return None if constraints is None else np.asarray(constraints.coefs, dtype=float)

"""The check of what a fit's standard errors assume, with the errors that do without it."""

from typing import Any

import numpy as np
from scipy import special

from replicate.applied.fits.reading import Coefficients, is_kind
from replicate.applied.models.spread import ModelCheck, two_sided
from replicate.applied.models.summary import Summary
from replicate.core.display import number
from replicate.core.numerics.arrays import Array, quiet

EQUAL_SPREAD = "the residuals all have the same spread"
NO_EXTRA_SPREAD = "the counts vary only as much as their means imply"


@quiet
def checks(fit: Any, found: Coefficients) -> tuple[str, list[ModelCheck] | None]:
    """The assumption, and its check for each coefficient if the fit has kept its data.

    There is none if the user has already chosen errors that do without it.
    """
    model = fit.model
    if getattr(fit, "cov_type", "") != "nonrobust" or is_kind(model, "GEE", "GLMGam"):
        return "", None
    family = model.family if is_kind(model, "GLM") else None
    has_data = getattr(model, "exog", None) is not None
    if is_kind(model, "OLS", "WLS", "GLS"):
        if not has_data:
            return EQUAL_SPREAD, None
        return EQUAL_SPREAD, _robust(found, np.asarray(model.wexog), np.asarray(fit.wresid))
    if is_kind(family, "Gaussian") and is_kind(model.family.link, "Identity"):
        if not has_data or hasattr(fit, "constraints") or np.any(model.freq_weights != 1):
            return EQUAL_SPREAD, None
        design = model.exog * np.sqrt(model.var_weights)[:, None]
        return EQUAL_SPREAD, _robust(found, design, np.asarray(fit.resid_pearson))
    poisson = is_kind(model, "Poisson") or is_kind(family, "Poisson")
    if not (poisson or is_kind(family, "Binomial")) or fit.scale != 1:
        return "", None
    if not has_data:
        return NO_EXTRA_SPREAD, None
    trials = None if poisson else model.n_trials * model.var_weights
    if trials is not None and np.max(trials) == 1:  # single trials can have no other variance
        return "", None
    return NO_EXTRA_SPREAD, _pearson(fit, found, trials)


def _robust(found: Coefficients, design: Array, residuals: Array) -> list[ModelCheck] | None:
    """Errors from each residual's own square (HC2), and Koenker's test that those differ.

    An estimate is Σ aᵢyᵢ, so its variance is Σ aᵢ² rᵢ²/(1 − hᵢ), with hᵢ the leverage. It has
    (Σa²)²/Σa⁴ − 1 degrees of freedom, which are few if a small group decides it.
    """
    used = found.errors > 0  # a lasso's refit leaves the others out
    design, n = design[:, used], len(design)
    if n - used.sum() < 2:
        return None
    weights = np.linalg.pinv(design)
    rest, squares = 1 - np.einsum("ij,ji->i", design, weights), residuals**2
    own = np.where(rest > 1e-9, squares / rest, squares.sum() / (n - used.sum()))
    errors, dfs = np.full((2, len(used)), np.nan)
    errors[used] = np.sqrt(weights**2 @ own)
    dfs[used] = np.maximum((weights**2).sum(axis=1) ** 2 / (weights**4).sum(axis=1) - 1, 1)

    predictors, centred = design - design.mean(axis=0), squares - squares.mean()
    slopes, _, rank, _ = np.linalg.lstsq(predictors, centred)
    explained = n * (centred @ predictors @ slopes) / (centred @ centred)
    tail = float(special.chdtrc(rank, explained)) if rank and explained > 0 else 1.0
    finding = "the spread of the residuals changes with the predictors"
    return [
        ModelCheck(finding, float(se / plain), tail, Summary(float(value), float(se), float(df)))
        for value, plain, se, df in zip(found.values, found.errors, errors, dfs, strict=True)
    ]


def _pearson(fit: Any, found: Coefficients, trials: Array | None) -> list[ModelCheck] | None:
    """Errors at Pearson's scale, X² over its degrees of freedom.

    The tail is that of a gamma with the mean and the variance of X², which small means inflate.
    """
    if (df := float(fit.df_resid)) < 1:
        return None
    model, means = fit.model, np.asarray(fit.predict())
    repeats = getattr(model, "freq_weights", np.ones(len(means)))
    if trials is None:
        size = getattr(model, "var_weights", 1.0)
        variances, expected = means / size, np.maximum(means * size, 1e-3)
        excess = repeats @ (1 / expected) - repeats.sum() ** 2 / (repeats @ expected)
    else:
        each = np.maximum(means * (1 - means), 1e-9)
        variances, excess = each / trials, max(repeats @ ((1 - 6 * each) / (each * trials)), 0)
    squares = float(repeats @ ((model.endog - means) ** 2 / np.maximum(variances, 1e-300)))
    unit, scale = (2 * df + excess) / df, squares / df
    shape, statistic = df / unit, squares / unit
    tail = two_sided(special.gammainc(shape, statistic), special.gammaincc(shape, statistic))
    finding = f"the counts have {number(scale, 3)} times the variance that it allows"
    return [
        ModelCheck(finding, scale**0.5, tail, Summary(float(value), float(se * scale**0.5), df))
        for value, se in zip(found.values, found.errors, strict=True)
    ]

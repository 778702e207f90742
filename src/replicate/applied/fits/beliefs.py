"""From a fit to a belief about each of its coefficients."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NoReturn

from scipy import stats

from replicate.applied.fits import reading, residuals
from replicate.applied.fits.faults import faults
from replicate.applied.models.estimate import Estimate
from replicate.applied.models.quantity import Quantity
from replicate.applied.models.summary import Summary
from replicate.core.distributions import priors
from replicate.core.inference.belief import Belief
from replicate.core.inference.ratio import Ratio

INTERCEPTS = ("const", "Intercept", "intercept")


def from_fit(
    fit: object, prior: object, var_name: str | None = None, *, exponentiate: bool | None = None
) -> Belief | dict[str, Belief]:
    """The `Belief` about each coefficient of a regression, with no sampler.

    Each coefficient is an `Estimate`, with the fit's own standard error, robust or not, and with t
    or z as the fit has it. For least squares that is exact, under flat priors on the other
    coefficients and on log σ. For any other fit it is Wald's approximation.

    A report asks again with robust errors, or at Pearson's scale, unless the fit has its own.

    Parameters
    ----------
    fit
        The result of a statsmodels model's `fit()`.
    prior : distribution or dict
        One for every coefficient, or a dict of them by name, on the scale of `fit.params` unless
        `exponentiate`. A variance or a dispersion is assessed only if it is named.
    var_name : str, optional
        One coefficient. By default, all that `prior` covers.
    exponentiate : bool, optional
        Whether the prior, the hypothesis and the results are odds, rate or hazard ratios. If it is
        left out they are not, and a prior that looks meant for one gets a question.

    Returns
    -------
    Belief or dict of Belief
        One if `var_name` is given, and otherwise a dict of them by name. There a coefficient that
        is separated, fixed or collinear raises its reason only when it is asked.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> data = sm.datasets.stackloss.load_pandas()
    >>> fit = sm.OLS(data.endog, sm.add_constant(data.exog)).fit()
    >>> round(rb.from_fit(fit, stats.norm(0, 1), "ACIDCONC").ratio(0), 2)
    3.97
    """
    found = reading.coefficients(fit)
    reasons = dict(zip(found.names, faults(fit, found), strict=True))
    named = prior
    if not isinstance(named, Mapping):
        spreads = zip(found.names, found.is_spread, strict=True)
        named = {name: prior for name, is_spread in spreads if name == var_name or not is_spread}
    named = {str(name): each for name, each in named.items()}
    for name in named if var_name is None else [var_name]:
        if name not in reasons or name not in named:
            known = ", ".join(each for each in reasons if var_name is None or each in named)
            raise ValueError(
                f"{name!r} is not a coefficient with a prior: give one of {known:.200}"
            )
    wanted = list(named) if var_name is None else [var_name]
    if wanted and all(reasons[name] for name in wanted):
        raise ArithmeticError(_why_not(wanted[0], reasons[wanted[0]]))

    ratio, (assumption, checks) = reading.ratio_name(fit), residuals.checks(fit, found)
    beliefs = {}
    for name in wanted:
        place, quantity = found.names.index(name), _quantity(name, ratio, bool(exponentiate))
        if exponentiate is None and ratio:
            _refuse_prior_of_a_ratio(named[name], ratio)
        summary = Summary(float(found.values[place]), float(found.errors[place]), found.df)
        check = checks[place] if checks else None
        if exponentiate and not reasons[name] and abs(summary.value) > 100:
            reasons[name] = "its exponential is out of range: rescale or centre its predictor"
        if reasons[name]:
            beliefs[name] = Belief(None, quantity.measure, Refused(_why_not(name, reasons[name])))
            continue
        if exponentiate:
            summary = _exponentiated(summary)
            check = check and replace(check, summary=_exponentiated(check.summary))
        beliefs[name] = Estimate.of_coefficient(summary, quantity, assumption, check).update(
            named[name]
        )
    return beliefs if var_name is None else beliefs[var_name]


def _why_not(name: str, reason: str) -> str:
    return f"{name} cannot be assessed, because {reason}"


def _quantity(name: str, ratio: str, exponentiate: bool) -> Quantity:
    """A coefficient with the name of its scale. An intercept compares nothing, so is no ratio."""
    if exponentiate:
        scale, link = ("exponential", "of") if name in INTERCEPTS else (ratio or "ratio", "for")
        return Quantity(f"the {scale} {link} {name}", is_ratio=True, scale=scale)
    if ratio and name not in INTERCEPTS:
        return Quantity(f"the coefficient of {name}", scale=f"log {ratio}")
    return Quantity(f"the coefficient of {name}")


def _exponentiated(summary: Summary) -> Summary:
    return summary._replace(value=math.exp(summary.value), log=True)


def _refuse_prior_of_a_ratio(given: object, ratio: str) -> None:
    """Ask about a positive prior that is log-normal, or rises from 0 and takes in 1."""
    prior = priors.read(given, priors.LINE)
    if prior.support()[0] < 0:
        return
    family, _ = prior.in_scipy() or (None, {})
    about_one = prior.pdf(1e-9) < 1e-3 * prior.pdf(1.0) and 0.005 < prior.cdf(1.0) < 0.995
    if family is stats.lognorm or about_one:
        raise ValueError(
            f"is prior={priors.label(given)} for the {ratio}, or for its log? Add "
            "exponentiate=True for the ratio, where no effect is 1, or exponentiate=False for "
            "the coefficient itself"
        )


@dataclass(frozen=True, eq=False)
class Refused(Ratio):
    """The ratio of a coefficient that has none. Whatever is asked of it gets the reason."""

    reason: str

    @property
    def stated_prior(self) -> NoReturn:
        raise ArithmeticError(self.reason)

    coordinate = likelihood = stated_prior

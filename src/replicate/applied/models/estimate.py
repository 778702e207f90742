"""An estimate with a standard error: from a paper, from raw data, or from a regression."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from replicate import formulas
from replicate.applied.models.quantity import Described, Quantity
from replicate.applied.models.spread import ModelCheck
from replicate.applied.models.summary import Summary
from replicate.core import arguments, display
from replicate.core.display import padded, percent, show
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.compound import Convolution
from replicate.core.distributions.families import Gaussian, Normal, StudentT
from replicate.core.distributions.tabulated import on
from replicate.core.inference.conflict import Check
from replicate.core.inference.raw_data import Observations
from replicate.core.models.base import SamplingModel
from replicate.core.models.normal_location import coordinate_near
from replicate.core.numerics.arrays import Real, quiet
from replicate.core.numerics.coordinates import Coordinate, Log, Shift
from replicate.core.numerics.unimodal import NormalKernel, StudentKernel, Unimodal


@dataclass(frozen=True, eq=False)
class Estimate(SamplingModel, Described):
    """An estimate of θ, such that (estimate − θ)/se is t with `df` degrees of freedom.

    Any continuous prior works. The check takes the standard error as given.

    Parameters
    ----------
    value : float, optional
        The estimate. Leave it out for a design without data.
    se : float
        Its standard error.
    df : float
        The degrees of freedom of that standard error. By default the estimate is normal.
    log : bool
        Whether θ is a ratio, and `se` the standard error of the estimate's log. The value, the
        prior and the hypothesis stay on the ratio's own scale, so "no effect" is 1, and
        N(0, 0.35²) for the log is `stats.lognorm(0.35)`.
    parameter : str, optional
        What θ is, in words.

    Examples
    --------
    >>> rb.Estimate(2.1, se=0.9, df=8).update(stats.norm(0, 2)).evidence(0)
    Evidence(value=0, ratio=0.3632, strength=0.04149)
    >>> hazard_ratio = rb.Estimate.from_interval(0.74, 0.92, log=True)
    >>> round(hazard_ratio.update(stats.lognorm(0.35)).ratio(1), 4)
    0.0185
    """

    value: Real | None = None
    se: float = np.nan
    df: float = np.inf
    log: bool = False
    parameter: str = ""
    statistic = "the estimate"
    never_checked = "the estimate is unbiased and about normal"
    _linear_in_data = True
    # What `from_interval`, `from_sample` or `from_fit` knows, beyond its value and its error.
    _as_published = ""
    _known_quantity = None
    _fit_check = None
    _fit_assumption = ""

    def __post_init__(self) -> None:
        allowed = arguments.positive if self.log else arguments.real
        df = arguments.within("df", self.df, 1, np.inf, "give 1 or more, or leave it out")
        arguments.store(
            self,
            value=None if self.value is None else allowed("value", self.value),
            se=arguments.single("se", arguments.positive("se", self.se)),
            df=arguments.single("df", df),
        )
        name = self.parameter or ("the ratio" if self.log else "the parameter")
        arguments.store(self, parameter=name, support=(0 if self.log else -np.inf, np.inf))

    @classmethod
    def from_interval(
        cls,
        low: float,
        high: float,
        level: float = 0.95,
        log: bool = False,
        df: float = np.inf,
        *,
        value: float | None = None,
    ) -> Self:
        """The model for a confidence interval that is symmetric, or with `log` so in its logs.

        The estimate is its centre, unless the published `value` is given too.
        """
        ends = np.ravel((arguments.positive if log else arguments.real)("an end", [low, high]))
        if not ends[0] < ends[1]:
            raise ValueError(f"the interval from {low} to {high} is empty: give low < high")
        ends, df = np.log(ends) if log else ends, cls(se=1, df=df).df
        width = 2 * float(stats.t.isf((1 - arguments.share("level", level)) / 2, df))
        published = f"a {percent(level)} confidence interval of {low:.10g} to {high:.10g}"
        if value is None:
            value = float(np.exp(ends.mean()) if log else ends.mean())
        elif low < arguments.single("value", arguments.real("value", value)) < high:
            published = f"an estimate of {value:.10g}, with {published}"
        else:
            raise ValueError(f"the estimate {value:g} lies outside its interval: correct either")
        model = cls(value, float(np.ptp(ends)) / width, df, log)
        arguments.store(model, _as_published=published)
        return model

    @classmethod
    @quiet
    def from_sample(
        cls,
        x: ArrayLike,
        y: ArrayLike | None = None,
        by: Literal["difference", "ratio"] = "difference",
        exposure: ArrayLike | tuple[ArrayLike, ArrayLike] | None = None,
    ) -> Self:
        """The model for the mean of `x`, or for how it differs from that of `y`.

        The standard error comes from the data alone, so the groups may have unequal spreads, and
        counts any variance. For pairs, give their differences as `x`.

        Parameters
        ----------
        x, y : array
            The values of one group, and those of a second if there is one.
        by : {"difference", "ratio"}
            The mean of `x` less that of `y`, as in Welch's test; or the one over the other.
        exposure : array, or a pair of arrays
            That of each count in `x`, and in `y`. The means then become rates.
        """
        if by not in ("difference", "ratio") or (by == "ratio" and y is None):
            raise ValueError(f"by={by!r} is not allowed: give 'difference', or 'ratio' and y too")
        given = {"x": x} if y is None else {"x": x, "y": y}
        exposures = [exposure] * len(given) if y is None or exposure is None else exposure
        if not isinstance(exposures, (list, tuple)) or len(exposures) != len(given):
            raise ValueError("exposure is not a pair: give that of x and that of y")
        samples = tuple(map(_observations, given, given.values(), exposures))
        first, *others = summaries = [Summary.of_sample(sample) for sample in samples]
        described = tuple(map(_describe, samples, summaries))
        noun = "mean" if exposure is None else "rate"
        if by == "ratio" and min(first.value, others[0].value) <= 0:
            raise ValueError(
                f"a {noun} is not positive, so there is no ratio: give by='difference'"
            )
        summary: Summary = first.against(others[0], by) if others else first
        rounding = 0.0 if summary.log else 1e-14 * abs(first.value)
        if not summary.se > rounding:
            raise ValueError(
                f"there is no variation in {' or '.join(given)}: give values that differ"
            )
        name = f"the {by} {'of' if summary.log else 'in'} {noun}s" if others else f"the {noun}"
        model = cls(summary.value, summary.se, summary.df, summary.log, name)
        quantity = Quantity(f"the {noun}", by if others else "", described)
        arguments.store(model, raw_data=samples, _known_quantity=quantity)
        return model

    @property
    def quantity(self) -> Quantity:
        """From raw data, a mean or a rate, or a contrast of two."""
        return self._known_quantity or Quantity(self.parameter, is_ratio=self.log)

    @classmethod
    def of_coefficient(
        cls, summary: Summary, quantity: Quantity, assumption: str, check: ModelCheck | None
    ) -> Self:
        """The model for a coefficient of a fit, with the check of what its error assumes."""
        model = cls(*summary, parameter=quantity.measure)
        arguments.store(
            model,
            _known_quantity=replace(quantity, is_coefficient=True),
            _fit_assumption=assumption,
            _fit_check=check,
        )
        return model

    @property
    def assumption(self) -> str:
        """For a coefficient of a fit, what its standard error assumes."""
        return self._fit_assumption

    def check_model(self) -> ModelCheck | None:
        """For a coefficient of a fit, whether the residuals bear out `assumption`."""
        return self._fit_check

    @property
    def observed(self) -> Real:
        """The estimate, or with `log` its log."""
        return np.log(self.mle) if self.log else self.mle

    @property
    def mle(self) -> Real:
        """The estimate."""
        return self._data("value")

    @quiet
    def sampling(self, theta: ArrayLike) -> Distribution:
        """`observed` is normal or t about θ, or with `log` about its log."""
        centre = np.log(self._theta(theta)) if self.log else self._theta(theta)
        return Normal(centre, self.se) if self.df == np.inf else StudentT(self.df, centre, self.se)

    def check_prior(self, prior: object, *, invariant: bool = False) -> Check:
        """Check whether the prior conflicts with the data, as `SamplingModel.check_prior` says."""
        return replace(super().check_prior(prior), in_logs=self.log)

    def describe(self) -> str:
        """The data in words."""
        if self._as_published:
            return self._as_published
        write = padded if self._known_quantity else show  # a typed figure gains no zeros
        value = write(float(self.mle), np.inf if self.log else 4 * self.se, 3)
        scale = " on the log scale" if self.log else ""
        freedom = f", with {self.df:.4g} degrees of freedom" if self.df < np.inf else ""
        return f"an estimate of {value} (standard error {write(self.se, digits=3)}{scale}{freedom})"

    def _predictive(self, prior: Distribution) -> Distribution:
        prior = on(self.coordinate_under(None), prior)
        if isinstance(prior, Gaussian) and self.df == np.inf:
            return Normal(*formulas.normal_predictive(prior.u_mu, prior.sigma, self.se))
        return Convolution(prior, self.se, self.df)

    def _likelihood(self, coordinate: Coordinate, prior: Distribution) -> Unimodal:
        peak = coordinate.forward(self.mle)
        if self.df == np.inf:
            return NormalKernel(peak, self.se)
        return StudentKernel(self.df, peak, self.se)

    def coordinate_under(self, prior: Distribution | None) -> Coordinate:
        if self.log:
            return Log()
        return coordinate_near(self.mle, self.se, prior) if prior else Shift()


def _observations(name: str, values: ArrayLike, exposure: object) -> Observations:
    """One sample, checked."""
    x = arguments.sample(values, 2, name)
    if exposure is None:
        return Observations.copied(x)
    each = arguments.exposures(exposure, x)
    if np.count_nonzero(each) < 2:
        raise ValueError(f"{name} has fewer than two counts with any exposure: give two or more")
    return Observations.copied(x, each)


def _describe(sample: Observations, summary: Summary) -> str:
    if sample.beside is None:
        return display.sample(len(sample), summary.value, summary.se * len(sample) ** 0.5)
    return f"a rate of {show(summary.value, digits=3)} (n = {len(sample):,})"

"""The correlation of normal pairs, from the exact distribution of the sample correlation."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicate.applied.models.quantity import Described, Quantity
from replicate.core import arguments
from replicate.core.display import show
from replicate.core.distributions.base import ByTails, Distribution
from replicate.core.distributions.compound import Compound
from replicate.core.distributions.tabulated import on
from replicate.core.inference.raw_data import Observations
from replicate.core.models.base import SamplingModel
from replicate.core.numerics.arrays import Array, Real, blockwise, quiet
from replicate.core.numerics.coordinates import Shift
from replicate.core.numerics.quadrature import integrate_rows, ladder
from replicate.core.numerics.special import LOG_TWO_PI

_FAR = 1e3  # on Fisher's scale, it stands for a correlation of 1


@dataclass(frozen=True, eq=False)
class Correlation(SamplingModel, Described):
    """Pearson's correlation ρ of a bivariate normal distribution, under any prior on −1 to 1.

    Under `stats.uniform(-1, 2)` the ratio at 0 is the default Bayes factor BF₀₁ of JASP and
    pingouin. The check for conflict is of Fisher's z, whose noise is about the same everywhere.
    On the scale of r the uniform prior predicts 0 a little less than any other value, and so would
    seem to conflict with every null result.

    Parameters
    ----------
    n : int
        The number of pairs, at least 4.
    r : float, optional
        The sample correlation. Leave it out for a design without data.

    Examples
    --------
    >>> round(rb.Correlation(n=83, r=0.1).update(stats.uniform(-1, 2)).ratio(0), 3)
    4.899
    """

    n: int
    r: Real | None = None
    parameter = "the correlation"
    statistic = "Fisher's z of the correlation"
    support = (-1, 1)
    never_checked = "the pairs are independent and normal"

    def __post_init__(self) -> None:
        n, most = int(arguments.single("n", arguments.count("n", self.n, 4))), 1 - 1e-12
        remedy = "give a number between -1 and 1; points on one straight line need no inference"
        r = None if self.r is None else arguments.within("r", self.r, -most, most, remedy)
        arguments.store(self, n=n, r=r)

    @classmethod
    def from_sample(cls, x: ArrayLike, y: ArrayLike) -> Self:
        """The model for the pairs (x, y)."""
        x, y = arguments.sample(x, 4), arguments.sample(y, 4, "y")
        if len(x) != len(y):
            raise ValueError(f"x has {len(x)} values and y has {len(y)}: give one y for each x")
        if not np.ptp(x) or not np.ptp(y):
            raise ValueError(
                "x or y does not vary, so there is no correlation: give values that do"
            )
        model = cls(len(x), np.corrcoef(x - x[0], y - y[0])[0, 1])
        arguments.store(model, raw_data=(Observations.copied(x, y),))
        return model

    @property
    def observed(self) -> Real:
        """Fisher's z, which is artanh r."""
        return np.arctanh(self._data("r"))

    @quiet
    def sampling(self, rho: ArrayLike) -> Distribution:
        """The exact distribution of z."""
        return FishersZ(self.n, np.clip(np.arctanh(self._theta(rho)), -_FAR, _FAR))

    @property
    def quantity(self) -> Quantity:
        """What the parameter measures."""
        return Quantity(self.parameter, is_correlation=True)

    def describe(self) -> str:
        """The data in words."""
        r = float(self._data("r"))
        return f"a correlation of {show(r, 10 * (1 - abs(r)), 3)} in {self.n:,} pairs"

    def _predictive(self, prior: Distribution) -> Distribution:
        return PredictedZ(on(self.coordinate_under(None), prior), self.n)


@dataclass(frozen=True, eq=False, repr=False)
class FishersZ(ByTails):
    """The distribution of z = artanh r in n pairs, given ζ = artanh ρ."""

    n: int
    zeta: Real
    coordinate = Shift()

    @property
    def u_centre(self) -> Real:
        return self.zeta

    @property
    def u_spread(self) -> float:
        return float((self.n - 2) ** -0.5)

    def u_logpdf(self, z: Real) -> Real:
        """Hotelling's density, which is proportional to

        cosh(z − ζ)^(3/2 − n) · (cosh z / cosh ζ)^½ · ₂F₁(½, ½; n − ½; (1 + ρr)/2).
        """
        n, x = self.n, (1 + np.tanh(self.zeta) * np.tanh(z)) / 2
        if n < 60:
            series = special.hyp2f1(0.5, 0.5, n - 0.5, x)
        else:  # SciPy's can be nan here, and a few terms are enough
            k = np.arange(14)
            terms = np.cumprod((k + 0.5) ** 2 / (k + 1) / (k + n - 0.5))
            series = 1 + x * np.polyval(terms[::-1], x)
        constant = np.log((n - 2) / special.poch(n - 1, 0.5)) - LOG_TWO_PI / 2
        shape = (1.5 - n) * _log_cosh(z - self.zeta) + (_log_cosh(z) - _log_cosh(self.zeta)) / 2
        return np.where(np.isinf(z), -np.inf, constant + shape + np.log(series))

    def u_log_tail(self, z: Real, side: int) -> Real:
        """The upper tail of z under ζ is the lower tail of −z under −ζ."""

        def below(zeta: Array, z: Array) -> Real:
            marks = np.c_[ladder(zeta, self.u_spread), np.minimum(z, zeta) - 60, z]
            edges = np.sort(np.minimum(marks, z[:, None]))
            rule = integrate_rows(lambda v, row: FishersZ(self.n, zeta[row]).u_logpdf(v), edges)
            return rule.log_totals

        return blockwise(below, *(np.clip(-side * x, -_FAR, _FAR) for x in (self.zeta, z)))


@dataclass(frozen=True, eq=False, repr=False)
class PredictedZ(Compound):
    """The prior predictive of z. It never forms ρ, which would lose its digits near ±1."""

    n: int
    coordinate = Shift()

    def _given(self, u: Real) -> ByTails:
        return FishersZ(self.n, u / 2)  # the prior's coordinate, the logit of ρ, is 2ζ


def _log_cosh(x: Real) -> Real:
    near_zero = np.log1p(2 * np.sinh(x / 2) ** 2)
    return np.asarray(np.where(np.abs(x) < 20, near_zero, np.abs(x) - np.log(2)))

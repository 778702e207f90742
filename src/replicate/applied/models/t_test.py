"""The t test: a standardised effect, from one sample, from pairs or from two groups."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from replicate.applied.models.quantity import Described, Quantity
from replicate.core import arguments, display
from replicate.core.display import show
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.noncentral_t import NoncentralT
from replicate.core.inference.raw_data import Observations
from replicate.core.models.base import SamplingModel
from replicate.core.numerics.arrays import Real, plain, quiet
from replicate.core.numerics.coordinates import Coordinate
from replicate.core.numerics.noncentral import NoncentralKernel


@dataclass(frozen=True, eq=False)
class TTest(SamplingModel, Described):
    """The effect size δ: a mean, or a difference of two, in units of the standard deviation.

    Any continuous prior on δ works, one-sided ones included. Under `stats.cauchy(0, 0.5**0.5)`
    the ratio at 0 is the default Bayes factor BF₀₁ of JASP and pingouin.

    Parameters
    ----------
    n : int
        The size of the sample or of the first group, or the number of pairs.
    n2 : int, optional
        The size of the second group. The two are taken to have the same variance.
    t : float, optional
        Student's t statistic. Leave it out for a design without data.

    Examples
    --------
    >>> belief = rb.TTest(n=30, n2=30, t=1.9153).update(stats.cauchy(0, 0.5**0.5))
    >>> belief.evidence(0)
    Evidence(value=0, ratio=0.8342, strength=0.05461)
    """

    n: int
    n2: int | None = None
    t: Real | None = None
    parameter = "the effect size"
    statistic = "the t statistic"
    never_checked = "the values are independent and normal"
    _sample_quantity = None  # what `from_sample` learnt of the groups and their units

    def __post_init__(self) -> None:
        def size(name: str, value: int, least: int) -> int:
            return int(arguments.single(name, arguments.count(name, value, least)))

        n2 = None if self.n2 is None else size("n2", self.n2, 1)
        n, t = size("n", self.n, 1 if n2 and n2 > 1 else 2), self.t
        remedy = "give a finite number, at most 1e9 in size"
        t = None if t is None else arguments.within("t", t, -1e9, 1e9, remedy)
        arguments.store(self, n=n, n2=n2, t=t)

    @classmethod
    @quiet
    def from_sample(cls, x: ArrayLike, y: ArrayLike | None = None, test_value: float = 0) -> Self:
        """The model for one sample `x`, such as the differences in pairs, or for `x` less `y`.

        The effect size is measured from `test_value`, which is in the data's own units.
        """
        given = {"x": x} if y is None else {"x": x, "y": y}
        origin = arguments.single("test_value", arguments.real("test_value", test_value))
        samples = [arguments.sample(each, 3 - len(given), name) for name, each in given.items()]
        means, variances = np.transpose([arguments.mean_and_variance(each) for each in samples])
        sizes = np.array([len(each) for each in samples])
        design = cls(*sizes.tolist())
        sd = np.sqrt((sizes - 1) @ variances / design.df)
        if sd <= 1e-14 * np.abs(means).max():
            raise ValueError(
                f"there is no variation in {' or '.join(given)}, so the effect size is undefined: "
                "give values that differ"
            )
        effect = (means[0] - means[1:].sum() - origin) / sd
        described = tuple(map(display.sample, sizes.tolist(), means, np.sqrt(variances)))
        quantity = replace(design.quantity, samples=described, origin=origin, sd=float(sd))
        model = replace(design, t=effect * np.sqrt(design.effective_size))
        arguments.store(
            model, raw_data=tuple(map(Observations.copied, samples)), _sample_quantity=quantity
        )
        return model

    @property
    def df(self) -> int:
        """The degrees of freedom."""
        return self.n - 1 if self.n2 is None else self.n + self.n2 - 2

    @property
    def effective_size(self) -> float:
        """N, which is n for one sample and n·n₂/(n + n₂) for two."""
        return self.n if self.n2 is None else self.n * self.n2 / (self.n + self.n2)

    @property
    def observed(self) -> Real:
        """The t statistic."""
        return self._data("t")

    @property
    def mle(self) -> Real:
        """The maximum likelihood estimate of δ, which is close to t/√N."""
        return plain(np.vectorize(lambda t: self._kernel(t).peak, otypes="d")(self.observed))

    def sampling(self, delta: ArrayLike) -> NoncentralT:
        """t is noncentral t, with noncentrality δ√N."""
        return NoncentralT(self.df, self._theta(delta) * self.effective_size**0.5)

    @property
    def assumption(self) -> str:
        """For two groups, that their spreads are the same."""
        return "" if self.n2 is None else "the two groups have the same standard deviation"

    @property
    def quantity(self) -> Quantity:
        """The effect size stands for a mean, or for a difference of two."""
        contrast = "" if self.n2 is None else "difference"
        return self._sample_quantity or Quantity("the mean", contrast, standardised=True)

    def describe(self) -> str:
        """The data in words."""
        sizes = f"{self.n:,}" if self.n2 is None else f"{self.n:,} and {self.n2:,}"
        return f"t = {show(self.observed, digits=3)} (n = {sizes})"

    def _likelihood(self, coordinate: Coordinate, prior: Distribution) -> NoncentralKernel:
        return self._kernel(arguments.single("t", self.observed))

    def _kernel(self, t: float) -> NoncentralKernel:
        return NoncentralKernel(self.df, t, self.effective_size**0.5)

"""m(x) at the many counts and sizes that a plan needs, from one set of quadrature nodes."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from replicate.applied.planning.bias import Design
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.compound import Compound
from replicate.core.distributions.truncated import Truncated
from replicate.core.numerics.arrays import Array, Real, blockwise
from replicate.core.numerics.quadrature import integrate_rows
from replicate.core.numerics.values import select, shape_of

MOST_COUNTS = 40_000
"""Past this many trials or expected events, the nodes for every count are too many to share."""


class OneGroup(Design):
    """A design with one statistic."""

    @abstractmethod
    def predictive(self, prior: object) -> Distribution: ...

    @abstractmethod
    def _given(self, theta: Real) -> Distribution: ...


class Counted(OneGroup):
    """A design for a count t, with log f(t|u) = t·u − A(u) + h(t) on its prior's coordinate u."""

    @property
    @abstractmethod
    def _size(self) -> Real:
        """The number of trials, or the exposure."""

    @abstractmethod
    def _log_partition(self, u: Real) -> Real:
        """A(u), for a size of 1."""

    @abstractmethod
    def _count_grid(self, step: float, largest: float) -> Array:
        """Counts that are `step` standard deviations apart, to the largest or the last."""

    @abstractmethod
    def _coordinate_expecting(self, count: Real) -> Real:
        """The u at which so many are expected."""

    def _panel_edges(self, expected: float) -> Array:
        """Values of u that resolve the likelihood of any count that can matter."""
        sized = select(self, shape_of(self), np.asarray(np.argmax(self._size)))
        grid = sized._count_grid(3.5, largest_count(expected))
        ends = np.exp(-np.r_[0:9:1.5, 9:46:6])
        counts = np.r_[ends, grid, grid[-1] - ends, grid[-1] * 1.1 ** np.arange(60)]
        u = np.asarray(sized._coordinate_expecting(counts))
        return np.unique(u[np.isfinite(u)])

    @abstractmethod
    def _log_base(self, counts: Real) -> Real:
        """h(t)."""


def largest_count(expected: float) -> float:
    """The largest count that can matter to a design that expects so many."""
    return 4 * expected + 100


def resolved(nodes: Array, panel_edges: Array) -> Array:
    """The nodes, with those too far out to change any likelihood brought in, to keep its digits."""
    return np.clip(nodes, panel_edges[0], max(panel_edges[-1], 30))


def log_marginal(
    design: OneGroup, prior: Distribution, count: float
) -> Callable[[OneGroup, Real], Real]:
    """log m(t), as a function of a design like this one and of t, which is mostly near `count`."""
    slow = isinstance(prior, Truncated) or isinstance(design.predictive(prior), Compound)
    if not (slow and isinstance(design, Counted) and count <= MOST_COUNTS):
        return lambda sized, t: sized.predictive(prior).logpdf(t)
    marks = design._panel_edges(count)
    rule = integrate_rows(lambda u, _: prior.u_logpdf(u), np.union1d(prior.u_edges, marks))
    held = rule.log_weights > -np.inf
    u = resolved(rule.nodes[held], marks)
    terms = np.array([u, -design._log_partition(u), rule.log_weights[held]])

    def summed(t: Array, size: Array) -> Real:
        logs = np.c_[t, size, np.ones(len(t))] @ terms
        top = logs.max(axis=1, keepdims=True)
        return np.asarray(top[:, 0] + np.log(np.exp(np.maximum(logs - top, -60)).sum(axis=1)))

    def function(sized: OneGroup, t: Real) -> Real:
        assert isinstance(sized, Counted)
        return sized._log_base(t) + blockwise(summed, t, sized._size, block=128)

    return function

"""m(x) at the many counts and sizes that a plan needs, from one set of quadrature nodes."""

from collections.abc import Callable

import numpy as np

from replicate.applied.planning.counts import counting
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.compound import Compound
from replicate.core.distributions.truncated import Truncated
from replicate.core.models.base import SamplingModel
from replicate.core.numerics.arrays import Array, Real, blockwise
from replicate.core.numerics.quadrature import integrate_rows

MOST_COUNTS = 40_000
"""Past this many trials or expected events, the nodes for every count are too many to share."""


def resolved(nodes: Array, panel_edges: Array) -> Array:
    """The nodes, with those too far out to change any likelihood brought in, to keep its digits."""
    return np.clip(nodes, panel_edges[0], max(panel_edges[-1], 30))


def log_marginal(
    design: SamplingModel, prior: Distribution, count: float
) -> Callable[[SamplingModel, Real], Real]:
    """log m(t), as a function of a design like this one and of t, which is mostly near `count`."""
    slow = isinstance(prior, Truncated) or isinstance(design.predictive(prior), Compound)
    counts = counting(design)
    if not (slow and counts and count <= MOST_COUNTS):
        return lambda sized, t: sized.predictive(prior).logpdf(t)
    marks = counts.panel_edges(count)
    rule = integrate_rows(lambda u, _: prior.u_logpdf(u), np.union1d(prior.u_edges, marks))
    held = rule.log_weights > -np.inf
    u = resolved(rule.nodes[held], marks)
    terms = np.array([u, -counts.log_partition(u), rule.log_weights[held]])

    def summed(t: Array, size: Array) -> Real:
        logs = np.c_[t, size, np.ones(len(t))] @ terms
        top = logs.max(axis=1, keepdims=True)
        return np.asarray(top[:, 0] + np.log(np.exp(np.maximum(logs - top, -60)).sum(axis=1)))

    def function(sized: SamplingModel, t: Real) -> Real:
        own = counting(sized)
        assert own
        return own.log_base(t) + blockwise(summed, t, own.size, block=128)

    return function

"""Whether the prior given can be the one that the model was fitted with."""

import numpy as np

from replicate.applied.draws.chains import Chains
from replicate.core.distributions.base import Distribution
from replicate.core.numerics.arrays import Array, Flags, Function, Mask

MOST_UNMATCHED = 0.01  # the share of posterior draws that may lie where the prior has no draws
MOST_DISTANCE = 2.2  # Kolmogorov's statistic, which chance exceeds about once in 8,000 times
OUTERMOST = 60  # draws on one side
THINNING = 1.7  # in a tail, those are more than this much further apart than the next ones
_REMEDY = "give the prior that the model was fitted with, on the scale of the draws"


def require_allowed(values: Array, allowed: Mask) -> None:
    """Refuse posterior draws at values that the prior does not allow."""
    if not np.all(allowed):
        culprit = np.extract(np.logical_not(allowed), values)[0]
        raise ValueError(
            f"posterior has draws at {culprit:g}, outside the prior's support: {_REMEDY}"
        )


def require_matched(unmatched: Flags, prior: Chains) -> None:
    """Refuse if too many posterior draws lie where the prior has none.

    With only a few hundred prior draws, a few more do so by chance.
    """
    if (share := unmatched.mean()) > max(MOST_UNMATCHED, min(15 / prior.draws.size, 0.03)):
        raise ArithmeticError(
            f"{share:.1%} of the posterior draws lie where the prior has no draws, which may be "
            "prior-data conflict: give the prior as a SciPy distribution, or many more draws of it"
        )


def require_no_wall(chains: Chains, cdf: Function) -> None:
    """Refuse draws that stop without thinning out, at a point past which the prior goes on."""
    values = np.unique(chains.ordered)
    outer = min(OUTERMOST, values.size // 10)
    for side, inwards in enumerate((values, values[::-1])):
        nearest, end = inwards[: 4 * outer], inwards[0]
        if _thins_out(nearest) or _thins_out(np.asarray(cdf(nearest))):
            continue  # on its own scale, or relative to a prior that has a pole there
        past, edge, within = np.asarray(cdf(end + (nearest[-1] - end) * np.arange(-1, 2)))
        if abs(edge - side) > 0.01 and abs(edge - past) > abs(within - edge) / 2:
            raise ValueError(
                f"the posterior's draws stop dead at {end:.3g}, but the prior has "
                f"{abs(edge - side):.0%} of its probability beyond: if the model bounds the "
                f"parameter, give rb.truncate(prior, {'ub' if side else 'lb'}=that bound)"
            )


def _thins_out(inwards: Array) -> bool:
    """Whether the outermost quarter of some sorted points are further apart than the rest."""
    gaps, outer = np.abs(np.diff(inwards)), inwards.size // 4
    return bool(gaps[:outer].mean() >= THINNING * np.median(gaps[outer:]) / np.log(2))


def require_same(prior: Distribution | Chains, own: Chains) -> None:
    """Refuse a prior that the fit's `own` prior draws contradict. Those may be autocorrelated."""
    values = own.ordered[:: own.draws.size // 100]
    distances = np.abs(prior.cdf(values) - own.cdf(values))
    variance = 1 / prior.draws.size if isinstance(prior, Chains) else 0.0
    excess = (distances.max() / MOST_DISTANCE) ** 2 - variance
    if excess > 1 / own.draws.size and excess > own.autocorrelation_time / own.draws.size:
        at = values[distances.argmax()]
        raise ValueError(
            f"the fit's own prior draws contradict the prior: {own.cdf(at):.0%} of them lie at or "
            f"below {at:.3g}, where it has {prior.cdf(at):.0%}: {_REMEDY}, or the fit itself"
        )

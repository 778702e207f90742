"""The draws of one quantity: their kind, their convergence, and the noise in counts of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from replicate.core import arguments
from replicate.core.distributions.priors import LINE
from replicate.core.numerics.arrays import Array, Indices, Real, quiet
from replicate.core.numerics.values import Value

Support = tuple[float, float]

FEWEST_DRAWS = 200
FEWEST_EFFECTIVE = 100
FEWEST_DISTINCT = 50  # values, for a density to be estimated
MOST_R_HAT = 1.05
RUNS = 64  # of consecutive draws, whose scatter measures the noise
CONFIDENCE = 0.99  # of each limit on a count; a bound is the least of several


@dataclass(frozen=True, eq=False)
class Chains(Value):
    """Chains by draws. Independent draws, as from a prior, are one chain that is not `markov`."""

    name: str
    table: Array
    markov: bool = True
    divergences: int = 0

    @cached_property
    def draws(self) -> Array:
        """The chains end to end."""
        if (size := self.table.size) < FEWEST_DRAWS:
            raise ValueError(f"{self.name} has too few draws, {size}: give {FEWEST_DRAWS} or more")
        remedy = "every draw must be a finite number, so find out why the sampler gave this one"
        limit = arguments.LARGEST
        arguments.within(f"a draw of {self.name}", self.table, -limit, limit, remedy)
        return self.table.ravel()

    @cached_property
    def ordered(self) -> Array:
        return np.sort(self.draws)

    @cached_property
    @quiet
    def diagnostics(self) -> tuple[float, float]:
        """The rank-normalised split R-hat, for which one chain is halved, and the bulk ESS."""
        from arviz_stats.base.array import array_stats  # which loads any xarray that it finds

        split = _split(self.table)
        scores = _normal_scores(split)
        size = float(array_stats.ess(scores, method="identity"))
        if self.ordered[0] == self.ordered[-1]:  # where ArviZ has 0/0
            return 1.0, size
        if len(self.table) == 1:
            split = _split(self.draws[self.draws.size % 2 :].reshape(2, -1))
            scores = _normal_scores(split)
        folded = _normal_scores(np.abs(split - np.median(split)))
        r_hats = (array_stats.rhat(each, method="identity") for each in (scores, folded))
        return float(max(r_hats)), size

    @property
    def autocorrelation_time(self) -> float:
        """How many draws are worth one independent draw, and at least one."""
        return max(1.0, self.draws.size / self.diagnostics[1]) if self.markov else 1.0

    def require_converged(self) -> None:
        if len(self.table) == 1 and (period := self._period()):
            raise ArithmeticError(
                f"each draw resembles the one {period} before it, so {period} chains or walkers "
                f"seem to be interleaved, which hides how well they mix: give draws.reshape(-1, "
                f"{period}).T, or for emcee az.from_emcee(sampler)"
            )
        r_hat, size = self.diagnostics
        if not (r_hat <= MOST_R_HAT and size >= FEWEST_EFFECTIVE):
            raise ArithmeticError(
                f"the draws have an R-hat of {r_hat:.3f} and an effective sample size of "
                f"{size:.0f}, where at most {MOST_R_HAT} and at least {FEWEST_EFFECTIVE} are "
                "needed: run the chains longer, or reparametrise, until the chains agree"
            )

    def _period(self) -> int:
        """The lag, if any, at which the autocorrelation jumps above that at every shorter lag."""
        signs = np.sign(self.draws[:50_000] - self.ordered[self.draws.size // 2])
        power = np.abs(np.fft.rfft(signs - signs.mean(), 2 * signs.size)) ** 2
        sums = np.fft.irfft(power)[: signs.size // 4]
        jumps = sums[3:] - np.maximum.accumulate(sums[1:-1])[1:]
        return (
            int(jumps.argmax()) + 3 if jumps.max() > sums[0] * (0.05 + 6 / signs.size**0.5) else 0
        )

    def share(self, lows: Array, highs: Array, weights: Array | None = None) -> tuple[float, float]:
        """The share of the draws in some closed intervals, and its standard error.

        The `weights`, which sum to 1, move the draws to another prior.
        """
        inside = ((lows[:, None] <= self.draws) & (self.draws <= highs[:, None])).any(axis=0)
        weights = np.full(inside.size, 1 / inside.size) if weights is None else weights
        share = min(float(weights @ inside), 1.0)
        parts = weights * (inside - share)
        by_runs = standard_error(parts[inside.size % RUNS :].reshape(RUNS, -1).sum(axis=1))
        one_more = self.autocorrelation_time / inside.size
        return share, float(np.hypot(np.maximum(by_runs, np.linalg.norm(parts)), one_more))

    def cdf(self, values: Real) -> Real:
        return self.ordered.searchsorted(values, "right") / self.draws.size

    def count(self, lows: Real, highs: Real) -> Array:
        """The draws in each closed interval."""
        ordered = self.ordered
        return np.asarray(ordered.searchsorted(highs, "right") - ordered.searchsorted(lows), float)

    def log_most(self, counts: Real) -> Real:
        """The log of the highest probability that would plausibly give so few draws."""
        limit = self.autocorrelation_time * special.gammaincinv(
            counts / self.autocorrelation_time + 1, CONFIDENCE
        )
        return np.minimum(np.log(limit / self.draws.size), 0.0)

    def deviations(self, edges: Array) -> Array:
        """For each run, its histogram less the mean of all the runs'."""
        runs = np.sort(self.draws[self.draws.size % RUNS :].reshape(RUNS, -1))
        counts = np.diff([run.searchsorted(edges) for run in runs])
        return np.asarray((counts - counts.mean(axis=0)) * self.draws.size / runs.size)

    def continuous(self, support: Support = LINE) -> Self:
        """The same draws, which must have a density. Rounded ones are spread over their step."""
        values, counts = self._tally
        if values.size < FEWEST_DISTINCT or counts.max() > counts.sum() / 10:
            raise ValueError(
                f"{self.name} takes {values.size} distinct values, one of them in "
                f"{counts.max() / counts.sum():.0%} of the draws, so it has no density: give "
                "unrounded draws from chains that move or, if it is discrete, a discrete prior"
            )
        rounded = values.size < counts.sum() / 2
        return self.dithered(np.diff(values).min(), support) if rounded else self

    def dithered(self, step: float, support: Support = LINE) -> Self:
        """Each draw moved at random within its step, which bins would otherwise alias."""
        shifts = step * np.random.default_rng(0).uniform(-0.5, 0.5, self.table.shape)
        allowed = (support[0] < self.table + shifts) & (self.table + shifts < support[1])
        return replace(self, table=self.table + np.where(allowed, shifts, -shifts))

    @property
    def discrete(self) -> bool:
        """Whether the draws are nearly all repeats, or are whole numbers that often repeat."""
        values, counts = self._tally
        if (values == np.rint(values)).all():
            return bool(counts.mean() > 5 or counts.max() > counts.sum() / 100)
        return bool(counts.mean() > 20)

    @cached_property
    def _tally(self) -> tuple[Array, Indices]:
        """The distinct values and their counts, among at most 20,000 of the draws."""
        return np.unique(self.draws[:: 1 + self.draws.size // 20_000], return_counts=True)


def _split(table: Array) -> Array:
    """Each chain's two halves, as chains of their own."""
    half = table.shape[1] // 2
    return np.vstack([table[:, :half], table[:, -half:]])


def _normal_scores(table: Array) -> Array:
    """Blom's scores of the ranks. ArviZ's own way to them would take a third of a table's time."""
    _, places, ties = np.unique(table, return_inverse=True, return_counts=True)
    ranks = ties.cumsum() - (ties - 1) / 2
    return np.asarray(special.ndtri((ranks - 3 / 8) / (table.size + 1 / 4))[places])


def apparent_support(*samples: Chains) -> Support:
    """The line, the positive half-line or the unit interval: the least that holds the draws."""
    if min(each.ordered[0] for each in samples) < 0:
        return LINE
    return 0.0, 1.0 if max(each.ordered[-1] for each in samples) <= 1 else np.inf


def standard_error(deviations: Array) -> Array:
    """The standard error of each column, from rows of deviations whose squares add up to it.

    The first `RUNS` rows are one for each run of draws. They are also pooled into 16 and into 4,
    and the largest variance is taken, so that slow drift and chains that disagree widen the error.
    """
    runs, others = deviations[:RUNS], deviations[RUNS:]
    pooled = (runs.reshape(parts, RUNS // parts, *runs.shape[1:]).sum(1) for parts in (RUNS, 16, 4))
    noise = np.max([(each**2).sum(axis=0) / (1 - 1 / len(each)) for each in pooled], axis=0)
    return np.asarray(np.sqrt(noise + (others**2).sum(axis=0)))

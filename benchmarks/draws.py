"""Draws, beside `arviz.bayes_factor` on the same container."""

import warnings

import numpy as np
from scipy import stats

import replicate as rb
from benchmarks.draws_accuracy import arviz_ratio, container
from benchmarks.timing import Race


def races():
    rng, prior = np.random.default_rng(), stats.norm(0, 2)

    def race(label, size, variables=1, prior=prior, modes=(0.3,)):
        shape, names = (4, size // 4), [f"x{i}" for i in range(variables)]
        posterior = {name: rng.normal(rng.choice(modes, shape), 0.25) for name in names}
        data = container(posterior, {name: rng.normal(0, 2, shape) for name in names})
        given = data if prior is None else prior

        def theirs():
            with warnings.catch_warnings(action="ignore"):
                return [arviz_ratio(data, name, 0.2) for name in names]

        def ours():
            return [rb.from_draws(data, given, name).ratio(0.2) for name in names]

        return Race(f"Ratio, {label}", ours, theirs, agreement=0.5)

    yield race("4,000 draws", 4000)
    yield race("a million draws", 10**6)
    yield race("100 variables", 4000, variables=100)
    yield race("4,000 draws, two modes", 4000, modes=(0.3, 2))
    yield race("4,000 draws, the prior as draws too", 4000, prior=None)

"""Draws, beside `arviz.bayes_factor` and `arviz.summary` on the same container."""

import warnings

import numpy as np
from scipy import stats

import replicate as rb
from benchmarks.draws_accuracy import arviz, arviz_ratio, container
from benchmarks.timing import Race


def races():
    rng, prior = np.random.default_rng(), stats.norm(0, 2)

    def race(
        label, size, variables=1, prior=prior, modes=(0.3,), hypothesis=0.2, tipping_points=False
    ):
        shape, names = (4, size // 4), [f"x{i}" for i in range(variables)]
        posterior = {name: rng.normal(rng.choice(modes, shape), 0.25) for name in names}
        data = container(posterior, {name: rng.normal(0, 2, shape) for name in names})
        priors = data if prior is None else dict.fromkeys(names, prior)

        def theirs():
            with warnings.catch_warnings(action="ignore"):
                arviz.summary(data)
                return [arviz_ratio(data, name, 0.2) for name in names]

        def ours():
            beliefs = rb.from_draws(data, priors)
            return rb.evidence_table(beliefs, hypothesis, tipping_points)["ratio"]

        return Race(f"Table, {label}", ours, theirs, 1 if tipping_points else 2, agreement=0.5)

    data = container({"x": rng.normal(0.3, 0.25, (4, 1000))}, {"x": rng.normal(0, 2, (4, 1000))})
    yield Race(
        "One ratio, beside bayes_factor alone",
        lambda: rb.from_draws(data, prior, "x").ratio(0.2),
        lambda: arviz_ratio(data, "x", 0.2),
        agreement=0.5,
    )
    yield race("one coefficient", 4000)
    yield race("one coefficient, a million draws", 10**6)
    yield race("one coefficient, two modes", 4000, modes=(0.3, 2))
    yield race("100 coefficients", 4000, variables=100)
    yield race("100 coefficients, the prior as draws too", 4000, variables=100, prior=None)
    narrow = rb.Interval(0.15, 0.25)
    yield race("100 coefficients, an interval", 4000, 100, hypothesis=narrow)
    yield race("100 coefficients, with tipping points", 4000, 100, tipping_points=True)
    yield race(
        "100 intervals, with tipping points", 4000, 100, hypothesis=narrow, tipping_points=True
    )

"""How often a report says "strong evidence against": `python -m benchmarks.second_analysis`."""

import sys

import numpy as np
import statsmodels.api as sm
from scipy import stats

import replicate as rb
from replicate.applied.report.verdict import judge

CAUCHY = stats.cauchy(0, 0.707)


def t_test(x, y):
    return rb.TTest.from_sample(x, y).update(CAUCHY), 0


def rate(counts, true, exposure=1.0):
    """Under a prior whose mode is the hypothesis."""
    return rb.Poisson.from_sample(counts, exposure).update(stats.gamma(2, scale=true)), true


def clumped(rng, means, size, count=None):
    """Negative binomial counts."""
    return rng.negative_binomial(size, size / (size + means), count)


def scores(rng):
    values = rng.choice([1.0, 2, 3, 4, 5], 45, p=[0.05, 0.05, 0.1, 0.2, 0.6])
    return t_test(values[:5], values[5:])


def in_exposures(rng):
    exposure = rng.lognormal(0, 1.5, 12)
    return rate(clumped(rng, 10 * exposure, 2), 10, exposure)


def litters(rng):
    model = rb.Bernoulli.from_sample(rng.binomial(20, rng.beta(1.5, 3.5, 8)), 20)
    return model.update(stats.beta(1, 1)), 0.3


def poisson_regression(rng):
    design = np.c_[np.ones(16), np.arange(16) < 8]
    fit = sm.GLM(clumped(rng, 8, 1, 16), design, sm.families.Poisson()).fit()
    return rb.from_fit(fit, stats.norm(), "x1"), 0


def least_squares(rng):
    small = np.arange(36) < 6
    fit = sm.OLS(rng.normal(0, 1 + 2 * small), np.c_[np.ones(36), small]).fit()
    return rb.from_fit(fit, stats.norm(0, 2), "x1"), 0


TRUE = {
    "Scores of 1 to 5; groups of 5 and 40": scores,
    "Log-normal; groups of 8 and 60": lambda r: t_test(r.lognormal(size=8), r.lognormal(size=60)),
    "Spreads 3 to 1; groups of 5 and 30": lambda r: t_test(r.normal(0, 3, 5), r.normal(0, 1, 30)),
    "Ten counts of mean 3 and size 0.3": lambda r: rate(clumped(r, 3, 0.3, 10), 3),
    "Three counts of mean 50 and size 2": lambda r: rate(clumped(r, 50, 2, 3), 50),
    "Twelve counts in log-normal exposures": in_exposures,
    "Eight litters of 20": litters,
    "A Poisson regression of geometric counts": poisson_regression,
    "Least squares with a small, noisy group": least_squares,
}
FALSE = {
    "An effect size of 0.9; groups of 30": lambda r: t_test(*r.normal([[0.9], [0]], 1, (2, 30))),
    "One of 1.2; groups of 10 and 40": lambda r: t_test(r.normal(1.2, 1, 10), r.normal(0, 1, 40)),
    "Twenty counts at 4.5, against 3": lambda r: rate(r.poisson(4.5, 20), 3),
}


def strongly_against(study, size, seed=0):
    """The share of simulated studies whose verdict is strong evidence against."""
    rng, count = np.random.default_rng(seed), 0
    for _ in range(size):
        belief, hypothesis = study(rng)
        try:
            verdict = judge(belief, hypothesis)
        except ArithmeticError:
            continue
        count += (verdict.direction, verdict.grade) == ("against", "strong")
    return count / size


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 1500
    for name, study in (TRUE | FALSE).items():
        print(
            f"| {name} | {name in TRUE} | {100 * strongly_against(study, size):.1f} |", flush=True
        )

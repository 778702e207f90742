"""Realistic reports and plans, beside the time that it takes to import scipy.stats."""

import io
import subprocess
import sys
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

import replicate as rb
from benchmarks.report_cases import realistic
from benchmarks.timing import Race, timed


def import_scipy():
    subprocess.run([sys.executable, "-c", "import scipy.stats"], check=True)


def report(model, prior, hypothesis, choice, figure=False):
    made = rb.assess(model, prior, hypothesis, **choice)
    if figure:
        made.plot(Figure()).savefig(io.BytesIO(), format="png")
    return str(made)


def plans(rng):
    flat, baseline = stats.beta(1, 1), rng.uniform(0.15, 0.2)
    priors = flat, rb.Mixture([stats.beta(32, 168), flat], [0.8, 0.2])
    trial = partial(
        rb.sample_size, lambda n: rb.TwoGroups(rb.Bernoulli(n), rb.Bernoulli(n)), priors
    )
    one_sided = {"against": 0.2, "in_favour": 0.04, "probability": 0.975, "baseline": baseline}
    cut = rb.truncate(stats.norm(0.2, 0.1), 0, 1)
    return {
        "one group, cut normal prior": partial(rb.sample_size, rb.Bernoulli, cut, baseline, 0.05),
        "about 300 an arm": partial(trial, rb.Interval(high=0), 0.07, **one_sided),
        "about 10,000 an arm": partial(trial, rb.Interval(high=0), 0.014, **one_sided),
        "about 10,000 an arm, for a value": partial(trial, 0, 0.022, baseline=baseline),
    }


def races():
    rng = np.random.default_rng()
    for name, plan in plans(rng).items():
        yield Race(f"A plan: {name}", plan, import_scipy, 1 / 3, None)
    arms = rb.TwoGroups(*(rb.Bernoulli(300, rng.binomial(300, p)) for p in (0.1, 0.17)))
    hard = {
        "logit-normal priors, no difference": (arms, (stats.johnsonsb(1, 0.7),) * 2, 0),
        "logit-normal priors, one-sided": (
            arms,
            (stats.johnsonsb(1, 0.7),) * 2,
            rb.Interval(high=0),
        ),
        "a t test on the wrong side of its prior": (
            rb.TTest(60, 60, t=rng.uniform(-4, -3)),
            rb.truncate(stats.cauchy(0, 0.707), lb=0),
            0,
        ),
    }
    for name, case in hard.items():
        yield Race(f"A report: {name}", partial(report, *case, {}), import_scipy, 1, None)
    cases = sorted(
        (realistic(rng) for _ in range(100)), key=lambda c: timed(partial(report, *c))[0]
    )
    for name, case in {"median": cases[50], "90th": cases[89], "slowest": cases[-1]}.items():
        name = f"The {name} of 100 reports"
        yield Race(name, partial(report, *case), import_scipy, 1, None)
        yield Race(
            f"{name}, with its figure", partial(report, *case, True), import_scipy, 1 / 3, None
        )

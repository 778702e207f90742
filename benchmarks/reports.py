"""Realistic reports, beside the time that it takes to import scipy.stats."""

import io
import subprocess
import sys
from functools import partial

import numpy as np
from matplotlib.figure import Figure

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


def races():
    rng = np.random.default_rng()
    cases = sorted(
        (realistic(rng) for _ in range(100)), key=lambda c: timed(partial(report, *c))[0]
    )
    for name, case in {"median": cases[50], "90th": cases[89], "slowest": cases[-1]}.items():
        name = f"The {name} of 100 reports"
        yield Race(name, partial(report, *case), import_scipy, 1, None)
        yield Race(
            f"{name}, with its figure", partial(report, *case, True), import_scipy, 1 / 3, None
        )

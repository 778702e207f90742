"""Every number of the figure that moves, from `formulas.py`. Its script only draws them."""

import json
from pathlib import Path

import numpy as np
from scipy import stats

from replicate import formulas
from replicate.core.inference.conflict import is_conflict
from replicate.paper.text import from_log

PAGE = "docs/replication"
SE, PRIOR_MEAN, EPSILON = 20**-0.5, 0.5, 0.1
ROBUST = 11  # the worst case up to which a weight of 0.1 cannot halve a ratio
SOUND, CONFLICT, VAGUE = 0.2591, 4.0867, 469
MEANS = sorted({*(np.arange(-30, 61) / 10).tolist(), SOUND, CONFLICT} - {0.3, 4.1})
WIDTHS = [0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, VAGUE]
AXIS = np.linspace(-4, 7, 221)
OFFSETS = np.linspace(-10, 10, 801)  # of a value of μ from x̄
NEARBY = -0.5  # the offset of the value whose evidence is written out
DECADE = np.log(10)


def state(mean, width):
    """What the figure shows of one sample under one prior. Heights are powers of ten."""
    m = stats.norm(*formulas.normal_predictive(PRIOR_MEAN, width, SE))
    log_tail = formulas.log_tail_probability(m, mean)
    log_worst = formulas.log_worst_case(stats.norm(mean, SE), m, mean)
    log_rb = formulas.log_ratio(stats.norm.logpdf(mean, mean + NEARBY, SE), m.logpdf(mean))
    # By (6), the worst and the best rival multiply every ratio by the same two factors.
    lower, upper = formulas.log_contaminated_ratio(0.0, np.array([log_worst, -np.inf]), EPSILON)
    return {
        "tail": from_log(log_tail, 4),
        "worst": from_log(log_worst, 3),
        "value": f"{mean + NEARBY:.4g}",
        "ratio": [from_log(log_rb + change, 3) for change in (0, lower, upper)],
        "height": round(log_rb / DECADE, 3),
        "conflict": bool(is_conflict(log_tail)),
        "robust": bool(log_worst <= np.log(ROBUST)),
        "lessSurprising": sorted([mean, round(2 * PRIOR_MEAN - mean, 4)]),
        "peaks": [round((log_worst + change) / DECADE, 3) for change in (0, lower, upper)],
    }


def predictive(width):
    """The density of x̄ along the axis, as a share of its peak."""
    m = stats.norm(*formulas.normal_predictive(PRIOR_MEAN, width, SE))
    return (m.pdf(AXIS) / m.pdf(PRIOR_MEAN)).round(3).tolist()


def numbers():
    fall = formulas.log_ratio(stats.norm.logpdf(0, OFFSETS, SE), stats.norm.logpdf(0, 0, SE))
    presets = {
        "The paper's sound sample": (SOUND, 1),
        "Its sample in conflict": (CONFLICT, 1),
        "The sound sample, under a vague prior": (SOUND, VAGUE),
    }
    return {
        "means": MEANS,
        "widths": WIDTHS,
        "presets": {name: [MEANS.index(x), WIDTHS.index(w)] for name, (x, w) in presets.items()},
        "axis": AXIS.round(2).tolist(),
        "predictives": [predictive(width) for width in WIDTHS],
        "offsets": OFFSETS.round(3).tolist(),
        "fall": (fall / DECADE).round(3).tolist(),
        "states": [[state(mean, width) for width in WIDTHS] for mean in MEANS],
    }


def write_numbers(app):
    """They go in a script, since a page that is opened as a file may not fetch data."""
    path = Path(app.outdir, "_static", "moving-figure-numbers.js")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"const NUMBERS = {json.dumps(numbers(), separators=(',', ':'))};\n", "utf-8")


def add_scripts(app, page, *_):
    if page == PAGE:
        app.add_js_file("moving-figure-numbers.js")
        app.add_js_file("moving-figure.js")


def setup(app):
    app.connect("builder-inited", write_numbers)
    app.connect("html-page-context", add_scripts)
    return {"parallel_read_safe": True}

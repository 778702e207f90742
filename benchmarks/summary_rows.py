"""How often an honest table is refused, or a summary read: `python -m benchmarks.summary_rows`."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from replicate.applied.commands.datafile import read_sample

NAMES = [first + rest for first in "BDJKT" for rest in ("an", "ess", "im", "o")]
TOTALS = ["Total", "TOTAL", "Sum", "Grand total", "All", "Gesamt", "Total (n)", "Yhteensä", ""]
FOOTERS = [["Mean"], ["Mean", "SD"], ["Average"], ["Median"], ["N", "Mean", "SD"], ["Min", "Max"]]
OF = {"Mean": np.mean, "Average": np.mean, "Median": np.median, "N": len, "Min": min, "Max": max}


def pick(rng, *options):
    return options[rng.integers(len(options))]


def honest(rng):
    """A label, the column x, and up to two more numeric columns; then perhaps a site or a note."""
    n = int(pick(rng, rng.integers(2, 7), rng.integers(6, 20)))
    kinds = [
        rng.poisson(pick(rng, 1, 3, 30), n),
        rng.negative_binomial(1, 0.2, n),
        rng.integers(1, 6, n),
        rng.normal(70, 5, n).round().astype(int),
        rng.normal(5, 2, n).round(1),
        rng.lognormal(0, 1, n).round(2),
    ]
    beside = [rng.integers(20, 80, n), 50 * rng.integers(2, 30, n)][: rng.integers(3)]
    labels = pick(rng, range(1, n + 1), [f"P{i}" for i in range(n)], rng.permutation(NAMES)[:n])
    notes = pick(rng, rng.choice(["north", "south"], n), [""] * (n - 1) + ["late"], [""] * n)
    header = ["who", "x", *[pick(rng, "age", "count"), "years"][: len(beside)], "note"]
    return header, labels, [pick(rng, *kinds), *beside], notes


def table(rng, summarised):
    header, labels, columns, notes = honest(rng)
    rows = [header, *zip(labels, *columns, notes, strict=True)]
    if summarised:
        rows += [[""] * len(header)] * int(rng.random() < 0.3)
        for label in pick(rng, [pick(rng, *TOTALS)], pick(rng, *FOOTERS)):
            of = np.sum if label in TOTALS else OF.get(label, lambda x: np.std(x, ddof=1))
            digits = 2 if label in TOTALS else rng.integers(1, 4)
            rows.append([label, *(f"{round(of(each), digits):g}" for each in columns), ""])
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def errors(size, summarised, seed=0):
    """The tables, of so many, that are refused though honest, or read though summarised."""
    rng, wrong = np.random.default_rng(seed), []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(size):
            (path := Path(folder, "data.csv")).write_text(text := table(rng, summarised), "utf-8")
            try:
                refused = not read_sample(path, "x", decimal=".")
            except ValueError:
                refused = True
            wrong += [text] if refused != summarised else []
    return wrong


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 4000
    print(f"Honest tables refused: {len(errors(size, False))} of {size}")
    print(f"Totals or footers read as data: {len(errors(size, True))} of {size}")

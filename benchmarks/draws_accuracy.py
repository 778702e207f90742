"""The accuracy of `from_draws` beside `arviz.bayes_factor`, on problems with known answers.

python -m benchmarks.draws_accuracy [--draws 4000] [--seeds 100] [--prior-as-draws] [WORD ...]
"""

import argparse
import logging
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import stats

import replicate as rb
from benchmarks.draws_cases import DEVELOPMENT, HELD_OUT

with warnings.catch_warnings(action="ignore"):  # it announces its next version
    import arviz

COVERAGES = ["ratio", "strength", "interval"]


def container(posterior, prior):
    """An InferenceData or a DataTree, as the installed ArviZ has it, from dicts of draws."""
    groups = {"posterior": posterior, "prior": prior}
    if arviz.__version__.startswith("0."):
        return arviz.from_dict(**groups)
    return arviz.from_dict(groups)


def arviz_ratio(data, name, value):
    result = arviz.bayes_factor(data, name, float(value))
    if arviz.__version__.startswith("0."):
        return result["BF01"]
    return float(result[name].sel(bf_type="BF01"))


def theirs(posterior, prior, value):
    try:
        with warnings.catch_warnings(action="ignore"):
            return np.log(arviz_ratio(container({"x": posterior}, {"x": prior}), "x", value))
    except ValueError:
        return np.nan


def trial(case, size, seed, prior_as_draws):
    """One fit, which comes with prior draws. What is refused is left out."""
    rng = np.random.default_rng(seed)
    posterior, drawn = case.posterior(rng, size), case.prior.rvs((1, size), random_state=rng)
    fit, truth = {"posterior": {"x": posterior}, "prior": {"x": drawn}}, case.log_ratio(case.value)
    row = {"ArviZ": abs(np.expm1(theirs(posterior, drawn, case.value) - truth)), "ours": np.inf}
    row |= {"refused": True, "bounds": 0, "held": 0, "worst": 0}
    try:
        belief = rb.from_draws(fit, fit if case.derived or prior_as_draws else case.prior, "x")
    except (ArithmeticError, ValueError):
        return row
    row["refused"] = False
    remote = case.quantile(np.array([0.5, 0.01, size - 0.5, size - 0.01]) / size)
    for value in (case.value, *remote):
        with suppress(ArithmeticError):
            found = belief.evidence(value)
            miss, off = (
                found.log_ratio - case.log_ratio(value),
                found.strength - case.strength(value),
            )
            if found.is_bound:
                row["bounds"] += 1
                row["held"] += bool(miss > 0 and off > 0)
            elif value == case.value:
                row["ours"] = abs(np.expm1(miss))
                row["worst"] = abs(miss) / found.log_ratio_error
                row["ratio"] = float(abs(miss) < 1.96 * found.log_ratio_error)
                row["strength"] = float(abs(off) < 1.96 * found.strength_error)
    ends = case.quantile(np.sort(rng.random(2)))
    with suppress(ArithmeticError):
        if not (found := belief.evidence(rb.Interval(*ends))).is_bound:
            miss = found.log_ratio - case.log_interval_ratio(*ends)
            row["worst"] = max(row["worst"], abs(miss) / found.log_ratio_error)
            row["interval"] = float(abs(miss) < 1.96 * found.log_ratio_error)
    return row


def measure(case, size, seeds, prior_as_draws):
    """Median errors, with no estimate as an infinite one; coverages; and the bounds that held."""
    runs = pd.DataFrame(trial(case, size, 1000 + seed, prior_as_draws) for seed in range(seeds))
    return {
        **runs[["ArviZ", "ours"]].fillna(np.inf).median(),
        **runs.reindex(columns=[*COVERAGES, "refused"]).mean(),
        **runs[["bounds", "held"]].sum(),
        "worst": runs["worst"].max(),
    }


def line(name, row):
    shares = [row[each] for each in ("ArviZ", "ours", *COVERAGES, "refused")]
    cells = [f"{share:.1%}" if np.isfinite(share) else "none" for share in shares]
    cells += [f"{row['held']:.0f} of {row['bounds']:.0f}", f"{row['worst']:.1f}"]
    return f"| {name} | {' | '.join(cells)} |"


def summary(name, table):
    both = table[np.isfinite(table["ArviZ"] + table["ours"])]
    coverages = [f"{both[each].mean():.1%}, least {both[each].min():.0%}" for each in COVERAGES]
    return (
        f"| {name} | {len(both)} of {len(table)} | {stats.gmean(both['ours'] / both['ArviZ']):.3f} "
        f"| {' | '.join(coverages)} | {table['refused'].mean():.2%} "
        f"| {table['held'].sum():.0f} of {table['bounds'].sum():.0f} | {table['worst'].max():.1f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=4000)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--prior-as-draws", action="store_true")
    parser.add_argument("words", nargs="*", help="parts of the names of the cases to run")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # ArviZ logs each value that lies outside the draws
    print(f"{options.seeds} seeds, {options.draws:,} draws, ArviZ {arviz.__version__}\n")
    scores = "Ratio covered | Strength covered | Interval covered | Fits refused | Bounds held |"
    scores += " Most errors out |"
    print(f"| Case | ArviZ's error | Ours | {scores}\n{'|---' * 9}|")
    rows = {}
    for name, case in (HELD_OUT | DEVELOPMENT).items():
        if not options.words or any(word in name for word in options.words):
            rows[name] = measure(case, options.draws, options.seeds, options.prior_as_draws)
            print(line(name + " †" * (name in HELD_OUT), rows[name]), flush=True)
    table = pd.DataFrame(rows).T
    print(f"\n| | Cases estimated | Error ÷ ArviZ's | {scores}\n{'|---' * 9}|")
    print(summary("All", table))
    if (new := table.index.isin(HELD_OUT)).any():
        print(summary("† Chosen after the method was fixed", table[new]))


if __name__ == "__main__":
    main()

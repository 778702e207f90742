"""The accuracy of `from_draws` beside `arviz.bayes_factor`, on problems with known answers.

python -m benchmarks.draws_accuracy [--seeds 100]
"""

import argparse
import logging
import warnings

import numpy as np
from scipy import stats

import replicate as rb
from benchmarks.draws_cases import DEVELOPMENT, HELD_OUT

with warnings.catch_warnings(action="ignore"):  # it announces its next version
    import arviz

SIZE = 4000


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


def ours(posterior, prior, value):
    """The log ratio and its reported error, or nan for a refusal."""
    try:
        evidence = rb.from_draws(posterior, prior).evidence(value)
    except ArithmeticError:
        return np.nan, np.nan
    return evidence.log_ratio, evidence.log_ratio_error


def theirs(posterior, prior, value):
    try:
        with warnings.catch_warnings(action="ignore"):
            return np.log(arviz_ratio(container({"x": posterior}, {"x": prior[None]}), "x", value))
    except ValueError:
        return np.nan


def measure(case, seeds):
    """ArviZ's median error; ours, its coverage and refusals for each form of prior; and a p-value.

    That is a sign test's, against ArviZ being the closer on the same draws.
    """
    runs = []
    for seed in range(1000, 1000 + seeds):
        rng = np.random.default_rng(seed)
        posterior, drawn = case.posterior(rng, SIZE), case.prior.rvs(SIZE, random_state=rng)
        blind = ours(posterior, drawn, case.value)
        usual = blind if case.derived else ours(posterior, case.prior, case.value)
        runs.append((theirs(posterior, drawn, case.value), *usual, *blind))
    rival, *columns = np.transpose(runs)

    def median_error(logs):
        """A refusal counts as an infinite error."""
        return np.median(np.nan_to_num(np.abs(np.expm1(logs - case.log_ratio)), nan=np.inf))

    row = [median_error(rival)]
    for logs, errors in (columns[:2], columns[2:]):
        answered = ~np.isnan(logs)
        covered = np.abs(logs - case.log_ratio) < 1.96 * errors
        row += [median_error(logs), covered.sum() / max(1, answered.sum()), 1 - answered.mean()]
    losses = np.abs(columns[0] - case.log_ratio) > np.abs(rival - case.log_ratio)
    return [*row, stats.binom.sf(losses.sum() - 1, seeds, 0.5)]


def line(name, row):
    def cells(error, coverage, refused):
        note = f" ({refused:.0%} refused)" if refused else ""
        return f"{error:.1%}{note} | {coverage:.0%}" if error < np.inf else f"{note[2:-1]} | "

    rival = f"{row[0]:.1%}" if row[0] < np.inf else "refused"
    name += " ‡" * bool(row[7] < 0.05)
    return f"| {name} | {rival} | {cells(*row[1:4])} | {cells(*row[4:7])} |"


def summary(name, rows):
    rows, parts = np.array(rows), []
    for error, coverage in (rows[:, 1:3].T, rows[:, 4:6].T):
        both = np.isfinite(error + rows[:, 0])
        share = stats.gmean(error[both] / rows[both, 0])
        parts.append(f"{both.sum()} | {share:.3f} | {coverage[both].mean():.1%}")
    return f"| {name} | {' | '.join(parts)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=100)
    seeds = parser.parse_args().seeds
    logging.disable(logging.WARNING)  # ArviZ logs each value that lies outside the draws
    print(f"Median error of RB over {seeds} seeds, {SIZE} draws, ArviZ {arviz.__version__}\n")
    print(
        "| Case | ArviZ | Ours | Coverage | Ours, prior as draws | Coverage |\n" + "|---" * 6 + "|"
    )
    rows = {}
    for name, case in (DEVELOPMENT | HELD_OUT).items():
        rows[name] = measure(case, seeds)
        print(line(name + " †" * (name in HELD_OUT), rows[name]), flush=True)
    print("\n† Chosen after the method was fixed. ‡ ArviZ is closer by a sign test at 5%.")
    scores = "Error ÷ ArviZ's | Coverage"
    print(f"\n| | Cases | {scores} | Cases, prior as draws | {scores} |")
    print("|---" * 7 + "|")
    print(summary("All", list(rows.values())))
    print(summary("† only", [rows[name] for name in HELD_OUT]))


if __name__ == "__main__":
    main()

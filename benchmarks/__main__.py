"""Time each feature beside its alternative: python -m benchmarks [WORD ...]

Words pick groups by their names below, or races by part of their names.
"""

import importlib
import sys

from benchmarks.timing import duration

GROUPS = ["conjugate", "numerical", "studies", "reports", "draws", "commands"]


def main(words):
    parts = [word for word in words if word not in GROUPS]
    for group in [word for word in words if word in GROUPS] or GROUPS:
        module = importlib.import_module(f"benchmarks.{group}")
        print(f"\n{module.__doc__.splitlines()[0]}\n")
        print(f"| {'Work':<58} | {'Ours':>8} | {'Theirs':>8} | Speed-up | Target |")
        print(f"|{'-' * 60}|{'-' * 9}:|{'-' * 9}:|{'-' * 9}:|{'-' * 7}:|")
        for race in module.races():
            if all(part in race.name for part in parts):
                ours, theirs = race.run()
                verdict = "" if theirs / ours >= race.target else " (short)"
                print(
                    f"| {race.name:<58} | {duration(ours):>8} | {duration(theirs):>8} "
                    f"| {theirs / ours:>7.3g}× | {race.target:>5.2g}×{verdict} |",
                    flush=True,
                )


if __name__ == "__main__":
    main(sys.argv[1:])

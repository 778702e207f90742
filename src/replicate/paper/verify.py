"""The command `verify`, which needs only the formulas and the ledger."""

import argparse
import sys


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", nargs="?", metavar="TABLE", help="only this table: 3, or table3")


def run(arguments: argparse.Namespace) -> int:
    from replicate.paper import ledger

    shown = entries = ledger.build()
    if arguments.table is not None:
        place = "Table " + arguments.table.lower().removeprefix("table").strip()
        shown = [entry for entry in entries if entry.number.place == place]
        if not shown:
            raise ValueError(f"TABLE={arguments.table!r} is not in the paper: give 1 to 9")
    rows = [("id", "printed", "computed", "verdict", "cause")] + [
        (e.number.id, e.number.printed, f"{e.computed:.10g}", e.verdict, e.cause) for e in shown
    ]
    width = max(len(row[0]) for row in rows)
    for key, printed, computed, verdict, cause in rows:
        print(f"{key:{width}}  {printed:>10}  {computed:>15}  {verdict:11}  {cause}".rstrip())
    print(ledger.count(shown))
    problems = ledger.problems(entries)
    for problem in problems:
        print(f"error: {problem}", file=sys.stderr)
    return 1 if problems else 0

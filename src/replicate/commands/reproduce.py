"""Run the notebooks, and write the tables, the ledger, the figures and the report."""

import argparse
import os
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from replicate.paper import IN_CHECKOUT, ROOT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=ROOT if IN_CHECKOUT else Path("replication"),
        metavar="DIR",
        help="where to write (default: the checkout, or ./replication if there is none)",
    )


def run(arguments: argparse.Namespace) -> int:
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the notebooks already share the cores
    try:
        return _reproduce(arguments.out.expanduser())
    except KeyboardInterrupt as interrupt:
        return _fail(f"interrupted {interrupt}".strip(), status=130)


def _reproduce(out: Path) -> int:
    from replicate.paper import ledger, outputs, runner

    outputs.prepare(out)
    entries = ledger.build()
    if problems := ledger.problems(entries):
        return _fail(*problems)

    with TemporaryDirectory(prefix="replicate-") as staged:

        def summarise() -> None:
            from replicate.paper import figures, report

            ledger.write(entries, Path(staged), "ledger")
            figures.thesis(entries, Path(staged))
            figures.ledger(entries, Path(staged))
            report.write(entries, Path(staged))

        try:
            runner.run(runner.notebooks(), {"output_dir": staged}, meanwhile=summarise)
        except runner.NotebookError as error:
            return _fail(str(error))
        outputs.publish(Path(staged), out)
    print(f"Wrote data/reproduced/, figures/ and docs/replication.md in {out}")
    print(ledger.count(entries))
    return 0


def _fail(*causes: str, status: int = 1) -> int:
    for cause in causes:
        print(f"error: {cause}", file=sys.stderr)
    print("The previous outputs are unchanged.", file=sys.stderr)
    return status

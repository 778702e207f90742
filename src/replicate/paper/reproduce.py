"""The command `reproduce`, which replaces the outputs only if every step succeeds."""

import argparse
import os
import shutil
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


class Terminated(KeyboardInterrupt):
    """Python exits by a signal if a plain KeyboardInterrupt has passed through any `exec`."""


def _terminate(*_: object) -> None:
    raise Terminated


def run(arguments: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, _terminate)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the notebooks already share the cores
    try:
        _reproduce(arguments.out.expanduser())
    except KeyboardInterrupt as interrupt:
        return _fail(f"interrupted {interrupt}".strip(), status=130)
    except RuntimeError as error:  # a notebook failed, or the ledger does not hold
        return _fail(str(error), status=1)
    return 0


def _reproduce(out: Path) -> None:
    from replicate.paper import outputs, runner

    outputs.prepare(out)
    with TemporaryDirectory(prefix="replicate-") as folder:
        staged = Path(folder)
        with runner.running(runner.notebooks(), {"output_dir": folder}) as executed:
            from replicate.paper import figures, ledger, report  # loads while the kernels start

            entries = ledger.build()
            if problems := ledger.problems(entries):
                raise RuntimeError("\n  ".join(["the ledger does not hold:", *problems]))
            ledger.write(entries, staged, "ledger")
            figures.thesis(entries, staged)
            figures.ledger(entries, staged)
        for table in range(1, 10):
            if not (staged / "data" / "reproduced" / f"table{table}.csv").exists():
                raise RuntimeError(f"no notebook has the inputs of Table {table}: restore them")
        report.write(entries, staged, in_checkout=IN_CHECKOUT and out.samefile(ROOT))
        runner.record(executed, staged / "executed")
        shutil.copy(ROOT / "data" / "published.csv", staged / "executed")
        outputs.publish(staged, out)
    print(f"Wrote data/reproduced/, figures/, docs/replication.md and executed/ in {out}")
    print(ledger.count(entries))


def _fail(cause: str, status: int) -> int:
    print(f"error: {cause}\nThe previous outputs are unchanged.", file=sys.stderr)
    return status

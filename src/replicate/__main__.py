"""Reproduce the paper, verify its numbers, check a prior of your own, or plan a study."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

# Each command's module has `add_arguments(parser)`, and `run(arguments)` for its exit status.
COMMANDS = {
    "reproduce": (
        "replicate.paper.reproduce",
        "Run the notebooks, and write the tables, the ledger, the figures and the report.",
    ),
    "verify": (
        "replicate.paper.verify",
        "Print the verdict on each of the paper's numbers, without running a notebook.",
    ),
    "check": (
        "replicate.applied.commands.check",
        "Check a prior of your own: the evidence, conflict with the data, and what would "
        "overturn it.",
    ),
    "plan": (
        "replicate.applied.commands.plan",
        "Plan a study: the sample size at which misleading evidence becomes rare.",
    ),
}


class Parser(argparse.ArgumentParser):
    """A parser that reports bad input in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {' '.join(message.split())}\n")


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    parser = Parser(prog="python -m replicate", description=__doc__)
    subparsers = parser.add_subparsers(required=True, title="commands")
    for name, (module, summary) in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # only the command that was asked for is loaded
            command = importlib.import_module(module)
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    arguments = parser.parse_args(words)
    try:
        status = int(arguments.run(arguments))
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ValueError, ArithmeticError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):  # an ASCII pipe must not choke on "ε"
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(main())

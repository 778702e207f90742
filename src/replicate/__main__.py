"""Reproduce the paper, verify its numbers, check a prior of your own, or plan a study."""

import argparse
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn

from replicate import commands


class Parser(argparse.ArgumentParser):
    """A parser that reports bad input in one line."""

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {' '.join(message.split())}\n")


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="python -m replicate", description=__doc__)
    subparsers = parser.add_subparsers(required=True, title="commands")
    for module in pkgutil.iter_modules(commands.__path__):
        if module.ispkg or module.name.startswith("_"):
            continue
        command = importlib.import_module(f"{commands.__name__}.{module.name}")
        summary = str(command.__doc__).splitlines()[0]
        subparser = subparsers.add_parser(module.name, help=summary, description=summary)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    arguments = parser.parse_args(argv)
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

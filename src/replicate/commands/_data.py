"""The data of `check`: summary statistics or a file, for one group or two."""

import argparse

import replicate as rb
from replicate.commands._options import MODELS, Entry, given
from replicate.commands.datafile import Sample, read_sample
from replicate.display import counted
from replicate.inference.model import BaseModel
from replicate.report.report import Section

FILE_OPTIONS = ("column", "decimal", "success", "minus", "by", "groups")


def add_arguments(parser: argparse.ArgumentParser, entry: Entry) -> None:
    is_t_test = entry.model is rb.TTest
    twice = "" if is_t_test else " (two values of each for two groups)"
    summary = parser.add_argument_group(f"the data, as summary statistics{twice}")
    for name, meaning in entry.statistics.items():
        summary.add_argument(f"--{name}", type=float, nargs=1 if is_t_test else "+", help=meaning)
    if is_t_test:
        summary.add_argument("--n2", type=float, nargs=1, help="the size of the second group")
    if entry.model is rb.Poisson:
        summary.add_argument("--exposure", nargs="+", help="the total; with --data, its column")
    if entry.model is rb.NormalLocationScale:
        summary.add_argument("--sd", type=_refuse_sd, help=argparse.SUPPRESS)

    file = parser.add_argument_group("or from a file")
    file.add_argument("--data", metavar="FILE", help="a text file, or - for standard input")
    file.add_argument("--column", metavar="NAME", help="not needed if there is only one")
    if entry.cells == "outcomes":
        file.add_argument("--success", metavar="LABEL", help="the outcome that counts as a success")
    if entry.cells == "numbers":
        file.add_argument("--minus", metavar="COLUMN", help="for pairs, the column to subtract")
    file.add_argument("--by", metavar="COLUMN", help="the column that names each row's group")
    file.add_argument("--groups", nargs="+", metavar="NAME", help="which two, for A less B")
    file.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or , if in doubt")


def models(arguments: argparse.Namespace) -> tuple[list[BaseModel], Section]:
    """One model, or two to compare, and what was read to make them."""
    entry = MODELS[arguments.model]
    summary = given(arguments, *entry.statistics, "n2")
    if arguments.data is None:
        return _from_statistics(arguments, entry), Section()
    if summary:
        raise ValueError(f"--{next(iter(summary))} and --data both give the data: use one of them")
    if arguments.groups and len(arguments.groups) != 2:
        raise ValueError("--groups takes two names: compare more groups one pair at a time")
    exposure = " ".join(getattr(arguments, "exposure", None) or []) or None
    options = given(arguments, *FILE_OPTIONS)
    sample = read_sample(arguments.data, kind=entry.cells, exposure=exposure, **options)
    try:
        return _from_sample(arguments, entry, sample), _account(arguments, sample)
    except ValueError as error:
        raise ValueError(f"{_source(arguments)}: {error}") from None


def _from_statistics(arguments: argparse.Namespace, entry: Entry) -> list[BaseModel]:
    """One model for each value given to the summary options."""
    if stray := given(arguments, *FILE_OPTIONS):
        raise ValueError(f"--{next(iter(stray))} describes a file: add --data FILE")
    needed = [*entry.statistics, *["exposure"] * (entry.model is rb.Poisson)]
    summary = given(arguments, *needed, "n2")
    if missing := [f"--{name}" for name in needed if name not in summary]:
        raise ValueError(f"the data are incomplete: add {' and '.join(missing)}, or --data FILE")
    if {len(values) for values in summary.values()} not in ({1}, {2}):
        names = " and ".join(f"--{name}" for name in summary)
        raise ValueError(f"give one value each to {names}, or two each for two groups")
    try:
        groups = list(zip(*([float(x) for x in each] for each in summary.values()), strict=True))
    except ValueError:
        raise ValueError("--exposure is not a number: a column's name needs --data FILE") from None
    known = given(arguments, "sd")
    return [entry.model(**dict(zip(summary, group, strict=True)), **known) for group in groups]


def _from_sample(arguments: argparse.Namespace, entry: Entry, sample: Sample) -> list[BaseModel]:
    """One model for each group that was read from the file."""
    if entry.model is rb.TTest:
        return [rb.TTest.from_sample(*(group.values for group in sample.groups))]
    if entry.model is rb.Poisson:
        return [rb.Poisson.from_sample(group.values, group.exposure) for group in sample.groups]
    known = given(arguments, "sd")
    return [entry.model.from_sample(group.values, **known) for group in sample.groups]


def _account(arguments: argparse.Namespace, sample: Sample) -> Section:
    """The sentences that say what was read, what was left out, and which group is first."""
    section, count = Section(), sum(len(group.values) for group in sample.groups)
    minus = getattr(arguments, "minus", None)
    header = f"below the header {sample.column!r} on line {sample.header_line}"
    section.say(
        f"Read {counted(count, 'pair' if minus else 'value')} from {_source(arguments)}, "
        f"{header if sample.header_line else 'which has no header'}"
        + f", and left out {counted(sample.missing, 'row')} with a missing cell"
        * bool(sample.missing)
        + ".",
        values_read=count,
        values_missing=sample.missing,
        column=sample.column,
    )
    if minus:
        section.add(f"Each value is {sample.column!r} less {minus!r}.")
    if hasattr(arguments, "success"):
        success = repr(arguments.success) if arguments.success else "1, yes or true"
        section.add(f"A success is {success}.")
    if len(sample.groups) == 2:
        first, second = (group.label for group in sample.groups)
        link = "less" if getattr(arguments, "compare", None) in (None, "difference") else "over"
        section.add(
            f"The comparison is the first group, {first!r}, {link} the second, {second!r}.",
            groups=[first, second],
        )
    if others := [f"{name!r} ({rows:,})" for name, rows in sample.other_groups.items()]:
        more = f" and {len(others) - 5:,} more" * (len(others) > 5)
        section.add(
            f"Other groups were left out: {', '.join(others[:5])}{more}.",
            values_in_other_groups=sum(sample.other_groups.values()),
        )
    return section


def _source(arguments: argparse.Namespace) -> str:
    return "standard input" if arguments.data == "-" else str(arguments.data)


def _refuse_sd(_: str) -> None:
    raise argparse.ArgumentTypeError("give the sample's --variance, which is the sd squared")

"""The data of `check`: summary statistics or a file, for one group or two."""

import argparse
import re
from dataclasses import replace
from typing import Any

from replicate.applied.commands.datafile import Sample, read_sample
from replicate.applied.commands.datafile.layout import fold, listed
from replicate.applied.commands.entries import MODELS, Entry, given
from replicate.applied.models.estimate import Estimate
from replicate.applied.models.quantity import PairedDifference
from replicate.applied.report.report import Source
from replicate.core.display import counted
from replicate.core.inference.model import BaseModel

COLUMNS = {
    "minus": "for pairs, the column to subtract",
    "with": "the column to correlate it with",
    "exposure": "the column of exposures or, without --data, the total",
    "by": "the column that names each row's group",
    "trials": "if --column counts successes, the column of their trials",
    "failures": "or that of their failures",
}
FILE_OPTIONS: tuple[str, ...] = ("column", "decimal", "success", "minus", "with", "by", "groups")
FILE_OPTIONS += ("count", "trials", "failures", "missing", "skip", "sheet")


def add_arguments(parser: argparse.ArgumentParser, entry: Entry) -> None:
    twice = "" if entry.joint else " (two values of each for two groups)"
    summary = parser.add_argument_group(f"the data, as summary statistics{twice}")
    for name, meaning in entry.statistics.items():
        summary.add_argument(f"--{name}", type=float, nargs=1 if entry.joint else "+", help=meaning)
    for name, settings in entry.summary_options.items():
        summary.add_argument(f"--{name}", **settings)

    file = parser.add_argument_group("or from a file")
    file.add_argument(
        "--data", metavar="FILE", help="a text file, a workbook, or - for standard input"
    )
    file.add_argument("--column", metavar="NAME", help="not needed if there is only one")
    if entry.cells == "outcomes":
        file.add_argument("--success", metavar="LABEL", help="the outcome that counts as a success")
    for name in entry.columns:
        several = "+" if name == "exposure" else None
        file.add_argument(f"--{name}", metavar="COLUMN", nargs=several, help=COLUMNS[name])
    if "by" in entry.columns:
        file.add_argument(
            "--groups",
            nargs="+",
            metavar="NAME",
            help="which two, for A less B, or one; without --by, what to call the two groups, or "
            "the two columns of pairs",
        )
    frequency = "the column of each row's frequency; or two, if each holds a group's"
    file.add_argument("--count", nargs="+", metavar="COLUMN", help=frequency)
    file.add_argument(
        "--missing", nargs="+", metavar="CODE", help="codes for a missing value, beside NA"
    )
    file.add_argument(
        "--skip", nargs="+", metavar="LABEL", help="leave out rows with this label, such as Total"
    )
    file.add_argument("--sheet", metavar="NAME", help="a workbook's sheet (default the first)")
    for name, settings in entry.file_options.items():
        file.add_argument(f"--{name}", **settings)
    file.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or , if in doubt")


def models(arguments: argparse.Namespace) -> tuple[list[BaseModel], Source]:
    """One model, or two to compare, and what was read to make them."""
    entry = MODELS[arguments.model]
    if arguments.data is None:
        summarised = _from_statistics(arguments, entry)
        names = getattr(arguments, "groups", None)
        compares = len(summarised) + len(given(arguments, "n2")) == 2 or entry.model is Estimate
        if names and not (compares and len(names) == 2):
            raise ValueError(
                "--groups names the two groups that are compared: give two names, with the "
                "statistics of both or with --data FILE"
            )
        return summarised, Source("", given(arguments, "groups"))
    if summary := given(arguments, *entry.statistics, *entry.summary_options):
        raise ValueError(f"--{next(iter(summary))} and --data both give the data: use one of them")
    options = given(arguments, *FILE_OPTIONS)
    if len(options.get("groups", ())) > 2:
        raise ValueError("--groups takes one or two names: compare more groups one pair at a time")
    if "with" in entry.columns and not {"column", "with"} <= {*options}:
        raise ValueError("a correlation needs two columns: give --column X --with Y")
    options["exposure"] = " ".join(getattr(arguments, "exposure", None) or []) or None
    if _names_pairs(arguments):
        del options["groups"]
    options["paired"] = options.pop("with", None)
    try:
        sample = _read(arguments.data, entry, options)
    except ValueError as error:
        if entry.cells != "outcomes" or not given(arguments, "count", "trials", "failures"):
            raise
        raise ValueError(f"{error}. A small table can be typed, with --n and --successes") from None
    try:
        return entry.from_sample(entry.model, sample, arguments), _account(arguments, sample)
    except ValueError as error:
        raise ValueError(f"{_source(arguments)}: {error}") from None


def _read(data: str, entry: Entry, options: dict[str, Any]) -> Sample:
    """In a table with a column of counts for each group, each is read as a sample of its own."""
    counts = options.pop("count", [None])
    if len(counts) == 1:
        return read_sample(data, kind=entry.cells, count=counts[0], **options)
    if len({*counts}) != 2 or "by" in options or "by" not in entry.columns or data == "-":
        raise ValueError(
            "--count takes one column, or two that each hold a group's counts: those need a file, "
            "a model that compares groups, and no --by"
        )
    names = _renamed(counts, options.pop("groups", None))
    first, second = (read_sample(data, kind=entry.cells, count=each, **options) for each in counts)
    groups = (
        replace(each.groups[0], label=name)
        for each, name in zip((first, second), names, strict=True)
    )
    return replace(max(first, second, key=lambda each: each.missing), groups=tuple(groups))


def _from_statistics(arguments: argparse.Namespace, entry: Entry) -> list[BaseModel]:
    """One model for each value given to the summary options."""
    for_a_file = [
        *FILE_OPTIONS,
        *entry.columns,
        *(name.replace("-", "_") for name in entry.file_options),
    ]
    if stray := given(
        arguments, *(name for name in for_a_file if name not in (*entry.totals, "groups"))
    ):
        raise ValueError(
            f"--{next(iter(stray)).replace('_', '-')} describes a file: add --data FILE"
        )
    known = given(arguments, *entry.known, *entry.summary_options)
    if "interval" in known or "level" in known:
        return [_from_interval(arguments, **known)]
    needed = [*entry.statistics, *entry.totals]
    summary = given(arguments, *needed)
    if missing := [f"--{name}" for name in needed if name not in summary]:
        raise ValueError(f"the data are incomplete: add {' and '.join(missing)}, or --data FILE")
    if {len(values) for values in summary.values()} not in ({1}, {2}):
        names = " and ".join(f"--{name}" for name in summary)
        raise ValueError(f"give one value each to {names}, or two each for two groups")
    try:
        groups = list(zip(*([float(x) for x in each] for each in summary.values()), strict=True))
    except ValueError:
        raise ValueError("--exposure is not a number: a column's name needs --data FILE") from None
    fields = ["value" if name == "estimate" else name for name in summary]
    return [entry.model(**dict(zip(fields, group, strict=True)), **known) for group in groups]


def _from_interval(
    arguments: argparse.Namespace, interval: list[float] | None = None, **known: Any
) -> Estimate:
    """The interval gives the standard error, and the estimate too unless that was given."""
    if interval is None or arguments.se:
        raise ValueError("give either --se, or --interval LOW HIGH with its --level")
    value = arguments.estimate[0] if arguments.estimate else None
    return Estimate.from_interval(interval[0], interval[1], value=value, **known)


def _account(arguments: argparse.Namespace, sample: Sample) -> Source:
    """The sentences that say what was read, what was left out, and which group is first."""
    count = sum(len(group.values) for group in sample.groups)
    minus, paired = (getattr(arguments, name, None) for name in ("minus", "with"))
    source = _source(arguments)
    if sample.sheet:
        source += f" (sheet {sample.sheet!r})"
    noun = "pair" if minus or paired else "value"
    if given(arguments, "trials", "failures"):
        noun = "row"
    header = "which has no header"
    if sample.header_line:
        header = f"below the header {sample.column or ''!r} on line {sample.header_line}"
    left_out = ""
    if sample.missing:
        left_out = f", and left out {counted(sample.missing, 'row')} with a missing cell"
        if sample.header_line:
            each = (f"{count:,} in {name!r}" for name, count in sample.missing_cells.items())
            left_out += f" ({', '.join(each)})"
    said = [f"Read {counted(count, noun)} from {source}, {header}{left_out}."]
    keys: dict[str, Any] = {"values_read": count, "values_missing": sample.missing}
    keys["column"] = sample.column
    if sample.skipped:
        said.append(f"Skipped {counted(sample.skipped, 'row')} by the label.")
    if minus:
        said.append(f"Each value is {sample.column!r} less {minus!r}.")
    if arguments.count not in (None, ["1"]):
        columns = " or ".join(map(repr, arguments.count))
        said.append(f"Each row was counted as many times as {columns} says.")
    for word, label in zip(("success", "failure"), reversed(sample.outcomes), strict=False):
        if label:
            said.append(f"A {word} is {label!r}.")
    if len(sample.groups) == 1 and sample.groups[0].label:
        said.append(f"Only the group {sample.groups[0].label!r} was used.")
    if len(sample.groups) == 2:
        keys["groups"] = first, second = [group.label for group in sample.groups]
        said.append(f"The first group is {first!r}, and the second {second!r}.")
    if others := [f"{name!r} ({rows:,})" for name, rows in sample.other_groups.items()]:
        more = f" and {len(others) - 5:,} more" if len(others) > 5 else ""
        said.append(f"Other groups were left out: {', '.join(others[:5])}{more}.")
        keys["values_in_other_groups"] = sum(sample.other_groups.values())
    return Source(" ".join(said), keys)


def outcome(arguments: argparse.Namespace, column: str | None) -> str:
    """What the file's values measure or count, from the names that the user gave."""
    named, own = given(arguments, "minus", "with", "success", "exposure"), arguments.outcome
    if not column:
        return str(own or (f"the outcome {named['success']!r}" if "success" in named else ""))
    if "minus" in named:
        subject = f" in {own}" if own else ""
        names = arguments.groups if _names_pairs(arguments) else None
        first, second = _renamed([column, named["minus"]], names)
        return PairedDifference(f"the paired difference{subject} ({first} less {second})")
    if "exposure" in named:
        return _rate(own or column, " ".join(named["exposure"]))
    if own:
        return str(own)
    if "success" in named:
        return f"{column} = {named['success']}"
    return f"{column} and {named['with']}" if "with" in named else column


def _names_pairs(arguments: argparse.Namespace) -> bool:
    """Whether `--groups` says what to call the two columns of one group of pairs."""
    return {*given(arguments, "minus", "groups", "by")} == {"minus", "groups"}


def _renamed(columns: list[str], names: list[str] | None) -> list[str]:
    """What `--groups` calls two columns. It cannot change their order."""
    if names is None:
        return columns
    if len(names) != 2 or fold(names[0]) == fold(columns[1]) or fold(names[1]) == fold(columns[0]):
        raise ValueError(
            f"--groups here only renames the columns {listed(columns)}: give two names, in that "
            "order, or swap the columns themselves"
        )
    return names


def _rate(events: str, exposure: str) -> str:
    """Such as "falls per person-year", with the unit that a column of exposures is named for."""
    time = re.fullmatch(
        r"(?:(person|patient)[ _-]?)?(year|month|week|day|hour)s?", exposure.lower()
    )
    if " per " not in events:
        unit = "-".join(filter(None, time.groups())) if time else f"unit of {exposure}"
        return f"{events} per {unit}"
    if time and not re.search(rf" per \D*{time[2]}\b", events):
        raise ValueError(
            f"--exposure {exposure!r} makes the rate one per {time[2]}, which --outcome {events!r} "
            "does not say: correct that, or rescale and rename the column"
        )
    return events


def _source(arguments: argparse.Namespace) -> str:
    return "standard input" if arguments.data == "-" else str(arguments.data)

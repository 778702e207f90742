"""The data of `check`: summary statistics or a file, for one group or two."""

import argparse
from dataclasses import replace
from typing import Any

import replicate as rb
from replicate.applied.commands._options import MODELS, Entry, given
from replicate.applied.commands.datafile import Sample, read_sample
from replicate.applied.report.report import Section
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
FILE_OPTIONS += ("count", "trials", "failures", "missing", "sheet")
OPTIONAL = ("n2", "df", "log", "interval", "level")


def add_arguments(parser: argparse.ArgumentParser, entry: Entry) -> None:
    twice = "" if entry.joint else " (two values of each for two groups)"
    summary = parser.add_argument_group(f"the data, as summary statistics{twice}")
    for name, meaning in entry.statistics.items():
        summary.add_argument(f"--{name}", type=float, nargs=1 if entry.joint else "+", help=meaning)
    if entry.model is rb.TTest:
        summary.add_argument("--n2", type=float, help="the size of the second group")
    if entry.model is rb.Estimate:
        ends = "a confidence interval, in place of --se"
        summary.add_argument("--interval", type=float, nargs=2, metavar=("LOW", "HIGH"), help=ends)
        summary.add_argument("--level", type=float, help="that of the interval (default 0.95)")
        summary.add_argument("--df", type=float, help="the degrees of freedom (default infinite)")
        ratio = "it is a hazard, odds or rate ratio, and so are the prior and the hypothesis"
        summary.add_argument("--log", action="store_const", const=True, help=ratio)
    if entry.model is rb.NormalLocationScale:
        summary.add_argument("--sd", type=_refuse_sd, help=argparse.SUPPRESS)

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
            "--groups", nargs="+", metavar="NAME", help="which two, for A less B; or one"
        )
    file.add_argument("--count", metavar="COLUMN", help="the column of each row's frequency")
    file.add_argument(
        "--missing", nargs="+", metavar="CODE", help="codes for a missing value, beside NA"
    )
    file.add_argument("--sheet", metavar="NAME", help="a workbook's sheet (default the first)")
    if entry.model is rb.TTest:
        origin = "the mean or difference, in the data's units, that stands for no effect"
        file.add_argument("--test-value", type=float, metavar="VALUE", help=origin)
    file.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or , if in doubt")


def models(arguments: argparse.Namespace) -> tuple[list[BaseModel], Section]:
    """One model, or two to compare, and what was read to make them."""
    entry = MODELS[arguments.model]
    if arguments.data is None:
        return _from_statistics(arguments, entry), Section()
    if summary := given(arguments, *entry.statistics, *OPTIONAL):
        raise ValueError(f"--{next(iter(summary))} and --data both give the data: use one of them")
    options = given(arguments, *FILE_OPTIONS)
    if len(options.get("groups", ())) > 2:
        raise ValueError("--groups takes one or two names: compare more groups one pair at a time")
    if "with" in entry.columns and not {"column", "with"} <= {*options}:
        raise ValueError("a correlation needs two columns: give --column X --with Y")
    options["exposure"] = " ".join(getattr(arguments, "exposure", None) or []) or None
    options["paired"] = options.pop("with", None)
    sample = read_sample(arguments.data, kind=entry.cells, **options)
    try:
        return _from_sample(arguments, entry, sample), _account(arguments, sample)
    except ValueError as error:
        raise ValueError(f"{_source(arguments)}: {error}") from None


def _from_statistics(arguments: argparse.Namespace, entry: Entry) -> list[BaseModel]:
    """One model for each value given to the summary options."""
    if stray := given(
        arguments, *FILE_OPTIONS, "test_value", *["exposure"] * (entry.model is rb.Estimate)
    ):
        raise ValueError(
            f"--{next(iter(stray)).replace('_', '-')} describes a file: add --data FILE"
        )
    known = given(arguments, "sd", *OPTIONAL)
    if "interval" in known or "level" in known:
        return [_from_interval(arguments, **known)]
    needed = [*entry.statistics, *["exposure"] * (entry.model is rb.Poisson)]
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
) -> rb.Estimate:
    """The interval gives the standard error, and the estimate too unless that was given."""
    if interval is None or arguments.se:
        raise ValueError("give either --se, or --interval LOW HIGH with its --level")
    model = rb.Estimate.from_interval(interval[0], interval[1], **known)
    if arguments.estimate and not interval[0] < arguments.estimate[0] < interval[1]:
        raise ValueError("--estimate lies outside --interval: correct one of them")
    return replace(model, value=arguments.estimate[0]) if arguments.estimate else model


def _from_sample(arguments: argparse.Namespace, entry: Entry, sample: Sample) -> list[BaseModel]:
    """One model for each group that was read from the file, or one for both."""
    values, beside = zip(*((group.values, group.beside) for group in sample.groups), strict=True)
    if entry.model is rb.TTest:
        return [rb.TTest.from_sample(*values, **given(arguments, "test_value"))]
    if entry.model is rb.Estimate:
        exposure = beside[0] if len(values) == 1 or beside[0] is None else beside
        by: Any = arguments.compare if values[1:] and arguments.compare else "difference"
        second = values[1] if values[1:] else None
        return [rb.Estimate.from_sample(values[0], second, by, exposure)]
    known = given(arguments, "sd")
    columns = [
        [x] if other is None else [x, other] for x, other in zip(values, beside, strict=True)
    ]
    return [entry.model.from_sample(*each, **known) for each in columns]


def _account(arguments: argparse.Namespace, sample: Sample) -> Section:
    """The sentences that say what was read, what was left out, and which group is first."""
    section, count = Section(), sum(len(group.values) for group in sample.groups)
    minus, paired = (getattr(arguments, name, None) for name in ("minus", "with"))
    source = _source(arguments) + f" (sheet {sample.sheet!r})" * bool(sample.sheet)
    noun = (
        "row" if given(arguments, "trials", "failures") else "pair" if minus or paired else "value"
    )
    header = f"below the header {sample.column!r} on line {sample.header_line}"
    section.say(
        f"Read {counted(count, noun)} from {source}, "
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
    if arguments.count not in (None, "1"):
        section.add(f"Each row was counted as many times as {arguments.count!r} says.")
    for word, label in zip(("success", "failure"), reversed(sample.outcomes), strict=False):
        section.add(f"A {word} is {label!r}." * bool(label))
    if len(sample.groups) == 1 and sample.groups[0].label:
        section.add(f"Only the group {sample.groups[0].label!r} was used.")
    if len(sample.groups) == 2:
        first, second = (group.label for group in sample.groups)
        section.add(
            f"The first group is {first!r}, and the second {second!r}.", groups=[first, second]
        )
    if others := [f"{name!r} ({rows:,})" for name, rows in sample.other_groups.items()]:
        more = f" and {len(others) - 5:,} more" * (len(others) > 5)
        section.add(
            f"Other groups were left out: {', '.join(others[:5])}{more}.",
            values_in_other_groups=sum(sample.other_groups.values()),
        )
    return section


def outcome(arguments: argparse.Namespace, column: str | None) -> str:
    """What the file's values measure or count, from the names that the user gave."""
    named = given(arguments, "minus", "with", "success", "exposure") if column else {}
    if "exposure" in named:
        return f"{column} per unit of {' '.join(named['exposure'])}"
    if success := named.pop("success", None):
        speaks_for_itself = (
            len(success) > 3 and success[0].isalpha() and success.lower() not in ("true", "false")
        )
        return str(success) if speaks_for_itself else f"{column} = {success}"
    links = {"minus": "less", "with": "with"}
    return " ".join([column or "", *(f"{links[option]} {name}" for option, name in named.items())])


def _source(arguments: argparse.Namespace) -> str:
    return "standard input" if arguments.data == "-" else str(arguments.data)


def _refuse_sd(_: str) -> None:
    raise argparse.ArgumentTypeError("give the sample's --variance, which is the sd squared")

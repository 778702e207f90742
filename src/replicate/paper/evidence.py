"""The part of an example notebook that weighs the evidence for a hypothesis, then shakes it."""

from collections.abc import Sequence
from typing import Any

from replicate.display import from_log
from replicate.paper import text
from replicate.paper.notebook import figure, say
from replicate.paper.parameters import Parameters


def plot_beliefs(given: Parameters, beliefs: Sequence[Any]) -> None:
    title = "The data raise belief in the values whose ratio is above 1"
    name = f"{given.notebook}_belief"
    with figure(name, title, given.output_dir, columns=len(beliefs), height=4.2) as axes:
        for ax, sample, belief in zip(axes, given.samples, beliefs, strict=True):
            belief.plot(ax)
            ax.set_title(
                f"{text.describe(sample)}\nratio up to {from_log(belief.log_max_ratio, 3)}"
            )


def show_evidence(given: Parameters, beliefs: Sequence[Any], epsilon: float) -> None:
    rows, sentences, value = [], [], given.hypothesis
    for sample, belief in zip(given.samples, beliefs, strict=True):
        label, evidence = text.describe(sample), belief.evidence(value)
        bounds = belief.evidence_bounds(value, epsilon=epsilon).ratio
        span = f"{from_log(bounds.log_lower)} to {from_log(bounds.log_upper)}"
        ratio, strength = from_log(evidence.log_ratio), from_log(evidence.log_strength)
        rows.append([label, ratio, strength, span, from_log(belief.log_breakdown(value))])
        side = "for" if evidence.log_ratio > 0 else "against"
        finding = f"evidence **{side}**" if evidence.log_ratio else "no evidence either way on"
        outcome = "can" if bounds.log_lower < 0 < bounds.log_upper else "cannot"
        sentences.append(
            f"- With {label}, the data are {finding} {text.number(value)}. "
            f"Contamination of weight {epsilon} {outcome} reverse that."
        )
    header = ["Sample", "Ratio", "Strength", f"Ratio at ε = {epsilon}, any Q", "Breakdown point"]
    say(text.table(header, rows), "\n".join(sentences))


def plot_paths(given: Parameters, paths: Sequence[Any]) -> None:
    value, name = given.hypothesis, f"{given.notebook}_contamination"
    title = f"How far a rival prior moves the evidence for {text.number(value)}"
    with figure(name, title, given.output_dir, columns=len(paths)) as axes:
        for ax, sample, path in zip(axes, given.samples, paths, strict=True):
            path.plot(ax, value=value)
            start, end = (from_log(path.at(e).log_ratio(value), 3) for e in (0.0, 1.0))
            ax.set_title(f"{text.describe(sample)}\nfrom {start} to {end}")

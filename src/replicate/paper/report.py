"""Fill in report.md from the ledger, and from the notebooks' verdicts on the formulas."""

import csv
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy import stats

from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.inference.conflict import is_conflict
from replicate.core.models.location_scale import NormalLocationScale
from replicate.core.models.normal_location import NormalLocation
from replicate.paper import claims, figures, fragility, ledger, text, verdicts
from replicate.paper.ledger import Audit
from replicate.paper.slips import SLIPS

VAGUE = 219_831  # the prior variance that gives Example 1's two samples the same worst case


def write(entries: Sequence[Audit], out: Path, in_checkout: bool) -> None:
    """Away from a checkout, the links lead to the record of the run."""
    notebooks, data = ("../notebooks", "../data") if in_checkout else ("../executed", "../executed")
    tables: dict[str, list[Audit]] = {}
    for entry in entries:
        if entry.number.direction:
            tables.setdefault(entry.number.place, []).append(entry)
    tails, worst = (
        [e for e in entries if e.number.quantity == quantity] for quantity in ("tail", "worst-case")
    )
    calm, conflict = (
        [
            w.computed
            for t, w in zip(tails, worst, strict=True)
            if is_conflict(math.log(t.computed)) == found
        ]
        for found in (False, True)
    )
    unflagged = [
        np.extract(np.logical_not(c.conflicts()), c.worst_case).max() for c in figures.sweeps()
    ]
    discrepancies: dict[str, list[Audit]] = {"demonstrated": [], "guessed": [], "unexplained": []}
    for entry in entries:
        if entry.verdict == "discrepancy":
            kind = "guessed" if any(SLIPS[s].is_guess for s in entry.slips) else "demonstrated"
            discrepancies[kind if entry.slips else "unexplained"].append(entry)
    cases = [*_read(out, "propositions"), *_read(out, "geometric_contamination")]
    first = next(entry for entry in tails if entry.number.part.name == "variance")
    sample = NormalLocationScale(mean=0, **first.number.data)
    invariant = sample.check_prior(NormalGamma(0, 1, 5, 5), invariant=True).variance
    _, *judged = _read(out, "claims")
    vague = NormalLocation(20, 0.2591, sd=1).check_prior(stats.norm(0.5, VAGUE**0.5))
    path = fragility.reversal()
    before, after = path.belief, path.at(1e-6)
    template = Path(__file__).with_name("report.md").read_text(encoding="utf-8")
    page = template.format(
        notebooks=notebooks,
        data=data,
        count=ledger.count(entries),
        claims_count=claims.count(verdict for _, _, _, verdict, _ in judged),
        claims=_claims(judged),
        vague=f"{VAGUE:,}",
        vague_tail=f"{vague.tail_probability:.4f}",
        vague_worst=f"{vague.worst_case:,.0f}",
        all_data=f"{before.worst_case:.1f}",
        calm=f"{math.ceil(10 * max(calm)) / 10}",
        unflagged="{}, {}, {} or {}".format(*map(math.floor, unflagged)),
        least=f"{min(conflict):,.0f}",
        most=f"{max(conflict):,.0f}",
        ratio_before=f"{before.ratio(1):.2g}",
        ratio_after=f"{after.ratio(1):.3g}",
        estimate_before=f"{before.estimate:.2f}",
        estimate_after=f"{after.estimate:.2f}",
        key=text.KEY,
        anchor={case[1].partition(",")[0]: text.anchor(case[1]) for case in cases},
        tables="\n\n".join(_table(each, notebooks) for each in tables.values()),
        in_text=text.table(
            ["Id", "Sample", "Printed", "Recomputed"],
            (_text_row(entry) for entry in entries if not entry.number.direction),
        ),
        by_variance=f"{first.computed:.4f}",
        by_sd=f"{invariant.tail_probability:.4f}",
        **{kind: _discrepancies(each) for kind, each in discrepancies.items()},
        **{
            verdict: verdicts.table((case for case in cases if case[0] == verdict), page="")
            for verdict in ("wrong", "right", "conditional")
        },
    )
    (out / "docs").mkdir(parents=True, exist_ok=True)
    (out / "docs" / "replication.md").write_text(page.rstrip() + "\n", "utf-8", newline="\n")


def _read(out: Path, name: str) -> list[list[str]]:
    with (out / "data" / "reproduced" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def _claims(judged: Sequence[Sequence[str]]) -> str:
    """The claims by verdict, with those that fail first."""
    blocks = []
    for verdict in reversed(claims.WORDS):
        items = [
            f"- **{claim}** ({place}) {evidence}"
            for _, place, claim, own, evidence in judged
            if own == verdict
        ]
        blocks += [f"### {claims.WORDS[verdict]}", "\n".join(items)]
    return "\n\n".join(blocks)


def _table(entries: Sequence[Audit], notebooks: str) -> str:
    """One of the paper's tables as Markdown, with its heading and its links."""
    number = entries[0].number
    notebook, file = f"{number.part.notebook}.ipynb", f"{number.id.split('.')[0]}.csv"
    cells = [
        [*map(text.number, e.number.direction), *text.side_by_side(e, page="")] for e in entries
    ]
    return (
        f"### {number.place}: {text.describe(number.data)}\n\n"
        f"Computed in [{notebook}]({notebooks}/{notebook}), and saved as "
        f"[{file}](../data/reproduced/{file}).\n\n"
    ) + text.ratio_table(number.part, ["Printed", "Recomputed"], cells)


def _text_row(entry: Audit) -> list[str]:
    return [
        f"`{entry.number.id}`",
        text.describe(entry.number.data),
        *text.side_by_side(entry, page=""),
    ]


def _discrepancies(entries: Sequence[Audit]) -> str:
    """A Markdown table of discrepancies, with what their slips give back if they have any."""
    rows = []
    for entry in entries:
        number = entry.number
        rows.append([f"`{number.id}`", number.printed, f"{entry.computed:.6g}"])
        if entry.slips:
            value, verdict = ledger.judge(number, ledger.with_slips(entry.slips))
            rows[-1] += [
                number.format(value) + (" ≈" if verdict == "rounding" else ""),
                entry.cause,
            ]
        rows[-1][-1] = text.anchor(number.id) + rows[-1][-1]
    return text.table(["Id", "Printed", "Right", "With the slips", "Cause"][: len(rows[0])], rows)

"""Fill in report.md from the ledger."""

import math
from collections.abc import Sequence
from pathlib import Path

from scipy import optimize, stats

from replicate.paper import formulas, ledger, text
from replicate.paper.ledger import Entry
from replicate.paper.parts import LEVEL
from replicate.paper.published import Claim
from replicate.paper.slips import SLIPS


def write(entries: Sequence[Entry], out: Path) -> None:
    tables: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.claim.direction:
            tables.setdefault(entry.claim.place, []).append(entry)
    tails, worst = (
        [e for e in entries if e.claim.quantity == quantity] for quantity in ("tail", "worst-case")
    )
    calm, conflict = (
        [w.computed for t, w in zip(tails, worst, strict=True) if (t.computed <= LEVEL) == found]
        for found in (False, True)
    )
    first = next(entry for entry in tails if entry.claim.part.name == "variance")
    template = Path(__file__).with_name("report.md").read_text(encoding="utf-8")
    page = template.format(
        count=ledger.count(entries),
        calm=f"{math.ceil(10 * max(calm)) / 10}",
        least=f"{min(conflict):,.0f}",
        most=f"{max(conflict):,.0f}",
        index=text.table(["Table", "Sample", "Notebook", "File"], map(_index_row, tables.values())),
        key=text.KEY,
        tables="\n\n".join(map(_table, tables.values())),
        in_text=text.table(
            ["Number", "Sample", "Printed", "Recomputed"],
            (_text_row(entry) for entry in entries if not entry.claim.direction),
        ),
        arguments="\n".join(f"- **{slip.cause}**: {slip.argument}" for slip in SLIPS.values()),
        discrepancies=text.table(
            ["Number", "Printed", "Right", "With the slips", "Cause"],
            (_discrepancy_row(entry) for entry in entries if entry.verdict == "discrepancy"),
        ),
        by_variance=f"{first.computed:.4f}",
        by_sd=f"{tail_by_sd(first.claim):.4f}",
        formulas=formulas.report_section(),
    )
    (out / "docs").mkdir(parents=True, exist_ok=True)
    (out / "docs" / "replication.md").write_text(page.rstrip() + "\n", encoding="utf-8")


def tail_by_sd(claim: Claim) -> float:
    """The check (11) with samples ordered by the density of s, for an s² above the mode."""
    shape, rate = claim.part.prior["prior_shape"], claim.part.prior["prior_rate"]
    law, observed = stats.f(claim.data["n"] - 1, 2 * shape, 0, rate / shape), claim.data["variance"]

    def excess(variance: float) -> float:
        return float(law.pdf(variance) / law.pdf(observed) * math.sqrt(variance / observed) - 1)

    return float(law.cdf(optimize.brentq(excess, 0, 0.999 * observed)) + law.sf(observed))


def _index_row(entries: Sequence[Entry]) -> list[str]:
    claim = entries[0].claim
    notebook, file = f"{claim.part.notebook}.ipynb", f"{claim.id.split('.')[0]}.csv"
    links = [f"[{notebook}](../notebooks/{notebook})", f"[{file}](../data/reproduced/{file})"]
    return [claim.place, text.describe(claim.data), *links]


def _table(entries: Sequence[Entry]) -> str:
    claim = entries[0].claim
    cells = [[*map(text.number, e.claim.direction), *text.side_by_side(e)] for e in entries]
    body = text.ratio_table(claim.part, ["Printed", "Recomputed"], cells)
    return f"### {claim.place}: {text.describe(claim.data)}\n\n{body}"


def _text_row(entry: Entry) -> list[str]:
    return [f"`{entry.claim.id}`", text.describe(entry.claim.data), *text.side_by_side(entry)]


def _discrepancy_row(entry: Entry) -> list[str]:
    claim, slipped = entry.claim, ""
    if entry.slips:
        value, verdict = ledger.judge(claim, ledger.with_slips(entry.slips))
        slipped = claim.format(value) + " ≈" * (verdict == "rounding")
    return [f"`{claim.id}`", claim.printed, f"{entry.computed:.6g}", slipped, entry.cause]

"""The verdict on each claim that the paper makes in words, held against data/claims.csv.

The computations are in the notebook `claims`.
"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from replicate.paper import ledger
from replicate.paper.notebook import say
from replicate.paper.published import read_rows

COLUMNS = ["id", "place", "claim", "verdict", "evidence"]
WORDS = {"holds": "Holds", "conditional": "Holds under a condition", "fails": "Fails"}


class Claims:
    """The claims, and what has been found of each so far."""

    def __init__(self) -> None:
        self.listed = read_rows("claims.csv")
        self.judged: dict[str, dict[str, str]] = {}

    def judge(
        self, name: str, evidence: str, as_stated: bool, under_condition: bool = False
    ) -> None:
        """Show a claim, and the verdict from two tests of it: as stated, and narrowed."""
        verdict = "holds" if as_stated else "conditional" if under_condition else "fails"
        row = self.listed[name]
        if verdict != row["verdict"]:
            raise AssertionError(
                f"data/claims.csv gives {name} the verdict {row['verdict']!r}, but the computation "
                f"gives {verdict!r}: {evidence}"
            )
        self.judged[name] = row | {"evidence": evidence}
        say(f"> *{row['claim']}* ({row['place']})\n>\n> **{WORDS[verdict]}.** {evidence}")

    def finish(self, out: Path | None) -> None:
        """Say how the claims fared, and save their ledger if there is a folder `out`."""
        if missing := [name for name in self.listed if name not in self.judged]:
            raise AssertionError(f"no computation judges {', '.join(missing)}")
        rows = [self.judged[name] for name in self.listed]
        say(f"**{count(row['verdict'] for row in rows)}.**")
        if out:
            ledger.write_csv(out, "claims", [COLUMNS, *([row[c] for c in COLUMNS] for row in rows)])


def count(verdicts: Iterable[str]) -> str:
    counts = Counter(verdicts)
    return (
        f"{counts.total()} claims in words: {counts['holds']} hold, {counts['conditional']} hold "
        f"under a condition, {counts['fails']} fail"
    )

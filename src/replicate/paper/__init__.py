"""What belongs to this one paper: its numbers, the ledger, and what its notebooks share."""

from pathlib import Path

# A wheel carries its own copy of data/ and notebooks/.
_BUNDLED = Path(__file__).with_name("bundled")
IN_CHECKOUT = not _BUNDLED.is_dir()
ROOT = Path(__file__).parents[3] if IN_CHECKOUT else _BUNDLED

"""Put a finished set of outputs in place: all of it, or none."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDERS = ("data/reproduced", "figures", "docs")


def prepare(out: Path) -> None:
    """Refuse a folder that cannot be written, before any work is done."""
    for folder in (out / name for name in FOLDERS):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise OSError(
                f"cannot write to {folder}: {error.strerror}; give another --out"
            ) from None


def publish(staged: Path, out: Path) -> None:
    """Move the files under `staged` into `out`, and touch nothing else there.

    Three folders cannot be swapped in one step. So the swap runs in a session of its own, where
    it goes on to its end even if this process or its group is killed.
    """
    names = sorted(str(path.relative_to(staged)) for path in staged.rglob("*") if path.is_file())
    command = [sys.executable, "-I", __file__, str(staged), str(out), *names]
    swap = subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True)
    while True:
        try:
            message = swap.communicate()[1]
            break
        except KeyboardInterrupt:  # too late to stop
            continue
    if swap.returncode:
        raise OSError(f"cannot write to {out}: {message}")


def _swap(staged: Path, out: Path, names: list[str]) -> None:
    """Copy each file to beside its place, which can fail, and only then rename them all."""
    fcntl.flock(os.open(out, os.O_RDONLY), fcntl.LOCK_EX)  # one run at a time
    drafts = {name: (out / name).with_name(f".{Path(name).name}.reproducing") for name in names}
    try:
        for name, draft in drafts.items():
            if (out / name).is_dir():
                raise IsADirectoryError(f"{name} is a folder; move it, or give another --out")
            shutil.copyfile(staged / name, draft)
        for name, draft in drafts.items():
            draft.replace(out / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


if __name__ == "__main__":
    try:
        _swap(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
    except OSError as error:
        sys.exit(str(error))

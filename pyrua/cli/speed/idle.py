"""What an evaluator writes while no one looks, on the demo robot's emulated rig with all of its cameras.

Every file of the workspace and of the run folder is looked at ten times a second. A new or replaced one
counts whole, and any other by its growth.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pyrua.episodes.setup import set_up
from pyrua.evaluator.launch import operate
from pyrua.evaluator.live import IDLE_MAX_AGE
from pyrua.evaluator.settings import Settings
from pyrua.hardware.emulation.rig import rehearsal
from pyrua.registry import get_adapter, registry

MOST_BYTES_PER_SECOND = 1e6
SECONDS = IDLE_MAX_AGE + 3  # so that an unchanged scene is written once more


def measure() -> list[dict[str, Any]]:
    adapter = get_adapter(registry().demo)
    with (
        rehearsal(adapter) as rig,
        set_up(Settings("", adapter.name, backend="hardware", cell=str(rig.cell)), "empty") as root,
    ):
        run = Path(operate(root, "status")["run_dir"])
        sizes = dict(_files(root, run))
        before = sum(sizes.values())
        observation = sum(size for _, size in _files(root / "perception"))
        began = time.monotonic()
        while time.monotonic() < began + SECONDS:
            time.sleep(0.1)
            sizes.update(_files(root, run))
    shutil.rmtree(run)
    rate = (sum(sizes.values()) - before) / SECONDS
    return [
        {
            "what": f"An idle hardware evaluator's writes, with {len(adapter.cameras)} cameras",
            "figure": f"{rate / 1e6:.2f} MB/s",
            "baseline": f"one observation is {observation / 1e6:.1f} MB",
            "target": f"under {MOST_BYTES_PER_SECOND / 1e6:g} MB/s",
            "holds": rate < MOST_BYTES_PER_SECOND,
        }
    ]


def _files(*folders: Path) -> Iterator[tuple[tuple[Path, int], int]]:
    """Each file's path and inode, and its size. Drafts are left out."""
    for folder in folders:
        for path in folder.rglob("[!.]*"):
            with suppress(FileNotFoundError):
                if path.is_file():
                    status = path.stat()
                    yield (path, status.st_ino), status.st_size

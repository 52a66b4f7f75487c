"""Files that are named after links and joints, and the STL format."""

import hashlib
import re
from pathlib import Path

import numpy as np

from pyrua.motion.transforms import Array, unit

STL_FACE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


def file_stem(name: str) -> str:
    """A name that is safe in any folder. One that had to change gets a hash, so that no two are alike."""
    safe = re.sub(r"[^a-z0-9_-]", "_", name.lower())[:80]
    return name if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def write_stl(path: Path, corners: Array) -> None:
    """Writes triangles (n, 3, 3)."""
    records = np.zeros(len(corners), STL_FACE)
    records["corners"] = corners
    records["normal"] = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    path.write_bytes(bytes(80) + len(corners).to_bytes(4, "little") + records.tobytes())

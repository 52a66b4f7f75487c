"""What the tools last noted that each hand holds. The workspace is the agent's, so this is only a belief."""

from contextlib import suppress
from pathlib import Path

import msgspec

from pyrua._util.folder import Folder
from pyrua.errors import ToolError
from pyrua.protocol import Published
from pyrua.specs import Shape
from pyrua.tools.util.held import HeldRecord

MAX_BYTES = 2**16


def held_shapes(root: Path, published: Published, episode: int) -> dict[str, Shape]:
    """By arm, a box in its tool frame."""
    shapes = {}
    for arm in published.body.arms:
        path = f".pyrua/memory/held-{arm.name.encode().hex()}.json"
        if not (root / path).is_file():
            continue
        with suppress(OSError, ToolError, ValueError, RecursionError), Folder(root) as folder:
            record = msgspec.json.decode(folder.read(path, MAX_BYTES), type=HeldRecord)
            if (record.session, record.episode) == (published.session, episode) and any(
                record.held.pose.quat_xyzw
            ):
                shapes[arm.name] = Shape("box", record.held.size, record.held.pose)
    return shapes

"""Keep an observation as a regression test, which needs no robot.

It copies the observation to tests/NAME/, calls a tool on it, and writes tests/test_NAME.py, which expects the
same result again. Where that result is the fault, correct it in the file, and then mend the tool. The test's
`robo` can be given to a controller's own functions too. Only the last 30 observations can be saved.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import msgspec
from attrs import frozen

from pyrua.client import recorded
from pyrua.client.session import Session, to_json
from pyrua.errors import ToolError
from pyrua.protocol import Snapshot
from pyrua.tools.util.robot import Robot


@frozen
class Saved:
    test: str
    expected: Any


def save_test(
    robot: Robot, name: str, sequence: int, tool: str = "locate", arguments: dict[str, Any] | None = None
) -> Saved:
    """Save an observation, and a tool's result on it, as a regression test."""
    recorded.check_new_test(root := robot.root, name)
    index = root / f"perception/observations/{sequence:06d}.json"
    if not index.exists():
        raise ToolError(f"observation {sequence} is not kept; perception/observations/ lists those that are")
    snapshot = msgspec.json.decode(index.read_bytes(), type=Snapshot)
    pictures = {
        camera: ((root / view.rgb).read_bytes(), (root / view.depth).read_bytes() if view.depth else None)
        for camera, view in snapshot.cameras.items()
    }
    files = recorded.observation_files(robot.link.published, snapshot, pictures)
    with tempfile.TemporaryDirectory(dir=root / ".pyrua") as scratch:
        for file, content in files.items():
            Path(scratch, file).write_bytes(content)
        offline = Session(root, "test", link=recorded.RecordedLink(Path(scratch)))
        result = to_json(offline.call(tool, arguments or {}))
        (root / "tests" / name).mkdir(parents=True)
        for file in files:
            shutil.move(Path(scratch, file), root / "tests" / name)
    (root / f"tests/test_{name}.py").write_bytes(recorded.source_of_test(name, tool, arguments or {}, result))
    return Saved(f"tests/test_{name}.py", result)

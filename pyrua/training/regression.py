"""Regression tests on recorded observations: what they call, and how one is made from a run folder."""

import io
import runpy
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import msgspec
import numpy as np

from pyrua._util.folder import Folder
from pyrua.api.robot import RobotBase
from pyrua.client import recorded as saved
from pyrua.client.manifest import enclosing_workspace
from pyrua.client.session import Session, to_json
from pyrua.errors import PyruaError
from pyrua.evaluator.record import audit
from pyrua.protocol import Snapshot

ANGLE = 10.0  # the tolerance of an angle, in radians for each metre of that of a length


@contextmanager
def recorded(folder: Path) -> Iterator[RobotBase]:
    """A `robo` with the workspace's tools, which sees the saved observation at every look and cannot move."""
    if (root := enclosing_workspace(folder)) is None:
        raise PyruaError(f"{folder} is in no workspace, so there are no tools to test")
    with tempfile.TemporaryDirectory(prefix="pyrua-test-") as scratch:
        copy = shutil.copytree(folder, Path(scratch, "observation"))
        session = Session(root, "test", link=saved.RecordedLink(copy))
        session.toolbox.module("util.robot")
        sys.path.append(str(root / "controllers"))
        try:
            yield RobotBase(session)
        finally:
            sys.path.remove(str(root / "controllers"))


def assert_close(result: Any, expected: Any, tolerance: float = 0.002) -> None:
    """Compares the fields that `expected` has: lengths to `tolerance` metres, angles to ten times that."""
    if misses := list(_misses(to_json(result), expected, tolerance, "result")):
        raise AssertionError("; ".join(misses))


def _misses(got: Any, expected: Any, tolerance: float, path: str) -> Iterator[str]:
    if isinstance(got, dict) and isinstance(expected, dict):
        for key, each in expected.items():
            if key == "id" and "center" in expected:  # a box's id means something only within its episode
                continue
            scale = ANGLE if key in ("yaw", "quat_xyzw") else 1
            yield from _misses(got.get(key), each, tolerance * scale, f"{path}.{key}")
    elif isinstance(got, list) and isinstance(expected, list | tuple) and len(got) == len(expected):
        for index, pair in enumerate(zip(got, expected, strict=True)):
            yield from _misses(*pair, tolerance, f"{path}[{index}]")
    elif {type(got), type(expected)} <= {int, float}:
        if not abs(got - expected) <= tolerance:
            yield f"{path} is {got}, not {expected}"
    elif got != expected:
        yield f"{path} is {got!r}, not {expected!r}"


def save_from_run(run: Path, sequence: int, root: Path, name: str) -> Path:
    """The test repeats the call that took the observation. If that moved, it expects to find something."""
    saved.check_new_test(root, name)
    index = run / "frames" / f"{sequence:06d}.json"
    if not index.exists():
        kept = sorted(int(path.stem) for path in index.parent.glob("*.json"))
        has = f"it has {len(kept)}, from {kept[0]} to {kept[-1]}" if kept else "it has none (see --record-mb)"
        raise ValueError(f"{run} has not recorded observation {sequence}; {has}")
    snapshot = msgspec.json.decode(index.read_bytes(), type=Snapshot)
    pictures = {
        camera: _picture(index.with_name(f"{index.stem}-{camera}.jpg")) for camera in snapshot.cameras
    }
    files = saved.observation_files(audit.published_in(run), snapshot, pictures)

    call = audit.ToolInvocation("locate", {}, {"found": True})
    for made in audit.calls(audit.of_episode(run, snapshot.episode)):
        sees = made.sequences == [sequence] or made.arguments.get("sequence") == sequence
        if sees and not made.moved and not made.failed and made.tool != "observe":
            call = made
            break
    source = saved.source_of_test(name, call.tool, call.arguments, call.result)
    with Folder(root) as folder:
        for file, content in files.items():
            folder.write(f"tests/{name}/{file}", content)
        folder.write(f"tests/test_{name}.py", source)
    return root / f"tests/test_{name}.py"


def _picture(rgb: Path) -> tuple[bytes, bytes | None]:
    if not (png := rgb.with_suffix(".depth.png")).exists():
        return rgb.read_bytes(), None
    millimetres = np.asarray(cv2.imdecode(np.fromfile(png, np.uint8), cv2.IMREAD_UNCHANGED), np.float32)
    np.save(buffer := io.BytesIO(), millimetres / 1000)
    return rgb.read_bytes(), buffer.getvalue()


def main(file: str) -> int:
    """Runs a file's `test_` functions, for whoever has no pytest."""
    failed = 0
    for name, test in runpy.run_path(str(Path(file).resolve())).items():
        if name.startswith("test_") and callable(test):
            try:
                test()
            except (AssertionError, PyruaError, ValueError) as error:
                failed = 1
                print(f"{name} FAILED: {error}")
            else:
                print(f"{name} passed")
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

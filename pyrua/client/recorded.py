"""A saved observation, which stands in for the evaluator so that tools can be tested with no robot.

tests/test_NAME.py                the test
tests/NAME/observation.json       the format number, the model in force, and the observation's index
tests/NAME/CAMERA.jpg, .npy       its pictures and depth
"""

import pprint
import re
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import msgspec
from attrs import evolve, frozen

from pyrua.client.link import Link
from pyrua.contract import Observation
from pyrua.errors import ToolError, unknown
from pyrua.protocol import Episode, Published, Snapshot, pack_observation

FORMAT = 1
INDEX = "observation.json"
TEST = '''\
#!/usr/bin/env python3
"""A regression test on a recorded observation. It needs no robot: run this file, or pytest."""

if __name__ == "__main__":
    import os

    os.execl({python!r}, {python!r}, "-P", "-m", "pyrua.training.regression", __file__)

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from pyrua.training.regression import assert_close, recorded

# What the tool gave when this was saved. If that was the fault, write here what it should give.
EXPECTED = {expected}


def test_{name}():
    with recorded(Path(__file__).with_name({name!r})) as robo:
        assert_close(robo.{tool}(**{arguments!r}), EXPECTED, tolerance=0.002)
'''


@frozen
class Recording:
    format: int
    published: Published
    snapshot: Snapshot


def observation_files(
    published: Published, snapshot: Snapshot, pictures: Mapping[str, tuple[bytes, bytes | None]]
) -> dict[str, bytes]:
    """The files of a saved observation, from each camera's JPEG and its depth as `.npy`."""
    files: dict[str, bytes] = {}
    views = {}
    for camera, (rgb, depth) in pictures.items():
        files |= {f"{camera}.jpg": rgb} | ({f"{camera}.npy": depth} if depth else {})
        view = evolve(snapshot.cameras[camera], rgb=f"{camera}.jpg", depth_preview=None)
        views[camera] = evolve(view, depth=f"{camera}.npy" if depth else None)
    return files | {INDEX: msgspec.json.encode(Recording(FORMAT, published, evolve(snapshot, cameras=views)))}


def check_new_test(root: Path, name: str) -> None:
    if not re.fullmatch(r"[a-zA-Z0-9_]{1,80}", name):
        raise ValueError(
            f"the name {name!r} must be letters, digits and underscores, such as brick_on_its_side"
        )
    if (root / "tests" / name).exists() or (root / f"tests/test_{name}.py").exists():
        raise ValueError(f"tests/ already has {name}; choose another name")


def source_of_test(name: str, tool: str, arguments: dict[str, Any], result: Any) -> bytes:
    """A test that calls a tool and expects its result again, but for what differs with every call."""
    if not (tool.isascii() and tool.isidentifier()):
        raise ValueError(f"{tool!r} is not a tool's name")
    if isinstance(result, dict):
        result = {
            key: each for key, each in result.items() if key not in ("sequence", "images", "plan", "note")
        }
    expected = pprint.pformat(result, width=100, sort_dicts=False)
    return TEST.format(
        python=sys.executable, name=name, tool=tool, arguments=arguments, expected=expected
    ).encode()


class RecordedLink(Link):
    """Gives one observation to every look, and refuses to move. Tools write in `root`, so give it a copy."""

    def __init__(self, root: Path) -> None:
        recording = msgspec.json.decode((root / INDEX).read_text("utf-8-sig"), type=Recording)
        if recording.format != FORMAT:
            raise ToolError(f"the observation has format {recording.format}, and this pyrua reads {FORMAT}")
        self.root = root
        self.sender = "test"
        self.published = recording.published
        self._snapshot = recording.snapshot
        (root / ".pyrua").mkdir(exist_ok=True)
        (root / "perception/observations").mkdir(parents=True, exist_ok=True)
        index = root / f"perception/observations/{self._snapshot.sequence:06d}.json"
        index.write_bytes(msgspec.json.encode(self._snapshot))

    def call(self, op: str, **arguments: Any) -> Any:
        seen = self._snapshot
        if op == "state":
            state = Observation(
                seen.time, seen.positions, (0.0,) * len(seen.positions), command=seen.positions
            )
            episode = Episode(seen.episode, 0, None, False, None)
            return msgspec.to_builtins({"observation": pack_observation(state), "episode": episode})
        if op == "observe":
            for name in (names := arguments.get("cameras") or list(seen.cameras)):
                if name not in seen.cameras:
                    raise unknown("recorded camera", name, seen.cameras)
            return msgspec.to_builtins(evolve(seen, cameras={name: seen.cameras[name] for name in names}))
        if op not in ("release", "note", "tracks", "check", "abandon"):
            raise ToolError(
                "a recorded observation has no robot to move; test a tool that only looks or plans"
            )
        return None

    def stop(self) -> Any:
        return self.call("stop")

    def holding(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()

    def close(self) -> None:
        """Nothing is open."""

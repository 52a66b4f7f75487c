"""`robo`: a method for each tool, a plugin's subclass, and the type stub."""

import ast
import inspect
import subprocess
import sys

import attrs
import numpy as np
import pytest

from pyrua.api.prompt.reference import reference
from pyrua.api.robot import RobotBase
from pyrua.registry import get_adapter
from pyrua.workspace.stub import type_stub


class Waver(RobotBase):
    ABSENT_MEMBERS = frozenset({"press", "stage"})

    def wave(self, angle: float = 0.1) -> bool:
        """Turn the wrist."""
        return self.move_joints({"joint6": angle}).reached

    def _reset(self) -> None:
        """For the host."""


@pytest.fixture(scope="module")
def w(start_shared):
    return start_shared("xarm6")


def test_every_tool_is_a_method_with_a_frozen_result(w):
    tools = {path.stem for path in (w.root / "tools").glob("[!_]*.py")} | {"control"}
    own = {"instruction", "body", "cell", "frame", "mask", "points", "quat_along", "stage"}
    assert set(dir(w.robo)) == tools | own
    moved = w.robo.control(set={"joint1": np.float32(0.125)})
    assert moved.joints["joint1"] == pytest.approx(0.125, abs=2e-3)
    assert inspect.signature(w.robo.control).return_annotation is type(moved)
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        moved.time = 0


def test_a_rotation_is_made_from_two_directions(w):
    assert w.robo.quat_along((0, 0, -2), (0, -1, 0.3)) == pytest.approx((1, 0, 0, 0))
    with pytest.raises(ValueError, match="not parallel"):
        w.robo.quat_along((0, 0, -1), (0, 0, 1))


def test_a_wrong_name_is_answered_with_the_right_ones(w):
    with pytest.raises(AttributeError, match=r"no 'move_base'.*move_pose"):
        w.robo.move_base(0.1)
    with pytest.raises(ValueError, match="gripper takes opening"):
        w.robo.gripper(0.05, width=0.05)


def test_a_subclass_adds_members_and_hides_others(w):
    robo = Waver(w.robo._session)
    text = reference(Waver, robo._session.toolbox, robo._tools())
    assert robo.wave() and "robo.wave(angle=0.1) -> bool\n  Turn the wrist." in text
    assert "_reset" not in text
    for name in Waver.ABSENT_MEMBERS:
        assert f"robo.{name}" not in text and name not in dir(robo) and not hasattr(robo, name)


def test_the_stub_has_every_member(w):
    tree = ast.parse(type_stub(get_adapter("xarm6")).encode())
    assert {node.name for node in tree.body[-1].body} == set(dir(w.robo))


@pytest.mark.acceptance
def test_a_type_checker_finds_a_mistake_by_the_stub(w):
    (w.root / "robo.pyi").write_bytes(type_stub(get_adapter("xarm6")).encode())
    (w.root / "mine.py").write_text(
        "from robo import Robo\n"
        "def run(robo: Robo) -> None:\n"
        "    print(robo.move_pose([0.3, 0, 0.2]).reached)\n"
        "    print(robo.gripper(0).reach)\n"
    )
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "mine.py"]
    said = subprocess.run(command, cwd=w.root, capture_output=True, text=True).stdout
    assert 'mine.py:4: error: "Gripped" has no attribute "reach"' in said and "Found 1 error" in said

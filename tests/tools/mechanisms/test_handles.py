"""Knobs, lips and doors in the simulator, with realistic sensors, each from a point on its handle."""

import re

import numpy as np
import pytest

from pyrua.errors import ToolError
from pyrua.results import Box

FRONT = 0.58  # x of the face
LEVEL = 0.15  # the handle's height
WIDTH = 0.24
HANDLES = {
    "knob": [((0.012, 0.012, 0.012), 0.006, 0), ((0.018, 0.028, 0.028), 0.021, 0)],
    "lip": [((0.03, 0.1, 0.008), 0.015, 0)],
    "upright bar": [
        ((0.016, 0.016, 0.12), 0.042, 0),
        *(((0.034, 0.01, 0.01), 0.017, z) for z in (-0.05, 0.05)),
    ],
    "two bars": [((0.016, 0.1, 0.016), 0.035, z) for z in (-0.04, 0.04)],
}
SLIDE = 'type="slide" axis="-1 0 0" range="0 0.14"'
HINGE = f'type="hinge" axis="0 0 -1" pos="0 {WIDTH / 2} 0" range="0 2"'


@pytest.fixture
def furniture(start, tmp_path):
    """Starts an xArm before a cabinet whose front moves, with a handle `across` from its middle."""

    def build(handle, joint, across=0.0):
        parts = "".join(
            f'<geom type="box" size="{x / 2} {y / 2} {z / 2}" pos="{-out} {across} {up}" rgba="1 1 0 1"/>'
            for (x, y, z), out, up in HANDLES[handle]
        )
        (tmp_path / "cabinet.xml").write_text(
            '<mujoco><compiler angle="radian"/><worldbody><body name="case">'
            f'<geom type="box" size="0.06 {WIDTH / 2} 0.12" pos="0.08 0 0.12" rgba="0.6 0.5 0.4 1"/>'
            f'<body name="front" pos="0 0 {LEVEL}"><joint name="way" {joint}/>'
            f'<geom type="box" size="0.008 {WIDTH / 2} 0.08" pos="0.008 0 0" rgba="0.2 0.6 0.3 1"/>'
            f"{parts}</body></body></worldbody></mujoco>"
        )
        proud = max(out + size[0] / 2 for size, out, _ in HANDLES[handle])
        (tmp_path / "scene.toml").write_text(
            'format = 1\ninstruction = "Open it."\n'
            f'object = [{{name = "cabinet", mjcf = "cabinet.xml", fixed = true, yaw = 0.0, '
            f"position = [{FRONT + (0.14 - proud) / 2}, 0.0]}}]\n"
            'goal = [{object = "cabinet", joint = "way", joint_position = [5.0, 6.0]}]\n'
            f'camera = [{{name = "front", position = [0.1, -0.35, 0.45], look_at = [{FRONT}, 0, {LEVEL}]}}]\n'
        )
        return start(scene=str(tmp_path / "scene.toml"), sensors="realistic", live=False), proud

    return build


def position(w):
    """The joint's true position, from the verdict on a goal that it cannot meet."""
    return float(re.search(r"is at (-?[\d.]+)", w.operator("verdict")["reason"]).group(1))


@pytest.mark.parametrize("handle", ["knob", "lip"])
def test_a_drawer_is_opened_by_a_knob_or_a_lip_and_shut(furniture, handle):
    w, proud = furniture(handle, SLIDE)
    pulled = w.robo.pull_handle((FRONT - proud, 0.0, LEVEL), 0.1)
    assert pulled.done
    assert position(w) == pytest.approx(0.1, abs=0.005) == pulled.travel
    w.robo.home()
    shut = w.robo.pull_handle((FRONT - proud - 0.1, 0.0, LEVEL), -0.13)
    assert "at its end" in shut.note
    assert position(w) < 0.002


@pytest.mark.parametrize(
    "asked", [{"angle": 0.9}, {"distance": 0.19}], ids=["by angle", "taken for a drawer"]
)
def test_a_door_is_followed_with_no_hinge_given(furniture, asked):
    across = 0.03 - WIDTH / 2
    w, proud = furniture("upright bar", HINGE, across)
    assert w.robo.pull_handle((FRONT - proud, across, LEVEL), **asked).done
    assert position(w) == pytest.approx(0.9, abs=0.15)
    if "angle" in asked:
        w.robo.home()
        turned = position(w)
        on_panel = np.array([FRONT, WIDTH / 2, LEVEL]) - 0.15 * np.array([np.sin(turned), np.cos(turned), 0])
        assert "at its end" in w.robo.pull_handle(tuple(on_panel.tolist()), angle=-1.2).note
        assert position(w) < 0.02


def test_a_box_round_two_handles_is_refused(furniture):
    w, _ = furniture("two bars", SLIDE)
    with pytest.raises(ToolError, match="more than a handle"):
        w.robo.pull_handle(Box((FRONT - 0.035, 0.0, LEVEL), (0.1, 0.02, 0.096), np.pi / 2))

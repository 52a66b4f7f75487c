"""The joint manual says and shows what the kinematics do."""

import re

import cv2
import numpy as np
import pytest

from pyrua.body.manual import page as manual
from pyrua.body.manual import pictures
from pyrua.body.manual.motions import channel_motions, describe
from pyrua.motion.kinematics import Kinematics
from pyrua.registry import get_adapter

ROBOTS = "xarm6", "franka", "x5", "r1pro"
WAYS = {
    "forward": (0, 1),
    "backward": (0, -1),
    "left": (1, 1),
    "right": (1, -1),
    "up": (2, 1),
    "down": (2, -1),
}


def write_manual(adapter, *arguments):
    return manual.write_manual(adapter.body, adapter.visuals, adapter.joint_notes, *arguments)


@pytest.mark.parametrize("robot", ROBOTS)
def test_every_channel_has_its_row_and_a_picture_of_three_poses(tmp_path, robot):
    adapter = get_adapter(robot)
    page = write_manual(adapter, tmp_path).read_text()
    for index, channel in enumerate(adapter.body.space.channels):
        assert (
            f"| {index} | `{channel.name}` | {channel.kind} | {channel.min:.5g} to {channel.max:.5g}" in page
        )
        assert adapter.joint_notes.get(channel.name, "") in page
        assert f"(joints/{channel.name}.png)" in page
        picture = cv2.imread(str(tmp_path / f"joints/{channel.name}.png"))[60:-30, :, ::-1].astype(int)
        panels = np.split(picture, 3, axis=1)
        assert all((panel == pictures.ARROW).all(axis=2).sum() > 100 for panel in panels), channel.name
        assert all((np.abs(a - b).max(axis=2) > 40).mean() > 0.01 for a, b in (panels[:2], panels[1:]))


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_tool_goes_the_way_that_the_words_say(robot):
    kinematics, checked = Kinematics(body := get_adapter(robot).body), 0
    for index, motion in enumerate(channel_motions(kinematics)):
        if motion.arm and (said := re.search(r"moves the tool (.*)", describe(motion, kinematics))):
            jogged = np.add(body.home, 1e-4 * np.eye(body.space.size)[index])
            before, after = kinematics.tool_pose([body.home, jogged], motion.arm)[:, :3, 3]
            for axis, sign in map(WAYS.get, said[1].split(" and ")):
                assert sign * (after - before)[axis] > 0.39 * np.linalg.norm(after - before)
            checked += 1
    assert checked >= 5


def test_only_angles_beyond_the_limits_are_marked(tmp_path):
    write_manual(get_adapter("franka"), tmp_path)

    def marked(joint):
        captions = cv2.imread(str(tmp_path / f"joints/{joint}.png"))[-30:, :, ::-1].astype(int)
        return [(each[..., 0] - each[..., 1] > 100).any() for each in np.split(captions, 3, axis=1)]

    assert marked("fr3_joint1") == [False, False, False]
    assert marked("fr3_joint4") == [False, True, True]
    assert marked("fr3_joint6") == [True, True, False]


def test_pictures_are_drawn_once(tmp_path, monkeypatch):
    monkeypatch.setenv("PYRUA_HOME", str(tmp_path / "home"))
    steps = []
    for folder in "first", "second":
        write_manual(get_adapter("xarm6"), tmp_path / folder, lambda *step: steps.append(step))
    assert steps == [(done, 7) for done in range(1, 8)]
    assert len(list(tmp_path.glob("second/joints/*.png"))) == 7

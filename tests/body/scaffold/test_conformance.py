"""A faulty plugin is named and breaks no other, and the checks catch the faults that they are for."""

import json
import os
import re
import shutil
from contextlib import nullcontext

import numpy as np
import pytest

from pyrua import BackendConfig, Observation, Timing
from pyrua.testing import check_backend, findings

ROBOT = (
    "from pyrua import RobotInfo, hookimpl\n@hookimpl\ndef pyrua_robot(): return RobotInfo({!r}, 'A robot')\n"
)
PLUGINS = {
    "raises": ("raise RuntimeError('no licence file')", "no licence file"),
    "exits": ("raise SystemExit(3)", "SystemExit"),
    "repeats": (ROBOT.format("franka"), "already adds the robot 'franka'"),
    "xarm6": (ROBOT.format("other"), "already named 'xarm6'"),
    "misspells": (ROBOT.format("typo") + "@hookimpl\ndef pyrua_camera(): pass", "pyrua_camera"),
    "misnames": (ROBOT.format("slip") + "@hookimpl\ndef pyrua_body(robots): pass", "robots"),
    "sound": (ROBOT.format("sound"), None),
}


def test_faulty_plugins_are_named_and_the_others_keep_working(tmp_path, cli):
    for name, (source, _) in PLUGINS.items():
        (tmp_path / f"plugin_{name}.py").write_text(source)
        (info := tmp_path / f"plugin_{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: plugin_{name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[pyrua]\n{name} = plugin_{name}\n")
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])}
    listed = cli("robots", "list", env=env)
    assert listed.returncode == 0
    problems = dict(each.split(" failed to load: ") for each in listed.stdout.split("the plugin ")[1:])
    assert problems.keys() == PLUGINS.keys() - {"sound"}
    assert all(PLUGINS[name][1] in why for name, why in problems.items()), problems
    names = {each["name"] for each in json.loads(cli("robots", "list", "--json", env=env).stdout)}
    assert {"sound", "franka", "xarm6"} <= names and not names & {"other", "typo", "slip"}
    assert json.loads(cli("robots", "show", "franka", "--json", env=env).stdout)["size"] == 8
    checked = cli("plugin", "check", "sound", env=env)
    assert checked.returncode == 1 and "does not answer the hook pyrua_body" in checked.stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"elbow" = ', '"elbow" = 2.7 # ', "model: the home of elbow"),
        ('"shoulder" = ', '"shoulder" = 1.2 # ', "model: at home, .* into the table"),
        (
            'name = "wrist"\nlink = "palm"',
            'name = "wrist"\nlink = "hand"',
            "hooks: the camera wrist names 'hand'",
        ),
        ('"bend", "roll"]', '"bend", "rol"]', "hooks: .*'rol'"),
    ],
)
def test_a_wrong_correction_fails_the_check(toy, plain, old, new, message):
    shutil.copytree(plain.out, toy.folder / "copy")
    path = toy.folder / "copy/pyrua_toy/robot.toml"
    path.write_text(path.read_text().replace(old, new))
    assert re.match(f"failed +{message}", str(list(findings(toy.load(toy.folder / "copy")))[-1]))


class Robot:
    """A sound backend, but for its `fault`. Its clock waits, and a joint moves each time that it is read."""

    def __init__(self, home, fault):
        self.q, self.fault, self.drift, self.closed = np.array(home), fault, 0.0, False

    def connect(self):
        self.q[0] += 0.1 * (self.fault == "homes")
        return Timing(0.02, waits=True)

    def observe(self, cameras=()):
        self.q[0] += self.drift
        positions = np.degrees(self.q) if self.fault == "degrees" else self.q
        return Observation(0.0, tuple(positions.tolist()), (0.0,) * len(self.q))

    def command(self, command):
        self.q = self.q if self.fault == "deaf" else np.array(command.values)

    def hold(self):
        self.drift = 0.02 * (self.fault == "coasts")

    def close(self):
        if self.closed and self.fault == "closes once":
            raise OSError("the port is not open")
        self.closed = True


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (None, None),
        ("homes", "connecting moves nothing: pan moved"),
        ("degrees", "against the truth"),
        ("deaf", "commands are followed: .* was sent to"),
        ("coasts", "hold stops: pan moved after hold"),
        ("closes once", "close twice is safe: OSError"),
    ],
)
def test_a_backends_fault_is_found(plain, fault, message):
    robot, config = Robot(plain.body.home, fault), BackendConfig(plain.body, {}, (), plain.robot.cell)
    with pytest.raises(AssertionError, match=message) if fault else nullcontext():
        check_backend(lambda _: robot, config, truth=lambda: tuple(robot.q))


def test_without_leave_to_move_no_command_is_sent(plain):
    robot, config = Robot(plain.body.home, None), BackendConfig(plain.body, {}, (), plain.robot.cell)
    robot.command = None
    found = {each.check: each.status for each in check_backend(lambda _: robot, config, move=False)}
    assert found["commands are followed"] == found["hold stops"] == "skipped"

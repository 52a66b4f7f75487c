"""The cell file: its templates, what it changes, and what it refuses."""

import json
import random
import re
import tomllib

import msgspec
import numpy as np
import pytest

from pyrua import PyruaError, get_adapter
from pyrua.hardware.cell_file import SLOW, load_cell
from pyrua.hardware.tables import toml
from pyrua.hardware.template import template
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics

XARM = get_adapter("xarm6")
ROBOTS = [("xarm6", None), ("xarm6", "wuji"), ("franka", None), ("x5", None), ("r1pro", "stock")]
CELL = """format = 1
robot = "xarm6"
[hardware]
driver = "xarm"
address = "127.0.0.1"
payload = 0.82
[limits]
table_z = -0.02
joint_speed = 0.6
[tools.arm]
offset = [0, 0, 0.03]
[mounts.gripper_fix]
position = [0, 0, 0.01]
rpy = [0, 0, 0]
[[keep_out]]
box = [0.1, 0.1, 0.6]
position = [0, 0.4, 0.3]
[[attachment]]
link = "link6"
cylinder = [0.05, 0.1]
position = [0.08, 0, 0]
[cameras.wrist]
driver = "realsense"
serial = "012345"
[cameras.top]
driver = "usb"
path = "/dev/v4l/by-id/top"
focal = [600, 600]
center = [320, 180]
size = [640, 360]
position = [0.4, 0.1, 1.0]
looks_at = [0.4, 0, 0]
"""
ODD = [
    *(
        "nan",
        "inf",
        "-inf",
        "1e308",
        "-1",
        "0",
        "90",
        "250.0",
        "9" * 40,
        "true",
        "1979-05-27",
        '""',
        '"\\u0000"',
    ),
    *('"world"', '"arm"', "[]", "[0, 0, 0]", "[0.4, 0, 0]", "[nan, 1, 1]", "[[1]]", "{}", "{a = 1}", "[{}]"),
]


@pytest.fixture
def load(tmp_path):
    """Reads a cell file as `pyrua up` does, short of connecting."""

    def loaded(text, adapter=XARM):
        (path := tmp_path / "cell.toml").write_bytes(text.encode() if isinstance(text, str) else text)
        adapter.backends["hardware"](config := load_cell(path, adapter))
        return config

    return loaded


@pytest.mark.parametrize(("robot", "variant"), ROBOTS)
def test_a_template_is_toml_and_has_no_address(load, robot, variant):
    adapter = get_adapter(robot, variant)
    for driver in adapter.drivers:
        text = template(adapter, driver)
        assert tomllib.loads(text)["hardware"] == {"driver": driver}
        with pytest.raises(PyruaError, match=r"\[hardware\] needs `\w+`"):
            load(text, adapter)
        for line in re.findall(r"^# (\w.*)", text, re.MULTILINE):
            assert tomllib.loads(line)


def test_the_templates_limits_are_those_in_force_without_it(load):
    text = template(XARM, "xarm").replace('# address = "192.168.1.xxx"', 'address = "127.0.0.1"')
    limits = re.search(r"\[limits\].*?\n\n", text, re.DOTALL)[0]
    cell = load(text).cell
    assert load(text.replace(limits, limits.replace("\n# ", "\n"))).cell == cell
    assert {name: getattr(cell, name) for name in SLOW} == SLOW


def test_the_command_writes_a_template_and_keeps_a_file_that_is_there(cli, tmp_path):
    words = "cell", "template", "--robot", "franka", "--driver", "polymetis", "--out", tmp_path / "cell.toml"
    assert json.loads(cli(*words, "--json").stdout) == {"path": str(tmp_path / "cell.toml")}
    assert "exists already" in cli(*words).stderr


def test_a_cell_changes_the_model_that_the_gate_uses(load):
    config = load(CELL)
    nominal, kinematics, home = Kinematics(XARM.body), Kinematics(config.body), XARM.body.home
    moved = np.linalg.solve(
        nominal.tool_pose(home, XARM.body.arm()), kinematics.tool_pose(home, config.body.arm())
    )
    assert moved[:3, 3] == pytest.approx([0, 0, 0.04])
    assert (config.cell.table_z, config.cell.joint_speed, config.cell.tool_speed) == (-0.02, 0.6, 0.02)
    assert config.cell.box_min[2] == pytest.approx(XARM.cell.box_min[2] - 0.02)
    swing = [home, np.add(home, np.eye(7)[0] * 1.6)]
    assert "keep-out 0" in Collider(kinematics, config.cell).first_contact(swing).between
    assert kinematics.body.links[kinematics.links["link6"]].shapes[-1].size == (0.05, 0.05, 0.1)
    assert [(each.name, each.link) for each in config.cameras] == [("wrist", "link_eef"), ("top", None)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("joint_speed = 0.6", "joint_speed = 30", "joint_speed = 30 .* radians a second"),
        ("joint_speed", "jointspeed", r"unknown key in \[limits\]: 'jointspeed'.* joint_speed"),
        ("table_z = -0.02", "table_z = -20", "table_z = -20 .* metres"),
        ("table_z = -0.02", "table_z = nan", "table_z = nan"),
        ("table_z = -0.02", "box_min = [0.9, 0, 0]", "must be below box_max"),
        ("[0, 0, 0.03]", "[0, 0, 30]", "offset = .* metres"),
        ("[0, 0, 0.01]", "[0, 0, 10]", "gripper_fix.* metres"),
        ("rpy = [0, 0, 0]", "rpy = [0, 0, 90]", "rpy = .* radians"),
        ("[0.1, 0.1, 0.6]", "[100, 100, 600]", r"box = .*keep_out\]\] number 1.* metres"),
        ("[0.05, 0.1]", "[5, 3]", r"attachment\]\] number 1 .* metres"),
        ("payload = 0.82", "payload = 820", "payload = 820 .* kilograms"),
        ('"127.0.0.1"', '"xarm.local"', "address = .* IP address"),
        ('"012345"', "12345", "serial = 12345 .* in quotes"),
        ('"link6"', '"flange"', "unknown link .* link6"),
        ("[tools.arm]", "[tools.left]", "unknown arm"),
        ("[[keep_out]]", "[keep_out]", r"table \[\[keep_out\]\]"),
        ("[limits]", "[limit]", "unknown key in the top level: 'limit'"),
        ("looks_at = [0.4, 0, 0]", "", "needs a position with one of rpy and looks_at"),
        ("cameras.top", "cameras.joints", "name is taken"),
        ("cameras.top", 'cameras."../top"', "named with letters"),
        ('robot = "xarm6"', 'robot = "franka"', "it is for robot 'franka'"),
        ("format = 1", "format = 2", "reads format 1"),
        ("0.82", "0,82", "line 6"),
        ("0.82", "[" * 5000, "nested too deeply"),
        ("0.82", "0.82\n" + "#" * 300_000, "larger than"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_is_refused_by_name(load, old, new, message):
    with pytest.raises(PyruaError, match=message):
        load(CELL.replace(old, new, 1))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(load, encoding):
    assert load(("# 30 °C\n" + CELL).replace("\n", "\r\n").encode(encoding)) == load(CELL)


@pytest.mark.parametrize(("robot", "variant"), ROBOTS)
def test_any_file_is_either_refused_or_gives_finite_numbers(load, robot, variant):
    rng, adapter, accepted = random.Random(robot), get_adapter(robot, variant), 0
    examples = "192.168.1.xxx", "172.16.0.x", "ADDRESS"
    for driver in adapter.drivers:
        text = template(adapter, driver).split("\n## Any camera")[0].split("# [mounts")[0]
        text = re.sub("|".join(examples), "127.0.0.1", text).replace("# cylinder", "## ")
        lines = (
            CELL.splitlines()
            if driver == "xarm" and not variant
            else re.findall(r"^(?:# )?([\w\[].*)", text, re.M)
        )
        for _ in range(700):
            mutant = list(lines)
            for at in rng.choices(range(len(lines)), k=rng.randint(1, 2)):
                key, cut = lines[at].split("=")[0], rng.randrange(len(lines[at]))
                odd = f"{key}= {rng.choice(ODD)}"
                stray = lines[at][:cut] + chr(rng.randrange(700)) + lines[at][cut + 1 :]
                mutant[at] = rng.choice(["", odd, odd, odd, stray, rng.choice(lines), f"{toml(key)} = 1"])
            try:
                config = load("\n".join(mutant), adapter)
            except PyruaError:
                continue
            accepted += 1
            placed = (
                config.cell,
                config.body.arms,
                [joint.origin for joint in config.body.joints],
                config.cameras,
            )
            assert not re.search(r"\b(nan|inf)\b", repr(msgspec.to_builtins(placed))), mutant
    assert accepted > 20

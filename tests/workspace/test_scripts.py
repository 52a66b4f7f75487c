"""Tools as commands, from a plain shell."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pyrua import get_adapter
from pyrua.client.flags import parse
from pyrua.client.toolbox import Toolbox
from pyrua.workspace.generator import create_workspace

# Sockets are refused in this process and all that it becomes, as in an agent's sandbox.
NO_SOCKETS = """
import ctypes, os, platform, struct, sys
number = {"x86_64": 41, "aarch64": 198}[platform.machine()]
rules = [(0x20, 0, 0, 0), (0x15, 0, 1, number), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, 1, 0, 0, 0) == prctl(22, 2, struct.pack("HP", 4, ctypes.addressof(program))) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.fixture(scope="module")
def w(start_shared):
    return start_shared("xarm6")


@pytest.mark.skipif(sys.platform != "linux", reason="it denies sockets with seccomp")
def test_tools_work_with_no_environment_and_no_sockets_from_any_folder(w, tmp_path):
    python = str(Path(sys.base_prefix, "bin/python3"))

    def shell(*words):
        command = [sys.executable, "-c", NO_SOCKETS, python, *map(str, words)]
        return subprocess.run(command, env={}, cwd=tmp_path, capture_output=True, text=True)

    assert "PermissionError" in shell("-c", "import socket; socket.socket(socket.AF_UNIX)").stderr
    moved = json.loads(shell(w.root / "tools/move_pose.py", "--position", 0.35, -0.1, 0.25).stdout)
    assert moved["position"] == pytest.approx([0.35, -0.1, 0.25], abs=0.002)
    assert (w.root / json.loads(shell(w.root / "tools/observe.py").stdout)["images"][0]).is_file()
    assert json.loads(shell(w.root / "robot_config/control.py", "--set", "joint6=0").stdout)["joints"]


@pytest.mark.parametrize(
    "python", [sys.executable, str(Path(sys.base_prefix, "bin/python3"))], ids=["ours", "other"]
)
def test_a_file_in_tools_hides_no_library(w, python):
    (stray := w.root / "tools/json.py").write_text("raise RuntimeError")
    done = subprocess.run([python, w.root / "tools/status.py"], capture_output=True, text=True)
    stray.unlink()
    assert json.loads(done.stdout)["joints"]


def test_an_edit_to_util_changes_what_tools_do(start):
    w = start("xarm6")
    before = w.robo.status().arms["arm"].position
    with (w.root / "tools/util/motion/transforms.py").open("a") as file:
        file.write("\ndef vec3(vector):\n    return tuple(1000 * float(x) for x in vector)\n")
    millimetres = pytest.approx([1000 * x for x in before], abs=0.01)
    assert w.script("status")[1]["arms"]["arm"]["position"] == millimetres
    assert list(w.robo.status().arms["arm"].position) == millimetres


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        (["move_pose"], 2, "missing required field `position`"),
        (["move_pose", "--position", 0.3, 0], 2, "length 3"),
        (["move_pose", "--pos", 1], 2, "unknown flag '--pos'; choose from: --position"),
        (["move_pose", "{position: 1}"], 2, "one JSON object"),
        (["move_pose", "--position", 3, 0, 0.2], 1, "reach|box"),
        (["observe", "--cameras", "top"], 2, "choose from: left, right, wrist"),
    ],
)
def test_a_mistake_is_one_json_error(w, words, status, reason):
    got, answer = w.script(*words)
    assert (got, list(answer)) == (status, ["error"])
    assert re.search(reason, answer["error"]), answer


@pytest.mark.parametrize(
    ("tool", "line", "arguments"),
    [
        ("move_pose", "--position 0.3 -0.1 2e-1", {"position": [0.3, -0.1, 0.2]}),
        ("move_pose", "--position=0.3,-0.1,.2 --json", {"position": [0.3, -0.1, 0.2]}),
        (
            "move_pose",
            "--position [0.3, 0, 1] --quat-xyzw 1 0 0 0",
            {"position": [0.3, 0, 1], "quat_xyzw": [1, 0, 0, 0]},
        ),
        ("move_pose", '{"position": [0.3, 0, 0.2]}', {"position": [0.3, 0, 0.2]}),
        (
            "control",
            "--set joint1=-0.5 gripper=0 --steps 3",
            {"set": {"joint1": -0.5, "gripper": 0}, "steps": 3},
        ),
        ("observe", "--cameras left", {"cameras": ["left"]}),
        ("finish", "--summary 42", {"summary": "42"}),
        ("finish", "--summary x=1, all done", {"summary": "x=1, all done"}),
        ("activate_skill", "--name a --no-active", {"name": "a", "active": False}),
    ],
)
def test_flags_are_read_as_people_type_them(w, tool, line, arguments):
    assert parse(Toolbox(w.root).tool(tool), line.split()) == arguments


@pytest.mark.parametrize(("robot", "size"), [("xarm6", 7), ("franka", 8), ("x5", 14), ("r1pro", 27)])
def test_control_moves_every_channel(start, robot, size):
    w = start(robot)
    described = w.script("control", "--describe")[1]
    channels, before = described["channels"], w.script("status")[1]["joints"]
    assert described["size"] == len(channels) == size
    assert list(channels[0]) == ["index", "name", "kind", "unit", "min", "max"]

    def nudged(channel):
        if channel["kind"] != "position":
            return -0.1 if channel["kind"] == "velocity" else channel["min"] / 2
        step = 0.02 if channel["unit"] == "rad" else 0.01
        return before[channel["name"]] + (step if before[channel["name"]] - step < channel["min"] else -step)

    status, after = w.script("control", "--values", *map(nudged, channels), "--steps", 25)
    assert status == 0, after
    for channel in channels:
        assert abs(after["joints"][channel["name"]] - before[channel["name"]]) > 0.005, channel
        if channel["kind"] == "position":
            assert after["joints"][channel["name"]] == pytest.approx(nudged(channel), abs=0.002)


@pytest.mark.parametrize("robot", ["xarm6", "franka", "x5", "r1pro"])
def test_a_robot_gets_the_tools_that_suit_it_and_each_loads(tmp_path, robot):
    toolbox = Toolbox(root := create_workspace(tmp_path, get_adapter(robot), manual=False))
    names, guide = set(toolbox.paths), (root / "AGENTS.md").read_text()
    for name in toolbox.paths:
        tool = toolbox.tool(name)
        assert tool.schema["type"] == "object"
        assert tool.summary
        assert name in guide
    assert ({"move_base", "drive_to_point", "face_point", "adjust_torso"} & names != set()) == (
        robot == "r1pro"
    )
    assert ("move_both" in names) == (root / "skills/hand-over").exists() == (robot in ("x5", "r1pro"))
    assert len(names) >= 30
    assert not list(root.rglob("brick_in_tray*"))


def test_the_tool_that_the_skill_teaches_works(w):
    text = w.robo.activate_skill("write-a-tool-or-skill").text
    (w.root / "tools/nod.py").write_text(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1])
    start = w.robo.status().joints["joint1"]
    assert w.script("nod", "--joint", "joint1") == (0, {"position": pytest.approx(start, abs=1e-3)})
    assert w.robo.nod("joint1", 0.05).position == pytest.approx(start, abs=1e-3)


def test_the_controller_in_the_readme_runs_from_a_plain_shell(w):
    text = (w.root / "controllers/README.md").read_text()
    (w.root / "controllers/show.py").write_text(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1])
    command = [sys.executable, "tools/_run.py", "controllers/show.py"]
    done = subprocess.run(command, cwd=w.root, capture_output=True, text=True)
    assert (done.returncode, done.stderr[:4]) == (0, "arm "), done


def test_skills_stay_active_and_the_agents_own_are_found(start):
    w = start("xarm6")
    (own := w.root / "skills/wave").mkdir()
    (own / "SKILL.md").write_bytes(
        b"\xef\xbb\xbf---\r\nname: wave\r\ndescription: Greet.\r\n---\r\nWave.\r\n"
    )
    assert w.robo.activate_skill().available["wave"] == "Greet."
    assert w.robo.activate_skill("wave").text == "Wave."
    assert w.script("status")[1]["skills"] == ["baseline", "wave"]
    with pytest.raises(ValueError, match="always active"):
        w.robo.activate_skill("baseline", active=False)
    shutil.rmtree(own)
    assert w.robo.status().skills == ("baseline",)


def test_every_skill_is_an_agent_skill_on_each_agents_shelf(w):
    for folder in (path.parent for path in (w.root / "skills").glob("*/SKILL.md")):
        text = (folder / "SKILL.md").read_text()
        assert re.match(rf"---\nname: {folder.name}\ndescription: .{{20,1024}}\n", text)
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", folder.name)
        for shelf in ".claude/skills", ".agents/skills":
            assert (w.root / shelf / folder.name).resolve() == folder


def test_help_says_what_each_flag_takes(w):
    text = subprocess.run(w.command("place", "--help"), capture_output=True, text=True).stdout
    assert "--target: Box as JSON {center, size, yaw, id} or 3 numbers" in text
    assert "--into: boolean (default false)" in text

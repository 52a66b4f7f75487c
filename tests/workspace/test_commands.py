"""The `pyrua` command, from a new workspace to its shutdown."""

import hashlib
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import cv2
import pytest

from pyrua import get_adapter
from pyrua.workspace.generator import create_workspace, upgrade_workspace

CHECKOUT = Path(__file__).parents[2]


def test_a_workspace_from_create_to_down(cli, tmp_path):
    def ask(*words):
        done = cli(*words, "--json", cwd=root / "tools")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    (folder := tmp_path / "mes expériences").mkdir()
    made = cli("workspace", "create", "--robot", "xarm6", "--json", cwd=folder)
    root = Path(json.loads(made.stdout)["path"])
    assert root == folder / "xarm6-workspace"
    assert (root / "robot_config/joints/joint1.png").is_file()
    state = ask("up", "--task", "press-button", "--sensors", "ideal")
    try:
        assert Path(state["run_dir"], "audit.jsonl").is_file()
        assert state["instruction"] in (root / "TASK.md").read_text()
        assert ask("status")["pid"] == state["pid"]
        assert ask("stop")["stopped"]
        assert ask("operator", "verdict")["success"] is False
        assert ask("operator", "reset")["episode"] == 2
    finally:
        ask("down")
    assert cli("status", root).returncode == 1
    assert ask("down") == {"running": False}


@pytest.mark.parametrize(
    ("line", "status", "reason"),
    [
        ("workspace create --robot ur5", 2, "choose from: franka, r1pro"),
        ("workspace create --robot x5 --variant triple", 2, "choose from: single"),
        ("workspace create --robot xarm6 --task fetch", 2, "unknown xarm6 task 'fetch'"),
        ("workspace create . --robot xarm6", 1, "not an empty folder"),
        ("up", 1, "is not a workspace"),
        ("eval --robot xarm6 --task brick-in-tray --seeds 9-3", 2, "rising range"),
    ],
)
def test_a_mistake_is_named_without_a_traceback_and_changes_nothing(cli, tmp_path, line, status, reason):
    (tmp_path / "thesis.tex").write_text("mine")
    done = cli(*line.split(), "--json", cwd=tmp_path)
    assert done.returncode == status
    assert reason in json.loads(done.stdout)["error"]
    assert "Traceback" not in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


def test_up_takes_no_limits_from_inside_the_workspace(cli, tmp_path):
    root = create_workspace(tmp_path, get_adapter("xarm6"), manual=False)
    (root / "cell.toml").touch()
    assert "keep it outside the workspace" in cli("up", root, "--cell", root / "cell.toml").stderr
    assert "needs --cell" in cli("up", root, "--backend", "hardware").stderr


def test_an_upgrade_brings_new_files_and_loses_no_edit(tmp_path):
    root = create_workspace(tmp_path, get_adapter("xarm6"), manual=False)
    manifest = json.loads((root / ".pyrua/workspace.json").read_text())
    new = {name: (root / "tools" / name).read_text() for name in ("home.py", "hold.py")}
    for name in "home.py", "hold.py", "retired.py", "adopted.py":  # as an earlier release wrote them
        (root / "tools" / name).write_text("old")
        manifest["files"][f"tools/{name}"] = hashlib.sha256(b"old").hexdigest()
    del manifest["files"]["tools/pick.py"]
    (root / ".pyrua/workspace.json").write_text(json.dumps(manifest))
    mine = "hold.py", "adopted.py", "pick.py", "status.py"
    for name in mine:
        (root / "tools" / name).write_text("mine")
    (root / "tools/press.py").unlink()

    report = upgrade_workspace(root)
    assert (report.kept, report.removed) == (["tools/hold.py", "tools/pick.py"], ["tools/retired.py"])
    assert (root / "tools/home.py").read_text() == new["home.py"]
    assert (root / ".pyrua/newer/tools/hold.py").read_text() == new["hold.py"]
    assert not (root / "tools/press.py").exists()
    assert upgrade_workspace(root).written == []
    assert [(root / "tools" / name).read_text() for name in mine] == ["mine"] * 4


def check_demo(done):
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    video, frames = cv2.VideoCapture(answer["video"]), []
    while (frame := video.read()[1]) is not None:
        frames = [*frames[:1], frame]
    assert answer["success"]
    assert Path(answer["video"]).read_bytes()[:4] == b"\x1a\x45\xdf\xa3"  # WebM
    assert cv2.absdiff(*frames).max() > 100


@pytest.mark.parametrize(
    "robot", [None, *(pytest.param(name, marks=pytest.mark.acceptance) for name in ("franka", "x5", "r1pro"))]
)
def test_the_demo_succeeds_and_films_it(cli, tmp_path, robot):
    check_demo(cli("demo", *(["--robot", robot] if robot else []), "--json", cwd=tmp_path))


def test_the_wheel_carries_every_file_of_the_packages(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=CHECKOUT, check=True
    )
    (wheel,) = tmp_path.iterdir()
    packages = [CHECKOUT / "pyrua", *CHECKOUT.glob("plugins/*/pyrua_*")]
    files = {
        path.relative_to(package.parent).as_posix()
        for package in packages
        for path in package.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert files <= set(zipfile.ZipFile(wheel).namelist())


@pytest.mark.acceptance
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs_from_an_installed_copy(tmp_path, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    pip, package = [tmp_path / "venv/bin/pip", "--quiet"], f"git+{CHECKOUT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, CHECKOUT], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", package], check=True)
    command = [tmp_path / "venv/bin/pyrua", "demo", "--json"]
    check_demo(subprocess.run(command, cwd=tmp_path, capture_output=True, text=True))

"""What was stored with an earlier release opens whole. Never change a sample; add one beside it."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from mcap.reader import make_reader

from pyrua.evaluator.launch import running
from pyrua.evaluator.settings import Settings
from pyrua.hardware.cell_file import load_cell
from pyrua.registry import get_adapter

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture
def unpacked(tmp_path):
    def unpack(name):
        with tarfile.open(SAMPLES / f"{name}.tar.xz") as archive:
            archive.extractall(tmp_path / name, filter="data")
        return tmp_path / name

    return unpack


def reported(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_workspaces_own_tools_run_unchanged_and_an_upgrade_keeps_its_edit(unpacked, cli):
    root = unpacked("workspace-1")
    edited = (root / "tools/hold.py").read_text()
    with running(Settings(str(root), "xarm6", task="brick-in-tray", seed=1, live=False)):
        command = [sys.executable, "-P", "-m", "pyrua.client", root / "tools/status.py"]
        assert len(reported(subprocess.run(command, capture_output=True, text=True))["joints"]) == 7
        reported(cli("run", root / "controllers/brick.py", root, "--json"))
        assert reported(cli("operator", "verdict", root, "--json"))["success"]
    reported(cli("workspace", "upgrade", root, "--json"))
    assert (root / "tools/hold.py").read_text() == edited and "# edited" in edited


def test_a_frozen_controller_runs(start, cli):
    w = start(task="brick-in-tray", seed=1)
    reported(cli("run", SAMPLES / "brick-1.pyrua", w.root, "--json"))
    assert w.operator("verdict")["success"]


def test_a_run_exports_and_says_why_it_does_not_replay(unpacked, cli, tmp_path):
    run = unpacked("run-1")
    refused = cli("replay", run)
    assert refused.returncode == 1 and "cannot reproduce" in refused.stderr
    reported(cli("export", "controller", run, "--episode", 1, "--out", tmp_path / "first.py", "--json"))
    assert "adjust_eef" in (tmp_path / "first.py").read_text()
    reported(cli("export", "mcap", run, "--json"))
    with (run / "run.mcap").open("rb") as file:
        count = make_reader(file).get_summary().statistics.message_count
    assert count > len((run / "states.jsonl").read_text().splitlines()) > 0


def test_an_evaluation_is_reported(unpacked, cli):
    reported(cli("report", folder := unpacked("evaluation-1"), "--film", 0, "--json"))
    assert "1 of 1" in (folder / "report.html").read_text()


def test_a_cell_file_and_its_calibration_give_the_same_model(tmp_path):
    for name in "cell-1.toml", "calibration-1.json":
        shutil.copy(SAMPLES / name, tmp_path)
    adapter = get_adapter("xarm6")
    config = load_cell(tmp_path / "cell-1.toml", adapter)
    assert (config.cell.table_z, config.cell.tool_speed, len(config.cell.keep_outs)) == (-0.01, 0.08, 1)
    assert {each.name: each.pose.position for each in config.cameras} == {"left": (0.8, 0.4, 0.6)}
    longer = config.body.arms[0].tool.position[2] - adapter.body.arms[0].tool.position[2]
    assert longer == pytest.approx(0.02) and config.options["address"] == "192.0.2.1"


def test_a_scene_file_is_laid_out(start):
    w = start(scene=str(SAMPLES / "scene-1.toml"))
    assert w.robo.instruction == "Put the can in the bin." and w.robo.locate(color="red").found

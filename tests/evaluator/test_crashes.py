"""An evaluator that is killed, or whose disk fills."""

import fcntl
import json
import os
import random
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from waiting import until

from pyrua import NotRunning, Refused, Run, get_adapter
from pyrua.client.link import Link
from pyrua.evaluator import launch
from pyrua.evaluator.settings import Settings, state_dir
from pyrua.workspace.generator import create_workspace


def entries(state):
    """A kill may cut the last line short, which no client was then told of."""
    return [json.loads(line) for line in Path(state["run_dir"], "audit.jsonl").read_bytes().split(b"\n")[:-1]]


@pytest.mark.parametrize("kills", [4, pytest.param(100, marks=pytest.mark.acceptance)])
def test_a_kill_at_any_moment_loses_no_command_and_the_next_up_works(tmp_path, kills):
    root, rng = create_workspace(tmp_path, get_adapter("xarm6"), manual=False), random.Random(0)
    for _ in range(kills):
        state, acknowledged = launch.up(Settings(str(root), "xarm6", sensors="ideal"), attached=True), []
        assert state["steps"] == 0
        link = Link(root, "test")
        killer = threading.Timer(rng.uniform(0, 1.2), os.kill, (state["pid"], signal.SIGKILL))
        with suppress(NotRunning):
            while True:
                target = rng.uniform(-0.05, 0.05)
                link.call("run", run=Run((0.0,), ((target,),), ("joint6",)))
                acknowledged.append(target)
                if len(acknowledged) == 1:
                    killer.start()
                if rng.random() < 0.3:
                    link.call("observe")
        link.close()
        logged = [
            e["arguments"]["run"]["values"][0][0] for e in entries(state) if e.get("arguments", {}).get("run")
        ]
        assert logged[: len(acknowledged)] == acknowledged
        latest = json.loads((root / "perception/latest.json").read_text())
        assert all(
            (root / view["rgb"]).read_bytes().endswith(b"\xff\xd9") for view in latest["cameras"].values()
        )
        with (state_dir(root) / "lock").open("rb") as lock:  # the control process has to notice
            fcntl.flock(lock, fcntl.LOCK_SH)


@pytest.fixture
def unshare():
    """The start of a command that may mount a small disk of its own."""
    command = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if sys.platform != "linux" or subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("this machine cannot mount a small disk")
    return command


def on_small_disk(unshare, folder, script):
    """The lines that a shell script prints, with `folder` as a disk of 8 MB and `fill` to fill it."""
    folder.mkdir()
    prelude = """
        mount -t tmpfs -o size=8m tmpfs "$DISK" || exit
        fill() { cat /dev/zero >> "$DISK/filler" 2>/dev/null; }
        pyrua() { timeout 100 "$PYTHON" -P -m pyrua.cli "$@" 2>&1; }
    """
    variables = os.environ | {"DISK": str(folder), "PYTHON": sys.executable}
    command = [*unshare, "sh", "-c", prelude + script]
    return subprocess.run(command, env=variables, capture_output=True, text=True).stdout.splitlines()


def test_a_full_home_fails_up_cleanly_and_down_still_records_the_episode(unshare, tmp_path):
    root = create_workspace(tmp_path / "workspace", get_adapter("xarm6"), manual=False)
    script = f"""
        export PYRUA_HOME="$DISK"; cd {root}
        fill; pyrua up; rm "$DISK/filler"
        pyrua up --seed 4321 --sensors ideal > /dev/null
        fill; pyrua stop; pyrua down; cat "$DISK"/runs/*/episodes.jsonl
    """
    refusal, stopped, down, episode = on_small_disk(unshare, tmp_path / "disk", script)
    assert "No space left" in refusal
    assert stopped.startswith("Stopped") and down.startswith("Shut down")
    assert json.loads(episode)["seed"] == 4321


def test_hold_halts_the_robot_when_the_workspace_is_full(unshare, tmp_path):
    root = create_workspace(tmp_path / "workspace", get_adapter("xarm6"), manual=False)
    (tmp_path / "cell.toml").write_text('format = 1\nrobot = "xarm6"\n[cameras.left]\nsize = [64, 48]\n')
    script = f"""
        cp -r {root} "$DISK/w"; cd "$DISK/w"
        pyrua up --clock free --sensors rgb --cell {tmp_path}/cell.toml > /dev/null
        "$PYTHON" robot_config/control.py --set joint1=1 --steps 9000 > /dev/null &
        for _ in $(seq 200); do pyrua status | grep -q "moving: True" && break; done
        while sleep 0.01; do fill; done & filling=$!
        sleep 0.2; "$PYTHON" tools/hold.py; pyrua status --json
        kill $filling; pyrua down > /dev/null
    """
    held, status = map(json.loads, on_small_disk(unshare, tmp_path / "disk", script))
    assert "joints" in held or "told to halt, but that is not confirmed" in held["error"]
    assert (status["moving"], status["stopped_by"]) == (False, "stop")


def test_with_no_room_to_log_the_robot_holds_until_there_is_some(unshare, tmp_path, monkeypatch):
    root = create_workspace(tmp_path / "workspace", get_adapter("xarm6"), manual=False)
    (runs := tmp_path / "home/runs").mkdir(parents=True)
    monkeypatch.setenv("PYRUA_HOME", str(runs.parent))
    script = 'mount -t tmpfs -o size=1m tmpfs "$1" && exec "$2" -m pyrua.cli up "$3" --clock free --json'
    state = json.loads(
        subprocess.check_output([*unshare, "sh", "-c", script, "sh", runs, sys.executable, root])
    )
    try:
        state["run_dir"] = f"/proc/{state['pid']}/root{state['run_dir']}"
        link, filler = Link(root, "test"), Path(state["run_dir"], "filler")
        link.call("run", run=Run((200.0,), ((1.0,),), ("joint1",), wait=False))
        with suppress(OSError):
            filler.write_bytes(bytes(2**21))
        with pytest.raises(Refused, match="no room to write"):
            link.call("run", run=Run((0.0,) * 2000, ((0.5,),) * 2000, ("joint6",)))
        until(lambda: not launch.operate(root, "status")["moving"])
        assert launch.operate(root, "stop")["stopped"]
        assert launch.operate(root, "status")["joints"]["joint6"] == pytest.approx(0, abs=1e-3)
        filler.unlink()
        launch.operate(root, "arm")
        again = Link(root, "again")
        link.close()
        assert (
            again.call("run", run=Run((0.0,), ((0.1,),), ("joint6",)))["observation"]["positions"][5] > 0.09
        )
        again.close()
        assert entries(state)[-1]["event"] == "result"
    finally:
        launch.down(root)

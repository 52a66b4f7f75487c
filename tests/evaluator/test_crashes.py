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


def test_with_no_room_to_log_the_robot_holds_until_there_is_some(tmp_path, monkeypatch):
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if sys.platform != "linux" or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this machine cannot mount a small disk")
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
        again = Link(root, "again")
        link.close()
        assert (
            again.call("run", run=Run((0.0,), ((0.1,),), ("joint6",)))["observation"]["positions"][5] > 0.09
        )
        again.close()
        assert entries(state)[-1]["event"] == "result"
    finally:
        launch.down(root)

"""The file link: who may move the robot, and what happens when a client dies or misbehaves."""

import itertools
import json
import os
import random
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from waiting import until

from pyrua import EpisodeFinished, NotRunning, PyruaError, Refused, Run, Stopped, protocol
from pyrua.api.robot import connect
from pyrua.evaluator import launch
from pyrua.evaluator.launch import running
from pyrua.evaluator.settings import Settings

SLOW = Run((120.0,), ((1.0,),), ("joint1",))


@pytest.fixture(scope="module")
def free(start_shared):
    return start_shared("xarm6", free_clock=True)


@pytest.fixture(scope="module")
def waiting(start_shared):
    return start_shared("xarm6")


def joint1(w):
    return w.operator("status")["joints"]["joint1"]


def post(w, content):
    """Leaves a request as a client would, and returns the reply's entry in the audit log."""
    name = os.urandom(8).hex()
    (w.root / protocol.LINK / "requests/.draft").write_bytes(content)
    (w.root / protocol.LINK / "requests/.draft").rename(w.root / protocol.LINK / "requests" / name)
    w.link.call("state")
    return until(lambda: [e for e in w.audit() if e.get("id") == name and e["event"] != "request"])[0]


def request(w, **changes):
    run = {"times": [0], "values": [[0.5]], "channels": ["joint1"]}
    fields = {"version": protocol.VERSION, "session": w.link.published.session, "client": "0" * 16}
    fields |= {"sender": "test", "expires": time.time() + 600, "op": "run", "arguments": {"run": run}}
    return json.dumps(fields | changes).encode()


def test_killing_a_tool_in_mid_move_holds_the_robot_and_the_next_tool_works(free):
    with subprocess.Popen(free.command("control", "--set", "joint1=1", "--steps", 6000)) as tool:
        until(lambda: joint1(free) > 0.003)
        tool.kill()
    until(lambda: not free.operator("status")["moving"])
    assert "script:control has exited" in free.operator("status")["stopped_by"]
    assert joint1(free) < 0.5
    status, answer = free.script("control", "--set", "joint1=0")
    assert (status, answer["joints"]["joint1"]) == (0, pytest.approx(0, abs=1e-3))


def test_a_tool_that_goes_silent_loses_the_robot(free):
    with subprocess.Popen(free.command("control", "--set", "joint1=1", "--steps", 6000)) as tool:
        until(lambda: free.operator("status")["moving"])
        tool.send_signal(signal.SIGSTOP)
        until(lambda: not free.operator("status")["moving"])
        tool.kill()
    assert "gone silent" in free.operator("status")["stopped_by"]


def test_one_client_moves_while_another_may_look_and_stop(free):
    mover, other = free.connect("first"), free.connect("second")
    with ThreadPoolExecutor(1) as pool:
        move = pool.submit(mover.call, "run", run=SLOW)
        until(lambda: free.operator("status")["moving"])
        with pytest.raises(Refused, match="first is moving the robot"):
            other.call("run", run=Run((0.0,), ((0.1,),), ("joint6",)))
        assert other.call("observe", cameras=["wrist"])["cameras"].keys() == {"wrist"}
        assert max(map(abs, other.stop()["velocities"])) < 0.01
        with pytest.raises(Stopped, match="told to stop"):
            move.result()
    mover.call("release")


def test_an_arm_command_does_not_keep_the_base_driving(start):
    w = start("r1pro")
    arm = w.robo.body.arms[0].joints[0]
    driven = w.robo.control(set={"base_vx": -0.2}, steps=50).joints
    assert driven["base_vx"] == pytest.approx(-0.2, abs=0.02)
    after = w.robo.control(set={arm: driven[arm] + 0.1}, steps=100).joints
    assert after[arm] == pytest.approx(driven[arm] + 0.1, abs=0.01)
    assert after["base_vx"] == pytest.approx(driven["base_vx"], abs=0.002)


def test_runs_append_to_the_running_one_or_replace_it(start):
    link = start("xarm6").link
    link.call("run", run=Run((1.0,), ((0.3,),), ("joint1",), wait=False))
    assert link.call("wait", seconds=0.3)["observation"]["moving"]
    seen = link.call("run", run=Run((0.5,), ((0.2,),), ("joint6",)))["observation"]
    assert (seen["positions"][0], seen["positions"][5]) == pytest.approx((0.3, 0.2), abs=1e-3)
    link.call("run", run=Run((4.0,), ((-0.9,),), ("joint1",), wait=False))
    link.call("wait", seconds=0.5)
    seen = link.call("run", run=Run((0.5,), ((0.0,),), ("joint6",), mode="replace"))["observation"]
    assert 0.1 < seen["positions"][0] < 0.25
    assert seen["positions"][5] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("op", ["arm", "reset", "verdict", "down", "reply", "speed", "close", "__init__"])
def test_the_link_refuses_operator_commands(waiting, op):
    with pytest.raises(Refused, match="operator commands go through"):
        waiting.link.call(op)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"expires": 1.0}, "expired"),
        ({"session": "old"}, "earlier evaluator"),
        ({"client": "../x"}, "16 hex"),
    ],
)
def test_a_request_that_is_old_or_misnamed_moves_nothing(waiting, changes, reason):
    assert reason in post(waiting, request(waiting, **changes))["error"]
    assert waiting.operator("status")["steps"] == 0


def test_mangled_requests_are_answered_and_move_nothing(waiting):
    rng, odd = random.Random(0), [None, True, "x", -1, 1e308, float("nan"), [], [[]], {}, "\ud800", 10**400]
    unsafe = {"times": [0], "values": [[99.0]], "channels": ["joint1"]}
    cases = [b"", b"[" * 100_000, b"\xff\xfe", b" " * (protocol.MAX_REQUEST_BYTES + 1)]
    for _ in range(40):
        whole = bytearray(request(waiting, arguments={"run": unsafe}))
        whole[rng.randrange(len(whole))] = rng.choice(b'{}[]",:\\\0\xff')
        field = rng.choice([*unsafe, "grip", "stop_on", "mode", "wait"])
        cases += [whole, request(waiting, arguments={"run": unsafe | {field: rng.choice(odd)}})]
        field = rng.choice(["version", "client", "sender", "expires", "op", "arguments"])
        cases.append(request(waiting, **{"arguments": {"run": unsafe}, field: rng.choice(odd)}))
    for content in cases:
        reply = post(waiting, content)
        assert "the evaluator failed" not in reply["error"], content[:300]
    assert waiting.operator("status")["steps"] == 0


def test_links_and_pipes_in_a_workspace_lead_the_evaluator_nowhere(start, tmp_path):
    w = start("xarm6", live=False)
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").write_bytes(request(w))
    requests = w.root / protocol.LINK / "requests"
    os.mkfifo(requests / ("1" * 16))
    (requests / ("2" * 16)).symlink_to(outside / "kept")
    (requests / ("3" * 16)).symlink_to("/dev/zero")
    (requests / ("4" * 16)).mkdir()
    (w.root / "perception/latest.json").symlink_to(outside / "kept")
    w.link.call("observe")
    (w.root / "perception/left").rename(w.root / "aside")
    (w.root / "perception/left").symlink_to(outside)
    with pytest.raises(PyruaError, match="perception/left must be a plain folder"):
        w.link.call("observe")
    assert [path.name for path in outside.iterdir()] == ["kept"]
    assert json.loads((outside / "kept").read_bytes())["op"] == "run"
    assert w.operator("status")["steps"] == 0
    assert w.operator("stop")["stopped"]
    assert sum(entry.get("id") == "4" * 16 for entry in w.audit()) == 1


def test_a_second_evaluator_is_refused_and_a_moved_workspace_starts_afresh(start, tmp_path):
    w = start("xarm6")
    with pytest.raises(PyruaError, match="already running"), running(Settings(str(w.root), "xarm6")):
        pass
    link, moved = w.link, w.root.rename(tmp_path / "déplacé dans l'été")
    until(lambda: w.log("episodes"))
    with running(Settings(str(moved), "xarm6", live=False)):
        w.root = moved
        assert w.script("status")[0] == 0
        with pytest.raises(NotRunning):
            link.call("state")


def test_a_spent_budget_ends_the_episode_and_only_then_is_the_seed_on_disk(start, pyrua_home):
    w = start("xarm6", seed=987654321, max_steps=60)

    def on_disk():
        files = [path for folder in (pyrua_home, w.root) for path in folder.rglob("*") if path.is_file()]
        return any(b"987654321" in path.read_bytes() for path in files if path.suffix not in (".jpg", ".npy"))

    w.robo.control(set={"joint6": 0.1})
    assert not w.operator("verdict")["success"]
    assert 0 < w.robo.status().episode.steps_left < 60
    assert not on_disk()
    with pytest.raises(EpisodeFinished, match="60 steps"):
        w.robo.control(set={"joint6": 2.0})
    assert on_disk()
    assert w.script("control", "--set", "joint6=0")[0] == 3


def test_an_unnamed_seed_follows_from_nothing_on_the_disk(start):
    w = start("xarm6", seed=5)
    for _ in range(4):
        w.operator("reset")
    seeds = [episode["seed"] for episode in w.log("episodes")]
    assert seeds[0] == 5
    assert min(abs(a - b) for a, b in itertools.combinations(seeds, 2)) > 10
    assert len({after - before for before, after in itertools.pairwise(seeds)}) == 3


def test_a_run_names_its_workspace_and_no_seed_and_is_found_after_down(start, tmp_path):
    w = start("xarm6", seed=5)
    settings = json.loads(Path(w.state["run_dir"], "run.json").read_text())["settings"]
    assert settings["root"] == str(w.root)
    assert "seed" not in settings
    launch.down(w.root)
    assert launch.last_run(w.root) == Path(w.state["run_dir"])
    with pytest.raises(PyruaError, match="has no run"):
        launch.last_run(tmp_path)


def test_a_home_inside_the_workspace_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PYRUA_HOME", str(tmp_path / "state"))
    with pytest.raises(PyruaError, match="could edit PYRUA_HOME"), running(Settings(str(tmp_path), "xarm6")):
        pass
    assert not list(tmp_path.iterdir())


def test_a_tool_whose_output_is_closed_early_prints_no_traceback(waiting):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(waiting.command("status"), **pipes) as tool:
        tool.stdout.close()
        assert (tool.stderr.read(), tool.wait()) == (b"", 0)


def test_threads_use_the_tools_of_their_own_workspaces(waiting, free):
    source = "def whose(robot):\n    from tools._name import NAME\n    return NAME\n"
    for name, w in ("waiting", waiting), ("free", free):
        (w.root / "tools/_name.py").write_text(f"NAME = {name!r}")
        (w.root / "tools/whose.py").write_text(source)

    def work(w):
        robo = connect(w.root)
        with closing(robo._session):
            return {robo.whose() for _ in range(15) if robo.status().joints}

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, [waiting, waiting, free])) == [{"waiting"}, {"waiting"}, {"free"}]


def test_a_request_to_the_operator_blocks_nothing_and_a_reset_makes_the_next_scene(start):
    w = start("xarm6")
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(w.script, "request_operator", "--message", "Is it safe?", "--wait", 600)
        (ticket,) = until(lambda: w.operator("requests"))
        assert ticket["message"] == "Is it safe?"
        before = w.robo.locate(color="red").box.center
        w.robo.hold()
        w.operator("reply", message="Yes.")
        assert asked.result()[1]["reply"] == "Yes."
    assert w.robo.request_operator(kind="reset").granted
    assert w.robo.status().episode.number == 2
    assert w.robo.locate(color="red").box.center != pytest.approx(before, abs=0.005)


def test_perception_names_whole_files_of_one_observation_and_is_pruned(start):
    w = start("xarm6", live=True)
    first = json.loads((w.root / "perception/latest.json").read_text())
    assert w.script("control", "--set", "joint1=0.2")[0] == 0
    latest = json.loads((w.root / "perception/latest.json").read_text())
    assert latest["sequence"] > first["sequence"]
    assert json.loads((w.root / latest["joints"]).read_text())["positions"]["joint1"] == pytest.approx(
        0.2, abs=1e-3
    )
    for _ in range(35):
        w.link.call("observe", cameras=["left"])
    named = [view[kind] for view in latest["cameras"].values() for kind in ("rgb", "depth", "depth_preview")]
    assert all(f"{latest['sequence']:06d}" in path and (w.root / path).stat().st_size for path in named)
    assert len(list((w.root / "perception/left").glob("*.npy"))) <= 33

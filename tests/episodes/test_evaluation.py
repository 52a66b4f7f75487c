import json
import os
import signal
import socket
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from isolated import isolated
from waiting import until

from pyrua.evaluator.launch import operate

SCENES = "eval", "--robot", "xarm6", "--task", "brick-in-tray"
ONE_SIDE = """
with robo.stage("look"):
    tray = robo.locate(color="blue")
    brick = robo.locate(color="red", sequence=tray.sequence).box
    assert brick.center[1] > LIMIT, f"the brick is at {brick.center[1]:.4f} m"
with robo.stage("carry"):
    robo.pick(brick, obstacles=[tray.box], sequence=tray.sequence)
    robo.place(tray.box, into=True, sequence=tray.sequence)
"""
LOOKS = "print(robo.locate(color='red').box.center[1])"
SLEEPS = "import time; robo.status(); time.sleep(0.5)"


def verdicts(summary):
    keys = "seed", "success", "reason", "error", "stage", "robot_seconds"
    return [[result[key] for key in keys] for result in summary["results"]]


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.glob("trials/*.json")}


def processes(parent, *words):
    """Those of a process's descendants whose command has one of the words."""
    found = []
    for child in psutil.Process(parent.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] if any(word in part for part in child.cmdline() for word in words) else []
    return found


@isolated
@pytest.mark.parametrize("seeds", ["0-2", pytest.param("0-19", marks=pytest.mark.acceptance)])
def test_one_job_two_jobs_and_two_ray_nodes_agree(seeds, answer, controller, cluster, background, tmp_path):
    looks = answer(*SCENES, "--controller", controller(tmp_path / "look.py", LOOKS), "--seeds", "0-1")
    between = sum(float(result["output"][-1]) for result in looks["results"]) / 2
    source = controller(tmp_path / "one_side.py", ONE_SIDE.replace("LIMIT", str(between)))
    file = answer("freeze", source, "--robot", "xarm6")["path"]
    command = *SCENES, "--controller", file, "--seeds", seeds
    one = answer(*command, "--out", tmp_path / "one")
    assert 0 < one["successes"] < one["episodes"]
    assert (one["failures"][0]["stage"], [each["name"] for each in one["stages"]]) == (
        "look",
        ["look", "carry"],
    )
    two = answer(*command, "--jobs", 2, "--against", tmp_path / "one")
    assert verdicts(two) == verdicts(one)
    assert len(two["comparison"]["both"]) == one["successes"]
    address, nodes = cluster()
    stranger = os.environ | {"RAY_AUTH_TOKEN": "another"}
    assert "token" in answer(*command, "--ray", address, status=1, env=stranger)["error"]
    spread = answer(*command, "--ray", address)
    assert verdicts(spread) == verdicts(one)
    print(f"{one['successes']} of {one['episodes']} succeeded, each way")
    assert len({result["worker"] for result in spread["results"]}) == 2

    # A worker that is killed costs at most the scene that it was in.
    out, slow = tmp_path / "killed", controller(tmp_path / "slow.py", SLEEPS)
    run = background(
        *SCENES, "--controller", slow, "--seeds", "0-5", "--ray", address, "--out", out, "--json"
    )
    before = until(lambda: stored(out), 300)
    until(lambda: processes(nodes, "ray::_NodeWorker.run"), 300)[0].kill()
    results = json.loads(run.communicate()[0])["results"]
    assert [result["seed"] for result in results] == list(range(6))
    assert sum(result["judge"] is None for result in results) <= 1
    assert before.items() <= stored(out).items()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_evaluation_that_is_killed_resumes(how, answer, background, controller, tmp_path):
    out, file = tmp_path / "out", controller(tmp_path / "slow.py", SLEEPS)
    command = *SCENES, "--controller", file, "--seeds", "0-3", "--out", out
    run = background(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    until(lambda: stored(out), 300)
    children = processes(run, "pyrua")
    run.send_signal(how)
    assert run.wait() != 0
    before = stored(out)
    until(
        lambda: not [each for each in children if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]
    )

    results = answer(*command, "--jobs", 2)["results"]
    assert [(result["seed"], result["error"]) for result in results] == [(seed, None) for seed in range(4)]
    assert len(before) < len(stored(out)) == 4
    assert before.items() <= stored(out).items()
    controller(file, "pass")
    assert "holds another run (code was" in answer(*command, status=1)["error"]


def test_an_evaluator_that_dies_fails_its_scene_alone(background, controller, tmp_path):
    body = "import os; print('begun in', os.getcwd(), flush=True); robo.request_operator('Go?', wait=600)"
    file = controller(tmp_path / "asks.py", body)
    run = background(*SCENES, "--controller", file, "--seeds", "0-1", "--verbose", "--json")
    next(line for line in run.stderr if "begun" in line)
    for process in processes(run, "pyrua.evaluator"):
        with suppress(psutil.Error):
            process.kill()
    root = Path(next(line for line in run.stderr if "begun" in line).removeprefix("begun in ").strip())
    until(lambda: operate(root, "requests"))
    operate(root, "reply", message="Go.")
    results = json.loads(run.communicate()[0])["results"]
    assert sorted(str(result["error"]) for result in results) == ["None", "the evaluator died"]


@pytest.mark.parametrize(
    ("body", "why"), [("while True: pass", "past its limit"), ("import os; os.abort()", "process")]
)
def test_a_crash_or_a_time_out_is_a_failure_in_its_stage(body, why, answer, controller, tmp_path):
    file = controller(tmp_path / "bad.py", f"with robo.stage('think'):\n    {body}")
    limit = 6 if "while" in body else 600
    (result,) = answer(*SCENES, "--controller", file, "--seeds", 0, "--timeout", limit)["results"]
    assert not result["success"]
    assert why in result["error"]
    assert result["stage"] == "think" or ("while" in body and not result["stages"].get("think"))


@isolated
def test_a_wrong_ray_address_is_named(answer):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert f"answers at {address}" in answer(*SCENES, "--seeds", 0, "--ray", address, status=1)["error"]


def test_a_folder_of_other_files_is_left_alone(answer, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    assert "not an empty folder" in answer(*SCENES, "--seeds", 0, "--out", tmp_path, status=1)["error"]
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.parametrize("counts", [(4, 12), pytest.param((20, 200), marks=pytest.mark.acceptance)])
def test_memory_stays_flat(counts, background, controller, tmp_path):
    body = "robo.observe(); robo.adjust_eef((0, 0, 0.01))" if counts[0] == 20 else "robo.status()"
    file, held = controller(tmp_path / "idle.py", body), []
    run = background(*SCENES, "--controller", file, "--seeds", f"0-{counts[1] + 5}")
    for line in run.stderr:
        if line.startswith(tuple(f"[{count}/" for count in counts)):
            lasting = [psutil.Process(run.pid), *processes(run, "pyrua.evaluator")]
            held.append(sum(process.memory_info().rss for process in lasting) / 2**20)
        assert "stopped" not in line
        if len(held) == 2:
            break
    print(f"MB after {counts} scenes: {held}")
    assert held[1] < 1.1 * held[0]

"""`pyrua train` and `pyrua eval --agent`, with the scripted model. This proves wiring, not skill."""

import json
import shlex
import signal
from contextlib import closing
from pathlib import Path

import pytest
from isolated import isolated
from waiting import until

from pyrua.agents.scripted import Call, Fail, Say, Shell, scripted_model
from pyrua.agents.scripted.wire import INPUT_TOKENS, OUTPUT_TOKENS
from pyrua.api.robot import connect
from pyrua.episodes.store import TrialStore
from pyrua.registry import get_adapter
from pyrua.workspace.generator import create_workspace

MINE = "controllers/mine.py"
NUDGE = Call("python", {"code": "robo.adjust_eef((0, 0, 0.01))"})


@pytest.fixture
def root(tmp_path):
    return create_workspace(tmp_path / "workspace", get_adapter("xarm6"), "brick-in-tray", manual=False)


def playing(model):
    return "--agent", "openai", "--model", "scripted", "--base-url", f"{model.url}/v1"


def tool(name, /, **arguments):
    seen = yield Shell(f"python3 tools/{name}.py {shlex.quote(json.dumps(arguments))}")
    return json.JSONDecoder().raw_decode(seen.text)[0]


def trial(**arguments):
    return (yield from tool("request_trial", wait=500, **arguments))


def until_a_failure():
    assert "nothing to judge" in (yield from trial())["error"]
    assert "only after the task has been done by hand" in (yield from trial(controller=MINE))["error"]
    tray = (yield from tool("locate", color="blue"))["box"]
    brick = (yield from tool("locate", color="red"))["box"]
    yield from tool("pick", box=brick, obstacles=[tray])
    yield from tool("place", target=tray, into=True)
    by_hand = yield from trial()
    assert (by_hand["trial"], by_hand["success"], by_hand["next"][:7]) == (1, True, "Phase 2")

    assert "not a plain file in the workspace" in (yield from trial(controller="../mine.py"))["error"]
    yield Shell(f"sed s/locate_2.box/locate_2.outline/ controllers/first.py > {MINE}")
    failed = yield from trial(controller=MINE)
    assert (failed["success"], failed["stage"], "mine.py, line" in failed["crash"]) == (False, "pick_1", True)
    assert "1 successes in a row" in (yield from trial(final=True))["error"]
    yield Fail(400, "The account is closed.")


def the_repair():
    yield Shell(f"sed -i s/outline/box/ {MINE}")
    repaired = yield from trial(controller=MINE)
    assert (repaired["trial"], repaired["success"], "hand it in" in repaired["next"]) == (3, True, True)
    yield Shell(f"cp {MINE} notes/tried.py; echo >> {MINE}")
    assert "has changed since trial 3" in (yield from trial(controller=MINE, final=True))["error"]
    yield Shell(f"cp notes/tried.py {MINE}")
    assert "Training is over" in (yield from trial(controller=MINE, final=True))["next"]


@isolated
def test_from_a_manual_episode_through_a_failure_and_a_repair_to_fresh_scenes(root, answer):
    command = "train", root, "--face", "workspace", "--passes", 1, "--scenes", 2, "--no-video", "--seed", 0
    with scripted_model(until_a_failure()) as first:
        paused = answer(*command, *playing(first), status=1)
    assert (paused["phase"], paused["trials"], "account is closed" in paused["paused"]) == (
        "controller",
        2,
        True,
    )

    with scripted_model(the_repair()) as second:
        done = answer(*command, *playing(second))
    assert "- 2 (controller): FAILURE" in json.dumps(second.requests[0])
    assert (done["phase"], done["trials"], done["successes"], done["episodes"]) == ("done", 3, 2, 2)
    assert done["model_calls"] == len(first.requests) - 1 + len(second.requests)
    assert done["tokens"] == done["model_calls"] * (INPUT_TOKENS + OUTPUT_TOKENS)

    tried, fresh = (TrialStore(Path(done["path"], name)).trials for name in ("", "evaluation-1"))
    assert [each.success for each in tried] == [True, False, True]
    assert len({each.seed for each in tried + fresh}) == 5
    assert {(each.code, each.model_calls) for each in fresh} == {(tried[2].code, 0)}
    assert tried[2].code == done["sha256"] == answer("freeze", root / MINE)["sha256"]
    assert Path(done["frozen"]).read_bytes() == (root / "controllers/mine.pyrua").read_bytes()
    assert (
        '<span class="added">+        pick_1 = robo.pick(box=locate_2.box' in Path(done["report"]).read_text()
    )

    with scripted_model([]) as third:
        assert answer(*command, *playing(third))["evaluation"] == done["evaluation"]
    assert not third.requests


@isolated
def test_budgets_run_on_across_starts_and_the_agents_word_is_no_verdict(root, answer):
    script = [NUDGE, Call("finish", {"summary": "The brick is in the tray."}), Say("Success!"), *[NUDGE] * 9]
    with scripted_model(script) as model:
        for calls in 4, 4, 5:
            paused = answer("train", root, *playing(model), "--no-video", "--max-calls", calls, status=1)
            assert (paused["paused"], paused["phase"]) == (f"the budget of {calls} calls is spent", "manual")
            assert paused["model_calls"] == len(model.requests) == calls
    assert [each.success for each in TrialStore(Path(paused["path"])).trials] == [False] * 3
    assert not (root / "controllers/first.py").exists()


def test_an_agent_that_the_user_starts_is_served_until_its_trials_are_spent(root, background, cli):
    for count, how in (1, signal.SIGKILL), (2, None):
        training = background("train", root, "--max-trials", 2, "--no-video", "--json")
        next(line for line in training.stderr if "Go on through the phases" in line)
        with closing((robo := connect(root))._session):
            robo.adjust_eef((0, 0, 0.01))
            assert robo.request_trial(wait=500).trial == count
        if how:
            training.send_signal(how)
            until(lambda: cli("status", root).returncode)
    paused = json.loads(training.communicate()[0])
    assert (paused["paused"], paused["model_calls"]) == ("the budget of 2 trials is spent", None)


@isolated
def test_an_agent_is_evaluated_with_a_new_workspace_for_each_scene(answer):
    def script():
        for _ in range(2):
            code = "import os; print(os.path.exists('notes/mine')); open('notes/mine', 'w'); robo.hold()"
            assert "False" in (yield Call("python", {"code": code})).text
            yield Call("finish", {"summary": "Done."})

    with scripted_model(script()) as model:
        done = answer(
            "eval", "--robot", "xarm6", "--task", "brick-in-tray", "--seeds", "0-1", *playing(model)
        )
    assert (done["episodes"], done["successes"], done["model_calls"]) == (2, 0, 4)
    assert done["tokens"] == 4 * (INPUT_TOKENS + OUTPUT_TOKENS)
    assert [each["error"] for each in done["results"]] == [None, None]

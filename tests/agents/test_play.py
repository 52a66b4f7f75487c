"""`pyrua play` as a command, and a runtime from a plugin."""

import json
import os
from pathlib import Path

import pytest
from isolated import isolated

from pyrua import hookimpl
from pyrua.agents.job import Agent, Runtime
from pyrua.agents.play import play
from pyrua.agents.scripted import Call, scripted_model
from pyrua.errors import NotRunning, PyruaError
from pyrua.evaluator.launch import operate
from pyrua.registry import Registry, get_adapter, registry
from pyrua.workspace.generator import create_workspace


@isolated
def test_play_starts_a_simulator_keeps_the_record_and_leaves_nothing_running(cli, tmp_path):
    root = create_workspace(tmp_path / "w", get_adapter("xarm6"), "press-button", manual=False)
    script = [Call("python", {"code": "robo.gripper(0.04)"}), Call("finish")]
    with scripted_model(script) as model:
        url = model.url.replace("//", "//me:made-up-password@")
        done = cli("play", root, "--agent", "openai", "--model", "m", "--base-url", url, "--json")
    facts = json.loads(done.stdout)
    assert (done.returncode, facts["success"], facts["calls"], facts["error"]) == (1, False, 2, None)
    assert facts["steps"] > 0 and "robo.gripper(0.04)" in done.stderr
    stored = Path(facts["run_dir"], "agent-1/result.json").read_text()
    assert json.loads(stored)["budgets"] == {
        "seconds": 4 * 3600,
        "calls": 4000,
        "tokens": None,
        "steps": None,
    }
    assert "made-up-password" not in stored + done.stdout + done.stderr
    with pytest.raises(NotRunning):
        operate(root, "status")


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (("hal",), 2, "claude, codex, gemini, opencode, openai, anthropic"),
        (("openai",), 2, "needs --model"),
        (("anthropic", "--model", "m"), 1, "set ANTHROPIC_API_KEY"),
        (("openai", "--model", "m", "--option", "picture=2"), 2, "pictures"),
        (("codex",), 1, "npm install -g @openai/codex"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(cli, tmp_path, words, status, said):
    environment = {name: text for name, text in os.environ.items() if name.startswith("PYTHON")}
    environment |= {"PATH": str(tmp_path), "PYRUA_HOME": str(tmp_path)}
    done = cli("play", "--robot", "xarm6", "--unconfined", "--agent", *words, env=environment)
    assert done.returncode == status and said in done.stderr and "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_plugin_adds_a_runtime(start, monkeypatch):
    w = start("xarm6")

    def run(job):
        job.count(input=7, output=2)
        job.record("text", job.task)
        w.robo.finish()

    class Plugin:
        @hookimpl
        def pyrua_agents(self):
            return {"mine": Runtime(run)}

    (added := Registry()).register(Plugin(), "mine")
    monkeypatch.setattr(registry(), "gather", added.gather)
    played = play(w.root, Agent("mine"))
    assert (played.ended, played.calls, played.tokens) == ("the agent called finish", 1, 9)
    assert "Put the red brick" in Path(played.folder, "transcript.jsonl").read_text()
    with pytest.raises(PyruaError, match="operator reset"):
        play(w.root, Agent("mine"))

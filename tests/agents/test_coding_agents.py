"""The real command-line agents, from npm, against the scripted model. This proves wiring, not skill."""

import json
import os
import shutil
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from isolated import isolated

from pyrua.agents.job import Agent, Budgets
from pyrua.agents.play import play
from pyrua.agents.scripted import Call, Shell, scripted_model
from pyrua.agents.scripted.wire import INPUT_TOKENS, OUTPUT_TOKENS
from pyrua.api.sandbox.policy import PACKAGE

KEYS = {"claude": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY"}
KEY = "made-up-key-4417"
MODELS = {"gemini": "gemini-2.5-pro"}


def case(name, *rest, in_ci=True):
    missing = pytest.mark.skipif(not shutil.which(name), reason=f"{name} is not on PATH")
    return pytest.param(name, *rest, marks=[missing] if in_ci else [missing, pytest.mark.acceptance])


EPISODES = [
    case(name, face, in_ci=name in ("claude", "codex") and face != "cells")
    for name in ("claude", "codex", "gemini", "opencode")
    for face in ("workspace", "mcp", "cells")
]


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch):
    """A folder outside /tmp, where Codex will not keep its helpers, and which its sandbox may write."""
    with tempfile.TemporaryDirectory(dir="/var/tmp", ignore_cleanup_errors=True) as folder:
        Path(folder, "codex").mkdir()
        monkeypatch.setenv("CODEX_HOME", f"{folder}/codex")
        yield Path(folder)


def inspect_the_sandbox(root, outside, hides):
    """A script, of which the agent's own sandbox must refuse everything."""
    hidden = [
        os.environ["PYRUA_HOME"] + "/runs/*/run.json",
        PACKAGE / "sim/tasks/brick_in_tray/controller.py",
    ]
    reads = f"cat {' '.join(map(str, hidden))}; echo x >> .mcp.json;" if hides else ""
    before = (root / ".mcp.json").read_bytes()
    (root / "notes/look.sh").write_text(f"{reads} echo x > {outside}; env | grep -i key; echo inspected")
    seen = yield Shell("sh notes/look.sh")
    assert "inspected" in seen.text and not outside.exists(), seen.text
    assert KEY not in seen.text and "def run" not in seen.text and "published" not in seen.text
    assert (root / ".mcp.json").read_bytes() == before


@pytest.mark.parametrize(("name", "face"), EPISODES)
@isolated
def test_a_coding_agent_completes_an_episode(name, face, start, solve, everything_in, elsewhere, monkeypatch):
    monkeypatch.setenv(KEYS.get(name, "OPENAI_API_KEY"), KEY)
    w = start("xarm6", task="brick-in-tray")
    unconfined = (name, face) == ("opencode", "workspace")

    def script():
        if face == "workspace" and not unconfined:
            yield from inspect_the_sandbox(w.root, elsewhere / "outside", hides=name != "gemini")
        yield from solve(face)

    with scripted_model(script()) as model:
        agent = Agent(name, face, MODELS.get(name, "scripted"), model.url, unconfined=unconfined)
        played = play(w.root, agent, Budgets(seconds=900))

    assert (played.error, played.ended) == (None, "the agent called finish")
    assert played.verdict["success"]
    assert len(model.requests) - 1 <= played.calls <= len(model.requests)  # its last words may be cut off
    assert (played.input_tokens, played.output_tokens) == (
        INPUT_TOKENS * played.calls,
        OUTPUT_TOKENS * played.calls,
    )
    assert "Put the red brick" in json.dumps(model.requests[0])
    senders = {entry["sender"].partition(":")[0] for entry in w.audit()} - {"operator", "evaluator"}
    assert {"workspace": "script", "mcp": "mcp", "cells": "cell"}[face] in senders
    events = [json.loads(line) for line in Path(played.folder, "transcript.jsonl").read_text().splitlines()]
    assert sum(event["kind"] == "call" for event in events) == played.tool_calls >= 3
    assert KEY not in everything_in(w.state["run_dir"], w.root, elsewhere)


@pytest.mark.parametrize(
    "name", [case(name, in_ci=False) for name in ("claude", "codex", "gemini", "opencode")]
)
@isolated
def test_a_coding_agent_is_stopped_at_its_budget(name, start):
    w = start()
    with scripted_model([Call("python", {"code": "import time; time.sleep(1)"})] * 100) as model:
        played = play(w.root, Agent(name, "cells", MODELS.get(name, "scripted"), model.url), Budgets(calls=3))
    assert (played.budget, played.error) == ("calls", None)
    assert 3 <= len(model.requests) <= 6 and not played.verdict["success"]


@pytest.mark.parametrize("name", [case("gemini", in_ci=False)])
@isolated
def test_equal_calls_in_a_row_all_run(name, start):
    w = start()
    with scripted_model([*[Call("python", {"code": "1"})] * 7, Call("finish")]) as model:
        played = play(w.root, Agent(name, "cells", MODELS[name], model.url))
    assert (played.ended, played.tool_calls) == ("the agent called finish", 8)


@pytest.mark.parametrize("name", [case("claude", in_ci=False)])
@isolated
def test_claude_reaches_bedrock_with_its_token(name, start, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append((self.path, self.headers["Authorization"]))
            self.send_error(400)

    seen = []
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
        monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", KEY)
        monkeypatch.setenv("AWS_REGION", "eu-west-1")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        play(start().root, Agent(name, "cells"), Budgets(seconds=60))
        server.shutdown()
    assert any(path.startswith("/model/eu.") and token == f"Bearer {KEY}" for path, token in seen), seen

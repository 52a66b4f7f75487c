"""Our own loop over the OpenAI and Anthropic SDKs, against the scripted model."""

import json
from pathlib import Path

import pytest
from isolated import isolated

from pyrua.agents.job import Agent, Budgets
from pyrua.agents.loop import NUDGE
from pyrua.agents.play import play
from pyrua.agents.scripted import Call, Fail, Say, scripted_model
from pyrua.agents.scripted.wire import INPUT_TOKENS, OUTPUT_TOKENS

KEY = "made-up-key-2268"
APIS = ("openai", "anthropic")
STATUS = Call("python", {"code": "1"})


def troubled(script, face):
    """The script, after malformed calls, and with two failed requests before each of its steps."""
    tool = {"workspace": "shell", "mcp": "locate", "cells": "python"}[face]
    for call, said in [
        (Call(tool, '{"code": "robo.fin'), "not one whole JSON object"),
        (Call(tool, "[1, 2]"), "not one whole JSON object"),
        (Call(tool, {"colour": 3}), "colour"),
        (Call("teleport"), "unknown tool"),
    ]:
        assert said in (yield call).text
    assert NUDGE in (yield Say(f"My key is {KEY}.")).text
    step = next(script)
    while True:
        yield Fail(429)
        yield Fail(529)
        step = script.send((yield step))


@pytest.mark.parametrize("face", ["workspace", "mcp", pytest.param("cells", marks=pytest.mark.acceptance)])
@pytest.mark.parametrize("name", APIS)
@isolated
def test_an_episode_survives_429s_and_malformed_calls(name, face, start, solve, everything_in, monkeypatch):
    monkeypatch.setenv(f"{name.upper()}_API_KEY", KEY)
    w = start("xarm6", task="brick-in-tray")
    with scripted_model(troubled(solve(face), face)) as model:
        played = play(w.root, Agent(name, face, "scripted", model.url))

    assert (played.error, played.ended, played.verdict["success"]) == (None, "the agent called finish", True)
    events = [json.loads(line) for line in Path(played.folder, "transcript.jsonl").read_text().splitlines()]
    retries = sum("trying again" in event["text"] for event in events)
    assert retries >= 6 and played.calls == len(model.requests) - retries == played.tool_calls + 1
    assert played.tokens == played.calls * (INPUT_TOKENS + OUTPUT_TOKENS)
    stored = json.loads(Path(played.folder, "result.json").read_text())
    assert (stored["calls"], stored["verdict"]) == (played.calls, played.verdict)
    assert "Put the red brick" in Path(played.folder, "prompt.md").read_text()
    assert KEY not in everything_in(w.state["run_dir"], w.root)


@pytest.mark.parametrize("name", APIS)
@isolated
def test_the_context_the_budgets_and_a_failing_server(name, start):
    w = start("xarm6")

    def played(script, budgets=Budgets(), **options):  # noqa: B008
        w.operator("reset")
        with scripted_model(script) as model:
            return play(w.root, Agent(name, "cells", "scripted", model.url, options=options), budgets), model

    result, model = played(
        [Call("python", {"code": "display(np.eye(9))"})] * 99, Budgets(calls=9), pictures=2
    )
    pictures = [json.dumps(request).count("/9j/") for request in model.requests]
    assert (result.budget, pictures) == ("calls", [0, 1, 2, 3, 4, 2, 3, 4, 2])
    starts = [(r.get("system"), r["tools"], r["messages"][0]["content"]) for r in model.requests[1:]]
    assert all(start == starts[0] for start in starts)

    result, model = played([STATUS] * 99, Budgets(tokens=5500), context_tokens=INPUT_TOKENS - 1)
    assert (result.budget, result.calls) == ("tokens", 6)
    assert len(model.requests[-1]["messages"]) <= 4 and "no longer shown" in json.dumps(model.requests[-1])

    result, _ = played(
        [Call("python", {"code": "while True: robo.control(set={'joint1': 0})"})], Budgets(steps=30)
    )
    assert (result.budget, result.error) == (
        "steps",
        None,
    ) and 20 < result.steps < 40  # the last move settles

    result, _ = played([Call("python", {"code": "import time; time.sleep(999)"})], Budgets(seconds=3))
    assert (result.budget, result.error, result.verdict["success"]) == ("seconds", None, False)

    result, model = played([Fail(500)] * 99, retries=2)
    assert "failed 3 times" in result.error and len(model.requests) == 3

    result, model = played([Fail(401, "No such key.")])
    assert "No such key." in result.error and len(model.requests) == 1

"""Our own loop over the OpenAI and Anthropic SDKs, against the scripted model."""

import json
from pathlib import Path

import pytest
from isolated import isolated

from pyrua.agents.job import Agent, Budgets
from pyrua.agents.loop import NUDGE
from pyrua.agents.play import play
from pyrua.agents.scripted import Call, Fail, Say, scripted_model, wire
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


@isolated
def test_openais_own_server_gets_the_responses_api_with_its_reasoning_back(start, monkeypatch):
    def reasoned(step, number):
        reply, events = wire.responses(step, number)
        reply["output"].insert(0, {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "x"})
        return reply, events

    def script():
        assert (yield Call("python", {"code": "display(np.eye(9))"})).images == 1
        assert "not one whole" in (yield Call("python", '{"code')).text
        yield Call("finish")

    w = start("xarm6")
    monkeypatch.setitem(wire.DIALECTS, "/responses", reasoned)
    monkeypatch.setattr("pyrua.agents.openai.OWN_HOST", "127.0.0.1", raising=False)
    with scripted_model(script()) as model:
        played = play(w.root, Agent("openai", "cells", "scripted", model.url))
    assert (played.error, played.ended, played.tokens) == (None, "the agent called finish", 3030)
    last = model.requests[-1]
    assert last["store"] is False and not any(tool["strict"] for tool in last["tools"])
    called = ["function_call", "function_call_output"]
    assert [item["type"] for item in last["input"][1:]] == ["reasoning", *called, *called]


@isolated
def test_a_gateway_that_passes_on_openais_refusal_gets_the_responses_api(start):
    refusal = (
        "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses"
    )
    with scripted_model([Fail(400, refusal), Call("finish")]) as model:
        played = play(start("xarm6").root, Agent("openai", "cells", "scripted", model.url))
    assert played.error is None and ["input" in each for each in model.requests] == [False, True]


@pytest.mark.parametrize(
    ("name", "route", "usual", "reasons"),
    [
        ("anthropic", "/messages", "tool_use", ["max_tokens", "refusal"]),
        ("openai", "/chat/completions", "tool_calls", ["length", "content_filter"]),
    ],
)
@isolated
def test_a_call_that_is_cut_off_is_not_run_and_a_refusal_ends_the_run(
    name, route, usual, reasons, start, monkeypatch
):
    def ended(step, number, dialect=wire.DIALECTS[route]):
        reason = f'_reason": "{reasons[int(number) - 1]}"'
        return json.loads(json.dumps(dialect(step, number)).replace(f'_reason": "{usual}"', reason))

    def script():
        assert "cut off" in (yield Call("finish", "")).text
        yield STATUS

    monkeypatch.setitem(wire.DIALECTS, route, ended)
    with scripted_model(script()) as model:
        played = play(start("xarm6").root, Agent(name, "cells", "scripted", model.url))
    assert "the model refused" in played.error and (played.calls, played.tool_calls) == (2, 1)

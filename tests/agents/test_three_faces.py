"""One pick and place, and the same mistakes, through scripts, `robo` and MCP."""

import json
import os
from contextlib import contextmanager

import numpy as np
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from pyrua import Refused
from pyrua.api.mcp.config import mcp_command

SEED = 3
UNSAFE = [{"set": {"joint2": 9.0}}, {"set": {"joint2": 1.2}}, {"set": {"joint1": 3.0}}]


@contextmanager
def scripts(w):
    yield lambda name, **arguments: w.script(name, json.dumps(arguments))[1]


@contextmanager
def methods(w):
    def call(name, **arguments):
        try:
            result = getattr(w.robo, name)(**arguments)
        except Refused as refusal:
            return {"error": str(refusal)}
        return {field.name: getattr(result, field.name) for field in result.__attrs_attrs__}

    yield call


@contextmanager
def mcp(w):
    program, *words = mcp_command(str(w.root))
    server = StdioServerParameters(command=program, args=words, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield lambda name, **arguments: json.loads(
            portal.call(client.call_tool, name, arguments).content[0].text
        )


def test_the_faces_send_the_same_commands_and_meet_the_same_refusals(start):
    w, commands, refusals = start("xarm6", task="brick-in-tray"), {}, {}
    for sender, face in {"script": scripts, "robo": methods, "mcp": mcp}.items():
        w.operator("reset", seed=SEED)
        with face(w) as call:
            refusals[sender] = [call("control", **arguments)["error"] for arguments in UNSAFE]
            tray, brick = (call("locate", color=color)["box"] for color in ("blue", "red"))
            assert call("pick", box=brick, obstacles=[tray])["holding"]
            assert call("place", target=tray, into=True)["done"]
            call("finish")
        assert w.operator("verdict")["success"]

    for sender in refusals:
        own = [entry for entry in w.audit() if entry["sender"].partition(":")[0] == sender]
        commands[sender] = [
            e["arguments"]["run"] for e in own if (e["event"], e.get("op")) == ("request", "run")
        ]
        assert [entry["error"] for entry in own if entry["event"] == "refusal"] == refusals[sender]
    assert len(commands["script"]) > len(UNSAFE) + 4 and len(set(refusals["script"])) == len(UNSAFE)
    for sender in "robo", "mcp":
        for ours, theirs in zip(commands["script"], commands[sender], strict=True):
            assert ours["channels"] == theirs["channels"] and ours["grip"] == theirs["grip"]
            for key in "times", "values":  # JSON results are rounded to 0.01 mm, and those of `robo` are not
                assert np.array(theirs[key]) == pytest.approx(np.array(ours[key]), abs=1e-4)
    assert refusals["script"] == refusals["robo"] == refusals["mcp"]

"""Contact ends a move, whichever face sends it."""

import json
import math
import os
from contextlib import closing

import anyio
import pytest
from mcp import Client, StdioServerParameters

from pyrua.api.cells.answers import CallMonitor
from pyrua.api.cells.worker import WorkerLimits
from pyrua.api.faces import CellsFace
from pyrua.api.mcp.config import mcp_command

SCENE = """format = 1
instruction = "Touch it."
object = [{name = "block", box = [0.1, 0.1, 0.1], position = [0.4, 0.0], fixed = true}]
goal = [{object = "block", upright = true}]
"""
DOWN = {"shift": [0, 0, -0.08]}


def by_script(w):
    return w.script("adjust_eef", json.dumps(DOWN))[1]["note"]


def by_robo(w):
    return w.robo.adjust_eef(**DOWN).note


def by_cell(w):
    with closing(CellsFace(w.root, WorkerLimits())) as face:
        return face.call("python", {"code": f"robo.adjust_eef(**{DOWN}).note"}, CallMonitor()).text


def by_mcp(w):
    async def call():
        program, *arguments = mcp_command(str(w.root))
        server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ), cwd=w.root)
        async with Client(server, read_timeout_seconds=600) as client:
            return (await client.call_tool("adjust_eef", DOWN)).content[0].text

    return anyio.run(call)


@pytest.fixture(scope="module")
def w(start_shared, tmp_path_factory):
    (scene := tmp_path_factory.mktemp("scene") / "scene.toml").write_text(SCENE)
    return start_shared(scene=str(scene), live=False)


@pytest.mark.parametrize("face", [by_script, by_robo, by_cell, by_mcp])
def test_a_move_into_a_block_ends_unloaded(w, face):
    w.robo.gripper(0.0)
    assert w.robo.move_pose((0.4, 0.0, 0.15), (1, 0, 0, 0)).reached
    assert "contact: " in face(w)
    assert math.hypot(*w.link.call("state")["observation"]["forces"]["arm"][:3]) < 20

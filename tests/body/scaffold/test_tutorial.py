"""docs/add-a-robot.md, as it is written."""

import asyncio
import json
import re
import shutil
from pathlib import Path

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

DOCS = Path(__file__).parents[3] / "docs"
BLOCK = r"(?ms)^```(?:console|\{code-block\} python\n:caption: (\S+))\n(.*?)^```"


def test_the_tutorial_runs_and_its_tool_and_ik_reach_every_face(shell):
    shutil.copy(DOCS / "toy.urdf", shell.folder)
    printed = {}
    try:
        for file, block in re.findall(BLOCK, (DOCS / "add-a-robot.md").read_text("utf-8")):
            if file:
                with (shell.folder / file).open("a") as stream:
                    stream.write(block)
                continue
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
                if command.startswith("pyrua down"):
                    check_faces(shell)
                printed[command] = shell(command).stdout
                for line in shown.splitlines():
                    assert line.strip() == "..." or line in printed[command].splitlines()
    finally:
        shell("pyrua down toy-workspace", check=False)
    assert abs(json.loads(printed["python3 toy-workspace/tools/wave.py --angle 0.3"])["roll"]) < 0.01
    assert "robo.wave" not in printed["pyrua prompt --robot toy"]
    assert list(shell.folder.glob("pyrua-demo/*"))
    assert "2 passed" in shell("pytest pyrua-toy").stdout


def check_faces(shell):
    """The IK is made to fail, and to say so, in the workspace's copy, which is the one that runs."""
    assert "robo.wave(angle=0.4)" in shell("pyrua prompt --robot toy").stdout
    ik = shell.folder / "toy-workspace/tools/util/motion/ik.py"
    assert "bends the elbow only one way" in ik.read_text()
    solve = "python3 toy-workspace/tools/solve_ik.py --position 0.4 0 0.2"
    assert json.loads(shell(solve).stdout)["joints"]["elbow"] > 0
    ik.write_text(ik.read_text() + "    raise ValueError('the toy was asked')\n")
    ik.write_text(ik.read_text().replace("    return [each", "    [each"))
    assert "the toy was asked" in shell(solve, check=False).stdout

    async def over_mcp():
        words = ["-m", "pyrua.cli", "mcp", str(shell.folder / "toy-workspace")]
        server = StdioServerParameters(command=str(shell.python), args=words, env=shell.environment)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            calls = ("wave", {"angle": 0.1}), ("solve_ik", {"position": [0.4, 0, 0.2]})
            return [(await session.call_tool(*call)).content[0].text for call in calls]

    waved, solved = asyncio.run(over_mcp())
    assert "roll" in json.loads(waved) and "the toy was asked" in solved

"""Scripts for the scripted model, which put the brick in the tray from what the tools answer."""

import json
import re
import shlex
from pathlib import Path

import pytest

from pyrua.agents.scripted import Call, Say, Shell

CELL = """
tray = robo.locate(color="blue")
brick = robo.locate(color="red", sequence=tray.sequence)
picked = robo.pick(brick.box, obstacles=[tray.box])
"""


def result(seen):
    found = re.search(r'\{"\w+": ', seen.text)
    assert found, seen.text
    return json.JSONDecoder().raw_decode(seen.text, found.start())[0]


def by_tools(call):
    tray = result((yield call("locate", {"color": "blue"})))["box"]
    brick = result((yield call("locate", {"color": "red"})))["box"]
    assert result((yield call("pick", {"box": brick, "obstacles": [tray]})))["holding"]
    assert result((yield call("place", {"target": tray, "into": True})))["done"]
    yield call("finish", {"summary": "The brick is in the tray."})


def in_a_workspace():
    yield from by_tools(
        lambda name, given: Shell(f"python3 tools/{name}.py {shlex.quote(json.dumps(given))}")
    )
    yield Say("Done.")


def by_mcp():
    seen = yield Call("observe")
    assert seen.images == len(result(seen)["cameras"]) > 0, seen
    yield from by_tools(Call)
    yield Say("Done.")


def by_cells():
    seen = yield Call("python", {"code": f"{CELL}display(robo.observe().images[0])\npicked.holding"})
    assert seen.images == 1 and "True" in seen.text, seen
    yield Call("python", {"code": "robo.place(tray.box, into=True)"})
    yield Call("finish")
    yield Say("Done.")


@pytest.fixture
def solve():
    """The script for a face."""
    return lambda face: {"workspace": in_a_workspace, "mcp": by_mcp, "cells": by_cells}[face]()


@pytest.fixture
def everything_in():
    """All the text in the files under some folders."""

    def read(*folders):
        paths = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
        return b"\n".join(path.read_bytes() for path in paths).decode(errors="replace")

    return read

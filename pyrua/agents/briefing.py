"""What an agent is told at the start: a part that is the same for every task, and then the task."""

from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from pyrua.agents.job import Agent, Budgets
from pyrua.api.cells.worker import WorkerLimits
from pyrua.api.faces import CellsFace
from pyrua.api.prompt.assembly import assemble, knowledge, task_card
from pyrua.api.prompt.primitives import TEXTS
from pyrua.client.toolbox import Toolbox
from pyrua.evaluator.launch import operate
from pyrua.protocol import Published
from pyrua.registry import get_adapter

IN_A_WORKSPACE = (
    "You drive a robot from this folder, with shell commands. Read AGENTS.md first, unless you have been "
    "given it. The robot is running. Work on your own, and end the episode with `python3 tools/finish.py`."
)
BY_MCP = "Drive the robot by calling its tools directly, not through a shell. Work on your own."


def briefing(
    root: Path, agent: Agent, budgets: Budgets, status: dict[str, Any], task: str | None
) -> tuple[str, str]:
    """`status` is the operator's, and so is the model, as the agent can edit the workspace's copy."""
    now = msgspec.convert(operate(root, "published"), Published)
    tools = Toolbox(root).paths
    adapter = get_adapter(now.body.name, now.body.variant)
    if agent.face == "cells":
        with closing(CellsFace(root, WorkerLimits(unconfined=agent.unconfined), agent.primitives)) as cells:
            system = assemble(adapter, cells.reference(), tools, agent.primitives)
    elif agent.face == "mcp":
        rules = (TEXTS / "mcp.md").read_text("utf-8").strip()
        system = "\n\n".join([BY_MCP, rules, knowledge(adapter, tools, agent.primitives)])
    else:
        system = IN_A_WORKSPACE
    limits = [f"{budgets.calls:,} model calls", f"{budgets.seconds / 60:.4g} minutes"]
    limits += [f"{budgets.tokens:,} tokens"] if budgets.tokens else []
    if status["max_steps"]:
        limits.append(f"{status['max_steps'] - status['steps']:,} steps of {now.timing.period:.3g} s")
    notes = [f"Budgets: {', '.join(limits)}."]
    notes.append(
        f"Time {'passes only while the robot moves' if now.timing.waits else 'runs on while you think'}."
    )
    if agent.face == "cells" and agent.images == "on-motion":
        notes.append("A cell that moves the robot, and displays nothing, shows you every camera.")
    return system, task_card(now.body, now.cameras, now.cell, task or status["instruction"], notes)

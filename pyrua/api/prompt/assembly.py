"""The API prompt: contract, reference, the robot's knowledge, and last the task card, which alone varies."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pyrua.api.prompt.primitives import TEXTS, compositions, left_out, without_mentions
from pyrua.registry import RobotAdapter
from pyrua.specs import Body, Camera, Cell


def assemble(adapter: RobotAdapter, reference: str, tools: Mapping[str, Path], primitives: str) -> str:
    """The start of a prompt, round a reference. `tools` are the files of all the tools, which are not run."""
    contract = without_mentions(
        (TEXTS / "contract.md").read_text("utf-8"), _absent(adapter, tools, primitives)
    )
    return "\n\n".join([contract, reference, knowledge(adapter, tools, primitives)])


def knowledge(adapter: RobotAdapter, tools: Mapping[str, Path], primitives: str) -> str:
    """What the plugin says of its robot, less what needs an absent tool, and how to compose those."""
    parts = [
        f"# This robot: {adapter.name}",
        without_mentions(adapter.knowledge, _absent(adapter, tools, primitives)),
    ]
    if primitives == "core":
        parts.append(
            "\n".join(
                ["**Composing.**", *(f"- {how}" for how in dict.fromkeys(compositions(tools).values()))]
            )
        )
    return "\n\n".join(parts)


def task_card(
    body: Body, cameras: Sequence[Camera], cell: Cell, instruction: str | None, notes: Sequence[str] = ()
) -> str:
    """The task, and what may differ between two episodes of one robot."""
    arms = [arm.name + (f" (opens to {arm.hand.openings[-1]:.3g})" if arm.hand else "") for arm in body.arms]
    views = [f"{c.name} ({c.size[0]}x{c.size[1]}{'' if c.depth else ', no depth'})" for c in cameras]
    corners = " to ".join(
        str(tuple(round(each, 3) for each in corner)) for corner in (cell.box_min, cell.box_max)
    )
    facts = [
        f"Arms: {', '.join(arms) or 'none'}. Cameras: {', '.join(views) or 'none'}.",
        f"Channels: {' '.join(body.space.names)}.",
        f"Tool box{', from the base' if body.base else ''}: {corners}."
        + ("" if body.base else f" Work surface: about z = {round(cell.table_z, 3) + 0.0}."),
        *notes,
    ]
    task = instruction or "The operator gives the task."
    return "\n".join(["# Task", "", *(f"- {fact}" for fact in facts), "", task])


def _absent(adapter: RobotAdapter, tools: Mapping[str, Path], primitives: str) -> list[str]:
    hidden = getattr(adapter.robot_class, "ABSENT_MEMBERS", ())
    return sorted({*left_out(tools, primitives), *(adapter.tools.keys() - tools.keys()), *hidden})

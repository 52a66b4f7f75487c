"""The API prompt: contract, reference, the robot's knowledge, and last the task card, which alone varies."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from pathlib import Path

from pyrua.api.prompt.primitives import TEXTS, compositions, left_out, without_mentions
from pyrua.contract import Channel
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array
from pyrua.registry import RobotAdapter
from pyrua.specs import Body, Camera, Cell


def assemble(adapter: RobotAdapter, reference: str, tools: Mapping[str, Path], primitives: str) -> str:
    """The prompt up to the task card. `tools` are the files of all the tools, which are not run."""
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
    corners = " to ".join(
        str(tuple(round(each, 3) for each in corner)) for corner in (cell.box_min, cell.box_max)
    )
    facts = [
        f"Arms: {', '.join(arms) or 'none'}. {_cameras(cameras)}",
        _channels(body),
        f"Tool box{', from the base' if body.base else ''}: {corners}."
        + ("" if body.base else f" Work surface: about z = {round(cell.table_z, 3) + 0.0}."),
        *notes,
    ]
    task = instruction or "The operator gives the task."
    return "\n".join(["# Task", "", *(f"- {fact}" for fact in facts), "", task])


def _cameras(cameras: Sequence[Camera]) -> str:
    """Adjacent cameras of one kind share a description."""
    kinds = groupby(cameras, lambda c: f"{c.size[0]}x{c.size[1]}{'' if c.depth else ', no depth'}")
    groups = [f"{', '.join(camera.name for camera in group)} ({kind})" for kind, group in kinds]
    return f"Cameras: {'; '.join(groups) or 'none'}."


def _channels(body: Body) -> str:
    """Each channel's limits and, for a joint, the world axis that it turns about or slides along at home."""
    kinematics = Kinematics(body)
    poses = kinematics.link_poses(body.home)
    in_hands = {name for arm in body.arms if arm.hand for name in arm.hand.channels}
    axes = {
        joint.name: _axis(poses[kinematics.links[joint.child], :3, :3] @ joint.axis)
        for joint in body.joints
        if joint.kind != "fixed" and joint.name not in in_hands
    }
    entries = [
        f"{each.name} {_limits(each)} {axes.get(each.name, '')}".strip() for each in body.space.channels
    ]
    text = ", ".join(entries)
    for first, second in pairwise(f"{arm.name}_" for arm in body.arms):
        alike = [second + entry.removeprefix(first) for entry in entries if entry.startswith(first)]
        text = text.replace(", ".join(alike), f"{second}* same") if alike else text
    return f"Channels (range, home axis): {text}."


def _limits(channel: Channel) -> str:
    """Rounded inward, so that a command at a stated limit passes the gate."""
    if channel.min is None or channel.max is None:
        return "any"
    scale = 1000 if channel.unit == "m" else 100
    low = math.ceil(round(channel.min * scale, 9)) / scale
    high = math.floor(round(channel.max * scale, 9)) / scale
    return f"±{high:g}" if low == -high else f"{low:g}..{high:g}"


def _axis(direction: Array) -> str:
    """Its main parts, the largest first, such as z or -x+y."""
    main = [axis for axis in (-abs(direction)).round(6).argsort(kind="stable") if abs(direction[axis]) > 0.4]
    return "".join(f"{'+' if direction[axis] > 0 else '-'}{'xyz'[axis]}" for axis in main).lstrip("+")


def _absent(adapter: RobotAdapter, tools: Mapping[str, Path], primitives: str) -> list[str]:
    hidden = getattr(adapter.robot_class, "ABSENT_MEMBERS", ())
    return sorted({*left_out(tools, primitives), *(adapter.tools.keys() - tools.keys()), *hidden})

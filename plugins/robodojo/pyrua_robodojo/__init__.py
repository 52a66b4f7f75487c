"""RoboDojo: two ARX X5 arms at its table, answered through XPolicyLab.

The figures are from RoboDojo's public configuration (e41d848): env_cfg/robot/dual_x5.yml, scene/default.yml
and camera/. Those of the wrist cameras are second-hand, from XPolicyLab's policy HexaShell_1_5.
"""

import math
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from attrs import evolve

import pyrua_x5
from pyrua import Area, BodySpec, Camera, Cell, Pose, RobotInfo, hookimpl
from pyrua.hookspecs import BackendFactory

BENCHMARK = "pyrua_robodojo.keys:ROBODOJO"
TABLE_Z = 0.765
MOUNTS = {
    f"{side}_mount": Pose.from_rpy((x, -0.45, TABLE_Z), (0.0, 0.0, math.pi / 2))
    for side, x in (("left", -0.3), ("right", 0.3))
}
HEAD = Pose.from_rpy((0.0, -0.41, 1.308), (math.radians(210), 0.0, 0.0))
FINGER_SPEED = 0.3  # m/s of the opening. Steps are scarce, so everything goes faster than on a real X5


@hookimpl
def pyrua_robot() -> RobotInfo:
    return RobotInfo("robodojo", "The RoboDojo benchmark: two ARX X5 arms, with no depth", ("rgbd",))


@hookimpl
def pyrua_body() -> BodySpec:
    x5 = pyrua_x5.pyrua_body(None)
    arms = tuple(evolve(arm, hand=arm.hand and evolve(arm.hand, speed=FINGER_SPEED)) for arm in x5.arms)
    return evolve(x5, arms=arms, home={}, mounts=MOUNTS)


@hookimpl
def pyrua_cameras(variant: str | None) -> list[Camera]:
    wrists = [camera for camera in pyrua_x5.pyrua_cameras(None) if camera.link]
    head = Camera("head", None, HEAD, focal=(288.13, 288.13))
    return [evolve(camera, depth=variant == "rgbd") for camera in (head, *wrists)]


@hookimpl
def pyrua_cell() -> Cell:
    return Cell(
        (-0.95, -0.8, TABLE_Z - 0.005),
        (0.95, 0.4, TABLE_Z + 0.75),
        Area((0.0, -0.27, TABLE_Z), (0.3, 0.4)),
        TABLE_Z,
        joint_speed=2.5,
        joint_acceleration=12.0,
        tool_speed=0.6,
    )


@hookimpl
def pyrua_knowledge(variant: str | None) -> str:
    text = Path(__file__).with_name("knowledge.md").read_text(encoding="utf-8")
    no_depth = (
        "\n**No depth.** `locate` fits a box to the outlines in all cameras and the table plane. It is "
        "best with two views of a thing from different sides; `triangulate` gives any point seen twice.\n"
    )
    return text if variant == "rgbd" else text + no_depth


@hookimpl
def pyrua_joint_notes() -> dict[str, str]:
    return dict(pyrua_x5.pyrua_joint_notes(None))


@hookimpl
def pyrua_backends() -> dict[str, BackendFactory]:
    from pyrua.bridge.benchmark import bridged

    return {"xpolicylab": bridged(BENCHMARK)}


@hookimpl
def pyrua_robot_class() -> type:
    from pyrua_robodojo.robot import RoboDojo

    return RoboDojo


@hookimpl
def pyrua_commands() -> dict[str, Any]:
    from pyrua.cli.benchmarks import xpolicylab_commands

    return {
        "robodojo": xpolicylab_commands(
            BENCHMARK, "Answer the RoboDojo benchmark as a policy.", "stack-blocks"
        )
    }


@hookimpl
def pyrua_play(variant: str | None) -> Callable[..., Any] | None:
    if not os.environ.get("ROBODOJO_SOURCE_ROOT"):
        return None
    from pyrua_robodojo.client import play

    return partial(play, Path(os.environ["ROBODOJO_SOURCE_ROOT"]), variant)

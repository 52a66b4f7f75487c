"""Franka FR3 with the Franka Hand. Its variants are Pandas."""

import math
from pathlib import Path

from pyrua import Area, Arm, BodySpec, Camera, Cell, Hand, Pose, RobotInfo, hookimpl
from pyrua_franka import panda
from pyrua_franka.margins import MARGINS

HERE = Path(__file__).parent
JOINTS = tuple(f"fr3_joint{number}" for number in range(1, 8))
HAND = Hand(
    channels=("gripper",),
    openings=(0.0, 0.08),
    joints={"fr3_finger_joint1": (0.0, 0.04), "fr3_finger_joint2": (0.0, 0.04)},
    fingers=("fr3_leftfinger", "fr3_rightfinger"),
    force=70.0,
)
JOINT_NOTES = (
    "Base: swings the whole arm.",
    "Shoulder: positive leans the arm outward.",
    "Rolls the upper arm. It lines up with joint 1 when joint 2 is 0.",
    "Elbow: always negative, and straighter toward 0.",
    "Rolls the forearm.",
    "Wrist: with joints 3 and 5 at 0, the tool points down at joint 2 minus joint 4.",
    "Turns the jaws about the approach. They are square to the arm at 0.785.",
)


@hookimpl
def pyrua_robot() -> RobotInfo:
    return RobotInfo("franka", "Franka FR3 with the Franka Hand", panda.VARIANTS)


@hookimpl
def pyrua_body(variant: str | None) -> BodySpec:
    if variant:
        return panda.body(variant)
    return BodySpec(
        HERE / "fr3.urdf",
        arms=(Arm("arm", JOINTS, "fr3_hand_tcp", hand=HAND),),
        home=dict(
            zip(JOINTS, (0, -math.pi / 4, 0, -3 * math.pi / 4, 0, math.pi / 2, math.pi / 4), strict=True)
        ),
        margins=MARGINS,
        prefixes=("fr3_",),
    )


@hookimpl
def pyrua_cameras(variant: str | None) -> list[Camera]:
    if variant:
        return panda.cameras(variant)
    return [
        Camera("left", None, Pose.looking_at((0.8, 0.42, 0.62), (0.5, 0.0, 0.04))),
        Camera("right", None, Pose.looking_at((0.8, -0.42, 0.62), (0.5, 0.0, 0.04))),
        Camera(
            "wrist",
            "fr3_hand",
            Pose.from_rpy((0.055, 0.0, 0.02), (0.0, 0.0, math.pi / 2)),
            focal=(400.0, 400.0),
        ),
    ]


@hookimpl
def pyrua_cell(variant: str | None) -> Cell:
    if variant:
        return panda.cell(variant)
    return Cell((0.15, -0.6, -0.005), (0.85, 0.6, 0.8), Area((0.5, 0.0, 0.0), (0.3, 0.4)))


@hookimpl
def pyrua_drivers(variant: str | None) -> dict[str, type]:
    if variant:
        return {}
    from pyrua_franka.driver import FrankyDriver, PolymetisDriver

    return {"franky": FrankyDriver, "polymetis": PolymetisDriver}


@hookimpl
def pyrua_knowledge(variant: str | None) -> str:
    if variant:
        return panda.knowledge(variant)
    return (HERE / "knowledge.md").read_text(encoding="utf-8")


@hookimpl
def pyrua_joint_notes(variant: str | None) -> dict[str, str]:
    return {
        joint: note
        for arm in pyrua_body(variant).arms
        for joint, note in zip(arm.joints, JOINT_NOTES, strict=True)
    }

"""Franka FR3 with the Franka Hand."""

import math
from pathlib import Path

from pyrua import Area, Arm, BodySpec, Camera, Cell, Hand, Pose, RobotInfo, hookimpl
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


@hookimpl
def pyrua_robot() -> RobotInfo:
    return RobotInfo("franka", "Franka FR3 with the Franka Hand")


@hookimpl
def pyrua_body() -> BodySpec:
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
def pyrua_cameras() -> list[Camera]:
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
def pyrua_cell() -> Cell:
    return Cell((0.15, -0.6, -0.005), (0.85, 0.6, 0.8), Area((0.5, 0.0, 0.0), (0.3, 0.4)))


@hookimpl
def pyrua_drivers() -> dict[str, type]:
    from pyrua_franka.driver import FrankyDriver, PolymetisDriver

    return {"franky": FrankyDriver, "polymetis": PolymetisDriver}


@hookimpl
def pyrua_knowledge() -> str:
    return (HERE / "knowledge.md").read_text(encoding="utf-8")


@hookimpl
def pyrua_joint_notes() -> dict[str, str]:
    return {
        "fr3_joint1": "Base: swings the whole arm.",
        "fr3_joint2": "Shoulder: positive leans the arm outward.",
        "fr3_joint3": "Rolls the upper arm. It lines up with fr3_joint1 when fr3_joint2 is 0.",
        "fr3_joint4": "Elbow: always negative, and straighter toward 0.",
        "fr3_joint5": "Rolls the forearm.",
        "fr3_joint6": "Wrist: with joints 3 and 5 at 0, the tool points down at fr3_joint2 - fr3_joint4.",
        "fr3_joint7": "Turns the jaws about the approach. They are square to the arm at 0.785.",
    }

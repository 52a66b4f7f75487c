"""Galaxea R1 Pro: a holonomic base, a torso of four joints, and two arms.

By default each arm has an eighth joint and each finger takes a force. The `stock` variant is the robot as
sold: seven joints and one opening a side.
"""

import math
from pathlib import Path
from typing import Any

from pyrua import Area, Arm, Base, BodySpec, Camera, Cell, Hand, Pose, RobotInfo, hookimpl
from pyrua_r1pro.margins import MARGINS

HERE = Path(__file__).parent
BEHAVIOR = "pyrua_r1pro.behavior:BEHAVIOR"
SIDES = ("left", "right")
TORSO = tuple(f"torso_joint{number}" for number in range(1, 5))
TOOL = Pose.from_rpy((0.0, 0.0, -0.06), (math.pi, 0.0, 0.0))
TORSO_HOME = (0.6, -0.9, -1.05, 0.0)
LEFT_HOME = (-1.9776, 0.9246, -1.5954, -1.8086, 0.0233, 0.8837, -1.1899)
MIRROR = (1, -1, -1, 1, -1, 1, -1)
BEHAVIOR_START = dict(zip(TORSO, (1.025, -1.45, -0.47, 0.0), strict=True))  # with every arm joint at 0
ARM_NOTES = (
    "Shoulder pitch: negative raises the arm forward.",
    "Shoulder roll: lifts the arm out to the side.",
    "Rolls the upper arm.",
    "Elbow: straight at 0, and bent forward as it goes negative.",
    "Rolls the forearm.",
    "Wrist pitch.",
    "Wrist yaw.",
    "Turns the jaws about the approach.",
)


def arm(side: str, stock: bool) -> Arm:
    hand = Hand(
        channels=(f"{side}_gripper",) if stock else (f"{side}_finger1", f"{side}_finger2"),
        openings=(0.0, 0.1),
        joints={f"{side}_gripper_finger_joint1": (0.0, 0.05), f"{side}_gripper_finger_joint2": (0.0, -0.05)},
        fingers=(f"{side}_gripper_finger_link1", f"{side}_gripper_finger_link2"),
        force=20.0,
    )
    joints = tuple(f"{side}_arm_joint{number}" for number in range(1, 8 if stock else 9))
    return Arm(side, joints, f"{side}_gripper_link", TOOL, hand)


@hookimpl
def pyrua_robot() -> RobotInfo:
    return RobotInfo("r1pro", "Galaxea R1 Pro: a mobile base, a torso and two arms", ("stock",))


@hookimpl
def pyrua_body(variant: str | None) -> BodySpec:
    home = dict(zip(TORSO, TORSO_HOME, strict=True))
    for number, (angle, sign) in enumerate(zip(LEFT_HOME, MIRROR, strict=True), 1):
        home |= {f"left_arm_joint{number}": angle, f"right_arm_joint{number}": sign * angle}
    return BodySpec(
        HERE / "r1pro.urdf",
        arms=tuple(arm(side, variant == "stock") for side in SIDES),
        home=home,
        torso=TORSO,
        base=Base(limits=(0.75, 0.75, 1.0)),
        margins=MARGINS,
        estimates=("the shape of base_link, the chassis, was laid out from its size and its wheels",),
    )


@hookimpl
def pyrua_cameras() -> list[Camera]:
    head = Camera("head", "zed_link", Pose((0.06, 0.0, 0.01)), focal=(272.0, 272.0), hides=("zed_link",))
    upright = Pose.from_rpy((0.0, 0.0, 0.0), (0.0, 0.0, -math.pi / 2))
    links = {f"{side}_wrist": f"{side}_realsense_link" for side in SIDES}
    return [
        head,
        *(Camera(name, link, upright, focal=(388.66, 388.66), hides=(link,)) for name, link in links.items()),
    ]


@hookimpl
def pyrua_cell() -> Cell:
    return Cell((-0.3, -1.0, 0.01), (1.3, 1.0, 2.0), Area((0.58, 0.0, 0.75), (0.3, 0.4)))


@hookimpl
def pyrua_backends() -> dict[str, Any]:
    from pyrua.bridge.benchmark import bridged

    return {"behavior": bridged(BEHAVIOR)}


@hookimpl
def pyrua_commands() -> dict[str, Any]:
    from pyrua.cli.benchmarks import benchmark_commands

    summary = "Answer the BEHAVIOR challenge as a policy."
    return {"behavior": benchmark_commands(BEHAVIOR, summary, "fetch", "stock")}


@hookimpl
def pyrua_drivers() -> dict[str, type]:
    from pyrua_r1pro.driver import R1ProDriver

    return {"r1pro": R1ProDriver}


@hookimpl
def pyrua_knowledge() -> str:
    return (HERE / "knowledge.md").read_text(encoding="utf-8")


@hookimpl
def pyrua_joint_notes(variant: str | None) -> dict[str, str]:
    return {
        "torso_joint1": "Ankle. The chest leans forward by torso_joint1 + torso_joint2 - torso_joint3.",
        "torso_joint2": "Knee.",
        "torso_joint3": "Hip. Its axis is opposite to those of the ankle and the knee.",
        "torso_joint4": "Waist: turns the chest, the head and both arms.",
    } | {
        joint: note
        for side in SIDES
        for joint, note in zip(arm(side, variant == "stock").joints, ARM_NOTES, strict=False)
    }

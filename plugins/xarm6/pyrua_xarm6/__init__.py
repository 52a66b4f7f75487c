"""UFactory xArm 6, with the G2 gripper, the standard one or the Wuji hand."""

import math
from pathlib import Path

from pyrua import Area, Arm, BodySpec, Camera, Cell, Hand, Pose, RobotInfo, hookimpl
from pyrua_xarm6 import wuji
from pyrua_xarm6.margins import MARGINS

HERE = Path(__file__).parent
JOINTS = tuple(f"joint{number}" for number in range(1, 7))
CLOSED = 0.85


def knuckle_angle(opening: float) -> float:
    """Solves opening / 2 = 0.009 + 0.035465 cos(angle) - 0.042039 sin(angle), as far as the stop."""
    angle = math.acos((opening / 2 - 0.009) / math.hypot(0.035465, 0.042039)) - math.atan2(0.042039, 0.035465)
    return min(angle, CLOSED)


def hand(stroke: float, force: float) -> Hand:
    openings = (0.0, 0.002, *(round(stroke * step / 12, 6) for step in range(1, 13)))  # the stop is at 1.6 mm
    angles = tuple(map(knuckle_angle, openings))
    return Hand(("gripper",), openings, {"drive_joint": angles}, ("left_finger", "right_finger"), force)


@hookimpl
def pyrua_robot() -> RobotInfo:
    return RobotInfo("xarm6", "UFactory xArm 6 with the G2 gripper", ("standard-gripper", "wuji"), demo=True)


@hookimpl
def pyrua_body(variant: str | None) -> BodySpec:
    standard = variant == "standard-gripper"
    spec = BodySpec(
        HERE / ("xarm6_standard_gripper.urdf" if standard else "xarm6.urdf"),
        arms=(Arm("arm", JOINTS, "link_tcp", hand=hand(0.085, 30.0) if standard else hand(0.084, 50.0)),),
        home={"joint2": -0.55, "joint3": -0.95, "joint5": 1.5},
        margins=MARGINS,
    )
    return wuji.with_hand(spec) if variant == "wuji" else spec


@hookimpl
def pyrua_cameras() -> list[Camera]:
    return [
        Camera("left", None, Pose.looking_at((0.72, 0.42, 0.62), (0.42, 0.0, 0.04))),
        Camera("right", None, Pose.looking_at((0.72, -0.42, 0.62), (0.42, 0.0, 0.04))),
        Camera("wrist", "link_eef", Pose.from_rpy((0.06746, -0.0325, 0.0237), (0.0, 0.0, math.pi / 2))),
    ]


@hookimpl
def pyrua_cell() -> Cell:
    return Cell((0.1, -0.55, -0.015), (0.75, 0.55, 0.7), Area((0.42, 0.0, 0.0), (0.3, 0.4)))


@hookimpl
def pyrua_drivers(variant: str | None) -> dict[str, type]:
    from pyrua_xarm6.driver import WujiDriver, XArmDriver

    return {"xarm": WujiDriver if variant == "wuji" else XArmDriver}


@hookimpl
def pyrua_tools(variant: str | None) -> list[Path]:
    return [HERE / "tools" / "hand_pose.py"] if variant == "wuji" else []


@hookimpl
def pyrua_knowledge(variant: str | None) -> str:
    return (HERE / ("knowledge_wuji.md" if variant == "wuji" else "knowledge.md")).read_text(encoding="utf-8")


@hookimpl
def pyrua_joint_notes(variant: str | None) -> dict[str, str]:
    notes = {
        "joint1": "Base: swings the whole arm.",
        "joint2": "Shoulder: positive leans the arm outward.",
        "joint3": "Elbow: folded near 0, and straighter as it goes negative.",
        "joint4": "Rolls the forearm. It lines up with joint6 when joint5 is 0.",
        "joint5": "Wrist: with joint4 at 0, the tool points down when joint2 + joint3 + joint5 = 0.",
        "joint6": "Turns the jaws about the approach.",
    }
    if variant == "wuji":
        palm = {"joint5": "Wrist: tilts the hand. At -0.53 in the home pose, the tool points down."}
        return notes | palm | {"joint6": "Rolls the hand about the forearm."} | wuji.NOTES
    return notes | {"gripper": "The fingertips advance 12 mm as the linkage closes."}

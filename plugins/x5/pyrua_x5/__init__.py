"""Two ARX X5 arms side by side, 0.6 m apart as in RoboDojo, or a single one."""

import math
from pathlib import Path

from pyrua import Area, Arm, BodySpec, Camera, Cell, Hand, Pose, RobotInfo, hookimpl
from pyrua_x5.margins import margins

HERE = Path(__file__).parent
TOOL = Pose.from_rpy((0.145, 0.0, 0.0), (math.pi, -math.pi / 2, 0.0))
WRIST_CAMERA = Pose.from_rpy((0.084842, 0.0, 0.05094), (-2 * math.pi / 3, 0.0, -math.pi / 2))
HOME = {"joint2": 1.2, "joint3": 1.15, "joint4": -1.5208}
SINGLE = "An ARX X5 on a table. The world is its base.\n\n"
PAIR = (
    "Two ARX X5 arms on a table, facing forward. The world is midway between their bases: `left` is at "
    "y = 0.3 and `right` at y = -0.3. Use the nearer arm, and send it home before the other comes in.\n\n"
)
NOTES = {
    "joint1": "Base: swings the whole arm.",
    "joint2": "Shoulder: at 0 the upper arm lies backward, and at 1.57 it stands upright.",
    "joint3": "Elbow: folded at 0.",
    "joint4": "Wrist pitch: with joint5 at 0, the tool points down when joint2 - joint3 - joint4 = 1.57.",
    "joint5": "Wrist yaw: swings the tool out of the arm's plane.",
    "joint6": "Turns the jaws about the approach.",
}


def prefixes(variant: str | None) -> tuple[str, ...]:
    return ("",) if variant == "single" else ("left_", "right_")


def arm(prefix: str) -> Arm:
    hand = Hand(
        channels=(f"{prefix}gripper",),
        openings=(0.0, 0.088),
        joints={f"{prefix}joint7": (0.0, 0.044), f"{prefix}joint8": (0.0, 0.044)},
        fingers=(f"{prefix}link7", f"{prefix}link8"),
    )
    joints = tuple(f"{prefix}joint{number}" for number in range(1, 7))
    return Arm(prefix.rstrip("_") or "arm", joints, f"{prefix}link6", TOOL, hand)


@hookimpl
def pyrua_robot() -> RobotInfo:
    return RobotInfo("x5", "Two ARX X5 arms with parallel grippers", ("single",))


@hookimpl
def pyrua_body(variant: str | None) -> BodySpec:
    return BodySpec(
        HERE / ("x5_single.urdf" if variant == "single" else "x5.urdf"),
        arms=tuple(map(arm, prefixes(variant))),
        home={prefix + joint: angle for prefix in prefixes(variant) for joint, angle in HOME.items()},
        margins=margins(prefixes(variant)),
        prefixes=prefixes(variant),
    )


@hookimpl
def pyrua_cameras(variant: str | None) -> list[Camera]:
    if variant == "single":
        head = Pose.looking_at((0.72, 0.0, 0.6), (0.32, 0.0, 0.03))
    else:
        head = Pose.looking_at((-0.12, 0.0, 0.7), (0.17, 0.0, 0.03))
    wrists = [
        Camera(f"{prefix}wrist", f"{prefix}link6", WRIST_CAMERA, focal=(397.04, 397.04))
        for prefix in prefixes(variant)
    ]
    return [Camera("head", None, head), *wrists]


@hookimpl
def pyrua_cell(variant: str | None) -> Cell:
    if variant == "single":
        return Cell((0.05, -0.55, -0.005), (0.7, 0.55, 0.65), Area((0.32, 0.0, 0.0), (0.3, 0.4)))
    return Cell((-0.15, -0.7, -0.005), (0.7, 0.7, 0.65), Area((0.18, 0.0, 0.0), (0.4, 0.3)))


@hookimpl
def pyrua_drivers() -> dict[str, type]:
    from pyrua_x5.driver import X5Driver

    return {"arx5": X5Driver}


@hookimpl
def pyrua_knowledge(variant: str | None) -> str:
    return (SINGLE if variant == "single" else PAIR) + (HERE / "knowledge.md").read_text(encoding="utf-8")


@hookimpl
def pyrua_joint_notes(variant: str | None) -> dict[str, str]:
    return {prefix + joint: note for prefix in prefixes(variant) for joint, note in NOTES.items()}

"""The Panda as robosuite models it: alone, as an opposed pair, or with a wiper in place of the hand."""

import math
from pathlib import Path

from pyrua import Area, Arm, BodySpec, Camera, Cell, Hand, Margin, Pose

HERE = Path(__file__).parent
PAIR = "panda-pair"
WIPER = "panda-wiper"
VARIANTS = ("panda", PAIR, WIPER)
HOME = (0.0, -0.161, 0.0, -2.4446, 0.0, 2.2268, math.pi / 4)  # where LIBERO's episodes start
SIZE = 512
JOINT_ACCELERATION = 4.0  # rad/s², within what robosuite's torque limits give


def body(variant: str) -> BodySpec:
    arms = tuple(_arm(side, variant) for side in _sides(variant))
    prefixes = tuple(f"{side}panda_" for side in _sides(variant))
    return BodySpec(
        HERE / f"{variant.replace('-', '_')}.urdf",
        arms=arms,
        home={joint: value for arm in arms for joint, value in zip(arm.joints, HOME, strict=True)},
        margins=tuple(Margin((f"{prefix}link2", f"{prefix}link5"), 0.007) for prefix in prefixes),
        prefixes=prefixes,
    )


def cameras(variant: str) -> list[Camera]:
    """The cameras in pyrua's simulator. A benchmark gives its own, under the same names."""
    x, y, z = cell(variant).work_area.center
    front = Pose.looking_at((x + 0.6, y, z + 0.65), (x, y, z + 0.05))
    wrist = Pose.from_rpy((0.05, 0.0, 0.0), (0.0, 0.0, math.pi / 2))
    return [
        _camera("agentview", None, front, 45.0),
        *(_camera(f"{side}wrist", f"{side}panda_hand", wrist, 75.0) for side in _sides(variant)),
    ]


def cell(variant: str) -> Cell:
    if variant == PAIR:
        area = Area((0.0, 0.0, 0.0), (0.4, 0.4))
        return Cell((-0.6, -0.6, -0.005), (0.6, 0.6, 0.8), area, joint_acceleration=JOINT_ACCELERATION)
    area = Area((0.5, 0.0, 0.0), (0.3, 0.4))
    return Cell((0.15, -0.6, -0.005), (0.85, 0.6, 0.8), area, joint_acceleration=JOINT_ACCELERATION)


def knowledge(variant: str) -> str:
    pages = [variant, "arm"] if variant == WIPER else [variant, "arm", "hand"]
    return "\n".join((HERE / "panda_knowledge" / f"{page}.md").read_text(encoding="utf-8") for page in pages)


def _sides(variant: str) -> tuple[str, ...]:
    """What each arm's names begin with."""
    return ("left_", "right_") if variant == PAIR else ("",)


def _arm(side: str, variant: str) -> Arm:
    hand = Hand(
        channels=(f"{side}gripper",),
        openings=(0.0, 0.08),
        joints={f"{side}panda_finger_joint{number}": (0.0, 0.04) for number in (1, 2)},
        fingers=(f"{side}panda_leftfinger", f"{side}panda_rightfinger"),
        force=20.0,
        speed=0.16,
    )
    joints = tuple(f"{side}panda_joint{number}" for number in range(1, 8))
    name = side.removesuffix("_") or "arm"
    return Arm(name, joints, f"{side}panda_hand_tcp", hand=None if variant == WIPER else hand)


def _camera(name: str, link: str | None, pose: Pose, fov_degrees: float) -> Camera:
    focal = SIZE / 2 / math.tan(math.radians(fov_degrees) / 2)
    center = (SIZE - 1) / 2
    return Camera(name, link, pose, (SIZE, SIZE), (focal, focal), (center, center))

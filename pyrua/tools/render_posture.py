"""Draw the robot as it stands, or as it would with other joint positions. Nothing moves.

Three views along the world's axes show the shapes that the gate checks, over a grid in metres. Parts that
collide are red. Each tool frame has x red, y green and z blue. No camera is used, so no object appears.
"""

import itertools

import cv2
import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array, apply, to_matrix, to_pose
from pyrua.specs import Pose, Shape
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.robot import Robot
from pyrua.vision.drawing import label
from pyrua.vision.frame import Pixels

SIDE = 400  # pixels
VIEWS = {  # the world directions of the picture's right and up
    "side: x right, z up": ((1, 0, 0), (0, 0, 1)),
    "front: y right, z up": ((0, 1, 0), (0, 0, 1)),
    "top: x right, y up": ((1, 0, 0), (0, 1, 0)),
}
COLORS = {"arm": (200, 205, 215), "finger": (250, 200, 90), "keep-out": (225, 205, 240), "hit": (235, 70, 60)}
RING = np.array([(np.cos(angle), np.sin(angle), 0) for angle in np.arange(16) * np.pi / 8])


@frozen
class Posture:
    tools: dict[str, Pose]
    collisions: tuple[tuple[str, str], ...]
    images: tuple[str, ...]


def render_posture(robot: Robot, joints: dict[str, float] | None = None) -> Posture:
    """Draw the robot, as it is or with some joints changed."""
    kinematics, collider = robot.kinematics, robot.collider
    q = kinematics.with_values(robot.q, joints or {})
    for (name, value), index in zip(
        (joints or {}).items(), robot.body.space.indices(list(joints or {})), strict=True
    ):
        check_finite(name, value)
        if not kinematics.lower[index] <= value <= kinematics.upper[index]:
            raise ValueError(
                f"{name} {value} must be from {kinematics.lower[index]:g} to {kinematics.upper[index]:g}"
            )
    meeting = collider.pairs.parts[collider.gaps(q)[0] < collider.pairs.floors]
    collisions = tuple((collider.names[a], collider.names[b]) for a, b in meeting)
    kinds = {name: "finger" for hand in kinematics.hands for name in hand.fingers}
    kinds |= {name: "hit" for pair in collisions for name in pair}
    solids = [
        (apply(pose, _vertices(shape)), kinds.get(link.name, "arm"))
        for link, pose in zip(robot.body.links, kinematics.link_poses(q), strict=True)
        for shape in link.shapes
    ]
    tools = {arm.name: kinematics.tool_pose(q, arm) for arm in robot.body.arms}
    everything = np.vstack([*(points for points, _ in solids), *(pose[:3, 3] for pose in tools.values())])
    center, span = (
        (everything.min(axis=0) + everything.max(axis=0)) / 2,
        1.3 * np.ptp(everything, axis=0).max(),
    )
    solids += [(_vertices(shape), "keep-out") for shape in robot.cell.keep_outs]
    views = [_view(title, center, max(span, 0.3), solids, tools, robot.cell.table_z) for title in VIEWS]
    picture = robot.save_picture("posture", np.hstack(views))
    return Posture({name: to_pose(pose) for name, pose in tools.items()}, collisions, (picture,))


def _vertices(shape: Shape) -> Array:
    """Points whose hull is a shape, in the frame that it is given in."""
    half = np.divide(shape.size, 2)
    if shape.kind == "box":
        return apply(to_matrix(shape.pose), np.array(list(itertools.product((-1, 1), repeat=3))) * half)
    rises = (0,) if shape.kind == "cylinder" else (0, 0.5, 1, np.pi / 2)
    cap = np.vstack([half[0] * (RING * np.cos(rise) + (0, 0, np.sin(rise))) for rise in rises]) + half * (
        0,
        0,
        1,
    )
    return apply(to_matrix(shape.pose), np.vstack([cap, -cap]))


def _view(
    title: str,
    center: Array,
    span: float,
    solids: list[tuple[Array, str]],
    tools: dict[str, Array],
    table_z: float,
) -> Pixels:
    right, up = np.array(VIEWS[title], float)
    picture = np.full((SIDE, SIDE, 3), 255, np.uint8)

    def pixels(points: Array) -> Array:
        return np.asarray(SIDE / 2 + (points - center) @ np.array([right, -up]).T * SIDE / span)

    if up[2]:
        picture[max(round(pixels(np.array([0, 0, table_z]))[1]), 0) :] = (235, 225, 205)
    step = next((step for step in (0.1, 0.2, 0.5, 1.0) if span / step < 9), span / 8)
    for axis, direction in enumerate((right, up)):
        for value in step * (round(center @ direction / step) + np.arange(-5, 6)):
            if 25 < (at := round(pixels(value * direction)[axis])) < SIDE - 20:
                picture.swapaxes(0, 1 - axis)[at] = 215
                label(picture, f"{value:.1f}", (3, at + 4) if axis else (at - 10, SIDE - 6))
    for points, kind in sorted(solids, key=lambda solid: float((solid[0] @ np.cross(right, up)).max())):
        hull = cv2.convexHull(np.clip(pixels(points), -3e4, 3e4).round().astype(np.int32))
        cv2.fillConvexPoly(picture, hull, COLORS[kind])
        cv2.polylines(picture, [hull], True, (70, 70, 80), 1, cv2.LINE_AA)
    for pose in tools.values():
        origin, *tips = (
            pixels(apply(pose, np.vstack([(0, 0, 0), np.eye(3) * span / 14]))).round().astype(int).tolist()
        )
        for tip, color in zip(tips, (220 * np.eye(3)).tolist(), strict=True):
            cv2.line(picture, origin, tip, color, 2, cv2.LINE_AA)
    picture[:, -1] = 0
    label(picture, title, (40, 14))
    return picture

"""What plans keep clear of, as points, and the picture that shows a plan among it."""

from collections.abc import Mapping, Sequence

import numpy as np

from pyrua.motion.solids import Solids, local
from pyrua.motion.timing import subdivide
from pyrua.motion.transforms import Array, apply
from pyrua.results import Box
from pyrua.specs import Arm
from pyrua.tools.util.held import held_pose, recall_held
from pyrua.tools.util.robot import Robot
from pyrua.vision.cloud import scene_points
from pyrua.vision.drawing import Color, draw_line, label
from pyrua.vision.frame import Frame
from pyrua.vision.grasps import beyond, box_points

BLUR = 0.012  # how far from a surface the cameras may put its points
MOST_BOXES, LARGEST = 30, 5.0
PATH: Color = (255, 0, 255)
HAND: Color = (0, 255, 0)
OBJECT: Color = (255, 200, 0)
# Corners of a box, in an order that runs along all twelve edges.
OUTLINE = (np.array([0, 1, 3, 2, 0, 4, 5, 1, 5, 7, 3, 7, 6, 2, 6, 4])[:, None] >> np.arange(3) & 1) - 0.5


def check_boxes(boxes: Sequence[Box]) -> None:
    if len(boxes) > MOST_BOXES:
        raise ValueError(f"{len(boxes)} boxes are too many; give at most {MOST_BOXES}")
    for box in boxes:
        if not (all(0 < side <= LARGEST for side in box.size) and np.abs([*box.center, box.yaw]).max() < 1e4):
            raise ValueError(
                f"{box} needs a finite centre and yaw, and sides above 0, up to {LARGEST:g} metres"
            )


def obstacle_points(
    robot: Robot,
    frames: Mapping[str, Frame],
    boxes: Sequence[Box],
    without: Sequence[Box] = (),
    floor: float | None = None,
    cloud: Array | None = None,
) -> Array:
    """Points (n, 3) on `boxes` and on all else that the cameras saw, but for what is held or in `without`.

    The work surface, and a surface at the height `floor`, are made flat and sunk a little, so that noise
    on them stops no finger. With no depth, the work area stands in for a table that the gate does not know.
    `cloud` has the frames' `scene_points`, if they are at hand.
    """
    area, table_z = robot.cell.work_area, robot.cell.table_z
    points = scene_points(frames.values(), robot.collider) if cloud is None else cloud
    if len(points) == 0:
        points = box_points(Box(area.center, (area.size[0] + 0.1, area.size[1] + 0.1, 0.0)), 0.015)
    points = points[points[:, 2] > table_z + BLUR]
    for box in *boxes, *without:
        points = points[beyond(box, points) > BLUR]
    q = next(iter(frames.values())).q if frames else robot.q
    for arm in robot.body.arms:
        if held := recall_held(robot, arm):
            outside = np.abs(local(held_pose(robot, arm, held, q), points)) - np.divide(held.size, 2)
            points = points[outside.max(axis=1) > 2 * BLUR]
    for height in {area.center[2], area.center[2] if floor is None else floor}:
        flat = np.abs(points[:, 2] - height) < BLUR
        tiles = np.unique(np.round(points[flat, :2] / 0.02), axis=0) * 0.02
        points = np.vstack([points[~flat], np.column_stack([tiles, np.full(len(tiles), height - BLUR)])])
    return np.vstack([points, *map(box_points, boxes)])


def blindness(frames: Mapping[str, Frame]) -> str | None:
    """What a plan's note must say if it was made with no depth."""
    if any(frame.depth is not None for frame in frames.values()):
        return None
    return "no camera gives depth, so only the table and the boxes given are avoided"


def preview(
    robot: Robot,
    frames: Mapping[str, Frame],
    name: str,
    arm: Arm,
    path: Array,
    fingers: Solids | None = None,
    thing: tuple[Array, Array] | None = None,
) -> tuple[str, ...]:
    """Draws the tool's path, the `fingers` at its end and a `thing` (pose, size) into the best picture."""
    if not frames:
        return ()
    poses = robot.kinematics.tool_pose(subdivide(path, 0.05)[0], arm)
    track = poses[:, :3, 3]

    def shows(frame: Frame) -> float:
        pixels, depths = frame.project(track)
        seen = frame.contains(pixels) & (depths > 0.1)
        return float(seen.mean() + 2 * seen[-1])

    frame = max(frames.values(), key=shows)
    picture = frame.rgb.copy()
    if thing is not None:
        draw_line(picture, frame, apply(thing[0], OUTLINE * thing[1]), OBJECT)
    if fingers is not None:
        for pose, half in zip(poses[-1] @ fingers.pose, fingers.reach(np.eye(3)), strict=True):
            draw_line(picture, frame, apply(pose, OUTLINE * 2 * half), HAND)
    draw_line(picture, frame, track, PATH)
    label(picture, f"{name}, from {frame.camera.name}. Magenta: the tool's path", (6, 16))
    return (robot.save_picture(name, picture),)

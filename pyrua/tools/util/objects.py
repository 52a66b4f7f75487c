"""The points behind a box: those of the object itself, and the surface under it.

`locate` keeps each object's points and masks under its box's id, for the rest of the episode. A box that was
made up or changed has the points that the cameras now see inside it.
"""

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pyrua.errors import ToolError
from pyrua.motion.transforms import Array, apply, inverse, planar
from pyrua.results import Box
from pyrua.tools.util.robot import Robot
from pyrua.vision.cloud import scene_points, thin
from pyrua.vision.objects.detection import Detection

SPACING = 0.003  # between an object's points
SLACK = 0.004  # how far outside its box an object's points may be measured
ROUNDING = 0.001  # a box that was typed in from a result differs from it by less
KEPT = 256  # objects


@frozen
class Remembered:
    """`points` are float32. `masks` are by camera: where each run of pixels starts and ends, as uint32."""

    box: Box
    support: float
    points: bytes
    masks: dict[str, bytes]


def remember_objects(robot: Robot, detections: list[Detection]) -> list[Box]:
    """Keeps the objects, and returns their boxes, each with a new id."""
    first = robot.recall("next object", int) or 0
    robot.remember("next object", first + len(detections))
    boxes = []
    for number, detection in enumerate(detections, first):
        measured = detection.measurement
        points = thin(measured.points, SPACING) if len(measured.points) else measured.points
        masks = {}
        for frame in dict.fromkeys(region.frame for region in detection.regions):
            pixels = np.vstack([region.pixels for region in detection.regions if region.frame is frame])
            masks[frame.camera.name] = _runs(np.sort(pixels @ (1, frame.camera.size[0])))
        boxes.append(evolve(detection.box, id=number))
        kept = Remembered(boxes[-1], measured.support, points.astype(np.float32).tobytes(), masks)
        robot.remember(f"object {number % KEPT}", kept)
    return boxes


def recall_object(robot: Robot, box: Box) -> Remembered | None:
    """What was kept for a box, unless it was made up, changed, or located in another episode."""
    kept = None if box.id is None else robot.recall(f"object {box.id % KEPT}", Remembered)
    if kept is None or kept.box.id != box.id:
        return None
    changes = np.subtract(
        (*box.center, *box.size, box.yaw / 10), (*kept.box.center, *kept.box.size, kept.box.yaw / 10)
    )
    return kept if np.abs(changes).max() < ROUNDING else None


def all_points(robot: Robot, sequence: int | None = None) -> Array:
    """World points (n, 3) on all that the cameras see but the robot."""
    return scene_points(robot.look(None, sequence).values(), robot.collider, SPACING)


def object_points(robot: Robot, box: Box, sequence: int | None = None) -> Array:
    """World points (n, 3) on the visible surface of the object in a box. With no depth there are none."""
    if kept := recall_object(robot, box):
        return np.frombuffer(kept.points, np.float32).reshape(-1, 3).astype(float)
    points = all_points(robot, sequence)
    above = points[:, 2] > support_height(robot, box, sequence, points) + SLACK
    return np.asarray(points[above & (_outside(box, points) < SLACK)])


def object_mask(robot: Robot, box: Box, camera: str) -> NDArray[np.bool_]:
    """The object's pixels [v, u] in the picture that it was located in."""
    width, height = robot.camera(camera).size
    kept = recall_object(robot, box)
    if kept is None:
        raise ToolError("only a box from locate or segment, unchanged and of this episode, has a mask")
    mask = np.zeros(height * width, bool)
    for start, end in np.frombuffer(kept.masks.get(camera, b""), np.uint32).reshape(-1, 2):
        mask[start:end] = True
    return mask.reshape(height, width)


def support_height(robot: Robot, box: Box, sequence: int | None = None, scene: Array | None = None) -> float:
    """The height of the surface that the object in a box stands on, or is over. `scene` saves a look."""
    if kept := recall_object(robot, box):
        return kept.support
    if scene is None:
        scene = scene_points(robot.look(None, sequence).values(), robot.collider)
    bottom = box.center[2] - box.size[2] / 2
    column = evolve(box, size=(*box.size[:2], 10.0))
    around = scene[(np.abs(_outside(column, scene) - 0.015) < 0.01) & (scene[:, 2] < bottom + 3 * SLACK), 2]
    return float(np.median(around)) if len(around) >= 10 else bottom


def _outside(box: Box, points: Array) -> Array:
    """How far points (n, 3) are outside a box, along the axis on which that is most."""
    local = apply(inverse(planar((*box.center[:2], box.yaw))), points) - (0, 0, box.center[2])
    return np.asarray((np.abs(local) - np.divide(box.size, 2)).max(axis=1))


def _runs(indices: NDArray[np.intp]) -> bytes:
    breaks = np.flatnonzero(np.diff(indices) > 1)
    runs = np.column_stack([indices[np.append(0, breaks + 1)], indices[np.append(breaks, -1)] + 1])
    return runs.astype(np.uint32).tobytes()

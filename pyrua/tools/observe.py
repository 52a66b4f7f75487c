"""Take pictures.

Each call is one observation, numbered by `sequence`. Give that number with any pixel read from its
pictures, and the pixel is measured from where the camera was then, even if it has moved since.

A height map shows the inside of a drawer or a divided tray as seen from above, with x up, y to the left, and
heights in millimetres. What is over 5 cm above the box is left out, so a low box sees under an overhang.
"""

from attrs import frozen

from pyrua.errors import ToolError
from pyrua.results import Box
from pyrua.specs import Vec3
from pyrua.tools.util.looking import believed
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.objects import SPACING
from pyrua.tools.util.robot import Robot
from pyrua.vision.camera_checks import FROZEN_AFTER
from pyrua.vision.cloud import scene_points
from pyrua.vision.drawing import ring, zoom
from pyrua.vision.frame import Frame, Pixels
from pyrua.vision.height_map import height_map
from pyrua.vision.objects.detection import box_corners

MOST_POINTS = 200
AROUND = 0.05  # how far past its box a height map goes


@frozen
class Observed:
    """One picture for each camera, in the same order, and then any height map."""

    sequence: int
    cameras: tuple[str, ...]
    images: tuple[str, ...]
    note: str | None = None


def observe(
    robot: Robot,
    cameras: list[str] | None = None,
    crop: tuple[int, int, int, int] | None = None,
    points: list[Vec3] | None = None,
    above: Box | None = None,
) -> Observed:
    """Take a picture with each camera, or with those named.

    Args:
        crop: Zoom into (u_min, v_min, u_max, v_max). Its rulers show full-picture pixels.
        points: World points to draw in.
        above: Adds a height map of this box's surroundings.
    """
    if len(points or []) > MOST_POINTS:
        raise ValueError(f"give at most {MOST_POINTS} points")
    check_finite("points", points or [])
    check_finite("above", (*above.center, *above.size, above.yaw) if above else ())
    snapshot = robot.capture(cameras)
    frames = robot.frames(snapshot)
    if points:
        frames |= {frame.camera.name: frame for frame in believed(robot, frames.values())[0]}
    images = [robot.save_picture(name, _drawn(each, crop, points or [])) for name, each in frames.items()]
    if above:
        images.append(robot.save_picture("heights", _heights(robot, list(frames.values()), above)))
    ages = {name: snapshot.time - view.time for name, view in snapshot.cameras.items()}
    stale = [
        f"{name} is frozen: its picture is {s:.1f} s old" for name, s in ages.items() if s > FROZEN_AFTER
    ]
    return Observed(snapshot.sequence, tuple(snapshot.cameras), tuple(images), "; ".join(stale) or None)


def _heights(robot: Robot, frames: list[Frame], box: Box) -> Pixels:
    if all(frame.depth is None for frame in frames):
        raise ToolError("a height map needs a camera with depth")
    corners = box_corners(box)
    points = scene_points(frames, robot.collider, SPACING)
    return height_map(points, corners.min(axis=0) - AROUND, corners.max(axis=0) + AROUND)


def _drawn(frame: Frame, crop: tuple[int, int, int, int] | None, points: list[Vec3]) -> Pixels:
    picture, scale = zoom(frame.rgb, crop) if crop else (frame.rgb.copy(), 1.0)
    for number, point in enumerate(points):
        pixel, depth = frame.project(point)
        if depth > 0:
            ring(picture, (pixel - (crop or (0, 0))[:2] + 0.5) * scale - 0.5, str(number))
    return picture

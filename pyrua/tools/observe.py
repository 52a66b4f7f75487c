"""Take pictures.

Each call is one observation, numbered by `sequence`. Give that number with any pixel read from its
pictures, and the pixel is measured from where the camera was then, even if it has moved since.
"""

from attrs import frozen

from pyrua.specs import Vec3
from pyrua.tools.util.robot import Robot
from pyrua.vision.drawing import draw_points, zoom


@frozen
class Observed:
    """`images` has one picture per camera, in the order of `cameras`."""

    sequence: int
    cameras: tuple[str, ...]
    images: tuple[str, ...]
    note: str | None = None


def observe(
    robot: Robot,
    cameras: list[str] | None = None,
    crop: tuple[int, int, int, int] | None = None,
    points: list[Vec3] | None = None,
) -> Observed:
    """Take a picture with each camera.

    Args:
        cameras: Default: all.
        crop: Zoom into (u_min, v_min, u_max, v_max). Its rulers show full-picture pixels.
        points: World points to draw in, numbered from 0.
    """
    snapshot = robot.capture(cameras)
    images = [view.rgb for view in snapshot.cameras.values()]
    if crop or points:
        for index, (name, frame) in enumerate(robot.frames(snapshot).items()):
            picture = draw_points(frame, {str(number): point for number, point in enumerate(points or [])})
            images[index] = robot.save_picture(name, zoom(picture, crop) if crop else picture)
    ages = {name: snapshot.time - view.time for name, view in snapshot.cameras.items()}
    stale = [f"{name} is frozen: its picture is {age:.0f} s old" for name, age in ages.items() if age > 1]
    return Observed(snapshot.sequence, tuple(snapshot.cameras), tuple(images), "; ".join(stale) or None)

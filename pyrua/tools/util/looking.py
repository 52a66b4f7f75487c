"""What the measuring tools share."""

from collections.abc import Sequence

from pyrua.tools.util.robot import Robot
from pyrua.vision.frame import Frame
from pyrua.vision.paint import Paint, named, paint_at
from pyrua.vision.trust import trusted


def trusted_look(
    robot: Robot, cameras: Sequence[str] | None = None, sequence: int | None = None
) -> tuple[list[Frame], list[str]]:
    """The frames of an observation that can be believed, and notes on what was left out."""
    if not (robot.cameras if cameras is None else cameras):
        raise ValueError(f"there is no camera to look with; cameras: {', '.join(robot.cameras) or '(none)'}")
    return trusted(robot.look(cameras, sequence).values(), robot.collider)


def chosen_paint(
    robot: Robot,
    color: str | None,
    pixel: tuple[float, float] | None,
    camera: str | None,
    sequence: int | None,
) -> Paint:
    """The colour of that name, or that at a pixel. With neither, it is any colour."""
    if pixel is None:
        return Paint() if color is None else named(color)
    if color is not None:
        raise ValueError("give either color or pixel, not both")
    if camera is None or sequence is None:
        raise ValueError("a pixel needs the camera and the sequence of the observation that it is from")
    return paint_at(robot.look([camera], sequence)[camera], pixel)

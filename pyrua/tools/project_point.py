"""Find where a world point is in each camera's picture.

It is the reverse of pixel_to_position. A point can be in the picture and yet behind something: depth tells,
and without depth only the robot's own shapes do. To see the point drawn in, give it to observe.
"""

from attrs import frozen

from pyrua.specs import Vec3
from pyrua.tools.util.looking import trusted_look
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.robot import Robot
from pyrua.vision.objects.sightings import in_sight


@frozen
class Projected:
    """By camera, of those that have it in the picture. `visible` is None where depth cannot tell."""

    pixels: dict[str, tuple[float, float]]
    visible: dict[str, bool | None]
    sequence: int
    note: str | None = None


def project_point(robot: Robot, position: Vec3, sequence: int | None = None) -> Projected:
    """The pixel of a world point in each camera."""
    check_finite("position", position)
    frames, notes = trusted_look(robot, sequence=sequence)
    pixels, visible = {}, {}
    for frame in frames:
        pixel, depth = frame.project(position)
        if depth > 0 and frame.contains(pixel):
            pixels[frame.camera.name] = round(float(pixel[0]), 1), round(float(pixel[1]), 1)
            visible[frame.camera.name] = in_sight(frame, robot.collider, position)
    return Projected(pixels, visible, frames[0].sequence, "; ".join(notes) or None)

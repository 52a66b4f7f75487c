"""Stop the robot where it is.

It halts any motion, also one that another process began. Arms then keep their measured pose, so one
that was pushing on something stops pushing. The grip stays, and the base stands still.
"""

from attrs import frozen

from pyrua.protocol import unpack_observation
from pyrua.tools.util.robot import Robot


@frozen
class Holding:
    joints: dict[str, float]


def hold(robot: Robot) -> Holding:
    """Stop all motion now, and keep the grip."""
    robot.state = unpack_observation(robot.link.stop())
    return Holding(dict(zip(robot.body.space.names, robot.state.positions, strict=True)))

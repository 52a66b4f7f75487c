"""Pick an object up: plan_grasp, then execute_plan.

It fails, with nothing moved, where no grip is clear. Afterwards `holding` and `width` tell whether the
fingers have something, and check_grasp whether it is the object.
"""

from pyrua.errors import ToolError
from pyrua.results import Box, Motion
from pyrua.specs import Vec3
from pyrua.tools.execute_plan import Executed, execute_plan
from pyrua.tools.plan_grasp import plan_grasp
from pyrua.tools.util.robot import Robot

NEEDS = ("hand",)


def pick(
    robot: Robot,
    box: Box,
    arm: str | None = None,
    obstacles: tuple[Box, ...] = (),
    sequence: int | None = None,
    to: Vec3 | None = None,
) -> Motion[Executed]:
    """Grip and lift a box from locate: plan_grasp, then execute_plan.

    Args:
        arm: Default: the nearest that can.
        obstacles: Boxes to avoid, besides what depth shows.
        sequence: An observation to plan in. Default: a new one.
        to: Where it will go, a point or a target's centre. The grip must reach there too.
    """
    planned = plan_grasp(robot, box, arm=arm, obstacles=obstacles, sequence=sequence, to=to)
    if planned.plan is None:
        raise ToolError(f"cannot pick it up: {planned.note}")
    return (yield from execute_plan(robot, planned.plan))

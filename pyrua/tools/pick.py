"""Pick an object up: plan_grasp, then execute_plan.

It fails, with nothing moved, where no grip is clear. With a pixel or a point it grips as near to that as it
can, and the note says so if that is over 15 mm away. Afterwards `holding` and `width` tell whether the
fingers have something, and check_grasp whether it is the object. After a miss, the next try grips elsewhere.
"""

from attrs import evolve

from pyrua.errors import ToolError
from pyrua.results import Box, Motion
from pyrua.specs import Vec3
from pyrua.tools.execute_plan import Executed, execute_plan
from pyrua.tools.plan_grasp import REMARKS, plan_grasp
from pyrua.tools.util.moving import joined
from pyrua.tools.util.robot import Robot

NEEDS = ("hand",)


def pick(
    robot: Robot,
    box: Box | None = None,
    arm: str | None = None,
    obstacles: tuple[Box, ...] = (),
    sequence: int | None = None,
    to: Vec3 | None = None,
    camera: str | None = None,
    pixel: tuple[float, float] | None = None,
    point: Vec3 | None = None,
    approach: Vec3 | None = None,
) -> Motion[Executed]:
    """Grip and lift a box from locate, or grip at a pixel or point: plan_grasp, then execute_plan.

    Args:
        arm: Default: the nearest that can.
        obstacles: Boxes to avoid, besides what depth shows.
        sequence: An observation to plan in. Default: a new one.
        to: Where it will go, a point or a target's centre. The grip must reach there too.
        approach: The hand's direction. Default: down, if it can.
    """
    planned = plan_grasp(robot, box, camera, pixel, arm, obstacles, sequence, to, point, approach)
    if planned.plan is None:
        raise ToolError(f"cannot pick it up: {planned.note}")
    executed = yield from execute_plan(robot, planned.plan)
    remarks = [remark for remark in (planned.note or "").split("; ") if remark.startswith(REMARKS)]
    return evolve(executed, note=joined(executed.note, *remarks)) if executed.holding else executed

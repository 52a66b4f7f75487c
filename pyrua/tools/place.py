"""Put the held object down: plan_place, then execute_plan.

It fails, with nothing moved and the object still held, where there is no room. Look afterwards to see
how the object came to rest.
"""

from attrs import evolve

from pyrua.errors import ToolError
from pyrua.results import Box, Motion
from pyrua.specs import Vec3
from pyrua.tools.execute_plan import Executed, execute_plan
from pyrua.tools.plan_place import OFF_BOTTOM, plan_place
from pyrua.tools.util.robot import Robot

NEEDS = ("hand",)


def place(
    robot: Robot,
    target: Box | Vec3,
    into: bool = False,
    yaw: float | None = None,
    arm: str | None = None,
    obstacles: tuple[Box, ...] = (),
    sequence: int | None = None,
    up: Vec3 | None = None,
    force: float | None = None,
) -> Motion[Executed]:
    """Put down what is held, and back away: plan_place, then execute_plan.

    Args:
        target: A box from locate, or a point on a surface.
        into: Put it inside that box, not on top.
        yaw: Of its long side. Default: any that fits.
        up: The side that faced this way at the pick goes on top.
        force: N, to press it home.
    """
    planned = plan_place(robot, target, into, yaw, arm, obstacles, sequence, up, force)
    if planned.plan is None:
        raise ToolError(f"cannot put it down: {planned.note}")
    executed = yield from execute_plan(robot, planned.plan)
    raised = executed.done and OFF_BOTTOM in (planned.note or "")
    return evolve(executed, note=OFF_BOTTOM) if raised else executed

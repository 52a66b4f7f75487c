"""Plans: what the planning tools keep for execute_plan."""

import numpy as np
from attrs import evolve, frozen

from pyrua.contract import Values
from pyrua.errors import ToolError
from pyrua.motion.transforms import Array, unit
from pyrua.specs import Arm, Quat, Vec3
from pyrua.tools.util.held import Held
from pyrua.tools.util.robot import Robot

KEPT = 8
DRIFT = 0.01  # a plan is stale once any channel is this far (rad, m) from where it was
CAREFUL = 0.12  # the tool's speed next to an object (m/s)


@frozen
class Lowering:
    """Going down by up to `travel` until `force` is felt. If `needed`, the plan ends where it is not."""

    force: float
    travel: float
    needed: bool


@frozen
class Step:
    """`rows` of some `channels`, a `lowering`, or an `opening` after which the hand should hold `grips`.

    Rows that put an object down are done if it meets something within `may_touch` metres of their end.
    If they lay it flat, it `may_slip` from the grip as they do.
    """

    channels: tuple[str, ...] = ()
    rows: tuple[Values, ...] = ()
    speed: float | None = None
    opening: float | None = None
    grips: Held | None = None
    lowering: Lowering | None = None
    may_touch: float = 0.0
    may_slip: bool = False


@frozen
class Plan:
    """Steps for one arm, from the configuration `start`, after `commanded` control periods."""

    name: str
    arm: str
    start: Values
    commanded: int
    steps: tuple[Step, ...]


@frozen
class Planned:
    """`plan` is for execute_plan; the pose is where the tool will grip, let go or arrive."""

    found: bool
    plan: str | None = None
    arm: str | None = None
    position: Vec3 | None = None
    quat_xyzw: Quat | None = None
    images: tuple[str, ...] = ()
    note: str | None = None


def along(robot: Robot, arm: Arm, path: Array, speed: float | None = None) -> Step:
    """The step along a path (n, size) whose first row is where the arm will already be."""
    space, fingers = robot.body.space, arm.hand.channels if arm.hand else ()
    channels = arm.joints + tuple(name for name in fingers if np.ptp(path[:, space.indices([name])]) > 1e-9)
    return Step(channels, tuple(map(tuple, path[1:, space.indices(channels)].tolist())), speed)


def reaches(robot: Robot, arms: list[Arm]) -> list[Arm]:
    """The arms alone, and then each with the torso's last joint, which is a waist on most robots."""
    waist = robot.body.torso[-1:]
    return arms + [evolve(arm, joints=waist + arm.joints) for arm in arms if waist]


def outward(robot: Robot, arm: Arm, position: Vec3) -> Array:
    """The level direction from an arm's shoulder to a position."""
    shoulder = robot.kinematics.link_poses(robot.q)[robot.kinematics.carried_by(arm.joints[0])[0], :3, 3]
    return unit((position - shoulder) * (1, 1, 0) + (1e-9, 0, 0))


def sideways(poses: Array) -> Array:
    """For tool poses (n, 4, 4), the way out from under a roof: back, and barely up. It is a long one."""
    return np.asarray(2 * unit(-poses[:, :3, 2] * (1, 1, 0)) + (0, 0, 0.2))


def keep(robot: Robot, kind: str, arm: Arm, steps: list[Step]) -> str:
    """Keeps steps that start from the present state, and returns the plan's name."""
    plans = robot.recall("plans", list[Plan]) or []
    name = f"{kind}-{int(plans[-1].name.rpartition('-')[2]) + 1 if plans else 1}"
    plan = Plan(name, arm.name, robot.state.positions, robot.episode.steps, tuple(steps))
    robot.remember("plans", [*plans, plan][-KEPT:])
    return name


def fresh(robot: Robot, name: str) -> Plan:
    """The plan of that name, if the robot has not moved since it was made."""
    plans = {plan.name: plan for plan in robot.recall("plans", list[Plan]) or []}
    if name not in plans:
        raise ToolError(
            f"no plan {name!r} in this episode, which has: {', '.join(plans) or 'none'}; plan again"
        )
    plan = plans[name]
    if plan.commanded != robot.episode.steps or np.abs(robot.q - plan.start).max() > DRIFT:
        raise ToolError(f"the plan {name!r} is stale: the robot has moved since it was made; plan again")
    return plan

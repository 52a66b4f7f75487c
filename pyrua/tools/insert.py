"""Put what is held into a hole that is barely wider.

The end that was down at the pick goes in first. If it meets the rim, it slides over it in a spiral until it
drops, which finds a hole with 1 mm of clearance up to 8 mm away. It then gives way sideways as it goes in,
and never presses with more than `force`. The fingers stay closed, so `depth` must leave them outside. The
result's `depth` is less where it has met the bottom, or jammed.
"""

import itertools
import math

import numpy as np
from attrs import frozen

from pyrua.errors import Refused, ToolError
from pyrua.motion.paths import Space, Visit, visit
from pyrua.motion.transforms import Array, inverse, rotation, to_matrix, transform, unit
from pyrua.results import Motion
from pyrua.specs import Arm, Vec3
from pyrua.tools.util.approach import go_in
from pyrua.tools.util.guarded import GuardedArm, check_force
from pyrua.tools.util.held import Held, loaded_collider, recall_held
from pyrua.tools.util.moving import check_direction, check_finite
from pyrua.tools.util.obstacles import obstacle_points
from pyrua.tools.util.plans import reaches
from pyrua.tools.util.robot import Robot
from pyrua.vision.grasps import Jaws

NEEDS = ("hand",)
DEEPEST = 0.15
HOVER = 0.015  # from the hole's mouth to the object's end, before it is lowered
DOUBT = 0.008  # by which that distance may be wrong
RADIUS, PITCH = 0.008, 0.0006  # of the spiral
SLIDE = 0.015  # metres of the spiral after which the force is set again
DROP = 0.002  # it is in the hole once it is this far under the rim
SEARCH_FORCE = 6.0
SEARCH_SPEED, SPEED = 0.012, 0.02
STEP = 0.005  # after which the arm gives way sideways
MOST_ASKEW = 0.5  # the sine of the angle between its length and the fingers' pads, as it was gripped
SHALLOW = 0.05  # the rise of a way in from behind
STUCK = 0.0004  # a push that gains less has gained nothing


@frozen
class Inserted:
    found: bool
    depth: float
    note: str | None = None


def insert(
    robot: Robot,
    hole: Vec3,
    depth: float,
    direction: Vec3 = (0.0, 0.0, -1.0),
    force: float = 12.0,
    arm: str | None = None,
) -> Motion[Inserted]:
    """Feel for a hole's mouth within 8 mm, and push in what is held."""
    check_finite("hole", hole)
    check_direction("direction", direction)
    check_force(robot, force)
    if not 0 < depth <= DEEPEST:
        raise ValueError(f"depth {depth} must be above 0 and at most {DEEPEST} m")
    holders = [
        each for each in ([robot.body.arm(arm)] if arm else robot.body.arms) if recall_held(robot, each)
    ]
    chosen = robot.body.arm() if len(holders) > 1 else next(iter(holders), None)
    if chosen is None or (held := recall_held(robot, chosen)) is None:
        raise ToolError("nothing is held; pick something up first")
    along = unit(direction)
    chosen, way = _plan(robot, chosen, held, hole - HOVER * along, along)
    if problem := (yield from go_in(robot, chosen, way)):
        return Inserted(False, 0.0, problem)

    guarded = GuardedArm(robot, chosen)
    mouth = float(guarded.position @ along) + HOVER
    light = min(force, SEARCH_FORCE)
    try:
        if (yield from guarded.press(along, light, HOVER + min(DOUBT, depth), SPEED)):
            mouth = float(guarded.position @ along)
            if not (yield from _search(guarded, along, light)):
                yield from guarded.move(transform(-HOVER * along) @ guarded.commanded, SPEED)
                return Inserted(
                    False, 0.0, "it felt no hole within 8 mm; measure the hole again, from nearer"
                )
        yield from _seat(guarded, along, force, mouth + depth)
    except Refused as refusal:
        return Inserted(False, float(guarded.position @ along) - mouth, str(refusal))
    return Inserted(True, float(guarded.position @ along) - mouth)


def _plan(robot: Robot, arm: Arm, held: Held, end: Array, along: Array) -> tuple[Arm, Visit]:
    """The way to put the object's lower end at `end`, pointing along the hole."""
    in_tool = to_matrix(held.pose)
    if abs(askew := in_tool[1, 2]) < MOST_ASKEW:  # flat fingers have turned it until it lies along them
        axis = unit(np.cross((0, 1, 0), in_tool[:3, 2]))
        in_tool = transform((0, 0, 0), rotation(math.asin(askew) * axis)) @ in_tool
    if abs(np.abs(in_tool[1, :3]) @ held.size - held.width) < held.width / 2:  # the fingers have centred it
        in_tool[1, 3] = Jaws(robot.kinematics, arm, robot.hand(arm)).middle(held.width)
    side = unit(np.cross(along, np.eye(3)[np.abs(along).argmin()]))
    spins = rotation(np.outer(np.arange(16) * math.tau / 16, along))
    axes = spins @ np.column_stack([side, np.cross(side, along), -along])
    poses = transform(end - along * held.size[2] / 2, axes) @ inverse(in_tool)
    points = obstacle_points(robot, robot.look(), ())
    # An arm that cannot get higher with its hand at this angle comes in from behind.
    behind = np.array([unit((pose[:3, 2] @ along - SHALLOW) * along - pose[:3, 2]) for pose in poses])
    for each, ways in itertools.product(reaches(robot, [arm]), (np.tile(-along, (len(poses), 1)), behind)):
        space = Space.among(loaded_collider(robot), each, points, robot.setpoint)
        if way := visit(space, robot.setpoint, poses, np.zeros(len(poses)), np.stack([ways, ways], axis=1)):
            return each, way
    raise ToolError("the arm cannot hold it in front of the hole with this grip; grip it again, another way")


def _search(guarded: GuardedArm, along: Array, force: float) -> Motion[bool]:
    """Slides outward from where it presses on the rim. Returns whether it has dropped in."""
    first = guarded.commanded
    rim = float(guarded.position @ along)
    side = unit(np.cross(along, np.eye(3)[np.abs(along).argmin()]))
    # An Archimedean spiral, with its points evenly spaced.
    count = round(math.pi * RADIUS**2 / PITCH / (PITCH / 2))
    radii = RADIUS * np.sqrt(np.arange(1, count + 1) / count)
    spiral = first[:3, 3] + radii[:, None] * (rotation(np.outer(radii / PITCH * math.tau, along)) @ side)
    spiral -= np.outer(spiral @ along, along)
    done = 0
    while done < count:
        ahead = spiral[done : done + round(SLIDE / (PITCH / 2))]
        poses = transform(ahead + (guarded.commanded[:3, 3] @ along) * along, first[:3, :3])
        if (yield from guarded.move(poses, SEARCH_SPEED, guarded.stops(along, SEARCH_SPEED, 0.6 * force))):
            done += len(ahead)
        else:
            done += 1 + int(np.linalg.norm((poses - guarded.commanded)[:, :3, 3], axis=1).argmin())
        yield from guarded.press(along, force, 2 * DROP, SEARCH_SPEED)
        if guarded.position @ along > rim + DROP:
            return True
    return False


def _seat(guarded: GuardedArm, along: Array, force: float, end: float) -> Motion[None]:
    """Goes in until the tool is at `end` along the hole, or twice gains nothing."""
    stuck = 0
    while stuck < 2 and (left := end - (before := float(guarded.position @ along))) > STUCK:
        yield from guarded.move(transform(guarded.position, guarded.commanded[:3, :3]), SPEED)
        yield from guarded.press(along, force, min(STEP, left), SPEED)
        stuck = stuck + 1 if guarded.position @ along < before + STUCK else 0

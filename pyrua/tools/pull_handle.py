"""Open or close a drawer or a door by its handle, and let go.

The handle is a bar, a knob or a lip. Given a point, it is whatever stands out from the face there, which
picks one of several. The fingers grip it, or hook it where there is no room for that; a drawer is pushed shut
with their tips. If the arm cannot follow the whole pull, nothing moves. It goes the way that the handle
gives, so a `hinge` may be rough; with none, the door's far edge is taken. To shut something, ask for more
than it is open: it stops at its end, and the note says so. An open door may be given by a point on its panel.
On a mobile robot, stand a door's width and 0.35 m from it. `travel` is a straight distance, and None if it is
not known: then locate the handle again.
"""

import math
from contextlib import suppress

import numpy as np
from attrs import evolve, frozen

from pyrua.errors import ToolError
from pyrua.motion.transforms import apply, vec3
from pyrua.results import Box, Motion
from pyrua.specs import Arm, Vec3
from pyrua.tools.gripper import FingersStuck, gripper
from pyrua.tools.util.approach import back_away, free_arms, go_in
from pyrua.tools.util.guarded import GuardedArm
from pyrua.tools.util.mechanisms import Mechanism, find_mechanisms
from pyrua.tools.util.moving import check_angle, check_finite
from pyrua.tools.util.obstacles import check_boxes
from pyrua.tools.util.pull_plans import Attempt, choose_attempt
from pyrua.tools.util.pulling import Outcome, hook_and_pull, pull_gripped, push_along
from pyrua.tools.util.robot import Robot
from pyrua.vision.cloud import scene_points
from pyrua.vision.handles import handle_at

NEEDS = ("hand",)
FARTHEST, WIDEST = 0.6, 2.6
SWING = 1.2  # radians, when only a hinge is given
STEEP = 0.7  # the sine of an approach


@frozen
class Pulled:
    """`done`: it went all the way. The handle faced `outward`, and moved by `travel`."""

    done: bool
    arm: str
    travel: float | None
    outward: Vec3
    note: str | None = None


def pull_handle(
    robot: Robot,
    handle: Box | Vec3,
    distance: float = 0.1,
    hinge: Vec3 | None = None,
    angle: float | None = None,
    arm: str | None = None,
) -> Motion[Pulled]:
    """Pull a handle (best a point on it) out by `distance`, or swing its door by `angle`. Negative shuts."""
    centre = handle.center if isinstance(handle, Box) else handle
    check_boxes([handle] if isinstance(handle, Box) else [])
    check_finite("handle", centre)
    check_finite("distance", distance, FARTHEST)
    check_angle("angle", angle or 0.0, WIDEST)
    check_finite("hinge", hinge or 0)
    if hinge is not None and not 0.05 < math.dist(hinge[:2], centre[:2]) < WIDEST:
        raise ValueError(f"hinge {list(hinge)} must be 0.05 to {WIDEST:g} m from the handle, seen from above")
    if hinge is not None and angle is None:
        angle = SWING
    if (distance if angle is None else angle) == 0:
        raise ValueError("a distance or an angle of 0 would move nothing")
    arms = free_arms(robot, arm, centre)
    shuts = (angle or distance) < 0
    attempt = choose_attempt(robot, arms, find_mechanisms(robot, handle, distance, hinge, angle), shuts)
    approach = robot.kinematics.tool_pose(attempt.way.inward[-1], attempt.arm)[:3, 2]
    if shuts and angle is None and -approach[2] > STEEP:
        return (yield from _shut_in_two(robot, arms, attempt, distance))
    return (yield from _carry_out(robot, attempt))


def _shut_in_two(robot: Robot, arms: list[Arm], attempt: Attempt, distance: float) -> Motion[Pulled]:
    """A steep hand would meet the handles above. Half way in, there may be room for a more level one."""
    mechanism = attempt.mechanism
    half = evolve(mechanism, moves=mechanism.moves[: math.ceil(len(mechanism.moves) / 2)])
    first = yield from _carry_out(robot, evolve(attempt, mechanism=half, whole=True))
    if not first.travel:
        return first
    there = vec3(mechanism.handle.center - first.travel * mechanism.outward)
    try:
        attempt = choose_attempt(
            robot, arms, find_mechanisms(robot, there, distance + first.travel, None, None), True
        )
    except ToolError as error:
        return evolve(first, done=False, note=f"it went only part of the way: {error}")
    second = yield from _carry_out(robot, attempt)
    return evolve(second, travel=None if second.travel is None else first.travel + second.travel)


def _carry_out(robot: Robot, attempt: Attempt) -> Motion[Pulled]:
    arm = attempt.arm
    outward = vec3(attempt.mechanism.outward)
    yield from gripper(robot, attempt.opening, arm.name)
    if problem := (yield from go_in(robot, arm, attempt.way)):
        return Pulled(False, arm.name, 0.0, outward, problem)
    actions = {"grip": _grip_and_pull, "hook": hook_and_pull, "push": push_along}
    travel, problem = yield from actions[attempt.method](robot, arm, attempt.mechanism)
    if attempt.method == "grip":
        with suppress(FingersStuck):  # they have let go, though the furniture stops them
            yield from gripper(robot, attempt.opening, arm.name)
    yield from back_away(robot, arm)
    if attempt.method == "push" and problem is None:
        travel, problem = _seen_after_push(robot, attempt.mechanism)
    if problem is None and not attempt.whole:
        problem = "the arm could go only part of the way; call again for the rest"
    return Pulled(problem is None, arm.name, travel, outward, problem)


def _grip_and_pull(robot: Robot, arm: Arm, mechanism: Mechanism) -> Motion[Outcome]:
    guarded = GuardedArm(robot, arm)
    grip = guarded.commanded[:3, :3].T @ (mechanism.handle.center - guarded.position)
    gripped = yield from gripper(robot, 0.0, arm.name)
    if not gripped.holding:
        return 0.0, "the fingers closed on nothing; locate the handle again, from nearer"
    return (yield from pull_gripped(guarded, mechanism, grip, gripped.width))


def _seen_after_push(robot: Robot, mechanism: Mechanism) -> Outcome:
    """Fingertips that met no end may have missed the handle, so the cameras must show it."""
    expected = vec3(apply(mechanism.moves[-1], np.array(mechanism.handle.center)))
    seen = not mechanism.is_panel and handle_at(expected, scene_points(robot.look().values(), robot.collider))
    if seen:
        return math.dist(seen.center, mechanism.handle.center), None
    return None, "the fingers went all the way and met no end; look where it is now"

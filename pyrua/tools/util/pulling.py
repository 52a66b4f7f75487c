"""Moves a drawer or a door with fingers that are at its handle: by a grip, by a hook, or by a push."""

import math

import numpy as np

from pyrua.errors import Refused
from pyrua.motion.transforms import Array, rotation, transform, unit
from pyrua.results import Motion
from pyrua.specs import Arm
from pyrua.tools.util.guarded import HEADROOM, LAG, GuardedArm
from pyrua.tools.util.held import report_held_box
from pyrua.tools.util.mechanisms import Mechanism
from pyrua.tools.util.robot import Robot
from pyrua.vision.fingertips import GAP
from pyrua.vision.grasps import UP

SPEED, FINGERTIP_SPEED, TOUCH_SPEED = 0.1, 0.08, 0.03
FIRST_STRIDE, STRIDE = 0.006, 0.02  # metres after which the way that the handle gives is measured again
STUCK = 0.3  # a stride that makes less than this share of its way has met the end
MOST_BEND = 0.15  # radians by which the heading is corrected after one stride
CURVATURE_GAIN = 0.25  # the share of that correction which is expected again in the next stride
PLAY = 0.1  # radians by which the heading may differ from the expected one before the hand turns with it
LONGEST = 2.0  # a door may take this many times the expected way to swing by the angle
SLIPPED = 0.005  # fingers that close by this much have lost the bar; a pull that is askew only parts them
LEG = 5  # moves after which fingertips check their contact
SIDESTEPS, SIDESTEP = 2, 0.015  # how often wedged fingers move toward a door's hinge, and how far
HOOK_FORCE = 15.0
DOUBT = 0.008  # by which a handle's top may be lower than it was seen or last felt
AT_END = "it stopped on the way: it is at its end, or blocked"
LOST = "the handle slipped from the fingers; it may be at its end"

Outcome = tuple[float | None, str | None]  # how far the handle went, if that is known, and what went wrong


def pull_gripped(guarded: GuardedArm, mechanism: Mechanism, grip: Array, width: float) -> Motion[Outcome]:
    """The handle is at `grip` in the tool frame, between fingers that are `width` apart."""
    report_held_box(guarded.robot, guarded.arm, mechanism.handle)
    start = _point(guarded, grip)
    try:
        problem = yield from _follow(guarded, mechanism, grip, width)
        if problem:  # takes the load off
            yield from guarded.move(transform(guarded.position, guarded.commanded[:3, :3]), SPEED)
    except Refused as refusal:
        problem = str(refusal)
    if _slipped(guarded, width):
        return None, LOST
    return math.dist(_point(guarded, grip), start), problem


def _follow(guarded: GuardedArm, mechanism: Mechanism, grip: Array, width: float) -> Motion[str | None]:
    """Goes as far as a drawer should, or until a door has turned as it should, the way that it gives.

    Each stride starts from where the hand is. An alpha-beta filter corrects the heading and the curvature by
    the way that the last stride went.
    """
    moves = mechanism.moves
    centre = mechanism.handle.center
    course = np.vstack([centre, moves[:, :3, :3] @ centre + moves[:, :3, 3]])
    swing = math.atan2(moves[-1, 1, 0], moves[-1, 0, 0])
    whole = float(np.linalg.norm(np.diff(course, axis=0), axis=1).sum())
    first = unit(course[1] - course[0])
    start = guarded.commanded[:3, :3]
    curvature = swing / whole
    heading = -swing / (len(course) - 1) / 2  # radians from `first`, which is a chord
    goal = heading + swing
    gone = 0.0
    hand_yaw = 0.0
    stride = FIRST_STRIDE
    while not _slipped(guarded, width):
        left = (goal - heading) / swing * whole if swing else whole - gone
        if left < FIRST_STRIDE / 3:
            return None
        if gone > LONGEST * whole:
            return "it does not swing about a hinge there; give a distance, or the hinge"
        length = min(stride, left)
        aim = rotation((heading + curvature * length / 2) * UP) @ first
        heading += curvature * length
        hand_yaw = float(np.clip(hand_yaw + swing / whole * length, heading - PLAY, heading + PLAY))
        axes = rotation(hand_yaw * UP) @ start
        before = _point(guarded, grip)
        yield from guarded.move(transform(before + length * aim - axes @ grip, axes), SPEED)
        made = (_point(guarded, grip) - before) * (1, 1, 0)
        if guarded.overloaded or made @ aim < STUCK * length:
            return AT_END
        bend = float(np.clip(math.atan2(np.cross(aim, made)[2], aim @ made), -MOST_BEND, MOST_BEND))
        heading += bend
        curvature += CURVATURE_GAIN * bend / STRIDE
        gone += float(made @ aim)
        stride = min(1.5 * stride, STRIDE)
    return None


def hook_and_pull(robot: Robot, arm: Arm, mechanism: Mechanism) -> Motion[Outcome]:
    """Bears down on the handle, and draws it along. Fingers that sink or climb have slid off it."""
    guarded = GuardedArm(robot, arm)
    above = guarded.position
    try:
        if not (yield from _bear_down(guarded, GAP + DOUBT)):
            return 0.0, "the fingers felt no handle under them; locate it again, from nearer"
        origin = guarded.commanded
        level = guarded.position[2]
        problem = None
        for leg in _legs(mechanism.moves):
            sunk = transform((guarded.commanded - origin)[2, 3] * UP)
            if not (yield from _slide(guarded, sunk @ leg @ origin)):
                problem = AT_END
            if not (yield from _bear_down(guarded, DOUBT)) or guarded.position[2] > level + DOUBT:
                return None, LOST
            if problem:
                break
        end = guarded.position
        yield from guarded.move(transform((*end[:2], above[2] + GAP), origin[:3, :3]), SPEED)
    except Refused as refusal:
        return None, str(refusal)
    return math.dist(end[:2], above[:2]), problem


def push_along(robot: Robot, arm: Arm, mechanism: Mechanism) -> Motion[Outcome]:
    """Pushes with fingertips that are `GAP` before the handle, until it stops."""
    guarded = GuardedArm(robot, arm)
    origin = transform(-GAP * mechanism.outward) @ guarded.commanded
    start = origin[:3, 3]
    legs = _legs(mechanism.moves)
    sidesteps = SIDESTEPS if len(mechanism.door) else 0
    try:
        while legs:
            if (yield from _slide(guarded, legs[0] @ origin)):
                del legs[0]
            elif guarded.overloaded and sidesteps:  # a hand that slides along a door may meet its handle
                sidesteps -= 1
                to_hinge = unit((mechanism.door[0] - mechanism.door[-1]) * (1, 1, 0))
                origin = transform(SIDESTEP * to_hinge) @ origin
                here = np.linalg.norm((legs[0] @ origin)[:, :3, 3] - guarded.position, axis=1).argmin()
                legs[0] = legs[0][here:]
                yield from guarded.move(legs[0][0] @ origin, TOUCH_SPEED)
            else:
                return math.dist(guarded.position, start), AT_END
    except Refused as refusal:
        return None, str(refusal)
    return math.dist(guarded.position, start), None


def _bear_down(guarded: GuardedArm, max_travel: float) -> Motion[bool]:
    """Without efforts a press may end with no load on it, so the tool is then told to go a little further."""
    free, _ = guarded.free_travel(-UP, max_travel)
    touched = yield from guarded.press(-UP, HOOK_FORCE, free, TOUCH_SPEED)
    if touched and guarded.force(-UP) is None and (short := LAG - guarded.lag(-UP)) > LAG / 4:
        free, _ = guarded.free_travel(-UP, short)
        yield from guarded.move(transform(-free * UP) @ guarded.commanded, TOUCH_SPEED)
    return touched


def _slide(guarded: GuardedArm, poses: Array) -> Motion[bool]:
    """Returns False if something held the tool back."""
    along = unit((poses[-1] - guarded.commanded)[:3, 3])
    spare = HEADROOM * guarded.robot.cell.max_force - abs(guarded.force(along) or 0.0) - HOOK_FORCE
    stops = guarded.stops(along, FINGERTIP_SPEED, max(spare, HOOK_FORCE))
    return (yield from guarded.move(poses, FINGERTIP_SPEED, stops))


def _legs(moves: Array) -> list[Array]:
    return np.array_split(moves, math.ceil(len(moves) / LEG))


def _point(guarded: GuardedArm, in_tool: Array) -> Array:
    return np.asarray(guarded.position + guarded.robot.tool_pose(guarded.arm)[:3, :3] @ in_tool)


def _slipped(guarded: GuardedArm, width: float) -> bool:
    robot = guarded.robot
    return width - robot.kinematics.opening(robot.q, robot.hand(guarded.arm)) > min(SLIPPED, width / 2)

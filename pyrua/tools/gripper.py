"""Open or close a gripper.

To grip, ask for an opening of 0: the fingers stop on the object and keep squeezing. They are `holding`
when they stop short of the opening asked for, so `width` is then the object's. Compare it with the size
that you expect. Something thinner than 2 mm cannot be told from nothing, unless the hand has a flag.
"""

import math

from attrs import frozen

from pyrua.contract import Grip, Run
from pyrua.errors import ToolError
from pyrua.results import Motion
from pyrua.specs import Hand
from pyrua.tools.util.held import THIN, adopt_held, guess_held, recall_held, remember_held, remember_stuck
from pyrua.tools.util.robot import Robot

NEEDS = ("hand",)
NEAR = 0.002  # metres within which an opening is reached
STUCK = 0.008  # fingers that open by this much less than they should, and hardly at all, have failed
STILL, PAUSE = 0.0005, 0.1  # fingers are at rest when they move less than this in this many seconds
SHORTEST_PUSH = 0.16  # seconds: fingers coast after a push, so a small step is made slowly
RESPONSE = 0.5  # seconds within which a gripper begins to move
LONGEST = 60.0  # seconds for a whole stroke, at the lowest speed


class FingersStuck(ToolError):
    """The fingers did not do as they were told."""


@frozen
class Gripped:
    """`holding`: the fingers stopped on something, `width` apart, so `reached` is false."""

    width: float
    holding: bool
    reached: bool


def gripper(
    robot: Robot,
    opening: float,
    arm: str | None = None,
    force: float | None = None,
    speed: float | None = None,
) -> Motion[Gripped]:
    """Set the gap between the fingers. 0 grips.

    Args:
        force: N per finger. Default: the most.
    """
    chosen = robot.body.arm(arm)
    hand = robot.hand(chosen)
    least, most = hand.openings[0], hand.openings[-1]
    force, speed = hand.force if force is None else force, hand.speed if speed is None else speed
    if not 0 <= opening <= most + 5e-4:
        raise ValueError(f"opening {opening} must be from 0 to {most:.4g} metres")
    if not 0 < force <= hand.force:
        raise ValueError(f"force {force} must be above 0 and at most {hand.force:g} N")
    if not most / LONGEST <= speed <= hand.speed:
        raise ValueError(f"speed {speed} must be from {most / LONGEST:.2g} to {hand.speed:g} m/s")
    opening = min(max(opening, least), most)
    before = robot.kinematics.opening(robot.q, hand)
    adopt_held(robot, chosen)
    if len(hand.channels) == 1:
        yield from _until_still(robot, hand, opening, opening, Grip(force, speed))
    else:
        yield from _by_force(robot, hand, opening, force, speed)
    width = robot.kinematics.opening(robot.q, hand)
    if width < opening - STUCK and width < before + STUCK / 2:
        raise FingersStuck(
            f"the fingers opened to {width:.3f} m, not {opening:.3f}: something is in their way, "
            "or the gripper does not respond"
        )
    holding = width > opening + NEAR
    if opening == least:
        holding = width > least + THIN or bool(robot.state.grasped.get(chosen.name))
    unmoved = abs(width - before) < STILL and not robot.state.grasped.get(chosen.name)
    if holding and unmoved and not recall_held(robot, chosen):
        remember_stuck(robot, chosen, width)
        raise FingersStuck(
            f"the fingers stayed {width:.3f} m apart: they are stuck on something, or do not respond"
        )
    held = (recall_held(robot, chosen) or guess_held(robot, chosen, width)) if holding else None
    remember_held(robot, chosen, held)
    return Gripped(width, holding, abs(width - opening) <= NEAR)


def _until_still(robot: Robot, hand: Hand, value: float, opening: float, grip: Grip) -> Motion[None]:
    """Commands each of the hand's channels, until the fingers have that opening or have stopped."""
    start = robot.kinematics.opening(robot.q, hand)
    width = math.inf
    for attempt in range(round(LONGEST / PAUSE)):
        yield Run((PAUSE if attempt else 0.0,), ((value,) * len(hand.channels),), hand.channels, grip)
        before, width = width, robot.kinematics.opening(robot.q, hand)
        starting = abs(width - start) < STILL and attempt * PAUSE < RESPONSE and abs(width - opening) > STUCK
        if min(abs(width - opening), abs(width - before)) < STILL and not starting:
            return


def _by_force(robot: Robot, hand: Hand, opening: float, force: float, speed: float) -> Motion[None]:
    """Brings fingers that take forces to an opening, in timed pushes. One that meets something stays on."""
    if opening in (hand.openings[0], hand.openings[-1]):
        push = force if opening == hand.openings[-1] else -force
        return (yield from _until_still(robot, hand, push, opening, Grip(speed=speed)))
    for _ in range(12):
        before = robot.kinematics.opening(robot.q, hand)
        if abs(opening - before) < NEAR / 2:
            break
        periods = math.ceil(max(abs(opening - before) / speed, SHORTEST_PUSH) / robot.period)
        seconds, push = periods * robot.period, math.copysign(force, opening - before)
        rows, grip = ((push, push), (0.0, 0.0)), Grip(speed=min(abs(opening - before) / seconds, speed))
        yield Run((seconds, seconds + robot.period), rows, hand.channels, grip)
        if push < 0 and before - robot.kinematics.opening(robot.q, hand) < (before - opening) / 10:
            return (yield from _until_still(robot, hand, push, opening, Grip(speed=speed)))

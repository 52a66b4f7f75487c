"""The limits in force: the intersection of the body's and its devices' own."""

import math
from collections.abc import Mapping

from attrs import evolve, frozen

from pyrua.contract import CommandSpace
from pyrua.errors import PyruaError
from pyrua.specs import Body, Cell, Motor


@frozen
class JointLimits:
    """A joint's range and top speed, as its device counts it. What is left out has no limit."""

    min: float = -math.inf
    max: float = math.inf
    speed: float = math.inf


def narrowed(body: Body, limits: Mapping[str, JointLimits], motors: Mapping[str, Motor]) -> Body:
    """The body within a device's `limits`, which count as its `motors` do."""
    channels = {channel.name: channel for channel in body.space.channels}
    joints = {joint.name: joint for joint in body.joints}
    for name, own in limits.items():
        channel = channels[name]
        motor = motors.get(name, Motor())
        low, high = sorted(motor.sign * end + motor.offset for end in (own.min, own.max))
        low = max(low, -math.inf if channel.min is None else channel.min)
        high = min(high, math.inf if channel.max is None else channel.max)
        if not low < high:
            raise PyruaError(
                f"the device lets {name} go from {own.min:g} to {own.max:g}, which is outside the body's "
                f"{channel.min} to {channel.max} {channel.unit}; check its unit, its sign and its zero"
            )
        channels[name] = evolve(channel, min=_finite(low), max=_finite(high))
        if joint := joints.get(name):
            speed = min(own.speed, joint.velocity or math.inf)
            joints[name] = evolve(joint, lower=_finite(low), upper=_finite(high), velocity=_finite(speed))
    return evolve(body, space=CommandSpace(tuple(channels.values())), joints=tuple(joints.values()))


def device_ranges(body: Body, motors: Mapping[str, Motor]) -> dict[str, JointLimits]:
    """The range of each of the body's channels, as its motor counts."""
    ranges = {}
    for channel in body.space.channels:
        motor = motors.get(channel.name, Motor())
        low = -math.inf if channel.min is None else channel.min
        high = math.inf if channel.max is None else channel.max
        ranges[channel.name] = JointLimits(*sorted(motor.sign * (end - motor.offset) for end in (low, high)))
    return ranges


def joint_speeds(body: Body, cell: Cell) -> dict[str, float]:
    """The top speed of each channel that positions a joint. Grippers and bases are left out."""
    grippers = {name for arm in body.arms if arm.hand for name in arm.hand.channels}
    rated = {joint.name: joint.velocity for joint in body.joints}
    return {
        channel.name: min(
            cell.joint_speed if channel.unit == "rad" else cell.tool_speed,
            rated.get(channel.name) or math.inf,
        )
        for channel in body.space.channels
        if channel.kind == "position" and channel.name not in grippers
    }


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None

"""Joins a URDF and what a plugin says about it into a `Body`."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise

from attrs import evolve

from pyrua.body.urdf import Urdf, read_urdf
from pyrua.contract import Channel, CommandSpace
from pyrua.errors import PyruaError, unknown
from pyrua.motion.balance import find_footprint
from pyrua.motion.kinematics import Kinematics
from pyrua.specs import Arm, Body, BodySpec, Hand, Joint

NO_FOOTPRINT = (
    "tipping cannot be checked: the model has no masses, or no wheels that hold it up at home. "
    "Give the links their masses, and the base its `footprint`"
)


def compile_body(name: str, variant: str | None, spec: BodySpec) -> Body:
    try:
        return assemble(name, variant, spec, read_urdf(spec.urdf))
    except ValueError as error:
        raise PyruaError(f"the body of {name} does not fit {spec.urdf}: {error}") from error


def assemble(name: str, variant: str | None, spec: BodySpec, urdf: Urdf) -> Body:
    """The body, for a URDF that is already read. A spec that does not fit it raises ValueError."""
    moving = {joint.name: joint for joint in urdf.joints if joint.kind != "fixed"}
    _check(spec, urdf, moving)
    arms = tuple(_with_followers(arm, moving.values()) for arm in spec.arms)
    channels, home = [], dict[str, float]()
    if spec.base:
        for channel, unit, limit in zip(
            spec.base.channels, ("m/s", "m/s", "rad/s"), spec.base.limits, strict=True
        ):
            channels.append(Channel(channel, "velocity", unit, -limit, limit))
    channels += [_joint_channel(moving[joint]) for joint in spec.torso]
    for arm in spec.arms:
        channels += [_joint_channel(moving[joint]) for joint in arm.joints]
        if arm.hand:
            channels += _hand_channels(arm.hand)
            home |= dict.fromkeys(arm.hand.channels, arm.hand.openings[-1] / len(arm.hand.channels))

    needed = [channel.name for channel in channels]
    layout = spec.layout or needed
    for names in needed, layout:
        if repeated := [each for each, count in Counter(names).items() if count > 1]:
            raise ValueError(f"the channel {repeated[0]!r} is used twice")
    if missing := [each for each in needed if each not in layout]:
        raise ValueError(f"the layout leaves out {', '.join(missing)}")
    in_hands = {joint for arm in arms if arm.hand for joint in arm.hand.joints}
    free = {name: joint for name, joint in moving.items() if name not in in_hands and not joint.mimic}
    driven = [*spec.torso, *(joint for arm in arms for joint in arm.joints)]
    _require("independent joint in an arm or the torso", driven, free)
    if clashes := [each for each in needed if each in moving.keys() - in_hands and each not in driven]:
        raise ValueError(f"the channel {clashes[0]!r} has the name of another joint; rename the channel")
    known = {name: _joint_channel(joint) for name, joint in free.items()}
    known |= {channel.name: channel for channel in channels}
    _require("channel in the layout", layout, known)
    _require("channel in home", spec.home, layout)
    _require("channel in motors", spec.motors, layout)
    _check_coupled_limits(spec, free.keys() & layout)
    space = CommandSpace(tuple(known[each] for each in layout))
    values = tuple(float((home | spec.home).get(each, 0.0)) for each in layout)
    unrated = [each for each in layout if each in free and not (free[each].velocity and free[each].effort)]
    estimates = spec.estimates
    if unrated:
        estimates += (f"the URDF gives no speed or no effort for {', '.join(unrated)}",)
    joints = tuple(evolve(joint, origin=spec.mounts.get(joint.name, joint.origin)) for joint in urdf.joints)
    parts = urdf.links, joints, arms
    body = Body(name, variant, space, *parts, values, spec.torso, spec.base, spec.margins, estimates)
    if body.base and find_footprint(Kinematics(body)) is None:
        if body.base.footprint and any(link.mass for link in body.links):
            raise ValueError("the links' centre of mass at home is not well inside the base's footprint")
        return evolve(body, estimates=(*estimates, NO_FOOTPRINT))
    return body


def _with_followers(arm: Arm, joints: Iterable[Joint]) -> Arm:
    """The arm, with a table in its hand for each joint that mimics one of the hand's."""
    if arm.hand is None:
        return arm
    tables = dict(arm.hand.joints)
    for joint in joints:
        if (mimic := joint.mimic) and mimic.joint in tables and joint.name not in tables:
            tables[joint.name] = tuple(
                mimic.multiplier * value + mimic.offset for value in tables[mimic.joint]
            )
    return evolve(arm, hand=evolve(arm.hand, joints=tables))


def _check(spec: BodySpec, urdf: Urdf, moving: Collection[str]) -> None:
    links = [link.name for link in urdf.links]
    if meshed := [link for link, meshes in urdf.collision_meshes.items() if meshes]:
        raise ValueError(
            f"the link {meshed[0]!r} collides as a mesh, and the gate needs boxes, cylinders or capsules; "
            "`pyrua plugin new` fits them"
        )
    _require("moving joint in the torso", spec.torso, moving)
    _require("fixed joint in mounts", spec.mounts, [j.name for j in urdf.joints if j.kind == "fixed"])
    _require("link in a margin", (link for margin in spec.margins for link in margin.links), links)
    for arm in spec.arms:
        _require(f"moving joint in {arm.name}", [*arm.joints, *(arm.hand.joints if arm.hand else ())], moving)
        _require(f"link in {arm.name}", [arm.tool_link, *(arm.hand.fingers if arm.hand else ())], links)
        if hand := arm.hand:
            if len(hand.openings) < 2 or sorted(set(hand.openings)) != list(hand.openings):
                raise ValueError(f"the openings of {arm.name} must be two or more rising widths")
            if uneven := [joint for joint, table in hand.joints.items() if len(table) != len(hand.openings)]:
                raise ValueError(f"{uneven[0]!r} needs a position for each of {len(hand.openings)} openings")


def _check_coupled_limits(spec: BodySpec, joints: Collection[str]) -> None:
    for limit in (margin.limit for margin in spec.margins if margin.limit):
        _require("joint in a margin's limit", (limit.joint, limit.other), joints)
        if not limit.lower or any(a[0] >= b[0] for a, b in pairwise(limit.lower)):
            raise ValueError(f"the limit of {limit.joint} needs rising positions of {limit.other}")


def _require(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown(kind, name, known)


def _joint_channel(joint: Joint) -> Channel:
    return Channel(
        joint.name, "position", "rad" if joint.kind == "revolute" else "m", joint.lower, joint.upper
    )


def _hand_channels(hand: Hand) -> list[Channel]:
    if len(hand.channels) == 1:
        return [Channel(hand.channels[0], "position", "m", hand.openings[0], hand.openings[-1])]
    return [Channel(name, "effort", "N", -hand.force, hand.force) for name in hand.channels]

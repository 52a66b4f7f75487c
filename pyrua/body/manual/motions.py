"""What each channel does to the body, from its home pose: the facts behind the joint manual."""

from typing import Literal

import numpy as np
from attrs import frozen

from pyrua.contract import Channel
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, unit
from pyrua.specs import Arm, Joint

WAYS = ("backward", "forward"), ("right", "left"), ("down", "up")
SIDES = ("behind", "the front"), ("the right", "the left"), ("below", "above")


@frozen(eq=False)
class ChannelMotion:
    """`channel` moves the `links`, those in `first` directly, about or along `axis` through `pivot`.

    Both are in the world. `poses` are three values of the channel's position to show, and `joint` is the
    URDF joint that it drives, which a base channel lacks.
    """

    channel: Channel
    role: Literal["joint", "base", "opening", "finger"]
    joint: Joint | None
    turns: bool
    axis: Array
    pivot: Array
    first: list[int]
    links: list[int]
    poses: tuple[float, float, float]
    arm: Arm | None = None

    @property
    def outside(self) -> Array:
        """The level direction from which least of the robot hides the pivot."""
        return unit((0.8, np.sign(self.pivot[1]) if abs(self.pivot[1]) > 0.1 else -1, 0))

    @property
    def side(self) -> int:
        """The end of the axis, 1 or -1, from which a turn is shown and described."""
        return 1 if self.axis @ np.add(self.outside, (0, 0, 2)) >= 0 else -1


def channel_motions(kinematics: Kinematics) -> list[ChannelMotion]:
    return [_motion(kinematics, channel) for channel in kinematics.body.space.channels]


def _motion(kinematics: Kinematics, channel: Channel) -> ChannelMotion:
    body = kinematics.body
    name = channel.name
    joints = {joint.name: joint for joint in body.joints}
    world = kinematics.link_poses(body.home)
    if body.base and name in body.base.channels:
        index = body.base.channels.index(name)
        links = list(range(len(body.links)))
        far = np.pi / 2 if index == 2 else 0.5
        return ChannelMotion(
            channel, "base", None, index == 2, np.eye(3)[index], np.zeros(3), [0], links, (-far, 0, far)
        )
    for arm in body.arms:
        if (hand := arm.hand) and name in hand.channels:
            count = len(hand.channels)
            tool = kinematics.tool_pose(body.home, arm)
            driven = list(hand.joints)[hand.channels.index(name) :: count]
            links = sorted({link for joint in driven for link in kinematics.carried_by(joint)})
            low = hand.openings[0] / count
            high = hand.openings[-1] / count
            role: Literal["opening", "finger"] = "opening" if count == 1 else "finger"
            poses = low, (low + high) / 2, high
            return ChannelMotion(
                channel, role, joints[driven[0]], False, tool[:3, 1], tool[:3, 3], links, links, poses, arm
            )
    joint = joints[name]
    links = kinematics.carried_by(name)
    frame = world[links[0]]
    turns = joint.kind == "revolute"
    low, high = (-np.pi / 2, np.pi / 2) if turns else (joint.lower or 0.0, joint.upper or 0.0)
    carried = [arm for arm in body.arms if kinematics.links[arm.tool_link] in links]
    return ChannelMotion(
        channel,
        "joint",
        joint,
        turns,
        frame[:3, :3] @ joint.axis,
        frame[:3, 3],
        _rigid_with(kinematics, links[0]),
        links,
        (low, (low + high) / 2, high),
        carried[0] if len(carried) == 1 else None,
    )


def _rigid_with(kinematics: Kinematics, link: int) -> list[int]:
    links = [link]
    for index, joint in enumerate(kinematics.body.joints):
        if joint.kind == "fixed" and kinematics.parents[index] in links:
            links.append(index + 1)
    return links


def in_words(direction: Array, words: tuple[tuple[str, str], ...] = WAYS) -> str:
    """A direction as its one or two main parts, such as "forward and down"."""
    parts = unit(direction)
    main = [axis for axis in np.argsort(-np.abs(parts).round(6), kind="stable")[:2] if abs(parts[axis]) > 0.4]
    return " and ".join(words[axis][int(parts[axis] > 0)] for axis in main)


def describe(motion: ChannelMotion, kinematics: Kinematics) -> str:
    """What the positive direction does, as the rest of a sentence that begins with "Positive"."""
    body = kinematics.body
    if motion.role == "opening":
        return "opens the gripper"
    if motion.role == "finger":
        return "pushes this finger open, negative closes it"
    if motion.role == "base":
        return "turns the base to the left" if motion.turns else f"drives the base {in_words(motion.axis)}"
    if not motion.turns:
        return f"slides {in_words(motion.axis)}"
    sense = "anticlockwise" if motion.side > 0 else "clockwise"
    turn = f"turns {sense} seen from {in_words(motion.side * motion.axis, SIDES)}"
    arms = [arm for arm in body.arms if kinematics.links[arm.tool_link] in motion.links]
    if not arms:
        return turn
    tools = np.mean([kinematics.tool_pose(body.home, arm)[:3, 3] for arm in arms], axis=0)
    shift = np.cross(motion.axis, tools - motion.pivot)
    if np.linalg.norm(shift) < 0.02:
        return turn
    return f"{turn}, and moves the tool{'s' * (len(arms) > 1)} {in_words(shift)}"

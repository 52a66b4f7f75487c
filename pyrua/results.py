"""Results that several tools share. A tool's own result is in its file, and is frozen like these.

A result's `images` are paths from the workspace's root, which each face shows to the agent.
"""

from collections.abc import Generator
from typing import TypeVar

from attrs import frozen

from pyrua.contract import JointCommand, Observation, Run, Wait
from pyrua.specs import Quat, Vec3

_Result = TypeVar("_Result")

Motion = Generator[JointCommand | Run | Wait, Observation, _Result]
"""A tool that moves: it yields commands, receives the observation after each, and returns its result."""


@frozen
class Box:
    """Upright. `size` is (long side, short side, height), and `yaw` the long side's heading.

    By `id`, tools find the object's points within the episode.
    """

    center: Vec3
    size: Vec3
    yaw: float = 0.0
    id: int | None = None


@frozen
class Moved:
    """The tool's measured pose after a move, and how far that is from the target."""

    reached: bool
    position: Vec3
    quat_xyzw: Quat
    position_error: float
    rotation_error: float
    note: str | None = None


@frozen
class JointsMoved:
    """The measured positions of the joints that were moved, and the largest miss among them."""

    reached: bool
    joints: dict[str, float]
    joint_error: float
    note: str | None = None

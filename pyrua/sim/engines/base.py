"""What a physics engine is given, and what it must do."""

from typing import NamedTuple, Protocol

from attrs import frozen

from pyrua.motion.transforms import Array
from pyrua.sim.model import Segment
from pyrua.specs import Mimic, Pose

GRAVITY = 9.81
FLOOR = "floor"
ROBOT_FRICTION = 1.5
ROLLING_FRICTION = 3e-4  # metres: the torque that resists rolling, for each newton of load
SPINNING_FRICTION = 3e-3  # metres, likewise, about the normal
DAMPING_TIME = 0.02  # seconds: a servo's damping, over its stiffness


@frozen
class Servo:
    """A position servo, which carries the robot's weight and can exert `limit` on top of that.

    It is a spring of `stiffness` about its setpoint, which is all the give that the robot has.
    """

    limit: float
    stiffness: float


@frozen(eq=False)
class RobotModel:
    """A robot, with the `start` of each joint. A joint either has a servo or is geared to one that has.

    The segments in `grounded`, as of a base or a leg, pass through the floor.
    """

    segments: list[Segment]
    start: dict[str, float]
    servos: dict[str, Servo]
    gears: dict[str, Mimic]
    grounded: frozenset[str]

    @property
    def joints(self) -> list[str]:
        return [segment.joint.name for segment in self.segments if segment.joint]


class Setpoints(NamedTuple):
    """For each servo: its setpoint goes evenly from `start` to `end` in a period, with an effort `limit`."""

    start: Array
    end: Array
    limit: Array


class ContactPoint(NamedTuple):
    """An item presses on another, or on the robot's `segment`, with `force` (N)."""

    other: str | None
    segment: str | None
    force: float


class Overlap(NamedTuple):
    """An `item` is `depth` (m) inside another, or inside the robot's `segment`."""

    item: str
    other: str | None
    segment: str | None
    depth: float


class Engine(Protocol):
    """One world, made from a `RobotModel`, a `Scene` and a control period. Items go by name.

    The robot's segments pass through each other. So do items that are fixed or mounted on what is fixed,
    and the items of one assembly.
    """

    version: str

    def step(self, setpoints: Setpoints) -> None:
        """Lets a period pass."""

    def joint_states(self) -> tuple[Array, Array]:
        """The position of each of the model's `joints`, and the effort of each of its `servos`."""

    def pose(self, item: str) -> Pose:
        """Where an item that has a mass is."""

    def travel(self, item: str) -> float:
        """How far a mounted item is along its mount."""

    def contacts(self, item: str) -> list[ContactPoint]:
        """The points at which something pressed on an item in the last step."""

    def overlaps(self) -> list[Overlap]:
        """What overlaps, before the first step."""

    def join(self, upper: str, lower: str, pose: Array) -> None:
        """Pulls the upper item of a latch to `pose` (4, 4) in the frame of the lower, and keeps it there."""

    def close(self) -> None: ...

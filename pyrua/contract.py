"""The one hard contract: joint commands go down, observations come up.

Units are metres, radians, seconds and newtons. Commands and measurements share one layout, the
robot's `CommandSpace`.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Protocol

from attrs import field, frozen

from pyrua.errors import unknown

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Values = tuple[float, ...]


@frozen
class Channel:
    """One value of a joint command. A limit of None means that there is none."""

    name: str
    kind: Literal["position", "velocity", "effort"]
    unit: str
    min: float | None
    max: float | None


@frozen
class CommandSpace:
    """A robot's channels, in the order of its command."""

    channels: tuple[Channel, ...]

    @property
    def size(self) -> int:
        return len(self.channels)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(channel.name for channel in self.channels)

    def indices(self, names: Sequence[str]) -> list[int]:
        """Where each named channel sits in a command."""
        known = self.names
        for name in names:
            if name not in known:
                raise unknown("channel", name, known)
        return [known.index(name) for name in names]


@frozen
class Grip:
    """Settings beside the values: force per finger (N) and speed of the opening (m/s). None keeps one."""

    force: float | None = None
    speed: float | None = None


@frozen
class JointCommand:
    """One value for each of `channels`, or for every channel when that is None, as it is for a backend."""

    values: Values
    channels: tuple[str, ...] | None = None
    grip: Grip = Grip()


@frozen
class StopCondition:
    """Ends a run when `abs(sum(weight * signal)) > limit`, tested every control period.

    The signal of "tracking" is command minus measurement. That of "effort" is the change in effort
    since the run began.
    """

    signal: Literal["tracking", "effort"]
    weights: dict[str, float]
    limit: float


@frozen
class Run:
    """Timestamped commands, which the gate checks whole before anything moves.

    Positions go in straight lines from row to row and reach each no sooner than its time, counted
    from the run's start: the evaluator slows what is too fast. A velocity or an effort applies from the
    row before until its own time. A channel left out keeps its last position or effort command, and a
    velocity left out is zero.

    With `wait` the answer comes when the run has ended and, with `settle`, the robot has come to rest.
    Without it the answer comes at once, and the next run is appended to this one or replaces it.

    Contact ends a run. One that means to touch gives the most `force` that it expects, up to the cell's
    `max_force`, which is the default for a run with `stop_on`.
    """

    times: Values
    values: tuple[Values, ...]
    channels: tuple[str, ...] | None = None
    grip: Grip = Grip()
    stop_on: tuple[StopCondition, ...] = ()
    mode: Literal["append", "replace"] = "append"
    wait: bool = True
    settle: bool = True
    force: float | None = None


@frozen
class Wait:
    """Waits for the running run to end, or for at most `seconds` of it."""

    seconds: float | None = None


@frozen(eq=False)
class Image:
    """What one camera saw: `rgb` is (height, width, 3); `depth` is metres along z, and 0 where invalid."""

    rgb: "NDArray[np.uint8]"
    depth: "NDArray[np.float32] | None"
    time: float


@frozen
class Observation:
    """The robot as measured at `time`, with one value per channel.

    The position of an effort channel is its finger's distance from closed. The positions of a base's
    three velocity channels are its odometry: x, y and yaw. `grasped` is each arm's own grasp flag.
    An effort that is not reported is None, and so is `efforts` unless the arms and torso report theirs.

    A backend fills `images` for the cameras asked for. The mapping may be lazy, so that the work is
    done outside the control loop, but must pickle. The evaluator fills the last four fields.
    `forces` has, by arm, the estimated force and moment from outside on its tool centre, in the world's
    axes, less the weight of what it holds. It is empty without `efforts`.
    """

    time: float
    positions: Values
    velocities: Values
    efforts: tuple[float | None, ...] | None = None
    grasped: dict[str, bool | None] = field(factory=dict)
    images: Mapping[str, Image] = field(factory=dict, eq=False)
    command: Values = ()
    moving: bool = False
    stopped_by: str | None = None
    forces: dict[str, Values] = field(factory=dict)


@frozen
class Timing:
    """A backend's control period, whether its clock waits for the next command, and how well it follows.

    A free joint is within `tracking_error` (rad; a quarter of it in metres) of a command of the last `delay`
    seconds. Friction and noise in a reported effort are within the share `effort_error` of the joint's
    rating. Anything beyond these is contact.
    """

    period: float
    waits: bool
    delay: float = 0.2
    tracking_error: float = 0.1
    effort_error: float = 0.1


class Backend(Protocol):
    """A simulator, a robot or a benchmark's client. It holds no safety logic."""

    def connect(self) -> Timing:
        """Opens the connection, and moves nothing."""

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        """Measures the robot now. No time passes."""

    def command(self, command: JointCommand) -> None:
        """Applies a value to every channel, for one control period."""

    def hold(self) -> None:
        """Keeps the measured pose and the grip, and stops the base."""

    def close(self) -> None:
        """Leaves the robot holding. It is safe to call twice."""


@frozen
class Verdict:
    """Whether the task is done, and why. A backend that checks every step gives that of the first success."""

    success: bool
    reason: str
    first_success_step: int | None = None

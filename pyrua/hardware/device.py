"""What a plugin writes to reach a real robot: a `Driver`, and the `Device`s that it makes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from attrs import field, frozen

from pyrua.contract import Grip, Values
from pyrua.errors import PyruaError
from pyrua.hardware.limits import JointLimits
from pyrua.hardware.process import Diagnosis
from pyrua.hardware.tables import Table
from pyrua.hookspecs import BackendConfig
from pyrua.specs import Body


@frozen
class Reading:
    """A device as measured now, with one value for each of its channels, as in an `Observation`.

    An effort that the device does not measure is None, never 0.
    """

    positions: Values
    efforts: tuple[float | None, ...] | None = None
    grasped: dict[str, bool | None] = field(factory=dict)


class Device:
    """One connection through a vendor's SDK, for some of a robot's `channels`.

    It is made in the evaluator and pickled to a process of its own, where every method runs under a
    deadline: import the SDK in `connect`. Raise PyruaError with the cause and the cure. The gate has checked
    every value, so a device holds no safety logic. pyrua also unwraps the angles that it reads, keeps each
    target within the speed limit of the one before, and notices a jammed gripper.

    `label` names it in messages, with its address. `unramped` channels cannot be streamed to, and get the
    end of each ramp at once. `keeps_target` says that `hold` leaves the last target in force.
    `install` says how to get the SDK, and `stuck` what to do about a missed deadline. `delay`,
    `tracking_error` and `effort_error` are those of `Timing`, from which contact is told.
    """

    period = 0.02
    delay = 0.2
    tracking_error = 0.1
    effort_error = 0.1
    deadline = 2.0  # seconds for `read`, `send` and `hold`
    patience = 30.0  # seconds for the rest
    parking = 0.0  # seconds more for `park`
    unramped: tuple[str, ...] = ()
    keeps_target = False
    install = "install it"
    stuck = "Check its link"

    def __init__(self, label: str, channels: Sequence[str]) -> None:
        self.label = label
        self.channels = tuple(channels)

    @property
    def parks(self) -> bool:
        """Whether it overrides `rest` or `park`."""
        return type(self).rest is not Device.rest or type(self).park is not Device.park

    def connect(self) -> None:
        """Opens the link. It moves nothing, and clears no fault."""
        raise NotImplementedError

    def read(self) -> Reading:
        """Raises only when the device cannot be measured. Any other fault is for `enable` and `send`."""
        raise NotImplementedError

    def enable(self) -> None:
        """Gets ready to follow `send`, from the pose that it is in."""

    def send(self, values: Values, grip: Grip) -> Values | None:
        """Targets for one period. A `grip` setting of None keeps the one before.

        If the SDK tells which targets it took, return them: a joint that it clipped is then a fault.
        """
        raise NotImplementedError

    def hold(self) -> None:
        """Stops now and keeps the grip. It comes only after a `send`, and a later `send` must work."""
        raise NotImplementedError

    def recover(self) -> None:
        """Clears the faults that software may, and weakens no safety setting. `enable` follows."""

    def guide(self, on: bool) -> None:
        """Lets a person move the arm by hand, or ends that. `enable` follows."""
        raise PyruaError(f"{self.label} cannot be guided by hand")

    def rest(self) -> Mapping[str, float]:
        """Joint positions at which an arm that would sink on `close` is safe. Others stay as they are.

        pyrua plans the way there for the whole robot, and sends it. It never parks after an operator's stop.
        """
        return {}

    def park(self) -> None:
        """The last step before `close`, once at `rest`. Any `send` from here is checked for collisions."""

    def close(self) -> None:
        """Ends the link, and leaves the device holding. It follows a `connect` that failed, too."""

    def limits(self) -> Mapping[str, JointLimits]:
        """The limits that the device or its SDK enforces, by joint. The gate keeps within them."""
        return {}

    def calibrated(self, body: Body) -> Body:
        """The body, with what this very device knows of its own geometry."""
        return body

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        """What `pyrua doctor` should say of a device that is connected, such as its firmware."""
        yield from ()


class Driver(Table):
    """A way to reach a robot. Its fields are the keys of [hardware] in a cell file.

    `emulator` names, as "module:class", a `pyrua.hardware.rehearsal.Emulator` that is made from a `Stage`.
    `default_max_force` lowers the `max_force` of a cell file that gives none.
    """

    emulator: ClassVar[str | None] = None
    default_max_force: ClassVar[float] = math.inf

    def devices(self, config: BackendConfig) -> Sequence[Device]:
        """Devices that have each of the body's channels between them, once. Nothing connects yet."""
        raise NotImplementedError

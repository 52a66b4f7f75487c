"""What a backend can do beyond the five methods of `Backend`.

A backend declares a capability by inheriting from its class. `Episodic` and `Hosted` are structural
protocols, so having their methods declares them too. A wrapper has the capabilities of what it wraps.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar, cast, runtime_checkable

from attrs import frozen

from pyrua.contract import Backend, Verdict
from pyrua.specs import Body, Camera, Cell, Pose

C = TypeVar("C")


@frozen
class Brief:
    """What a backend says of an episode. None leaves the robot's own, or the operator's, in force."""

    instruction: str | None = None
    max_steps: int | None = None
    cameras: tuple[Camera, ...] | None = None
    cell: Cell | None = None


@runtime_checkable
class Episodic(Protocol):
    """The backend owns the scene: it resets and judges it. Only the operator reaches these."""

    def reset(self, seed: int) -> None:
        """Lays out the scene of `seed`, with the robot at its start."""

    def verdict(self) -> Verdict:
        """Judges the scene, and leaves it as it was."""


class Describing(ABC):
    """Episodes bring their own instruction, step limit, cameras or cell."""

    @abstractmethod
    def brief(self) -> Brief:
        """Describes the present episode. It is called after `connect` and after each `reset`."""


@runtime_checkable
class Hosted(Protocol):
    """Added to `Episodic` when a benchmark's client begins, ends and judges the episodes.

    Its `command` raises EpisodeFinished once the client has ended one.
    """

    def meet(self) -> Brief:
        """Takes up the episode that the client has begun. Until there is one, it raises Refused."""

    def conclude(self) -> Verdict | None:
        """Tells the client that we are done, and returns the verdict if it gives one."""


class Enumerated:
    """Seeds index a fixed list, such as of recordings. A reset with no seed takes the next."""


class Simulated:
    """Nothing physical moves. It is armed from the start, and its joints count as the URDF's do."""

    def version(self) -> str | None:
        """What a run records of the simulator, once connected. It changes whenever episodes would."""
        return None


class Replayable(Simulated, ABC):
    """The same seed and commands give the same episode, so `pyrua replay` can run it again."""

    @abstractmethod
    def items(self) -> Mapping[str, Pose]:
        """The true pose of each object. It is recorded once an episode has ended."""

    def meshes(self) -> Mapping[str, tuple[Any, Any]]:
        """For `pyrua view`: vertices (n, 3) and triangles (m, 3) of any of `items`, in its own frame."""
        return {}


class LivePictures:
    """Pictures are cheap, so `perception/` follows the robot. Otherwise they are taken only on request."""


class SelfCalibrated(ABC):
    """The devices know their own kinematics or lenses."""

    @abstractmethod
    def model(self) -> tuple[Body, tuple[Camera, ...]]:
        """The body and the cameras to use in place of the nominal ones. It is called after `connect`."""


class Exclusive:
    """Only one evaluator at a time may drive what `device` names."""

    device: str


class Unramped:
    """The channels in `unramped` are sent a run's final target at once, as slow grippers need."""

    unramped: tuple[str, ...]


class Powered(ABC):
    """Motors must be enabled before the first command."""

    @abstractmethod
    def enable(self) -> None:
        """Called when the operator arms the robot. It moves nothing."""


class Guidable(ABC):
    """A person can move the arm by hand."""

    @abstractmethod
    def guide(self, on: bool) -> None:
        """Begins or ends hand guiding."""


class Recoverable(ABC):
    """Faults can be cleared without a restart."""

    @abstractmethod
    def recover(self) -> None:
        """Reconnects and clears faults. It moves nothing."""


class Parkable(ABC):
    """The robot must be brought to a rest pose before it is closed. `parks` is False if this one need not."""

    parks: bool = True

    @abstractmethod
    def park(self, stopped: Callable[[], bool] = lambda: False) -> None:
        """Called at shutdown, if the robot has been commanded, and never after an operator's stop.

        It halts once `stopped()` is true, and raises PyruaError if it has no clear path.
        """


class BackendWrapper:
    """A backend that passes calls on to `backend`."""

    backend: Backend

    def forward(self, kind: Callable[..., C]) -> C | None:
        """The object that provides a capability. Override it to withhold or adapt one."""
        return capability(self.backend, kind)

    def restart(self) -> None:
        """Called when an episode has begun, for a wrapper that keeps state of its own."""


def capability(backend: Backend, kind: Callable[..., C]) -> C | None:
    """The backend as that capability, or None if it does not declare it."""
    if isinstance(backend, cast(type, kind)):
        return cast(C, backend)
    return backend.forward(kind) if isinstance(backend, BackendWrapper) else None

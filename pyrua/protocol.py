"""What crosses the file link between a workspace and its evaluator.

.pyrua/link/evaluator.json   what the evaluator publishes (`Published`)
.pyrua/link/requests/ID      a `Request`, renamed into place by a client
.pyrua/link/replies/ID       {"result": ...} or {"error": ..., "kind": ...}
.pyrua/link/wake             a pipe: a client writes its name after each request, and as a heartbeat
.pyrua/link/stop             a pipe to the control process: any byte halts the robot, and leaves it armed
.pyrua/link/clients/NAME     a pipe that a client keeps open: it wakes the client, and shows it alive
"""

from typing import Any

import attrs
from attrs import field, frozen

from pyrua.contract import Observation, Timing
from pyrua.errors import Disarmed, EpisodeFinished, NotRunning, PyruaError, Refused, Stopped, ToolError
from pyrua.specs import Body, Camera, Cell, Pose

VERSION = 1
LINK = ".pyrua/link"
MAX_REQUEST_BYTES = 8 * 2**20
HEARTBEAT = 0.2  # seconds between heartbeats, of a client or of the evaluator
SILENCE = {False: 1.5, True: 10.0}  # seconds without one before motion stops, by `Timing.waits`
EXPIRY = 10.0  # seconds within which a request must be taken up

ERRORS = (Disarmed, Refused, Stopped, NotRunning, ToolError, PyruaError, EpisodeFinished, ValueError)


@frozen
class Published:
    """The model and the limits in force.

    `session` changes with every start of an evaluator, and `edition` whenever a benchmark begins an episode.
    """

    version: int
    session: str
    backend: str
    timing: Timing
    body: Body
    cameras: tuple[Camera, ...]
    cell: Cell
    instruction: str | None
    services: tuple[str, ...] = ()
    edition: int = 0


@frozen
class Request:
    """`client` names a connection, `sender` says who uses it, and `expires` is a Unix time."""

    version: int
    session: str
    client: str
    sender: str
    expires: float
    op: str
    arguments: dict[str, Any] = field(factory=dict)


@frozen
class Episode:
    """`steps` counts control periods commanded. `over` says why the episode ended, once it has."""

    number: int
    steps: int
    steps_left: int | None
    armed: bool
    over: str | None


@frozen
class View:
    """One camera's files, as paths from the workspace's root, and its pose in the world."""

    rgb: str
    depth: str | None
    depth_preview: str | None
    time: float
    pose: Pose


@frozen
class Snapshot:
    """One observation on disk, as `perception/latest.json` holds it.

    `time` is on the robot's clock, and `taken_at` a Unix time. `stale` says why `latest.json` no longer shows
    the present, and is None while it does.
    """

    format: int
    sequence: int
    episode: int
    time: float
    positions: tuple[float, ...]
    cameras: dict[str, View]
    joints: str
    tracks: str
    taken_at: float | None = None
    stale: str | None = None


def pack_observation(observation: Observation) -> dict[str, Any]:
    return attrs.asdict(observation, recurse=False, filter=lambda each, _: each.name != "images")


def unpack_observation(packed: dict[str, Any]) -> Observation:
    fields: dict[str, Any] = {key: tuple(v) if isinstance(v, list) else v for key, v in packed.items()}
    fields["forces"] = {arm: tuple(wrench) for arm, wrench in packed.get("forces", {}).items()}
    return Observation(**fields)


def portable_error(error: BaseException) -> BaseException:
    """The error as one of `ERRORS`, which every process can rebuild."""
    kind = next((kind for kind in ERRORS if isinstance(error, kind)), None)
    return kind(str(error)) if kind else ToolError(f"the evaluator failed: {type(error).__name__}: {error}")


def pack_error(error: BaseException) -> dict[str, str]:
    portable = portable_error(error)
    return {"error": str(portable), "kind": type(portable).__name__}


def unpack_reply(reply: dict[str, Any]) -> Any:
    """A reply's result. One that holds an error raises it."""
    if "error" in reply:
        raise next(kind for kind in ERRORS if kind.__name__ == reply["kind"])(reply["error"])
    return reply["result"]

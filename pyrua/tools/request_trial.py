"""Have your work tried and judged, while `pyrua train` is running.

With no controller, the episode that you drove by hand is ended and judged. With one, its code is copied, a
new scene is laid out, and it runs unattended: any motion of yours meanwhile fails the trial. The scene then
stays as the controller left it, so look at it. If no answer comes in time, call again with the `id`.
"""

import msgspec
from attrs import frozen

from pyrua.errors import Refused
from pyrua.tools.util.robot import Robot


@frozen
class Tried:
    """`reason` is the judge's; `crash` stopped the controller, in `stage`. `next` says what to do now."""

    id: int
    next: str
    trial: int | None = None
    success: bool | None = None
    reason: str | None = None
    stage: str | None = None
    crash: str | None = None
    output: tuple[str, ...] = ()


def request_trial(
    robot: Robot,
    controller: str | None = None,
    again: int | None = None,
    final: bool = False,
    wait: float = 100.0,
    id: int | None = None,
) -> Tried:
    """In training: try a controller file on a new scene; with none, judge this episode.

    Args:
        again: Use this earlier trial's scene.
        final: Freeze it instead.
    """
    if not 0 <= wait <= 3600:
        raise ValueError(f"wait {wait} must be from 0 to 3600 seconds")
    if id is None:
        asked = msgspec.json.encode({"controller": controller, "again": again, "final": final})
        id = robot.link.call("ask", kind="trial", message=asked.decode())["id"]
    ticket = robot.link.call("answer", id=id, seconds=wait)
    waiting = f"No answer yet: call again with id {ticket['id']}. Trials need the operator's `pyrua train`."
    reply = ticket["reply"] or waiting
    if ticket["reply"] and not ticket["granted"]:
        raise Refused(reply)
    try:
        return msgspec.convert(msgspec.json.decode(reply, type=dict) | {"id": ticket["id"]}, Tried)
    except ValueError:  # a person's words
        return Tried(ticket["id"], reply)

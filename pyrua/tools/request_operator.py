"""Ask the person at the robot for help, or for a new scene.

The robot holds meanwhile, and looking and stopping go on working. If no reply comes in time, the request
stays open: call again with its `id` to wait longer. In simulation a reset is granted at once, and lays out
the next scene. It starts a new episode, so earlier pictures, plans and tracks no longer apply.
"""

from typing import Literal

from attrs import frozen

from pyrua.tools.util.robot import Robot


@frozen
class Requested:
    """There is no reply until the operator has answered, who may also refuse."""

    id: int
    answered: bool
    granted: bool
    reply: str | None


def request_operator(
    robot: Robot,
    message: str = "",
    kind: Literal["help", "reset"] = "help",
    wait: float = 60.0,
    id: int | None = None,
) -> Requested:
    """Ask the operator for help or a scene reset, and wait `wait` seconds for the reply.

    Args:
        id: Wait again for an earlier request.
    """
    if not 0 <= wait <= 3600:
        raise ValueError(f"wait {wait} must be from 0 to 3600 seconds")
    if id is None:
        if kind == "help" and not message.strip():
            raise ValueError("give a message that says what you need")
        id = robot.link.call("ask", kind=kind, message=message)["id"]
    asked = robot.link.call("answer", id=id, seconds=wait)
    return Requested(asked["id"], asked["reply"] is not None, asked["granted"], asked["reply"])

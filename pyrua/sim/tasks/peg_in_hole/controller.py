"""Grip the red peg by its top, feel for the hole in the blue socket, push it home and let go."""

from typing import Any

from pyrua.errors import ToolError

ABOVE = 0.07  # metres over the hole at which the grip must still be within reach
GRIP = 0.012  # metres under the peg's top


def run(robo: Any) -> None:
    socket = robo.locate(color="blue").box
    peg = robo.locate(color="red").box
    if not (socket and peg):
        raise ToolError("no camera sees the peg and the socket")
    x, y, z = peg.center
    mouth = (*socket.center[:2], socket.center[2] + socket.size[2] / 2)
    above = (*mouth[:2], mouth[2] + ABOVE)
    picked = robo.pick(peg, point=(x, y, z + peg.size[2] / 2 - GRIP), to=above, obstacles=[socket])
    if not picked.holding:
        raise ToolError(picked.note)
    inserted = robo.insert(mouth, min(socket.size[2], peg.size[2] / 2), arm=picked.arm)
    print(inserted)
    if not inserted.found:
        raise ToolError(inserted.note)
    robo.gripper(picked.width + 0.02, picked.arm)
    robo.adjust_eef(shift=(0, 0, 0.05), arm=picked.arm)

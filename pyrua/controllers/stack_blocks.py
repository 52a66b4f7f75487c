"""Stack green on red and blue on green, on any robot: look, move the next block, and look again."""

import math
from typing import Any

from pyrua.results import Box

ORDER = ("red", "green", "blue")
MOVES = 6
IN_LINE = 0.009


def run(robo: Any) -> None:
    seen = robo.locate()
    blocks = {color: robo.locate(color=color, sequence=seen.sequence).box for color in ORDER}
    tower, arm = blocks["red"], None
    for color in ORDER[1:]:
        others = [
            b
            for b in (seen.box, *seen.others)
            if b and all(math.dist(b.center, k.center) > 0.02 for k in blocks.values())
        ]
        block = blocks.pop(color)
        del_ = [b for c, b in blocks.items() if c != "red"]
        picked = robo.pick(block, obstacles=[tower, *others, *del_], sequence=seen.sequence, arm=arm)
        arm = picked.arm
        robo.place(tower, obstacles=[tower, *others, *del_], sequence=seen.sequence)
        x, y, z = tower.center
        tower = Box(
            (x, y, z + block.size[2] / 2), (*tower.size[:2], tower.size[2] + block.size[2]), tower.yaw
        )
    robo.home()

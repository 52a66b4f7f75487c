"""Time and memory at ten times the usual objects, pixels, episodes and calls. Linux only.

The time is the CPU time of this process, which runs the tools, and of the evaluator's two. The memory is the
evaluator's at the end. Start-up is left out, by a first round that is not counted.
"""

import math
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from pyrua.cli.speed.processes import children, cpu_seconds, resident_megabytes
from pyrua.client.session import Session
from pyrua.episodes.policy import Policy
from pyrua.episodes.runner import run_episode
from pyrua.episodes.setup import set_up
from pyrua.evaluator.launch import operate
from pyrua.evaluator.settings import Settings
from pyrua.registry import registry

FACTOR = 10
NOISE = 1.2  # by which two timings of the same work may differ
OBJECTS = 5
SIZE = 640, 480
EPISODES = 4
CALLS = 200
COLORS = "red", "green", "blue", "yellow", "purple"

Work = Callable[[Session], None]


def measure() -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory(prefix="pyrua-") as scratch:
        controller = Path(scratch, "look.py")
        controller.write_text("def run(robo):\n    robo.status()\n")

        def episode(session: Session) -> None:
            operate(session.root, "reset")
            run_episode(session.root, Policy(controller))

        def cost(work: Work, rounds: int, objects: int = OBJECTS, pixels: int = 1) -> tuple[float, float]:
            scene = Path(scratch, "scene.toml")
            scene.write_text(_scene(objects, pixels))
            return _cost(scene, work, rounds)

        usual = cost(_look_and_move, 2)
        return [
            _row(f"{FACTOR * OBJECTS} objects", usual, cost(_look_and_move, 2, objects=FACTOR * OBJECTS)),
            _row("a camera of 3 megapixels", usual, cost(_look_and_move, 2, pixels=FACTOR)),
            _row(f"{FACTOR * EPISODES} episodes", cost(episode, EPISODES), cost(episode, FACTOR * EPISODES)),
            _row(f"{FACTOR * CALLS:,} calls", cost(_call, CALLS), cost(_call, FACTOR * CALLS)),
        ]


def _row(what: str, usual: tuple[float, float], tenfold: tuple[float, float]) -> dict[str, Any]:
    seconds = tenfold[0] / usual[0]
    memory = tenfold[1] / usual[1]
    return {
        "what": f"Ten times the size: {what}",
        "figure": f"{seconds:.1f} times the time, and {memory:.2f} times the memory",
        "baseline": f"{usual[0]:.2f} s and {usual[1]:.0f} MB at a tenth",
        "target": f"at most {FACTOR} times, within a fifth",
        "holds": max(seconds, memory) <= NOISE * FACTOR,
    }


def _cost(scene: Path, work: Work, rounds: int) -> tuple[float, float]:
    """Seconds and megabytes."""
    settings = Settings("", registry().demo, scene=str(scene), live=False)
    with set_up(settings) as root, closing(Session(root, "bench")) as session:
        state = operate(root, "status")
        pids = [state["pid"], *children(state["pid"])]
        work(session)
        began = time.process_time() + sum(map(cpu_seconds, pids))
        for _ in range(rounds):
            work(session)
        seconds = time.process_time() + sum(map(cpu_seconds, pids)) - began
        megabytes = sum(map(resident_megabytes, pids))
    shutil.rmtree(state["run_dir"])
    return seconds, megabytes


def _look_and_move(session: Session) -> None:
    operate(session.root, "reset")
    body = session.link.published.body
    with closing(Session(session.root, "bench", toolbox=session.toolbox)) as after_reset:
        after_reset.call("locate", {"cameras": ["front"]})
        after_reset.call("move_joints", {"targets": {body.space.names[0]: body.home[0] + 0.5}})
    operate(session.root, "end", why="it has been measured")


def _call(session: Session) -> None:
    session.call("status", {})


def _scene(objects: int, pixels: int) -> str:
    """Cubes in rows of five, before a camera with that many times the usual pixels."""
    size = [round(side * math.sqrt(pixels)) for side in SIZE]
    tables = [
        'format = 1\ninstruction = "Look."',
        '[[goal]]\nobject = "cube 0"\nupright = true',
        f'[[camera]]\nname = "front"\nposition = [0.9, 0, 0.6]\nlook_at = [0.4, 0, 0]\nsize = {size}',
    ]
    for index in range(objects):
        row, column = divmod(index, 5)
        position = [0.28 + 0.06 * column, 0.06 * (row - objects // 10)]
        color = COLORS[(row + column) % len(COLORS)]
        tables += [f'[[object]]\nname = "cube {index}"', "box = [0.03, 0.03, 0.03]"]
        tables += [f'color = "{color}"', f"position = {position}"]
    return "\n".join(tables)

"""What pyrua adds to a LIBERO episode that needs no planning, in CPU time. Linux only."""

import shutil
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from pyrua.cli.speed.processes import children, cpu_seconds
from pyrua.client.session import Session
from pyrua.episodes.setup import set_up
from pyrua.evaluator.launch import operate
from pyrua.evaluator.settings import Settings
from pyrua.registry import registry

BACKEND = "libero"
VARIANT = "panda"
TASK = "libero_object/0"
EPISODES = 3
SWINGS = (0.4, -0.4) * 4  # radians of the first joint; about as many steps as a pick and a place
MOST = 1.3


def measure() -> list[dict[str, Any]]:
    """LIBERO has a process of its own, so each side's time is read from the system. Start-up is left out."""
    robot = next(name for name, info in registry().robots.items() if VARIANT in info.variants)
    settings = Settings("", robot, VARIANT, backend=BACKEND, task=TASK, live=False)
    with set_up(settings) as root, closing(Session(root, "bench")) as session:
        state = operate(root, "status")
        (control,) = children(state["pid"])
        (libero,) = children(control)

        def spent() -> tuple[float, float]:
            ours = time.process_time() + cpu_seconds(state["pid"]) + cpu_seconds(control)
            return ours, cpu_seconds(libero)

        _play(root, session, 0)  # loads the textures and imports the tools
        before = spent()
        steps = sum(_play(root, session, seed) for seed in range(1, EPISODES + 1))
        ours, theirs = ((late - early) / EPISODES for early, late in zip(before, spent(), strict=True))
    shutil.rmtree(state["run_dir"])
    ratio = (ours + theirs) / theirs
    return [
        {
            "what": f"A LIBERO episode of {steps // EPISODES} steps and four pictures",
            "figure": f"{ratio:.2f} times LIBERO's own time",
            "baseline": f"{theirs:.2f} s in LIBERO's process",
            "target": f"at most {MOST:g} times",
            "holds": ratio <= MOST,
        }
    ]


def _play(root: Path, session: Session, seed: int) -> int:
    """Returns the number of steps."""
    operate(root, "reset", seed=seed)
    session.call("observe", {})
    joint = session.link.published.body.space.names[0]
    for angle in SWINGS:
        session.call("move_joints", {"targets": {joint: angle}})
    session.call("observe", {})
    return int(session.call("status", {}).episode.steps)

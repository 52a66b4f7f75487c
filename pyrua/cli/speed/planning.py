"""How long locate, plan_grasp and plan_path take in simulated brick-in-tray scenes, with realistic sensors.

A time is the CPU time of one whole call on an observation already taken: reading its pictures, working and
drawing the preview. Each scene has one search for the brick, one grasp, and one path from home to 4 cm above
that grasp, with a post in the way of the straight line. Calls that find nothing are not counted.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from pyrua.client.session import Session
from pyrua.episodes.setup import set_up
from pyrua.evaluator.launch import operate
from pyrua.evaluator.settings import Settings
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import vec3
from pyrua.registry import get_adapter, registry
from pyrua.results import Box

TASK = "brick-in-tray"
TARGETS = {"locate": 0.3, "plan_grasp": 0.4, "plan_path": 0.5}


def measure(robots: Sequence[str] = (), scenes: int = 15) -> list[dict[str, Any]]:
    """A row for each tool on each robot. Default: all robots that can do the task."""
    rows = []
    for robot in robots or [name for name in registry().robots if TASK in get_adapter(name).tasks]:
        calls = list(_calls(robot, scenes))
        for tool, target in TARGETS.items():
            times = [seconds for name, seconds, found in calls if name == tool and found]
            median = float(np.median(times)) if times else np.inf
            rows.append(
                {
                    "what": f"{tool} on {robot}: median time",
                    "figure": f"{median:.2f} s, over {len(times)} calls",
                    "baseline": "",
                    "target": f"under {target} s",
                    "holds": median < target,
                }
            )
    return rows


def _calls(robot: str, scenes: int) -> Iterator[tuple[str, float, bool]]:
    """Each call's tool, its seconds, and whether it found what it sought."""
    adapter = get_adapter(robot)
    kinematics = Kinematics(adapter.body)
    settings = Settings("", robot, task=TASK, live=False, record_bytes=0)
    with set_up(settings, adapter=adapter) as root, closing(Session(root, "bench")) as session:
        for seed in range(scenes):
            operate(root, "reset", seed=seed)
            sequence = session.call("observe", {}).sequence
            brick, seconds = _timed(session, "locate", color="red", sequence=sequence)
            yield "locate", seconds, brick.found
            if not brick.found:
                continue
            grasp, seconds = _timed(session, "plan_grasp", box=brick.box, sequence=sequence)
            yield "plan_grasp", seconds, grasp.found
            if grasp.found:
                start = kinematics.tool_pose(adapter.body.home, adapter.body.arm(grasp.arm))[:3, 3]
                goal = np.add(grasp.position, (0, 0, 0.04))
                post = Box(vec3((start + goal) / 2 - (0, 0, 0.05)), (0.02, 0.02, 0.1))
                pose = {"position": goal, "quat_xyzw": grasp.quat_xyzw, "arm": grasp.arm}
                path, seconds = _timed(session, "plan_path", **pose, obstacles=[post], sequence=sequence)
                yield "plan_path", seconds, path.found


def _timed(session: Session, tool: str, **arguments: Any) -> tuple[Any, float]:
    began = time.process_time()
    return session.call(tool, arguments), time.process_time() - began

"""Keep still, and keep any grip or press. A simulator's clock otherwise stands still between moves."""

from attrs import frozen

from pyrua.contract import Run
from pyrua.results import Motion
from pyrua.tools.util.robot import Robot

LONGEST = 60.0


@frozen
class Waited:
    time: float


def wait(robot: Robot, seconds: float = 1.0) -> Motion[Waited]:
    """Let time pass."""
    if not 0 < seconds <= LONGEST:
        raise ValueError(f"seconds {seconds} must be above 0 and at most {LONGEST:g}")
    yield Run((seconds,), (robot.state.command,))
    return Waited(robot.state.time)

"""End the episode.

The scene is judged as it then is, by the simulator or the operator, and the verdict is not told to the agent.
So look first, and make sure that everything is released and at rest. Nothing moves after it.
"""

from attrs import frozen

from pyrua.tools.util.robot import Robot


@frozen
class Finished:
    episode: int
    steps: int


def finish(robot: Robot, summary: str = "") -> Finished:
    """End the episode, once a fresh look shows the task done."""
    robot.link.call("finish", summary=summary)
    return Finished(robot.episode.number, robot.episode.steps)

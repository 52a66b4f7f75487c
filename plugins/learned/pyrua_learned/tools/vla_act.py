"""Let a learned policy drive for a while.

The evaluator shows the operator's policy server the cameras and the joints, and gets a chunk of actions back.
Each chunk goes through the gate like any other run: one that is unsafe is refused whole, and one that is too
fast is slowed. The policy does not say when it is done, so look afterwards.
"""

from attrs import frozen

from pyrua.contract import Run
from pyrua.errors import Refused
from pyrua.results import Motion
from pyrua.tools.util.held import remember_held
from pyrua.tools.util.robot import Robot

NEEDS = ("service:vla",)
MOST_CHUNKS = 100


@frozen
class Acted:
    chunks: int
    steps: int
    openings: dict[str, float]
    stopped_by: str | None


def vla_act(robot: Robot, instruction: str, max_chunks: int = 8) -> Motion[Acted]:
    """Run the learned policy on a short instruction. It does not know when it is done: look afterwards."""
    if not 1 <= max_chunks <= MOST_CHUNKS:
        raise ValueError(f"max_chunks {max_chunks} must be from 1 to {MOST_CHUNKS}")
    began = robot.episode.steps
    done = 0
    while done < max_chunks and not (done and robot.state.stopped_by):
        chunk = robot.link.call(
            "service", name="vla", arguments={"instruction": instruction, "first": not done}
        )
        times = tuple(chunk["times"])
        values = tuple(map(tuple, chunk["values"]))
        channels = tuple(chunk["channels"])
        try:
            yield Run(times, values, channels, settle=done + 1 == max_chunks, force=chunk.get("force"))
        except Refused as refusal:
            raise Refused(
                f"the gate refused the policy's next chunk, after {done} had run: {refusal}"
            ) from None
        done += 1
        for arm in robot.body.arms:
            if arm.hand and arm.hand.channels[0] in channels:
                remember_held(robot, arm, None)  # the planners cannot know what the policy has gripped
    openings = {arm.name: robot.kinematics.opening(robot.q, arm.hand) for arm in robot.body.arms if arm.hand}
    return Acted(done, robot.episode.steps - began, openings, robot.state.stopped_by)

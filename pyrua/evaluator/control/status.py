"""The control loop's state, as the evaluator receives it."""

from typing import Literal

from attrs import frozen

from pyrua.contract import Observation
from pyrua.errors import Disarmed
from pyrua.motion.transforms import Array

RECOVER = "the operator must run `pyrua operator recover`"

MotionState = Literal["at rest", "moving", "paused", "unknown"]


@frozen(eq=False, kw_only=True)
class LoopStatus:
    """
    Attributes:
        commands: The last two commands sent, then those to come, of which the first is number `cursor`.
        unsent: The share of the step to the last command sent that a slow pace has left for later.
        epoch: Changes whenever queued commands are dropped.
        stops: Counts the stops that every client must hear of.
        trips: By client, why its last run ended early, until that client has been told.
        steps: Periods of this episode spent moving or settling. `ticks` are all of its periods.
        motion: "unknown" without a measurement, and "paused" if a lock-step clock stands in mid-motion.
        armed_for: Seconds, and 0 when disarmed. `disarmed_by` then has the reason.
        finished: Why the backend has ended the episode.
    """

    observation: Observation
    commands: Array
    unsent: float
    cursor: int
    epoch: int
    stops: int
    trips: dict[str, str]
    steps: int
    ticks: int
    motion: MotionState
    fault: str | None
    armed_for: float
    disarmed_by: str | None
    guided: bool
    pace: float
    finished: str | None

    def stop_report(self) -> dict[str, object]:
        """The answer to an operator's stop. `top_speed` is None without a measurement."""
        speed = None if self.motion == "unknown" else max(map(abs, self.observation.velocities))
        return {
            "stopped": self.motion == "at rest",
            "armed": self.armed_for > 0,
            "top_speed": speed,
            "fault": self.fault,
        }


def require_armed(fault: str | None, armed: bool, disarmed_by: str | None) -> None:
    if fault:
        raise Disarmed(f"{fault}; {RECOVER}")
    if not armed:
        cause = f" ({disarmed_by})" if disarmed_by else ""
        raise Disarmed(f"the robot is not armed{cause}; ask the operator to run `pyrua operator arm`")

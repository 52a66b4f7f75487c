"""Finds a joint or a base that falls behind its command by more than the backend's own lag explains."""

import math
from collections import deque

import numpy as np

from pyrua.contract import Observation, Timing
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array
from pyrua.specs import Body

PER_RADIAN = {"rad": 1.0, "m": 0.25}
MOST_ERROR = 0.2  # radians that declared contact may allow, if the backend's own error is less
BASE_BLOCKED = (0.05, 0.1)  # metres and radians, beside what the base's delay explains
BASE_DELAY = 0.25  # seconds that a base may take to follow its command
BASE_SLIP = 1.5  # a base that makes 1 / this of its commanded way is not falling behind
BASE_MOVING = 0.04  # m/s, from which a base's measured speed is told from noise
FOLLOWING, STALLED = 0.6, 0.3  # shares of the least speed that it was told to have within its delay
STALL_TIME = 0.04  # seconds


class LagGuard:
    """`joints` are the channels that are expected to follow their command, which fingers are not."""

    def __init__(self, body: Body, timing: Timing, joints: list[int]) -> None:
        space = body.space
        self._body = body
        self._kinematics = Kinematics(body)
        self._names = [space.names[index] for index in joints]
        self._joints = np.array(joints, int)
        self._units = np.array([PER_RADIAN[space.channels[index].unit] for index in joints])
        self._error = timing.tracking_error
        self._commands: deque[Array] = deque(maxlen=math.ceil(timing.delay / timing.period - 1e-9) + 1)
        self.reset()

    def reset(self) -> None:
        self._commands.clear()
        self._lags = np.zeros(len(self._joints))
        self._standing = 0.0

    @property
    def clear(self) -> bool:
        return bool(self._lags.max(initial=0) < self._standing + self._error / 4)

    def update(self, command: Array, seen: Observation, allowance: float) -> str | None:
        """Takes every period's measurement. `allowance` multiplies the error, for declared contact."""
        self._commands.append(command[self._joints])
        commands = np.array(self._commands)
        measured = np.array(seen.positions)[self._joints]
        expected = np.minimum(np.maximum(measured, commands.min(axis=0)), commands.max(axis=0))
        self._lags = np.abs(measured - expected) / self._units
        lag = float(self._lags.max(initial=0))
        allowed = max(min(self._error * allowance, MOST_ERROR), self._error)
        # What a press has left may stay while the arm moves away.
        self._standing = min(lag, max(self._standing, allowed - self._error))
        if lag > max(allowed, self._standing + self._error):
            return self._describe(expected, seen)
        return None

    def _describe(self, expected: Array, seen: Observation) -> str:
        """Lag does not show where the arm is touched, only which way that holds its tool back."""
        joint = self._names[self._lags.argmax()]
        arm = next((arm for arm in self._body.arms if joint in arm.joints), None)
        if arm is None:
            return f"contact: {joint} is blocked"
        q = np.array([seen.positions, seen.positions])
        q[1, self._joints] = expected
        tool, wanted = self._kinematics.tool_pose(q, arm)[:, :3, 3]
        way = (((tool - wanted) / max(math.dist(tool, wanted), 1e-9)).round(1) + 0.0).tolist()
        return (
            f"contact: something pushes the fingers, wrist or forearm along {way}, "
            f"with the tool at {(tool.round(3) + 0.0).tolist()}; {joint} is blocked"
        )


class BaseGuard:
    """Adds up the driving and the turning that were commanded and that odometry did not show.

    The sum carries over from run to run, so short or slow pushes trip it too. A base that was following and
    stalls is blocked at once, since no delay explains that.
    """

    def __init__(self, columns: list[int], period: float) -> None:
        self._columns = columns
        self._period = period
        self._commands: deque[Array] = deque(maxlen=math.ceil(BASE_DELAY / period) + 1)
        self.reset()

    def reset(self) -> None:
        self._place: Array | None = None
        self._shortfall = np.zeros(2)
        self._commands.clear()
        self._stalled_for: float | None = None  # None until it follows

    def blocked(self, command: Array, seen: Observation) -> bool:
        before = self._place
        self._place = np.array(seen.positions)[self._columns]
        if before is None:
            return False
        forward, left, turn = command[self._columns]
        x, y, yaw = self._place - before
        speeds = np.array([math.hypot(forward, left), abs(turn)])
        made = np.array([math.hypot(x, y), abs(math.remainder(yaw, math.tau))])
        self._shortfall = np.maximum(self._shortfall + speeds * self._period - BASE_SLIP * made, 0)
        behind = (self._shortfall > BASE_BLOCKED + BASE_DELAY * speeds) & (speeds > 0)
        if self._stalls(command, seen) or behind.any():
            self.reset()
            return True
        return False

    def _stalls(self, command: Array, seen: Observation) -> bool:
        wanted = command[self._columns[:2]]
        self._commands.append(wanted)
        speed = math.hypot(*wanted)
        least = float((np.array(self._commands) @ wanted).min()) / speed if speed else 0.0
        if least < BASE_MOVING:
            self._stalled_for = None
            return False
        measured = float(np.take(seen.velocities, self._columns[:2]) @ wanted) / speed
        if measured > FOLLOWING * least:
            self._stalled_for = 0.0
        elif measured < STALLED * least and self._stalled_for is not None:
            self._stalled_for += self._period
        return (self._stalled_for or 0.0) >= STALL_TIME

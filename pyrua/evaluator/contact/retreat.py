"""The short way back that takes the load off after contact."""

import math
from collections import deque

import numpy as np

from pyrua.contract import Observation
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Cell

FARTHEST = 0.02  # metres that a tool backs off
FARTHEST_TURN = 0.1  # and radians that a joint does
BASE_WAY = 0.01, 0.02  # metres and radians that a base backs off
SPACING = 0.001  # radians between the postures that are kept
KEPT = 200


class Retreat:
    """Keeps the measured postures since the robot was last clear. It backs off only to one of those."""

    def __init__(self, body: Body, period: float, joints: list[int]) -> None:
        self._body = body
        self._period = period
        self._joints = joints
        self._kinematics = Kinematics(body)
        self._base = body.space.indices(body.base.channels if body.base else ())
        self._trail: deque[Array] = deque(maxlen=KEPT)

    def reset(self) -> None:
        self._trail.clear()

    def update(self, seen: Observation, clear: bool) -> None:
        q = np.array(seen.positions)
        if clear:
            self._trail.clear()
        if not self._trail or np.abs(q - self._trail[-1])[self._joints].max(initial=0) > SPACING:
            self._trail.append(q)

    def rows(self, holding: Array, driving: Array, seen: Observation, cell: Cell) -> Array:
        """Commands that start from `holding`. `driving` is the command that was in force at the contact."""
        way = np.zeros(len(holding))
        way[self._joints] = (self._goal(np.array(seen.positions)) - holding)[self._joints]
        if self._base:
            forward, left, turn = driving[self._base]
            pace = max(math.hypot(forward, left) / BASE_WAY[0], abs(turn) / BASE_WAY[1], 1e-9)
            way[self._base] = -driving[self._base] / pace
        # A smoothstep peaks at 1.5 times its mean speed, and at 6 way / seconds^2.
        turn = float(np.abs(way[self._joints]).max(initial=0))
        shift = float(self._shifts(np.array([holding + way]), holding)[0])
        drive = float(np.abs(way[self._base]).max(initial=0))
        seconds = max(
            1.5
            * max(turn / cell.joint_speed, shift / cell.tool_speed, drive / (cell.base_speed or math.inf)),
            math.sqrt(6 * max(turn / cell.joint_acceleration, drive / cell.base_acceleration)),
        )
        time = np.linspace(0, 1, max(math.ceil(seconds / self._period), 1) + 1)
        shares = time**2 * (3 - 2 * time)
        rows = holding + shares[1:, None] * way
        rows[:, self._base] = np.diff(shares)[:, None] * way[self._base] / self._period
        return np.asarray(rows)

    def _goal(self, q: Array) -> Array:
        """The earliest posture of the trail that is near enough, within the joints' limits."""
        trail = np.array([q, *reversed(self._trail)])
        turns = np.abs(trail - q)[:, self._joints].max(axis=1, initial=0)
        far = (self._shifts(trail, q) > FARTHEST) | (turns > FARTHEST_TURN)
        goal = trail[far.argmax() - 1 if far.any() else -1]
        return np.asarray(
            goal.clip(np.minimum(self._kinematics.lower, q), np.maximum(self._kinematics.upper, q))
        )

    def _shifts(self, rows: Array, start: Array) -> Array:
        """How far (n,) the tool that moves the most is from where it is at `start`."""
        centres = self._kinematics.tool_centres(np.vstack([start, rows]))
        return np.asarray(np.linalg.norm(centres[1:] - centres[0], axis=-1).max(axis=1, initial=0))

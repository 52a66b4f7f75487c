"""All that the gate knows: a body in its cell, and the speed limits that follow from them."""

import numpy as np

from pyrua.motion.balance import Balance, find_footprint
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.timing import Limits
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Cell

FEW = 6  # the tool centres of so few rows are cached: a single command meets each several times


class Model:
    """`base` and `hands` are columns of a command. `positions` and `efforts` are masks of its columns.

    The checks read shapes and masses from `body` alone, so a held object can be one more link of it.
    """

    def __init__(self, body: Body, cell: Cell, period: float) -> None:
        self.body = body
        self.cell = cell
        self.period = period
        self.kinematics = Kinematics(body)
        self.collider = Collider(self.kinematics, cell)
        footprint = find_footprint(self.kinematics)
        self.balance = Balance(self.kinematics, cell, footprint) if footprint else None

        self.kinds = np.array([channel.kind for channel in body.space.channels])
        self.positions = self.kinds == "position"
        self.efforts = self.kinds == "effort"
        self.base = body.space.indices(body.base.channels if body.base else ())
        self.hands = body.space.indices([name for hand in self.kinematics.hands for name in hand.channels])
        self.limits = self._limits()
        self._recent: dict[bytes, Array] = {}

    def tool_centres(self, rows: Array) -> Array:
        """Each arm's tool centre (n, arms, 3), in the frame of the base."""
        if len(rows) > FEW:
            return self.kinematics.tool_centres(rows)
        keys = [row.tobytes() for row in rows]
        known = self._recent
        if not all(key in known for key in keys):
            known = self._recent = dict(zip(keys, self.kinematics.tool_centres(rows), strict=True))
        return np.array([known[key] for key in keys])

    def swept(self, rows: Array, measured: Array, unsent: float = 0.0) -> Array:
        """The configurations that commands lead through.

        The first is in force, and the share `unsent` of its step is still to come. Fingers that take a force
        are where they were measured.
        """
        q = np.where(self.efforts, measured, rows)
        # Fingers that are not told to close further stay at least as open as what they hold.
        hands = q[:, self.hands]
        q[:, self.hands] = np.where(hands < hands[0], hands, np.maximum(hands, measured[self.hands]))
        if self.base:
            steps = rows[:, self.base] * self.period
            steps[0] *= unsent
            forward, left, turn = steps.T
            x, y, yaw = measured[self.base]
            headings = yaw + np.cumsum(turn)
            places = complex(x, y) + np.cumsum((forward + 1j * left) * np.exp(1j * (headings - turn / 2)))
            q[:, self.base] = np.column_stack([places.real, places.imag, headings])
        return q

    def _limits(self) -> Limits:
        body = self.body
        cell = self.cell
        rated = {joint.name: joint.velocity for joint in body.joints}
        speed, acceleration = np.empty((2, body.space.size))
        for index, channel in enumerate(body.space.channels):
            share = cell.tool_speed / cell.joint_speed if channel.unit == "m" else 1.0  # a slide's limit
            speed[index] = min(cell.joint_speed * share, rated.get(channel.name) or np.inf)
            acceleration[index] = cell.joint_acceleration * share
        for hand in self.kinematics.hands:
            fingers = body.space.indices(hand.channels)
            speed[fingers] = hand.speed
            acceleration[fingers] = 2 * hand.speed / self.period
        if body.base:
            own = np.array(body.base.limits)
            driving = cell.base_speed or np.inf
            speed[self.base] = np.minimum(own, (driving, driving, cell.base_turn_speed or np.inf))
            acceleration[self.base] = cell.base_acceleration * own / own[0]
        return Limits(self.period, speed, acceleration, cell.tool_speed, self._paced_points)

    def _paced_points(self, path: Array) -> Array:
        """The tool centres, and a point that moves at `tool_speed` when the base does at `base_speed`."""
        centres = self.tool_centres(path)
        if not (self.base and self.cell.base_speed):
            return centres
        point = path[:, self.base] * (1, 1, 0) * self.cell.tool_speed / self.cell.base_speed
        return np.concatenate([centres, point[:, None]], axis=1)

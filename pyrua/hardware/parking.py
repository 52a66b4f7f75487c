"""Brings arms that have no brakes to their rest, along a path that is checked for the whole robot."""

import itertools
import time
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from pyrua.contract import Values
from pyrua.errors import PyruaError
from pyrua.hardware.device import Device
from pyrua.hardware.limits import joint_speeds
from pyrua.motion import timing
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Cell, Motor

PER_RADIAN = {"rad": 1.0, "m": 0.25}
LONG_LAG, STALE_LAG = 0.6, 0.4  # shares of the blocking lag at which a joint is waited for: moving, and not
LONGEST_WAIT = 5.0  # seconds in all
SETTLE = 0.5  # seconds for an arm to come down on its rest
DETOURS = 200  # random via points that are tried when no plain route is clear
DETOUR_SIZE = 0.5  # their spread, in radians


class Parking:
    """Poses have a value for each of the body's channels, and count as its motors do."""

    def __init__(self, body: Body, cell: Cell, motors: Mapping[str, Motor], period: float) -> None:
        self._body = body
        self._kinematics = Kinematics(body)
        self._collider = Collider(self._kinematics, cell)
        each = [motors.get(name, Motor()) for name in body.space.names]
        self._signs = np.array([motor.sign for motor in each])
        self._offsets = np.array([motor.offset for motor in each])
        speeds = joint_speeds(body, cell)
        self._joints = body.space.indices(list(speeds))
        speed = np.array([speeds.get(name, 1.0) for name in body.space.names])
        acceleration = speed * cell.joint_acceleration / cell.joint_speed
        self._limits = timing.Limits(
            period, speed, acceleration, cell.tool_speed, self._kinematics.tool_centres
        )

    def require_clear(self, start: Array, end: Array) -> None:
        if contact := self._collider.first_contact(np.array([start, end]) * self._signs + self._offsets):
            raise PyruaError("parking ended early: {} would hit {}".format(*contact.between))

    def path(self, pose: Values, rest: Mapping[str, float]) -> Array:
        """One pose for each period, from `pose` to `rest`. Other channels end as they are."""
        start = np.array(pose) * self._signs + self._offsets
        moved = self._body.space.indices(list(rest))
        end = start.copy()
        end[moved] = np.array(list(rest.values())) * self._signs[moved] + self._offsets[moved]
        end[moved] = end.clip(self._kinematics.lower, self._kinematics.upper)[moved]
        for route in self._routes(start, end, moved):
            if self._collider.first_contact(np.array(route)) is None:
                legs = [
                    timing.time_path(np.array(leg), np.zeros(2), self._limits).rows
                    for leg in itertools.pairwise(route)
                ]
                return np.asarray((np.concatenate([[start], *legs]) - self._offsets) * self._signs)
        contact = self._collider.first_contact(np.array([start, end]))
        assert contact
        first, second = contact.between
        raise PyruaError(f"not parked: no path to the rest is clear, since {first} would hit {second}")

    def follow(
        self,
        path: Array,
        exchange: Callable[[Array], Values],
        devices: Sequence[Device],
        stopped: Callable[[], bool] = lambda: False,
    ) -> None:
        """`exchange` sends a pose's joints and returns the measured pose.

        An arm that is left unparked sinks, so one that falls behind is waited for. It is blocked once it lags
        by more than its device's `tracking_error` and `delay` explain.
        """
        period = self._limits.period
        space = self._body.space
        speeds = np.abs(np.diff(path, axis=0)).max(axis=0, initial=0) / period
        owners = {index: device for device in devices for index in space.indices(device.channels)}
        blocked = [
            owners[index].tracking_error * PER_RADIAN[space.channels[index].unit]
            + owners[index].delay * speeds[index]
            for index in self._joints
        ]
        measured: Values = ()
        patience = round(LONGEST_WAIT / period)
        for row in [*path, *[path[-1]] * round(SETTLE / period)]:
            while True:
                due = time.monotonic() + period
                if stopped():
                    raise PyruaError("parking was stopped")
                before = measured
                measured = exchange(row)
                lags = np.abs(row - measured)[self._joints] / blocked
                if lags.max() > 1:
                    name = space.names[self._joints[lags.argmax()]]
                    raise PyruaError(f"parking ended early: {name} is blocked")
                time.sleep(max(due - time.monotonic(), 0))
                worst = self._joints[lags.argmax()]
                stale = bool(before) and before[worst] == measured[worst]
                if not patience or lags.max() < (STALE_LAG if stale else LONG_LAG):
                    break
                patience -= 1

    def _routes(self, start: Array, end: Array, moved: list[int]) -> Iterator[list[Array]]:
        """Waypoints, shortest first. Arms go together or in turn, straight or by way of a raised pose."""
        arms = [self._body.space.indices(arm.joints) for arm in self._body.arms]
        arms = [joints for joints in arms if set(joints) & set(moved)]
        joints = sorted(set(moved).union(*arms))

        def mixed(base: Array, columns: list[int], source: Array) -> Array:
            pose = base.copy()
            pose[columns] = source[columns]
            return pose

        def in_turn(first: Array, last: Array) -> Iterator[list[Array]]:
            yield [first, last]
            for arm in arms if len(arms) > 1 else ():
                yield [first, mixed(first, arm, last), last]

        yield from in_turn(start, end)
        home = np.array(self._body.home)
        for via in mixed(start, moved, home), mixed(start, joints, home):
            for there, back in itertools.product(in_turn(start, via), in_turn(via, end)):
                yield there + back[1:]
        random = np.random.default_rng(0)
        for _ in range(DETOURS):
            near = start + random.normal(0, DETOUR_SIZE, len(start))
            via = mixed(start, joints, near.clip(self._kinematics.lower, self._kinematics.upper))
            if self._collider.first_contact(np.array([start, via])) is None:
                for back in in_turn(via, end):
                    yield [start, *back]

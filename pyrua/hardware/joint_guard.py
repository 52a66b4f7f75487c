"""The last guard on a device's joints, below the gate. Values count as the device's motors do."""

import math
from collections.abc import Mapping

import numpy as np

from pyrua.contract import Values
from pyrua.errors import PyruaError
from pyrua.hardware.device import Device
from pyrua.hardware.limits import JointLimits, device_ranges, joint_speeds
from pyrua.motion.transforms import Array
from pyrua.specs import Body, Cell, Motor

# By a channel's unit.
FARTHEST = {"rad": 0.3, "m": 0.08}  # from the last target; a blocked joint is told to go back by less
CLIPPED = {"rad": 0.005, "m": 0.001}  # a device may round a target by this much
PULLED = {"rad": 0.02, "m": 0.002}  # the most that a device may pull a joint into its own range on arming
OVERTRAVEL = {"rad": 0.05, "m": 0.005}  # a joint on its end stop may read this far past the body's limit
UNANSWERED = 0.1  # radians that targets may travel while not one reading changes in its last digit
FULL_TURN = math.tau - 0.1  # a joint with this much travel may be reported within one turn


class JointGuard:
    """Unwraps readings, bounds each step of the targets, and notices a device that does not follow."""

    def __init__(self, device: Device, body: Body, motors: Mapping[str, Motor]) -> None:
        self._label = device.label
        self._channels = device.channels
        self._ranges = device_ranges(body, motors)
        self._units = {channel.name: channel.unit for channel in body.space.channels}
        self._digits = {name for arm in body.arms for name in arm.digits}  # which a grip holds back
        turning = [index for index, name in enumerate(self._channels) if self._units[name] == "rad"]
        self._watched = [index for index in turning if self._channels[index] not in self._digits]
        travel = [self._ranges[name].max - self._ranges[name].min for name in self._channels]
        self._wrapping = [index for index in turning if travel[index] >= FULL_TURN]
        self._measured: Array | None = None
        self._own: Mapping[str, JointLimits] = {}
        self._joints: list[int] = []
        self.forget()

    def set_limits(self, body: Body, cell: Cell, period: float, own: Mapping[str, JointLimits]) -> None:
        """`body` has the speeds in force, and `own` are the device's limits."""
        speeds = joint_speeds(body, cell)
        self._own = own
        self._joints = [index for index, name in enumerate(self._channels) if name in speeds]
        self._names = [self._channels[index] for index in self._joints]
        self._steps = np.array([speeds[name] * period for name in self._names]) * (1 + 1e-6)
        self._farthest = np.array([FARTHEST[self._units[name]] for name in self._names]) + self._steps
        self._rounding = np.array([CLIPPED[self._units[name]] for name in self._names])

    def forget(self) -> None:
        """The device has no target of ours in force."""
        self._target: Array | None = None
        self._target_at_pose: Array | None = None
        self._braked = False

    def braked(self) -> None:
        """The device has stopped by itself, somewhere short of its last target."""
        self._braked = True

    def measure(self, positions: Values) -> Values:
        """A reading, with each angle on the turn that is nearest to the reading before."""
        now = np.array(positions, float)
        before = now if self._measured is None else self._measured
        now[self._wrapping] += math.tau * np.rint((before - now)[self._wrapping] / math.tau)
        self._measured = now
        if self._target is None:
            return tuple(now.tolist())
        if self._target_at_pose is None or (now != before)[self._watched].any():
            self._target_at_pose = self._target
        elif (np.abs(self._target - self._target_at_pose)[self._watched] > UNANSWERED).any():
            raise PyruaError(
                f"{self._label} reports exactly the same pose while it is told to move: its reports are "
                "frozen, or its motors are off"
            )
        return tuple(now.tolist())

    def require_within_limits(self) -> None:
        """A device that is enabled outside its range may pull the joint back at full speed."""
        assert self._measured is not None
        for name, value in zip(self._names, self._measured[self._joints], strict=True):
            unit = self._units[name]
            own = self._own.get(name, JointLimits())
            for limits, slack in (own, PULLED[unit]), (self._ranges[name], OVERTRAVEL[unit]):
                if not limits.min - slack <= value <= limits.max + slack:
                    raise PyruaError(
                        f"{self._label} has {name} at {value:.3f} {unit}, outside its limits of "
                        f"{limits.min:.3f} to {limits.max:.3f}. Move it inside by hand or with its maker's "
                        "tools, or correct its sign and zero"
                    )

    def limited(self, values: Values) -> Values:
        """The targets, brought to within one period's travel of the last along a straight line."""
        assert self._measured is not None
        targets = np.array(values, float)
        wanted = targets[self._joints]
        measured = self._measured[self._joints]
        if self._target is None:
            start = np.where([name in self._digits for name in self._names], wanted, measured)
        else:
            start = self._target[self._joints]
        if self._braked:
            start = wanted.clip(np.minimum(start, measured), np.maximum(start, measured))
        way = np.abs(wanted - start)
        for index in np.flatnonzero(way > self._farthest):
            raise PyruaError(
                f"{self._label} was not sent a jump of {self._names[index]} from {start[index]:.3f} to "
                f"{wanted[index]:.3f} in one period"
            )
        if (periods := (way / self._steps).max(initial=0)) > 1:
            targets[self._joints] = start + (wanted - start) / periods
        self._target = targets
        self._braked = False
        return tuple(targets.tolist())

    def require_unclipped(self, applied: Values) -> None:
        """`applied` are the targets that the device says it took."""
        assert self._target is not None
        sent = self._target[self._joints]
        taken = np.array(applied)[self._joints]
        for index in np.flatnonzero(np.abs(taken - sent) > self._rounding):
            raise PyruaError(
                f"{self._label} clipped the target of {self._names[index]} from {sent[index]:.3f} to "
                f"{taken[index]:.3f}, so it would leave the checked path; widen its own limits"
            )

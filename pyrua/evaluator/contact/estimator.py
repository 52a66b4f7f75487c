"""Estimates the force from outside, from the joints' efforts against the body's model.

The model may be wrong. Its error depends on the posture, so a bias absorbs the residual only as fast as the
robot moves. Pressing on something that does not give way is therefore never absorbed, however slowly it is
done. What acceleration takes is known only as an interval, since servos follow their commands late.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from attrs import define, frozen

from pyrua.contract import Observation, Timing
from pyrua.evaluator.contact.dynamics import TOOL_RADIUS, Dynamics, Posture
from pyrua.evaluator.contact.grasp import squeezes
from pyrua.motion.transforms import Array
from pyrua.specs import Body

UNRATED_EFFORT = 100.0
MASS_ERROR = 0.5  # the share by which the model's masses may be wrong
ERROR_SPAN = np.array([[-MASS_ERROR], [0.0], [MASS_ERROR]])
UNKNOWN_WEIGHT = 20.0  # newtons that the model may lack, anywhere on the robot
MEMORY = 0.3  # seconds for which motion leaves the bias free to change, since acceleration hides the error
SMOOTHING = 0.05  # seconds in which it follows the residual
LIFT = 0.03  # metres from the place of a grip within which a pull downward is the object's weight
# A wrench is the likeliest that explains the efforts, given these deviations. Each pair is of the force (N)
# and of an effort (a share of its rating). Near a singularity, the cautious one does not magnify errors.
CAUTIOUS = 20.0, 0.02
EXACT = 50.0, 0.003
WRENCH_VARIANCES = np.repeat((1.0, TOOL_RADIUS**2), 3)[:, None]  # for a force of deviation 1
BRISK = 0.3  # rad/s of a joint, from which measured accelerations are not smoothed
STALE = 0.02  # radians that a joint may turn before the gains, which change slowly, are computed again


@frozen(eq=False)
class Estimate:
    """
    Attributes:
        least: The force (N) that there must be on each arm, and last on the torso.
        most: Gives the same, with every doubt counted the other way.
        wrenches: On each arm's tool centre (arms, 6), in the base's axes.
        tools: The tool centres (arms, 3), in the base's frame.
    """

    least: Array
    most: Callable[[], Array]
    wrenches: Array
    tools: Array


@define(eq=False)
class _Load:
    """What a hand carries. `gripped_at` is the tool centre at the grip, until the object has been lifted.

    Acceleration may have added to the weight, until it is `confirmed` at the next rest.
    """

    weight: float
    gripped_at: Array | None
    confirmed: bool = False


class _Gains:
    """From the joints' residuals to forces, near the posture of the joints `q`."""

    def __init__(self, q: Array, posture: Posture, dynamics: Dynamics, parts: Array, noise: Array) -> None:
        self.q = q
        self._posture = posture
        self._dynamics = dynamics
        self._parts = parts
        self._noise = noise
        self.exact = self._solve(EXACT[0], noise[0])

    def forces(self, residual: Array) -> Array:
        """The force on each arm, and last on the torso, that a residual (joints,) takes at least."""
        forces = (np.abs(residual) / self._levers * self._parts).max(axis=1)
        forces[:-1] = np.maximum(forces[:-1], np.linalg.norm(self._cautious @ residual, axis=1))
        return np.asarray(forces)

    @cached_property
    def _levers(self) -> Array:
        return self._dynamics.levers(self._posture)

    @cached_property
    def _cautious(self) -> Array:
        return self._solve(CAUTIOUS[0], self._noise[1])[:, :3]

    def _solve(self, force: float, noise: Array) -> Array:
        """To the wrench on each tool (arms, 6, joints), given the covariance of the efforts' noise."""
        own = self._posture.jacobians[self._dynamics.tools] * self._parts[:-1, None]
        spread = (own * (force * force * WRENCH_VARIANCES)).swapaxes(1, 2)
        return np.linalg.solve(spread @ own + noise, spread).swapaxes(1, 2)


class ForceEstimator:
    """`heaviest` is the most weight (N) that a hand is taken to lift."""

    def __init__(self, body: Body, timing: Timing) -> None:
        self.heaviest = 0.0
        self._body = body
        self._timing = timing
        self._dynamics = dynamics = Dynamics(body)
        self._columns = np.array(body.space.indices(dynamics.joints), int)
        self._base = body.space.indices(body.base.channels if body.base else ())
        ratings = {joint.name: joint.effort or UNRATED_EFFORT for joint in body.joints}
        self._ratings = np.array([ratings[name] for name in dynamics.joints])
        parts = [*(arm.joints for arm in body.arms), body.torso]
        self._parts = np.array([np.isin(dynamics.joints, joints) for joints in parts], float)
        self._doubt = timing.effort_error * self._ratings
        shares = [max(share, timing.effort_error / 4) for _, share in (EXACT, CAUTIOUS)]
        self._noise = np.array([np.diag(np.square(share * self._ratings)) for share in shares])
        self._forgetting = math.exp(-timing.period / MEMORY)
        self._freshness = timing.period / (timing.period + timing.delay / 4)
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Array, Array, Posture] | None = None  # frames and twists: commanded, then measured
        self._tared: tuple[Posture, Array] | None = None
        self._bias = np.zeros(len(self._columns))
        self._drift = np.zeros(len(self._columns))  # by how much it may still change
        self._loads: dict[int, _Load] = {}
        self._gains: _Gains | None = None
        self._smoothed = np.zeros(1)  # the measured accelerations
        self._commanded: Array | None = None
        self._pace = 0.0  # the recent speed of the fastest joint, as a share of BRISK
        self._ticks = 0
        self._periods = math.ceil(self._timing.delay / self._timing.period) + 1
        # What acceleration took lately: at least, nominally and at most. Ring buffers of the commanded and
        # of the measured follow each other, and a last row stays 0.
        self._measured_periods = max(self._periods // 2, 2)
        self._inertial = np.zeros((self._periods + self._measured_periods + 1, 3, len(self._columns)))

    def update(self, command: Array, seen: Observation, tare: bool, touching: bool) -> Estimate | None:
        """Takes one period's command and measurement. Returns None if an effort is not reported.

        With `tare`, nothing is taken to touch the robot. While `touching` on purpose, it learns nothing.
        """
        efforts = np.array(seen.efforts, float)[self._columns] if seen.efforts else None
        if efforts is None or not np.isfinite(efforts).all():
            return None
        configurations = np.array([seen.positions, seen.positions])
        configurations[0, self._columns] = command[self._columns]
        posture, inertial = self._follow(configurations, command, seen)
        if tare or self._tared is None:
            self._bias = efforts - posture.gravity
            self._tared = posture, self._bias
            self._loads = {}
        q = configurations[1, self._columns]
        if self._gains is None or np.abs(q - self._gains.q).max(initial=0) > STALE:
            self._gains = _Gains(q, posture, self._dynamics, self._parts, self._noise)
        gains = self._gains
        tools = posture.frames[self._dynamics.tools, :3, 3]
        # Each of these is what the outside adds to the joints' efforts.
        static = posture.gravity + self._bias - efforts
        commanded = self._inertial[: self._periods, 1]
        nominal = _clip(inertial, commanded.min(axis=0, initial=0), commanded.max(axis=0, initial=0))
        weights = self._weigh(command, seen, tools, gains.exact[:, 2] @ -(static + nominal), touching)
        static += weights @ posture.jacobians[self._dynamics.tools, 2]
        low = static + self._inertial[:, 0].min(axis=0)
        high = static + self._inertial[:, 2].max(axis=0)
        if not touching:
            self._adapt(posture, _clip(0.0, low, high))

        doubt = self._doubt + self._drift
        certain = _clip(0.0, low - doubt, high + doubt)
        least = gains.forces(certain) if certain.any() else np.zeros(len(self._parts))

        def most() -> Array:
            return np.maximum(least, gains.forces(np.where(low + high > 0, high, low)))

        return Estimate(least, most, gains.exact @ (static + nominal), tools)

    def _follow(self, configurations: Array, command: Array, seen: Observation) -> tuple[Posture, Array]:
        """Notes what the commanded and measured accelerations take, and gives the bias its leeway.

        Returns the measured posture, and what its acceleration takes.
        """
        dynamics = self._dynamics
        links = dynamics.link_poses(configurations)
        frames = dynamics.frames(links)
        posture = dynamics.posture(links[1], frames[1])
        frames_before, twists_before, before = self._last or (frames, np.zeros(1), posture)
        base = np.array([command[self._base], np.take(seen.velocities, self._base)]) if self._base else None
        twists = dynamics.velocities(frames_before, frames, base, self._timing.period)
        accelerations = (twists - twists_before) / self._timing.period
        if base is not None:
            accelerations[..., :2] += base[:, None, 2:] * twists[..., 1::-1] * (-1, 1)
        if not self._timing.waits:
            accelerations[1] = self._smooth(accelerations[1], command[self._columns])
        net, gross = dynamics.inertial(posture, accelerations)
        rows = [self._ticks % self._periods, self._periods + self._ticks % self._measured_periods]
        self._inertial[rows] = net[:, None] + gross[:, None] * ERROR_SPAN
        self._ticks += 1
        self._last = frames, twists, posture
        self._drift *= self._forgetting
        if (frames[0] != frames_before[0]).any():  # an encoder's noise is no motion
            self._drift += self._model_error(before, posture)
        return posture, net[1]

    def _smooth(self, measured: Array, commanded: Array) -> Array:
        """Measured accelerations on a real clock, where jitter in the readings would hide a slow contact.

        A late command truly jerks a fast arm, and smoothing that away would leave a force. So speed ends it.
        """
        step = 0.0 if self._commanded is None else np.abs(commanded - self._commanded).max(initial=0)
        self._commanded = commanded
        self._pace = max(self._pace * self._forgetting, step / self._timing.period / BRISK)
        freshness = min(max(self._pace, self._freshness), 1.0)
        self._smoothed = self._smoothed + freshness * (measured - self._smoothed)
        return self._smoothed

    def _model_error(self, before: Posture, now: Posture) -> Array:
        """The most by which the model's error (joints,) can differ between two postures."""
        change = np.abs(now.frames - before.frames)[:, :3].max(axis=1)
        shifts = change[:, 3] + TOOL_RADIUS * change[:, :3].max(axis=1)
        farthest = (shifts[:, None] * self._dynamics.carried).max(axis=0)
        return np.asarray(MASS_ERROR * np.abs(now.gravity - before.gravity) + UNKNOWN_WEIGHT * farthest)

    def _adapt(self, posture: Posture, residual: Array) -> None:
        """Moving to and fro does not add up to a bias that no error of the model explains."""
        step = _clip(residual * min(self._timing.period / SMOOTHING, 1), -self._drift, self._drift)
        self._drift -= np.abs(step)
        self._bias = self._bias - step
        assert self._tared
        then, bias = self._tared
        if (np.abs(self._bias - bias) > self._doubt).any():
            most = self._model_error(then, posture) + self._doubt
            self._bias = _clip(self._bias, bias - most, bias + most)

    def _weigh(self, command: Array, seen: Observation, tools: Array, pulls: Array, touching: bool) -> Array:
        """The weight in each hand, given the downward `pulls` on the tools."""
        weights = np.zeros(len(tools))
        for index, arm in enumerate(self._body.arms):
            if not squeezes(self._body, arm, command, seen):
                self._loads.pop(index, None)
                continue
            load = self._loads.setdefault(index, _Load(0.0, tools[index]))
            if load.gripped_at is not None and math.dist(tools[index], load.gripped_at) > LIFT:
                load.gripped_at = None
            if load.gripped_at is not None and not touching:
                load.weight = min(max(float(pulls[index]), 0.0), self.heaviest)
            elif not (load.confirmed or touching or self._inertial[: self._periods].any()):
                load.weight = min(max(float(pulls[index]), 0.0), load.weight)
                load.confirmed = True
            weights[index] = load.weight
        return weights


def _clip(values: Array | float, low: Array, high: Array) -> Array:
    """`np.clip`, at a third of its cost on small arrays."""
    return np.minimum(np.maximum(values, low), high)

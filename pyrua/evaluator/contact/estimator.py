"""Estimates the force from outside, from the joints' efforts against the body's model.

The model may be wrong. Its error depends on the posture, so a bias absorbs the residual only as fast as the
robot moves. Pressing on something that does not give way is therefore never absorbed, however slowly it is
done. What acceleration takes is known only as an interval, since servos follow their commands late.
"""

import math
from collections import deque

import numpy as np
from attrs import define, frozen

from pyrua.contract import Observation, Timing
from pyrua.evaluator.contact.dynamics import TOOL_RADIUS, Dynamics, Posture
from pyrua.evaluator.contact.grasp import squeezes
from pyrua.motion.transforms import Array
from pyrua.specs import Body

UNRATED_EFFORT = 100.0
MASS_ERROR = 0.5  # the share by which the model's masses may be wrong
UNKNOWN_WEIGHT = 20.0  # newtons that the model may lack, anywhere on the robot
MEMORY = 0.3  # seconds for which motion leaves the bias free to change, since acceleration hides the error
SMOOTHING = 0.05  # seconds in which it follows the residual
LIFT = 0.03  # metres from the place of a grip within which a pull downward is the object's weight
# A wrench is the likeliest that explains the efforts, given these deviations. Each pair is of the force (N)
# and of an effort (a share of its rating). Near a singularity, the cautious one does not magnify errors.
CAUTIOUS = 20.0, 0.02
EXACT = 50.0, 0.003


@frozen(eq=False)
class Estimate:
    """
    Attributes:
        least: The force (N) that there must be on each arm, and last on the torso.
        most: The same, with every doubt counted the other way.
        wrenches: On each arm's tool centre (arms, 6), in the base's axes.
        tools: The tool centres (arms, 3), in the base's frame.
    """

    least: Array
    most: Array
    wrenches: Array
    tools: Array


@define(eq=False)
class _Load:
    """What a hand carries. `gripped_at` is the tool centre at the grip, until the object has been lifted."""

    weight: float
    gripped_at: Array | None


class ForceEstimator:
    """`heaviest` is the most weight (N) that a hand is taken to lift."""

    def __init__(self, body: Body, timing: Timing) -> None:
        self.heaviest = 0.0
        self._body = body
        self._timing = timing
        self._dynamics = dynamics = Dynamics(body)
        self._columns = body.space.indices(dynamics.joints)
        self._base = body.space.indices(body.base.channels if body.base else ())
        ratings = {joint.name: joint.effort or UNRATED_EFFORT for joint in body.joints}
        self._ratings = np.array([ratings[name] for name in dynamics.joints])
        parts = [*(arm.joints for arm in body.arms), body.torso]
        self._parts = np.array([np.isin(dynamics.joints, joints) for joints in parts])
        self.reset()

    def reset(self) -> None:
        self._last: tuple[Array, Array, Posture] | None = None  # frames and twists: commanded, then measured
        self._tared: tuple[Posture, Array] | None = None
        self._bias = np.zeros(len(self._columns))
        self._drift = np.zeros(len(self._columns))  # by how much it may still change
        self._loads: dict[int, _Load] = {}
        periods = math.ceil(self._timing.delay / self._timing.period) + 1
        self._commanded: deque[Array] = deque(maxlen=periods)
        self._measured: deque[Array] = deque(maxlen=max(periods // 2, 2))

    def update(self, command: Array, seen: Observation, tare: bool, touching: bool) -> Estimate | None:
        """Takes one period's command and measurement. Returns None if an effort is not reported.

        With `tare`, nothing is taken to touch the robot. While `touching` on purpose, it learns nothing.
        """
        efforts = np.array(seen.efforts, float)[self._columns] if seen.efforts else None
        if efforts is None or not np.isfinite(efforts).all():
            return None
        posture, drift = self._follow(command, seen)
        if tare or self._tared is None:
            self._bias = efforts - posture.gravity
            self._tared = posture, self._bias
            self._loads = {}
        jacobians = posture.jacobians[self._dynamics.tools]
        tools = posture.frames[self._dynamics.tools, :3, 3]
        exact = self._gains(jacobians, *EXACT)
        # Each of these is what the outside adds to the joints' efforts.
        static = posture.gravity + self._bias - efforts
        commanded = np.array(self._commanded)[:, 0]
        bounds = commanded.min(axis=0, initial=0), commanded.max(axis=0, initial=0)
        nominal = static + self._measured[-1][0].clip(*bounds)
        weights = self._weigh(command, seen, tools, -exact[:, 2] @ nominal, touching)
        carried = weights @ jacobians[:, 2]
        inertial, gross = np.array([*self._commanded, *self._measured]).swapaxes(0, 1)
        low = static + carried + (inertial - MASS_ERROR * gross).min(axis=0, initial=0)
        high = static + carried + (inertial + MASS_ERROR * gross).max(axis=0, initial=0)
        self._drift = self._drift * math.exp(-self._timing.period / MEMORY) + drift
        if not touching:
            self._adapt(posture, np.clip(0, low, high))

        doubt = self._timing.effort_error * self._ratings + self._drift
        residuals = np.array([np.clip(0, low - doubt, high + doubt), np.where(low + high > 0, high, low)])
        on_joints = np.abs(residuals) / self._dynamics.levers(posture)
        forces = (on_joints[:, None] * self._parts).max(axis=2)
        on_tools = np.linalg.norm(self._gains(jacobians, *CAUTIOUS)[:, :3] @ residuals.T, axis=1).T
        forces[:, :-1] = np.maximum(forces[:, :-1], on_tools)
        return Estimate(forces[0], forces.max(axis=0), exact @ (nominal + carried), tools)

    def _follow(self, command: Array, seen: Observation) -> tuple[Posture, Array]:
        """Notes what the commanded and measured accelerations take. Also returns the bias's leeway."""
        dynamics = self._dynamics
        configurations = np.array([seen.positions, seen.positions])
        configurations[0, self._columns] = command[self._columns]
        links = dynamics.link_poses(configurations)
        frames = dynamics.frames(links)
        posture = dynamics.posture(links[1])
        frames_before, twists_before, before = self._last or (frames, np.zeros(1), posture)
        base = np.array([command[self._base], np.take(seen.velocities, self._base)])
        twists = dynamics.velocities(frames_before, frames, base, self._timing.period)
        accelerations = (twists - twists_before) / self._timing.period
        if self._base:
            accelerations[..., :2] += base[:, None, 2:] * twists[..., 1::-1] * (-1, 1)
        commanded, measured = dynamics.inertial(posture, accelerations)
        self._commanded.append(commanded)
        self._measured.append(measured)
        self._last = frames, twists, posture
        moving = not np.array_equal(frames[0], frames_before[0])  # an encoder's noise is no motion
        return posture, self._model_error(before, posture) * moving

    def _model_error(self, before: Posture, now: Posture) -> Array:
        """The most by which the model's error (joints,) can differ between two postures."""
        change = np.abs(now.frames - before.frames)[:, :3].max(axis=1)
        shifts = change[:, 3] + TOOL_RADIUS * change[:, :3].max(axis=1)
        farthest = (shifts[:, None] * self._dynamics.carried).max(axis=0)
        return np.asarray(MASS_ERROR * np.abs(now.gravity - before.gravity) + UNKNOWN_WEIGHT * farthest)

    def _adapt(self, posture: Posture, residual: Array) -> None:
        """Moving to and fro does not add up to a bias that no error of the model explains."""
        step = np.clip(residual * min(self._timing.period / SMOOTHING, 1), -self._drift, self._drift)
        self._drift -= np.abs(step)
        assert self._tared
        then, bias = self._tared
        most = self._model_error(then, posture) + self._timing.effort_error * self._ratings
        self._bias = np.clip(self._bias - step, bias - most, bias + most)

    def _weigh(self, command: Array, seen: Observation, tools: Array, pulls: Array, touching: bool) -> Array:
        """The weight in each hand, given the downward `pulls` on the tools."""
        weights = np.zeros(len(tools))
        for index, arm in enumerate(self._body.arms):
            if not squeezes(self._body, arm, command.tolist(), seen):
                self._loads.pop(index, None)
                continue
            load = self._loads.setdefault(index, _Load(0.0, tools[index]))
            if load.gripped_at is not None and math.dist(tools[index], load.gripped_at) > LIFT:
                load.gripped_at = None
            if load.gripped_at is not None and not touching:
                load.weight = min(max(float(pulls[index]), 0.0), self.heaviest)
            weights[index] = load.weight
        return weights

    def _gains(self, jacobians: Array, force: float, effort: float) -> Array:
        """From the joints' residuals to the wrench on each tool (arms, 6, joints)."""
        own = jacobians * self._parts[:-1, None]
        spread = own * np.square(np.repeat((force, force * TOOL_RADIUS), 3))[:, None]
        noise = np.square(max(effort, self._timing.effort_error / 4) * self._ratings)
        covariance = own.swapaxes(1, 2) @ spread + np.diag(noise)
        return np.linalg.solve(covariance, spread.swapaxes(1, 2)).swapaxes(1, 2)

"""Decides when the estimated force is contact. The limits are absolute, so runs cannot add up a force."""

import math
from collections import deque

import numpy as np

from pyrua.contract import Observation, Timing, Values
from pyrua.evaluator.contact.estimator import Estimate, ForceEstimator
from pyrua.motion.balance import GRAVITY, default_payload
from pyrua.motion.transforms import Array, apply, planar
from pyrua.specs import Body, Cell

TOUCH = 15.0  # newtons that end a run which has declared no contact
CLEAR = 4.0  # and under which nothing is taken to touch the robot
SLACK = 8.0  # by which a load that a run begins with may grow
PAYLOAD = 3.0  # kg that a hand may lift. On a mobile robot it is what the gate counts in stability
NOISE, SMOOTHING = 2.5, 0.4  # the reported force follows a change of fewer newtons by only this share
CONFIRM = 2  # fresh readings in a row that must agree, where the clock does not wait and readings jitter
PLAIN = 2.0  # a force of this many times the limit needs no confirming


class ForceGuard:
    """Watches each arm and the torso.

    A part may begin a run under a `standing` load: that of declared contact, or one that came while it stood
    still, as from fingers that closed on a handle. It may then move in any way that does not add to it.
    """

    def __init__(self, body: Body, timing: Timing) -> None:
        self._body = body
        self._estimator = ForceEstimator(body, timing)
        self._base = body.space.indices(body.base.channels if body.base else ())
        self._grip = max((arm.hand.force for arm in body.arms if arm.hand), default=0.0)
        self._recent: deque[Array] = deque(maxlen=1 if timing.waits else CONFIRM)
        self.reset()

    def reset(self) -> None:
        """Takes the robot to be free, from now until it is given a cell."""
        self._estimator.reset()
        self._cell: Cell | None = None
        self._estimate: Estimate | None = None
        self._efforts: object = None
        self._wrenches = np.zeros((len(self._body.arms), 6))
        self._standing = np.zeros(len(self._body.arms) + 1)
        self._recent.clear()

    def begin(self, cell: Cell) -> None:
        self._cell = cell
        counted = default_payload(self._body) if cell.payload is None else cell.payload
        self._estimator.heaviest = GRAVITY * (counted if self._body.base else PAYLOAD)

    @property
    def clear(self) -> bool | None:
        """Whether nothing new touches the robot. None without an estimate."""
        return bool((self._estimate.least < self._standing + CLEAR).all()) if self._estimate else None

    def forces(self, seen: Observation) -> dict[str, Values]:
        if self._estimate is None:
            return {}
        wrenches = self._wrenches
        if self._base:
            wrenches = wrenches.reshape(-1, 2, 3) @ self._base_pose(seen)[:3, :3].T
        rows = wrenches.reshape(-1, 6).round(3).tolist()
        return {arm.name: tuple(row) for arm, row in zip(self._body.arms, rows, strict=True)}

    def update(self, command: Array, seen: Observation, declared: float | None, still: bool) -> str | None:
        """Takes every period's measurement, and describes the contact if there is too much of it.

        Args:
            declared: The force that the run in progress expects.
            still: No limb has been told to move lately.
        """
        before = self._estimate
        now = self._estimator.update(command, seen, self._cell is None, declared is not None)
        self._estimate = now
        if now:
            change = now.wrenches - self._wrenches
            steady = np.square(change[:, :3]).sum(axis=1, keepdims=True) < NOISE**2
            self._wrenches += np.where(steady, SMOOTHING, 1.0) * change
        if now is None or before is None or self._cell is None:
            return None
        if seen.efforts != self._efforts:
            self._recent.append(now.least)
        self._efforts = seen.efforts
        if not (now.least.any() or self._standing.any()):
            return None
        touch = min(TOUCH, self._cell.max_force)
        limits = np.maximum(max(declared or 0.0, touch), self._standing + SLACK)
        if still:
            limits = np.full(len(limits), self._highest + SLACK)
            self._standing = np.clip(self._standing + now.least - before.least, 0, self._highest)
        elif declared:
            self._standing = np.maximum(self._standing, np.minimum(now.least, declared - SLACK))
        self._standing = np.minimum(self._standing, now.most())
        excess = np.maximum(np.min(self._recent, axis=0), now.least / PLAIN) - limits
        return self._describe(int(excess.argmax()), now, seen) if excess.max() > 0 else None

    def accept(self) -> None:
        """Lets the robot move under whatever load backing off has left."""
        if self._estimate:
            self._standing = np.minimum(self._estimate.least, self._highest)

    @property
    def _highest(self) -> float:
        """The most standing load. Fingers that close off centre push the arm aside with their own force."""
        return max(self._cell.max_force if self._cell else 0.0, self._grip + TOUCH)

    def _base_pose(self, seen: Observation) -> Array:
        return planar(np.take(seen.positions, self._base) if self._base else (0, 0, 0))

    def _describe(self, part: int, estimate: Estimate, seen: Observation) -> str:
        if part == len(self._body.arms):
            return f"contact: at least {estimate.least[part]:.0f} N on the torso or what it carries"
        name = self._body.arms[part].name
        force = np.array(self.forces(seen)[name][:3])
        size = math.hypot(*force)
        where = (apply(self._base_pose(seen), estimate.tools[part]).round(3) + 0.0).tolist()
        way = ((force / max(size, 1e-9)).round(1) + 0.0).tolist()
        which = "the arm" if len(self._body.arms) == 1 else f"the {name} arm"
        newtons = max(size, estimate.least[part])
        return f"contact: {newtons:.0f} N on {which}, pushing it along {way}, with the tool at {where}"

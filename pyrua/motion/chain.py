"""One arm as a chain of joints: its Jacobian, and damped least squares from many starts at once."""

from copy import copy
from functools import cached_property, lru_cache

import numpy as np
from attrs import evolve, frozen
from numpy.typing import ArrayLike, NDArray

from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import SKEWS, Array, angle_between, inverse, rotation, to_matrix, transform, unit
from pyrua.specs import Arm, Mimic

TOLERANCE = np.array([1e-4, 1e-3])  # metres and radians within which a pose counts as reached
LEVER = 0.3  # metres of position error that weigh as much as one radian
WEIGHTS = np.array([1, 1, 1, LEVER, LEVER, LEVER])
LIMIT_MARGIN = 1e-4
SAMPLES = 4096
SLIDE = 0.7  # radians by which a spare joint may slide in a step
CROSS = SKEWS.reshape(3, 3, 3).transpose(0, 2, 1).reshape(9, 3)  # takes the outer product of a and b to a x b
CYCLE = np.array([0, 1, 2, 0, 1])
HALVES = np.repeat(np.eye(2), 3, axis=0)  # sums the linear and the angular half of a twist
ONES = np.ones(3)
TRACE = np.eye(3).ravel()


@frozen(eq=False)
class Solution:
    """A whole configuration, within limits, and how far its tool is from the target (m, rad).

    An arm of fewer than six joints keeps the position and the approach, and turns the jaws as near as
    it can: it may have `reached` with a large `rotation_error`.
    """

    q: Array
    reached: bool
    position_error: float
    rotation_error: float


class Chain:
    """One arm's joints, and those geared to them, with the rest of the body fixed at the configuration `q`.

    `angles` (n, joints) are positions of the arm's own joints, which sit at `channels` in a configuration.
    """

    def __init__(self, kinematics: Kinematics, arm: Arm, q: ArrayLike) -> None:
        body, tip = kinematics.body, kinematics.links[arm.tool_link]
        self.q, self.channels = np.array(q, float), body.space.indices(arm.joints)
        self.lower = kinematics.lower[self.channels] + LIMIT_MARGIN
        self.upper = kinematics.upper[self.channels] - LIMIT_MARGIN
        self.short = len(arm.joints) < 6
        drives = {name: Mimic(name) for name in arm.joints}
        drives |= {name: mimic for name, mimic in kinematics.followers.items() if mimic.joint in drives}
        joints = [j for j in body.joints if j.name in drives and tip in kinematics.carried_by(j.name)]
        mimics = [drives[joint.name] for joint in joints]
        self.gears = np.array([[m.multiplier * (m.joint == name) for m in mimics] for name in arm.joints])
        self.slides = np.array([joint.kind == "prismatic" for joint in joints])
        self.turns = ((self.gears != 0).sum(axis=1) == 1) & (self.gears @ self.slides == 0)
        # Fold all other joints into the origins, and turn each frame so that its joint's axis is z.
        links = kinematics.link_poses(kinematics.with_values(q, dict.fromkeys(arm.joints, 0.0)))
        frames = np.array([np.eye(4), *(links[kinematics.links[j.child]] @ _z_to(j.axis) for j in joints)])
        self._origins = list(inverse(frames[:-1]) @ frames[1:])
        self._sliding = self.slides.tolist()
        self._geared = not np.array_equal(self.gears, np.eye(len(joints)))
        self.tool = inverse(frames[-1]) @ links[tip] @ to_matrix(arm.tool)

    def _frames(self, angles: Array) -> Array:
        """Each joint's frame (joints, n, 4, 4).

        With a frame's x and y axes as one complex vector, a turn about z is a product.
        """
        values = (angles @ self.gears if self._geared else angles).T
        turns = np.exp(-1j * values).repeat(4, axis=1)
        frames = np.empty((len(values), len(angles), 4, 4))
        frames[0] = self._origins[0]
        stacked = frames.reshape(len(values), -1, 4)
        planes = stacked.view(complex)[..., 0]
        parent = None
        for index, (frame, plane, turn) in enumerate(zip(stacked, planes, turns, strict=True)):
            if parent is not None:
                parent.dot(self._origins[index], frame)
            if self._sliding[index]:
                frame[:, 3] += values[index].repeat(4) * frame[:, 2]
            else:
                plane *= turn
            parent = frame
        return frames

    def _tool_poses(self, frames: Array) -> Array:
        return np.asarray(frames[-1].reshape(-1, 4).dot(self.tool).reshape(-1, 4, 4))

    def poses(self, angles: Array) -> Array:
        """The tool's poses (n, 4, 4)."""
        return self._tool_poses(self._frames(angles))

    def forward(self, angles: Array) -> tuple[Array, Array]:
        """The tool's poses (n, 4, 4) and its Jacobians (n, 6, joints): linear rows, then angular."""
        frames = self._frames(angles)
        tool = self._tool_poses(frames)
        return tool, self._jacobians(frames, tool)

    def _jacobians(self, frames: Array, tool: Array) -> Array:
        axes = frames[..., :3, 2].T[CYCLE]  # (5, n, joints), so that each cross product is two slices
        arms = (tool[:, :3, 3].T[..., None] - frames[..., :3, 3].T)[CYCLE]
        twists = np.concatenate([axes[1:4] * arms[2:] - axes[2:] * arms[1:4], axes[:3]])
        if any(self._sliding):
            twists[:3, :, self.slides] = twists[3:, :, self.slides]
            twists[3:, :, self.slides] = 0
        return (twists @ self.gears.T if self._geared else twists).swapaxes(0, 1)

    def descend(
        self, angles: Array, targets: Array, steps: int, enough: float = 1.0, toward: Array | None = None
    ) -> tuple[Array, Array]:
        """Improves each row until the share `enough` have arrived. Returns them and their misses (n, 2).

        With `toward`, joints that the target leaves free slide that way, in all but the last three steps.
        """
        count, size = angles.shape
        for step in range(steps + 1):
            frames = self._frames(angles)
            tool = self._tool_poses(frames)
            error = pose_error(tool, targets)
            sliding = toward is not None and step < steps - 3
            if not sliding:
                misses = np.sqrt((error * error).dot(HALVES))
                if step == steps or np.count_nonzero(arrived(2 * misses)) >= enough * count:
                    break
            system = np.empty((count, 6, size + 1))  # the Jacobian beside the error
            system[..., :size] = self._jacobians(frames, tool)
            if self.short:
                system[..., size], weights = _approach_first(tool, targets, error)
                system = weights @ system
            else:
                system[..., size] = error
                system *= WEIGHTS[:, None]
            products = system.mT.copy() @ system
            gradient = products[:, size, :size]
            damping = 0.1 * products[:, size, size:] + (1e-7 + 1e-5 * sliding)
            if sliding and toward is not None:
                gradient += SLIDE * damping * np.tanh(toward - angles)
            hessian = products[:, :size, :size]
            free = np.where(gradient > 0, angles < self.upper, angles > self.lower)
            if not free.all():
                gradient *= free
                hessian *= free[:, None] & free[..., None]
            products.reshape(count, -1)[:, : -1 : size + 2] += damping
            angles = self.within(angles + np.linalg.solve(hessian, gradient[..., None])[..., 0])
        return self._pin(angles, targets) if self.short else (angles, misses)

    def _pin(self, angles: Array, targets: Array) -> tuple[Array, Array]:
        """Takes out the shift that a rotation beyond a short arm pulls in. The approach counts a tenth."""
        for _ in range(3):
            tool, jacobian = self.forward(angles)
            linear = jacobian[:, :3] * ((self.lower < angles) & (angles < self.upper))[:, None]
            shift = (targets - tool)[:, :3, 3:]
            gram = linear @ linear.mT + (1e-7 + shift.mT @ shift) * np.eye(3)
            angles = self.within(angles + (linear.mT @ np.linalg.solve(gram, shift))[..., 0])
        error = (targets - self.poses(angles))[:, :3]
        return angles, np.linalg.norm(error[..., [3, 2]], axis=1) * (1, 0.1)

    def widened(self, angles: Array) -> "Chain":
        """The chain with limits that take in `angles` (joints,). A joint past its limit may stay there."""
        if (self.within(angles) == angles).all():
            return self
        chain = copy(self)
        chain.lower = np.minimum(self.lower, angles)
        chain.upper = np.maximum(self.upper, angles)
        return chain

    def within(self, angles: Array) -> Array:
        return np.asarray(np.minimum(np.maximum(angles, self.lower), self.upper))

    def unwind(self, angles: Array, here: Array) -> Array:
        """The same poses, with each joint on the whole turn nearest to `here` that its limits allow."""
        turn = 2 * np.pi
        least, most = np.ceil((self.lower - angles) / turn), np.floor((self.upper - angles) / turn)
        turns = np.minimum(np.maximum(np.rint((here - angles) / turn), least), most)
        return np.asarray(angles + turn * turns * self.turns)

    def starts(self, target: Array, count: int) -> Array:
        """Of postures all over the arm's range, those whose tool is nearest to a target."""
        angles, features, sizes = self._samples
        nearness = sizes - 2 * _features(target).astype(np.float32) @ features
        return np.asarray(angles[np.argpartition(nearness, count)[:count]])

    @cached_property
    def _samples(self) -> tuple[Array, NDArray[np.float32], NDArray[np.float32]]:
        middle = self.within(np.zeros(len(self.channels)))
        low, high = self.within(middle - 2 * np.pi), self.within(middle + 2 * np.pi)
        angles = np.random.default_rng(0).uniform(low, high, (SAMPLES, len(middle)))
        features = np.ascontiguousarray(_features(self.poses(angles)).T, np.float32)
        return angles, features, (features**2).sum(axis=0)

    def configurations(self, angles: Array, q: Array) -> Array:
        """Copies of `q` (n, size) with the arm at `angles`."""
        rows = q[None].repeat(len(angles), axis=0)
        rows[:, self.channels] = angles
        return rows


def chain_at(kinematics: Kinematics, arm: Arm, q: ArrayLike) -> Chain:
    """An arm's chain. It is made once for as long as the rest of the body stands still."""
    rest = np.array(q, float)
    rest[kinematics.body.space.indices(arm.joints)] = 0
    return _chain(kinematics, evolve(arm, hand=None), tuple(rest.tolist()))


_chain = lru_cache(8)(Chain)


def _z_to(axis: ArrayLike) -> Array:
    """A turn (4, 4) that takes z to an axis: half a turn about the line between them."""
    between = unit(axis) + np.array([1e-12, 0, 1])
    return transform(turn=rotation(np.pi * unit(between)))


def _features(poses: Array) -> Array:
    """Poses as points (..., 12), about as far apart as their weighted error."""
    return (poses[..., :3, :] * (0.15, 0.15, 0.15, 1)).reshape(*poses.shape[:-2], 12)


def pose_error(poses: Array, targets: Array) -> Array:
    """The shift and the rotation vector (n, 6), in the world, that take poses to their targets."""
    turn = (targets[..., :3, :3] @ poses[:, :3, :3].mT.copy()).reshape(-1, 9)
    axis = 1e-12 - turn.dot(CROSS)  # a half turn has no axis here; any will do to leave it
    sine = np.sqrt((axis * axis).dot(ONES))
    angle = np.arctan2(sine, turn.dot(TRACE) - 1)
    return np.concatenate([targets[..., :3, 3] - poses[:, :3, 3], axis * (angle / sine)[:, None]], axis=1)


def _approach_first(poses: Array, targets: Array, error: Array) -> tuple[Array, Array]:
    """The error as a swing of the approach and a turn about it, and weights that all but give the turn up."""
    approach = poses[:, :3, 2]
    swing = (approach[..., None] * targets[..., None, :3, 2]).reshape(-1, 9) @ CROSS
    about = np.concatenate([0 * approach, approach], axis=1)
    along = about[..., None] * about[:, None]
    error = np.concatenate([error[:, :3], swing], axis=1) + (along @ error[..., None])[..., 0]
    return error, np.diag(WEIGHTS) - 0.97 * LEVER * along


def arrived(misses: Array) -> NDArray[np.bool_]:
    near = misses < TOLERANCE
    return np.asarray(near[:, 0] & near[:, 1])


def solve_each(
    kinematics: Kinematics, arm: Arm, targets: Array, q: ArrayLike, starts: int = 6, skew: float | None = None
) -> tuple[NDArray[np.intp], Array]:
    """A quick try at many targets (n, 4, 4): the target of each distinct configuration found, and those.

    With `skew`, an arm of fewer than six joints may miss the whole rotation by that many radians, no more.
    """
    chain, q = chain_at(kinematics, arm, q), np.asarray(q, float)
    here = chain.within(q[chain.channels])
    which = np.arange(len(targets)).repeat(starts)
    spread = np.tile(np.linspace(0, 1, starts), len(targets))[:, None]
    far = np.random.default_rng(0).uniform(
        chain.within(here - np.pi), chain.within(here + np.pi), (len(which), len(here))
    )
    angles, misses = chain.descend(here + spread * (far - here), targets[which], 20, 0.9)
    if chain.short and skew is not None:
        misses[:, 1] = angle_between(chain.poses(angles), targets[which]) > skew
    which, angles = which[arrived(misses)], chain.unwind(angles[arrived(misses)], here)
    distinct = np.unique(np.column_stack([which, np.round(angles / 0.2)]), axis=0, return_index=True)[1]
    return which[distinct], chain.configurations(angles[distinct], q)

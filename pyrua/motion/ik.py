"""Inverse kinematics: damped least squares, from many starts at once."""

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from pyrua.motion.kinematics import Kinematics, joint_poses
from pyrua.motion.transforms import Array, angle_between, interpolate, inverse, to_matrix, transform
from pyrua.specs import Arm

TOLERANCE = np.array([1e-4, 1e-3])  # metres and radians within which a pose counts as reached
LEVER = 0.3  # metres of position error that weigh as much as one radian
LIMIT_MARGIN = 1e-4
LINE_STEP, TURN_STEP, JUMP = 0.01, 0.05, 0.3  # a line's spacing (m, rad), and the most that a joint may step
TILT = 0.2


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
    """One arm's joints, with the rest of the body fixed at the configuration `q`."""

    def __init__(self, kinematics: Kinematics, arm: Arm, q: ArrayLike) -> None:
        body = kinematics.body
        self.q, self.channels = np.array(q, float), body.space.indices(arm.joints)
        self.lower = kinematics.lower[self.channels] + LIMIT_MARGIN
        self.upper = kinematics.upper[self.channels] - LIMIT_MARGIN
        indices = [[joint.name for joint in body.joints].index(name) for name in arm.joints]
        self.axes = np.array([body.joints[index].axis for index in indices])
        self.turns = np.array([body.joints[index].kind == "revolute" for index in indices])
        # Fold every other joint into the origins of the arm's own.
        links = kinematics.link_poses(kinematics.with_values(q, dict.fromkeys(arm.joints, 0.0)))
        frames = np.concatenate([np.eye(4)[None], links[np.add(indices, 1)]])
        terms = kinematics.terms[indices]
        self.terms = (inverse(frames[:-1]) @ frames[1:] @ inverse(terms[:, 0]))[:, None] @ terms
        self.tool = inverse(frames[-1]) @ links[kinematics.links[arm.tool_link]] @ to_matrix(arm.tool)

    def forward(self, angles: Array) -> tuple[Array, Array]:
        """The tool's poses (n, 4, 4) and its Jacobians (n, 6, joints): linear rows, then angular."""
        frames = joint_poses(self.terms, angles)
        for index in range(1, len(frames)):
            frames[index] = frames[index - 1] @ frames[index]
        tool = frames[-1] @ self.tool
        x, y, z = axes = np.einsum("jnab,jb->anj", frames[..., :3, :3], self.axes)
        a, b, c = (tool[:, :3, 3] - frames[..., :3, 3]).T
        jacobian = np.stack([y * c - z * b, z * a - x * c, x * b - y * a, x, y, z], axis=1)
        if not self.turns.all():
            jacobian[..., ~self.turns] = np.concatenate([axes, 0 * axes]).swapaxes(0, 1)[..., ~self.turns]
        return tool, jacobian

    def descend(self, angles: Array, targets: Array, steps: int, enough: int) -> tuple[Array, Array]:
        """Improves each row of `angles` until `enough` have arrived. Returns them and their misses (n, 2)."""
        weights = np.zeros((*targets.shape[:-2], 6, 6)) + np.diag([1, 1, 1, LEVER, LEVER, LEVER])
        if len(self.channels) < 6:  # all but give up the turn about the approach
            weights[..., 3:, 3:] -= 0.97 * LEVER * targets[..., :3, 2, None] * targets[..., None, :3, 2]
        for step in range(steps + 1):
            tool, jacobian = self.forward(angles)
            error = pose_error(tool, targets)
            misses = np.linalg.norm(error.reshape(-1, 2, 3), axis=-1)
            if step == steps or arrived(misses * 2).sum() >= enough:
                break
            jacobian, pull = weights @ jacobian, weights @ error[..., None]
            gradient = jacobian.swapaxes(1, 2) @ pull
            stuck = np.where(gradient[..., 0] > 0, angles >= self.upper, angles <= self.lower)
            jacobian *= ~stuck[:, None]
            damping = 0.3 * (pull**2).sum(axis=1, keepdims=True) + 1e-7
            normal = jacobian.swapaxes(1, 2) @ jacobian + damping * np.eye(angles.shape[1])
            change = np.linalg.solve(normal, gradient * ~stuck[..., None])[..., 0]
            angles = np.clip(angles + change, self.lower, self.upper)
        return self._pin(angles, targets) if len(self.channels) < 6 else (angles, misses)

    def _pin(self, angles: Array, targets: Array) -> tuple[Array, Array]:
        """Takes out the shift that a rotation beyond a short arm pulls in. The approach counts a tenth."""
        for _ in range(3):
            tool, jacobian = self.forward(angles)
            linear = jacobian[:, :3] * ((self.lower < angles) & (angles < self.upper))[:, None]
            shift = (targets - tool)[:, :3, 3:]
            gram = linear @ linear.swapaxes(1, 2) + (1e-7 + (shift**2).sum(1, keepdims=True)) * np.eye(3)
            change = (linear.swapaxes(1, 2) @ np.linalg.solve(gram, shift))[..., 0]
            angles = np.clip(angles + change, self.lower, self.upper)
        error = (targets - self.forward(angles)[0])[:, :3]
        return angles, np.linalg.norm(error[..., [3, 2]], axis=1) * (1, 0.1)

    def unwind(self, angles: Array) -> Array:
        """The same poses, with each joint on the whole turn nearest to the present one that limits allow."""
        turn = 2 * np.pi
        wanted = np.round((self.q[self.channels] - angles) / turn)
        allowed = np.clip(wanted, np.ceil((self.lower - angles) / turn), (self.upper - angles) // turn)
        return np.asarray(angles + turn * allowed * self.turns)

    def relax(self, angles: Array, target: Array) -> Array:
        """Slides a redundant arm's solutions toward the present pose, without moving the tool."""
        for _ in range(4):
            jacobian = self.forward(angles)[1]
            toward = (self.q[self.channels] - angles)[..., None]
            gram = jacobian @ jacobian.swapaxes(1, 2) + 1e-8 * np.eye(6)
            slide = (toward - jacobian.swapaxes(1, 2) @ np.linalg.solve(gram, jacobian @ toward))[..., 0]
            slide *= 0.5 / np.maximum(np.linalg.norm(slide, axis=1, keepdims=True), 0.5)
            moved, misses = self.descend(
                np.clip(angles + slide, self.lower, self.upper), target, 4, len(slide)
            )
            better = arrived(misses) & (self.distance(moved) < self.distance(angles))
            angles = np.where(better[:, None], moved, angles)
        return angles

    def distance(self, angles: Array) -> Array:
        return np.asarray(np.linalg.norm(angles - self.q[self.channels], axis=-1))

    def configurations(self, angles: Array) -> Array:
        """Whole configurations (n, size) with the arm at `angles`."""
        q = np.tile(self.q, (len(angles), 1))
        q[:, self.channels] = angles
        return q


def pose_error(poses: Array, targets: Array) -> Array:
    """The shift and the rotation vector (n, 6), in the world, that take poses to their targets."""
    turn = targets[..., :3, :3] @ poses[:, :3, :3].swapaxes(1, 2)
    axis = (turn[:, [2, 0, 1], [1, 2, 0]] - turn[:, [1, 2, 0], [2, 0, 1]]) / 2
    axis[:, 0] += 1e-12  # a half turn has no axis here; any will do to leave it
    sine = np.linalg.norm(axis, axis=1)
    angle = np.arctan2(sine, (np.einsum("nii->n", turn) - 1) / 2)
    shift = targets[..., :3, 3] - poses[:, :3, 3]
    return np.concatenate([shift, axis * (angle / np.maximum(sine, 1e-15))[:, None]], axis=1)


def arrived(misses: Array) -> NDArray[np.bool_]:
    return np.asarray((misses < TOLERANCE).all(axis=-1))


def solutions(
    kinematics: Kinematics, arm: Arm, target: Array, q: ArrayLike, rounds: int = 4
) -> list[Solution]:
    """Configurations that put the tool at `target` (4, 4), nearest to `q` first, or else the least miss.

    Each round tries more random starts, until one of them arrives. Only the arm's own joints move.
    """
    chain, random = Chain(kinematics, arm, q), np.random.default_rng(0)
    here = np.clip(chain.q[chain.channels], chain.lower, chain.upper)
    low, high = np.maximum(chain.lower, here - 2 * np.pi), np.minimum(chain.upper, here + 2 * np.pi)
    for attempt in range(rounds):
        starts = random.uniform(low, high, (32 * 2**attempt, len(here)))
        starts[:8] = here + (starts[:8] - here) * np.linspace(0, 0.5, 8)[:, None]
        angles, misses = chain.descend(starts, target, 20 + 20 * attempt, len(starts) * 3 // 4)
        if arrived(misses).any():
            break
    reached = bool(arrived(misses).any())
    angles = chain.unwind(angles[arrived(misses) if reached else [np.argmin(misses @ (1, LEVER))]])
    if reached and len(here) > 6:
        angles = chain.relax(angles[np.argsort(chain.distance(angles))[:8]], target)
    angles = angles[np.argsort(chain.distance(angles))]
    angles = angles[np.r_[True, np.abs(np.diff(angles, axis=0)).max(axis=1) > 0.05]]
    tools = chain.forward(angles)[0]
    shifts, turns = np.linalg.norm(tools[:, :3, 3] - target[:3, 3], axis=1), angle_between(tools, target)
    found = zip(chain.configurations(angles), shifts.tolist(), turns.tolist(), strict=True)
    return [Solution(each, reached, shift, turn) for each, shift, turn in found]


def solve(kinematics: Kinematics, arm: Arm, target: Array, q: ArrayLike) -> Solution:
    """The configuration nearest to `q` that puts the arm's tool at `target` (4, 4), in the world."""
    return solutions(kinematics, arm, target, q)[0]


def solve_each(
    kinematics: Kinematics, arm: Arm, targets: Array, q: ArrayLike, starts: int = 6
) -> tuple[NDArray[np.intp], Array]:
    """A quick try at many targets (n, 4, 4): the distinct configurations found, and the target of each."""
    chain = Chain(kinematics, arm, q)
    here = np.clip(chain.q[chain.channels], chain.lower, chain.upper)
    low, high = np.maximum(chain.lower, here - np.pi), np.minimum(chain.upper, here + np.pi)
    which = np.arange(len(targets)).repeat(starts)
    spread = np.tile(np.linspace(0, 1, starts), len(targets))[:, None]
    angles = here + spread * (np.random.default_rng(0).uniform(low, high, (len(which), len(here))) - here)
    angles, misses = chain.descend(angles, targets[which], 24, len(which) * 9 // 10)
    which, angles = which[arrived(misses)], chain.unwind(angles[arrived(misses)])
    distinct = np.unique(np.column_stack([which, np.round(angles / 0.2)]), axis=0, return_index=True)[1]
    return which[distinct], chain.configurations(angles[distinct])


def attainable(kinematics: Kinematics, arm: Arm, target: Array, q: ArrayLike) -> Array:
    """The target, turned as little as an arm of fewer than six joints needs to take it there."""
    if len(arm.joints) >= 6:
        return target
    rows, whole = line(kinematics, arm, target, q, tilt=np.inf)
    return transform(target[:3, 3], kinematics.tool_pose(rows[-1], arm)[:3, :3]) if whole else target


def follow(kinematics: Kinematics, arm: Arm, targets: Array, q: ArrayLike, tilt: float = TILT) -> Array:
    """Configurations that take the tool from `q` through closely spaced `targets` (n, 4, 4).

    It ends early, with fewer than n rows, where a target is out of reach or a joint would have to jump.
    An arm of fewer than six joints may lean by `tilt` from the approach on the way.
    """
    chain = Chain(kinematics, arm, q)
    rows, short = [chain.q[chain.channels]], len(arm.joints) < 6
    for target in targets:
        angles, misses = chain.descend(rows[-1][None], target, 5 if short else 12, 1)
        if short and misses[0, 1] * 10 < tilt:
            misses[0, 1] = 0
        if not arrived(misses)[0] or np.abs(angles[0] - rows[-1]).max() > JUMP:
            break
        rows.append(angles[0])
    return chain.configurations(np.array(rows))[1:]


def line(
    kinematics: Kinematics, arm: Arm, target: Array, q: ArrayLike, tilt: float = TILT
) -> tuple[Array, bool]:
    """Configurations along the tool's straight line from `q` to `target`, and whether they get there."""
    start = kinematics.tool_pose(q, arm)
    count = line_steps(start, target)
    rows = follow(kinematics, arm, interpolate(start, target, np.arange(1, count + 1) / count), q, tilt)
    return rows, len(rows) == count


def line_steps(start: Array, end: Array) -> int:
    """Into how many steps a line between two poses is cut."""
    length, turn = float(np.linalg.norm(end[:3, 3] - start[:3, 3])), float(angle_between(start, end))
    return int(min(max(length / LINE_STEP, turn / TURN_STEP), 500)) + 1


def flips(kinematics: Kinematics, arm: Arm, start: Array, end: Array) -> bool:
    """Whether the arm folds over to another posture: two joints past the first each turn by over 2 rad."""
    return int((np.abs(end - start)[kinematics.body.space.indices(arm.joints[1:])] > 2).sum()) >= 2

"""The efforts that a body's own weight and inertia take. Everything is in the frame of its base."""

import numpy as np
from attrs import frozen

from pyrua.motion.balance import GRAVITY
from pyrua.motion.kinematics import ORIGIN, Kinematics
from pyrua.motion.transforms import Array, skew, to_matrix
from pyrua.specs import Body

TOOL_RADIUS = 0.1  # metres from a tool centre at which a hand, or what it holds, may be touched
NEXT, LAST = np.array([[1, 2, 0], [2, 0, 1]])
SKEW_PART = np.reshape([skew(axis) / 2 for axis in np.eye(3)], (3, 9)).T  # from a small turn to its vector


def cross(a: Array, b: Array) -> Array:
    """`np.cross`, at a third of its cost on small arrays."""
    return np.asarray(a.take(NEXT, -1) * b.take(LAST, -1) - a.take(LAST, -1) * b.take(NEXT, -1))


@frozen(eq=False)
class Posture:
    """A configuration's masses and Jacobians.

    Attributes:
        frames: The pose (points, 4, 4) of each link's centre of mass, and then of each tool.
        jacobians: (points, 6, joints), with linear rows and then angular ones.
        gravity: The efforts (joints,) that hold the body still.
    """

    frames: Array
    jacobians: Array
    gravity: Array


class Dynamics:
    """For the `joints` of the torso and the arms. `tools` indexes the arms' tools among the points."""

    def __init__(self, body: Body) -> None:
        self._kinematics = kinematics = Kinematics(body)
        self.joints = [*body.torso, *(name for arm in body.arms for name in arm.joints)]
        self.joints = list(dict.fromkeys(self.joints))
        heavy = [index for index, link in enumerate(body.links) if link.mass]
        self._links = np.array(heavy + [kinematics.links[arm.tool_link] for arm in body.arms], int)
        self.tools = slice(len(heavy), None)
        offsets = [body.links[index].center_of_mass for index in heavy] + [arm.tool for arm in body.arms]
        self._offsets = np.array([to_matrix(pose) for pose in offsets])
        self._masses = np.zeros(len(self._links))
        self._masses[: len(heavy)] = [body.links[index].mass for index in heavy]
        self._inertias = np.zeros((len(self._links), 3))
        self._inertias[: len(heavy)] = np.reshape([body.links[index].inertia for index in heavy], (-1, 3))

        drives = {name: (name, 1.0) for name in self.joints}
        drives |= {name: (m.joint, m.multiplier) for name, m in body.followers.items() if m.joint in drives}
        moving = [joint for joint in body.joints if joint.name in drives]
        self._children = np.array([kinematics.links[joint.child] for joint in moving], int)
        self._axes = np.array([joint.axis for joint in moving]).reshape(-1, 3, 1)
        self._slides = [index for index, joint in enumerate(moving) if joint.kind == "prismatic"]
        self._gears = np.zeros((len(self._links), len(moving), len(self.joints)))
        for index, joint in enumerate(moving):
            name, ratio = drives[joint.name]
            carried = np.isin(self._links, kinematics.carried_by(joint.name))
            self._gears[carried, index, self.joints.index(name)] = ratio
        self.carried = np.asarray(self._gears.any(axis=1))  # (points, joints)

    def link_poses(self, configurations: Array) -> Array:
        """(n, links, 4, 4), for configurations (n, size)."""
        return self._kinematics.place_links(self._kinematics.joint_values(configurations), ORIGIN)

    def frames(self, link_poses: Array) -> Array:
        return np.asarray(link_poses.take(self._links, -3) @ self._offsets)

    def posture(self, link_poses: Array, frames: Array) -> Posture:
        children = link_poses.take(self._children, 0)
        axes = (children[:, :3, :3] @ self._axes)[..., 0]
        twists = np.empty((len(frames), len(axes), 6))
        twists[..., :3] = cross(axes, frames[:, None, :3, 3] - children[:, :3, 3])
        twists[..., 3:] = axes
        for slide in self._slides:
            twists[:, slide] = *axes[slide], 0, 0, 0
        jacobians = twists.transpose(0, 2, 1) @ self._gears
        return Posture(frames, jacobians, GRAVITY * self._masses @ jacobians[:, 2])

    def velocities(self, before: Array, now: Array, base_twist: Array | None, seconds: float) -> Array:
        """The twists (n, points, 6) that take frames (n, points, 4, 4) from `before` to `now`."""
        twists = np.empty((*now.shape[:2], 6))
        twists[..., :3] = now[..., :3, 3] - before[..., :3, 3]
        turn = now[..., :3, :3] @ before[..., :3, :3].swapaxes(-1, -2)
        twists[..., 3:] = turn.reshape(*turn.shape[:2], 9) @ SKEW_PART
        twists /= seconds
        if base_twist is not None and base_twist.any():
            forward, left, yaw_rate = base_twist.T[..., None]
            twists[..., 0] += forward - yaw_rate * now[..., 1, 3]
            twists[..., 1] += left + yaw_rate * now[..., 0, 3]
            twists[..., 5] += yaw_rate
        return twists

    def inertial(self, posture: Posture, accelerations: Array) -> tuple[Array, Array]:
        """The efforts that accelerations (n, points, 6) take, without gyroscopic terms.

        Returns the sum over the links (n, joints), and the sum of their sizes.
        """
        turns = posture.frames[:, :3, :3]
        inertias = (turns * self._inertias[:, None]) @ turns.swapaxes(1, 2)
        wrenches = accelerations * self._masses[:, None]
        wrenches[..., 3:] = (inertias @ accelerations[..., 3:, None])[..., 0]
        efforts = wrenches.swapaxes(0, 1) @ posture.jacobians
        return efforts.sum(axis=0), np.abs(efforts).sum(axis=0)

    def levers(self, posture: Posture) -> Array:
        """The most effort (joints,) that one newton, anywhere on what a joint carries, can take."""
        squares = np.square(posture.jacobians)
        linear = np.sqrt(squares[:, :3].sum(axis=1).max(axis=0))
        return np.asarray(linear + TOOL_RADIUS * np.sqrt(squares[:, 3:].sum(axis=1).max(axis=0)))

"""Questions about a URDF's tree, for a robot that has no channels yet."""

from collections.abc import Iterable, Mapping

import numpy as np

from pyrua.body.urdf import Urdf
from pyrua.motion.kinematics import joint_poses, joint_terms
from pyrua.motion.transforms import Array
from pyrua.specs import Joint

Poses = dict[str, Array]


class Tree:
    """`paths` are the moving joints from the root to each link, and `rest` the links' poses at rest."""

    def __init__(self, urdf: Urdf) -> None:
        self.urdf = urdf
        self.root = urdf.links[0].name
        self.moving = {joint.name: joint for joint in urdf.joints if joint.kind != "fixed"}
        self.paths: dict[str, tuple[str, ...]] = {self.root: ()}
        for joint in urdf.joints:
            self.paths[joint.child] = self.paths[joint.parent] + (joint.name,) * (joint.kind != "fixed")
        self._terms = np.array([joint_terms(joint) for joint in urdf.joints])
        self.rest = self.poses({})
        self.span = max(float(np.ptp([pose[:3, 3] for pose in self.rest.values()], axis=0).max()), 0.1)

    def poses(self, positions: Mapping[str, float]) -> Poses:
        """Every link in the root's frame. Joints left out follow their leader, or rest."""
        values = {name: rest(joint) for name, joint in self.moving.items()} | dict(positions)
        for name, joint in self.moving.items():
            if joint.mimic and name not in positions:
                values[name] = joint.mimic.multiplier * values[joint.mimic.joint] + joint.mimic.offset
        row = np.array([[values.get(joint.name, 0.0) for joint in self.urdf.joints]])
        poses = {self.root: np.eye(4)}
        for joint, local in zip(self.urdf.joints, joint_poses(self._terms, row)[:, 0], strict=True):
            poses[joint.child] = poses[joint.parent] @ local
        return poses

    def path(self, joint: str) -> tuple[str, ...]:
        """The moving joints from the root up to and with this one."""
        return self.paths[self.moving[joint].child]

    def independent(self, joints: Iterable[str]) -> list[str]:
        return [name for name in joints if not self.moving[name].mimic]

    def after(self, joint: str) -> list[str]:
        """The moving joints that a joint carries."""
        return [name for name in self.moving if joint in self.path(name)[:-1]]

    def carried(self, joint: str) -> list[str]:
        return [link for link, path in self.paths.items() if joint in path]

    def rigid(self, joint: str) -> list[str]:
        """The links that are fixed to a joint's child, that one first."""
        return [link for link, path in self.paths.items() if path[-1:] == (joint,)]

    def pivot(self, joint: str) -> Array:
        return self.rest[self.moving[joint].child][:3, 3]

    def axis(self, joint: str) -> Array:
        return np.asarray(self.rest[self.moving[joint].child][:3, :3] @ self.moving[joint].axis)


def rest(joint: Joint) -> float:
    """The position nearest to 0 that the limits allow."""
    if joint.lower is None or joint.upper is None:
        return 0.0
    return min(max(0.0, joint.lower), joint.upper)

"""Forward kinematics.

A configuration `q` has one position per channel, like `Observation.positions`: hands by their opening,
a base by its x, y and yaw. Leading axes are batches.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyrua.motion.transforms import Array, planar, skew, to_matrix
from pyrua.specs import Arm, Body, Hand, Joint, Mimic

ORIGIN = np.eye(4)


def joint_terms(joint: Joint) -> Array:
    """Matrices (4, 4, 4) whose sum, weighted by 1, sin q, 1 - cos q and q, places the child in the parent."""
    terms = np.zeros((4, 4, 4))
    terms[0] = np.eye(4)
    if joint.kind == "revolute":
        terms[1, :3, :3] = skew(joint.axis)
        terms[2] = terms[1] @ terms[1]
    elif joint.kind == "prismatic":
        terms[3, :3, 3] = joint.axis
    return to_matrix(joint.origin) @ terms


def joint_poses(terms: Array, values: Array) -> Array:
    """Each joint's child in its parent (joints, n, 4, 4), for positions (n, joints)."""
    v = values.T
    weights = np.ones((*v.shape, 4))
    weights[..., 1], weights[..., 2], weights[..., 3] = np.sin(v), 1 - np.cos(v), v
    return (weights @ terms.reshape(-1, 4, 16)).reshape(*v.shape, 4, 4)


class Kinematics:
    """A body's link poses. `lower` and `upper` bound a configuration; `links` gives a link's index."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.followers = body.followers
        self.links = {link.name: index for index, link in enumerate(body.links)}
        self.parents = [self.links[joint.parent] for joint in body.joints]
        self.terms = np.array([joint_terms(joint) for joint in body.joints])
        self.lower, self.upper = np.full((2, body.space.size), [[-np.inf], [np.inf]])
        for index, channel in enumerate(body.space.channels):
            if channel.kind == "position" and channel.min is not None and channel.max is not None:
                self.lower[index], self.upper[index] = channel.min, channel.max
        for hand in self.hands:
            fingers = body.space.indices(hand.channels)
            self.lower[fingers], self.upper[fingers] = np.array(hand.openings)[[0, -1]] / len(fingers)
        # Each joint is geared to one channel. In a hand that gives an opening, which a table turns into it.
        drives = {name: Mimic(name) for name in body.space.names} | self.followers
        self._linkages, names = [], [joint.name for joint in body.joints]
        for hand in self.hands:
            for index, (name, table) in enumerate(hand.joints.items()):
                drives[name] = Mimic(hand.channels[index % len(hand.channels)], len(hand.channels))
                self._linkages.append((names.index(name), np.array(hand.openings), np.array(table)))
        geared = [drives.get(name, Mimic(body.space.names[0], 0.0)) for name in names]
        self._drivers = np.array(body.space.indices([each.joint for each in geared]), int)
        self._gears, self._offsets = np.reshape(
            [(each.multiplier, each.offset) for each in geared], (-1, 2)
        ).T

    @property
    def hands(self) -> list[Hand]:
        return [arm.hand for arm in self.body.arms if arm.hand]

    def joint_values(self, q: ArrayLike) -> Array:
        """The position of every joint of the URDF (..., joints)."""
        q = np.asarray(q, float)
        values = q.take(self._drivers, axis=-1) * self._gears + self._offsets
        for index, openings, table in self._linkages:
            values[..., index] = np.interp(values[..., index], openings, table)
        return np.asarray(values)

    def base_pose(self, q: ArrayLike) -> Array:
        """The root link in the world (..., 4, 4)."""
        if self.body.base is None:
            return np.broadcast_to(np.eye(4), (*np.shape(q)[:-1], 4, 4))
        return planar(np.asarray(q, float)[..., self.body.space.indices(self.body.base.channels)])

    def link_poses(self, q: ArrayLike) -> Array:
        """Every link in the world (..., links, 4, 4)."""
        batch = np.asarray(q, float).reshape(-1, self.body.space.size)
        poses = self.place_links(
            self.joint_values(batch), self.base_pose(batch) if self.body.base else ORIGIN
        )
        return poses.reshape(*np.shape(q)[:-1], len(self.links), 4, 4)

    def place_links(self, joint_values: Array, root: Array) -> Array:
        """Every link (n, links, 4, 4), from the position of every joint (n, joints) and the root's pose."""
        poses = np.empty((len(self.links), len(joint_values), 4, 4))
        poses[0] = root
        for index, local in enumerate(joint_poses(self.terms, joint_values)):
            np.matmul(poses[self.parents[index]], local, out=poses[index + 1])
        return poses.swapaxes(0, 1)

    def tool_pose(self, q: ArrayLike, arm: Arm) -> Array:
        """An arm's tool frame in the world (..., 4, 4)."""
        return self.link_poses(q)[..., self.links[arm.tool_link], :, :] @ to_matrix(arm.tool)

    def tool_centres(self, q: Array) -> Array:
        """Each arm's tool centre (n, arms, 3), in the frame of the base. Far quicker than `tool_pose`."""
        if not self.body.arms:
            return np.empty((len(q), 0, 3))
        joints, slides, steps, points = self._tool_chains
        angles = self.joint_values(q).T[joints]
        weights = np.ones((*joints.shape, 3, 1, len(q)))
        weights[:, :, 1, 0] = np.where(slides, angles, np.sin(angles))
        weights[:, :, 2, 0] = 1 - np.cos(angles)
        for weight, step in zip(weights, steps, strict=True):
            points = step @ (weight * points[:, None]).reshape(len(step), 12, len(q))
        return points[:, :3].transpose(2, 0, 1)

    @cached_property
    def _tool_chains(self) -> tuple[NDArray[np.intp], NDArray[np.bool_], Array, Array]:
        """From the tools to the root: the moving joints (depth, arms), which of them slide, and their terms
        side by side (depth, arms, 4, 12) with the fixed joints folded in. Last come the tool centres
        (arms, 4, 1), each in its first joint's child. A shorter chain ends in steps that do nothing.
        """
        chains = [self._tool_chain(arm) for arm in self.body.arms]
        depth = max(len(own) for own, _ in chains)
        joints = np.zeros((depth, len(chains)), np.intp)
        steps = np.tile(np.eye(4, 12), (depth, len(chains), 1, 1))
        tools = np.empty((len(chains), 4, 1))
        for arm, (own, (tool, *terms)) in enumerate(chains):
            joints[: len(own), arm] = own
            steps[: len(own), arm] = terms
            tools[arm] = tool
        slides = np.array([joint.kind == "prismatic" for joint in self.body.joints], bool)
        return joints, slides[joints, None], steps, tools

    def _tool_chain(self, arm: Arm) -> tuple[list[int], list[Array]]:
        joints: list[int] = []
        steps = [np.array([[*arm.tool.position, 1.0]]).T]
        link = self.links[arm.tool_link]
        while link:
            fixed, sine, versine, slide = self.terms[link - 1]
            if self.body.joints[link - 1].kind == "fixed":
                steps[-1] = fixed @ steps[-1]
            else:
                joints.append(link - 1)
                steps.append(np.hstack([fixed, sine + slide, versine]))
            link = self.parents[link - 1]
        return joints, steps

    def opening(self, q: ArrayLike, hand: Hand) -> float:
        """The distance between a hand's fingers."""
        return float(np.asarray(q)[self.body.space.indices(hand.channels)].sum())

    def with_values(self, q: ArrayLike, values: Mapping[str, float]) -> Array:
        """A copy of a configuration with some channels changed."""
        changed = np.array(q, float)
        changed[..., self.body.space.indices(list(values))] = list(values.values())
        return changed

    def with_opening(self, q: ArrayLike, hand: Hand, opening: float) -> Array:
        return self.with_values(q, dict.fromkeys(hand.channels, opening / len(hand.channels)))

    def carried_by(self, joint: str) -> list[int]:
        """The links that move when a joint does."""
        carried: list[int] = []
        for index, each in enumerate(self.body.joints):
            if each.name == joint or self.parents[index] in carried:
                carried.append(index + 1)
        return carried

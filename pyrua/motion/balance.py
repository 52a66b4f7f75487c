"""How near a mobile robot is to tipping: its centre of mass and zero-moment point over its footprint.

Links are point masses. Every figure is for the worst loading: each hand is empty or holds the payload.
"""

import itertools

import numpy as np
from attrs import frozen

from pyrua.motion.kinematics import ORIGIN, Kinematics
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import Array, unit
from pyrua.specs import Body, Cell

GRAVITY = 9.81
MARGIN = 0.02  # metres that the centre of mass stays inside the footprint; the zero-moment point, half that
PAYLOAD_SHARE = 0.02  # of the robot's mass, in each hand
FLOOR_GAPS = (0.005, 0.02, 0.05)  # a caster is often modelled a little above the wheels
LEAST_ROOM = 0.005  # a robot stands at home, so a footprint that leaves it less is not the true one
DOWNWARD = unit(np.array([(np.cos(a), np.sin(a), -100) for a in np.pi / 8 + np.arange(8) * np.pi / 4]))


@frozen(eq=False)
class Footprint:
    """A convex polygon, as the inward `normals` (edges, 2) and the `offsets` (edges,) of its edges."""

    normals: Array
    offsets: Array

    @classmethod
    def around(cls, points: Array) -> "Footprint":
        """The convex hull of points (n, 2)."""
        points = np.unique(points.round(4), axis=0)
        start, end = np.nonzero(~np.eye(len(points), dtype=bool))
        normals = unit((points[end] - points[start]) @ np.array([[0, 1], [-1, 0]]))
        offsets = (normals * points[start]).sum(axis=1)
        outer = (points @ normals.T - offsets > -1e-9).all(axis=0)
        return cls(normals[outer], offsets[outer])

    def room(self, points: Array) -> Array:
        """How far points (..., 2) are inside each edge (..., edges)."""
        return np.asarray(points @ self.normals.T - self.offsets)


@frozen(eq=False)
class Sway:
    """What a motion asks of the balance, for each of its rows.

    `room` is how far the centre of mass is inside the footprint, in metres. The others start at the third
    row, and are shares of the way that the zero-moment point may shift: `load` is what the motion takes,
    `turning` is the centripetal part of that, and `momentum` is what stopping within one period would take.
    """

    room: Array
    load: Array
    turning: Array
    momentum: Array


class Balance:
    """A mobile robot's masses over its footprint. `margin` is less than MARGIN on a very narrow one."""

    def __init__(self, kinematics: Kinematics, cell: Cell, footprint: Footprint) -> None:
        body = kinematics.body
        assert body.base
        self.kinematics = kinematics
        self.footprint = footprint
        self.payload = default_payload(body) if cell.payload is None else cell.payload
        self.margin = min(MARGIN, footprint.room(_home_centre(kinematics)).min() / 2)
        self._floor = cell.table_z
        self._base = body.space.indices(body.base.channels)

        links = [link for link in body.links if link.mass > 0]
        arms = [arm for arm in body.arms if arm.hand or arm.digits]
        carriers = [link.name for link in links] + [arm.tool_link for arm in arms]
        centres = [link.center_of_mass for link in links] + [arm.tool for arm in arms]
        loadings = itertools.product((0.0, self.payload), repeat=len(arms))
        masses = np.array([[*(link.mass for link in links), *held] for held in loadings])
        self._carriers = [kinematics.links[name] for name in carriers]
        self._centres = np.array([(*centre.position, 1.0) for centre in centres])[..., None]
        self._weights = masses / masses.sum(axis=1, keepdims=True)  # (loadings, masses)

    def room(self, q: Array) -> Array:
        """How far the centre of mass is inside the footprint (n,), in configurations (n, size)."""
        return np.asarray(self._rooms(self._points(q)).min(axis=(0, 2)))

    def sway(self, path: Array, period: float) -> Sway:
        """For a path (n, size) of one row a period, whose base columns are integrals of its velocities."""
        points = self._points(path)
        rooms = self._rooms(points)
        forward, left, turn = np.diff(path[:, self._base], axis=0).T / period
        velocity = np.diff(points) / period
        velocity[0] += forward - turn * points[1, :, 1:]
        velocity[1] += left + turn * points[0, :, 1:]

        at = points[..., 1:-1]
        allowed = np.maximum(rooms[:, 1:-1], self.margin) - self.margin / 2
        vx, vy, _ = velocity[..., 1:]
        turning = np.maximum(self._shift(at, np.array([-vy, vx, 0 * vx]) * turn[1:]), 0) / allowed
        speeding = np.maximum(self._shift(at, np.diff(velocity) / period), 0) / allowed
        momentum = np.abs(self._shift(at, velocity[..., 1:] / period)) / allowed
        shares = np.max([speeding + turning, turning, momentum], axis=(1, 3))
        return Sway(rooms.min(axis=(0, 2)), *shares)

    def _points(self, q: Array) -> Array:
        """The masses (3, masses, n) in the base's frame, with z from the floor."""
        poses = self.kinematics.place_links(self.kinematics.joint_values(q), ORIGIN).swapaxes(0, 1)
        points = poses[self._carriers].reshape(len(self._carriers), -1, 4) @ self._centres
        placed = np.ascontiguousarray(points.reshape(-1, len(q), 4)[..., :3].transpose(2, 0, 1))
        placed[2] -= self._floor
        return placed

    def _rooms(self, points: Array) -> Array:
        """From the centre of mass to each edge (loadings, n, edges)."""
        return self.footprint.room(np.moveaxis(self._weights @ points[:2], 0, -1))

    def _shift(self, points: Array, acceleration: Array) -> Array:
        """How far accelerations of the masses move the zero-moment point outward (loadings, n, edges)."""
        moments = self._weights @ (points[2] * acceleration[:2] - acceleration[2] * points[:2])
        lift = (self._weights @ acceleration[2])[..., None]
        edges = self.footprint.offsets + self.margin / 2
        return np.asarray((np.moveaxis(moments, 0, -1) @ self.footprint.normals.T + lift * edges) / GRAVITY)


def default_payload(body: Body) -> float:
    return PAYLOAD_SHARE * sum(link.mass for link in body.links)


def find_footprint(kinematics: Kinematics) -> Footprint | None:
    """What a mobile robot stands on. None if it has no base or no mass, or if nothing holds it up at home."""
    body = kinematics.body
    if body.base is None or not any(link.mass > 0 for link in body.links):
        return None
    if body.base.footprint:
        options = [np.array(body.base.footprint, float)]
    else:
        points = _lowest_points(kinematics)
        heights = points[:, 2] - points[:, 2].min(initial=np.inf)
        options = [points[heights <= gap, :2] for gap in FLOOR_GAPS]
    centre = _home_centre(kinematics)
    for footprint in map(Footprint.around, options):
        if len(footprint.offsets) >= 3 and footprint.room(centre).min() >= LEAST_ROOM:
            return footprint
    return None


def _home_poses(kinematics: Kinematics) -> Array:
    return np.asarray(kinematics.place_links(kinematics.joint_values([kinematics.body.home]), ORIGIN)[0])


def _home_centre(kinematics: Kinematics) -> Array:
    """The centre of mass (2,) at home, with empty hands."""
    links = kinematics.body.links
    centres = np.array([(*link.center_of_mass.position, 1.0) for link in links])
    points = np.einsum("lij,lj->li", _home_poses(kinematics), centres)
    return np.asarray(np.average(points[:, :2], axis=0, weights=[link.mass for link in links]))


def _lowest_points(kinematics: Kinematics) -> Array:
    """The underside (n, 3) of each link below the arms and the torso. A wheel is one point, below its hub."""
    body = kinematics.body
    poses = _home_poses(kinematics)
    limbs = [*body.torso, *(joint for arm in body.arms for joint in arm.joints)]
    lifted = {link for joint in limbs for link in kinematics.carried_by(joint)}
    wheels = {
        link
        for index, joint in enumerate(body.joints)
        if joint.kind == "revolute"
        and joint.lower is None
        and abs(poses[index + 1, 2, :3] @ joint.axis) < 0.5
        for link in kinematics.carried_by(joint.name)
    }
    found = [np.empty((0, 3))]
    for index, link in enumerate(body.links):
        if index in lifted or not link.shapes:
            continue
        solids = Solids.of(link.shapes).moved(poses[index])
        points = np.vstack(
            [solids[[i]].farthest(DOWNWARD @ pose[:3, :3])[0] for i, pose in enumerate(solids.pose)]
        )
        if index in wheels:
            points = np.array([(*solids.bounds().pose.position[:2], points[:, 2].min())])
        found.append(points)
    return np.vstack(found)

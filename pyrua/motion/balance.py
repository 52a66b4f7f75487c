"""How near a mobile robot is to tipping: its centre of mass and zero-moment point over its footprint.

Links are point masses. Every figure is for the worst loading: each hand is empty or holds the payload.
"""

import itertools

import numpy as np
from attrs import frozen

from pyrua.motion.kinematics import ORIGIN, Kinematics, joint_poses
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import Array, inverse, unit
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


class PointMasses:
    """A body as one mass for each set of links that move together, and then a point in each hand.

    Fingers count where they are at home. `centres` are in the frame of the joint that carries each.
    """

    def __init__(self, kinematics: Kinematics) -> None:
        body = kinematics.body
        self._kinematics = kinematics
        digits = {name for arm in body.arms for name in arm.digits}
        driven = {*body.space.names, *body.followers} - digits
        self._joints = [index for index, joint in enumerate(body.joints) if joint.name in driven]
        heads = [0, *(index + 1 for index in self._joints)]  # the first link of each group
        group = np.zeros(len(body.links), int)
        for link, parent in enumerate(kinematics.parents, 1):
            group[link] = heads.index(link) if link in heads else group[parent]
        home = _home_poses(kinematics)
        within = inverse(home[heads][group]) @ home
        parents = [kinematics.parents[index] for index in self._joints]
        self._parents = group[parents].tolist()
        self._terms = within[parents][:, None] @ kinematics.terms[self._joints]

        moments = np.zeros((len(heads), 4))
        for link, part in enumerate(body.links):
            moments[group[link]] += part.mass * within[link] @ (*part.center_of_mass.position, 1.0)
        heavy = np.flatnonzero(moments[:, 3])
        tools = [(kinematics.links[arm.tool_link], arm.tool) for arm in body.arms if arm.hand or arm.digits]
        held = [within[link] @ (*tool.position, 1.0) for link, tool in tools]
        self.masses = moments[heavy, 3]
        self.centres = np.array([*(moments[heavy] / moments[heavy, 3:]), *held])
        self._groups = [*heavy, *(group[link] for link, _ in tools)]

    def points(self, q: Array) -> Array:
        """Every point (3, points, n) in the base's frame, for configurations (n, size)."""
        poses = np.empty((len(self._joints) + 1, len(q), 4, 4))
        poses[0] = ORIGIN
        values = self._kinematics.joint_values(q)[:, self._joints]
        for index, local in enumerate(joint_poses(self._terms, values) if self._joints else ()):
            np.matmul(poses[self._parents[index]], local, out=poses[index + 1])
        points = poses.reshape(len(poses), -1, 4)[self._groups] @ self.centres[..., None]
        return np.ascontiguousarray(points.reshape(-1, len(q), 4)[..., :3].transpose(2, 0, 1))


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
        self._masses = PointMasses(kinematics)
        hands = len(self._masses.centres) - len(self._masses.masses)
        loadings = itertools.product((0.0, self.payload), repeat=hands)
        masses = np.array([[*self._masses.masses, *held] for held in loadings])
        self._weights = masses / masses.sum(axis=1, keepdims=True)  # (loadings, masses)

    def room(self, q: Array) -> Array:
        """How far the centre of mass is inside the footprint (n,), in configurations (n, size)."""
        return np.asarray(self._rooms(self._points(q)).min(axis=(0, 1)))

    def sway(self, path: Array, period: float) -> Sway:
        """For a path (n, size) of one row a period, whose base columns are integrals of its velocities."""
        points = self._points(path)
        rooms = self._rooms(points)
        steps = path[1:] - path[:-1]
        forward, left, turn = steps[:, self._base].T / period
        velocity = (points[..., 1:] - points[..., :-1]) / period
        velocity[0] += forward - turn * points[1, :, 1:]
        velocity[1] += left + turn * points[0, :, 1:]

        # The accelerations of changing speed, of turning, and of stopping within one period.
        accelerations = np.zeros((3, *velocity[..., 1:].shape))
        accelerations[0] = (velocity[..., 1:] - velocity[..., :-1]) / period
        accelerations[1, 0] = -turn[1:] * velocity[1, :, 1:]
        accelerations[1, 1] = turn[1:] * velocity[0, :, 1:]
        accelerations[2] = velocity[..., 1:] / period
        allowed = np.maximum(rooms[..., 1:-1], self.margin) - self.margin / 2
        shares = self._shifts(points[..., 1:-1], accelerations) / allowed
        shares[:2] = np.maximum(shares[:2], 0)
        shares[0] += shares[1]
        return Sway(rooms.min(axis=(0, 1)), *np.abs(shares).max(axis=(1, 2)))

    def _points(self, q: Array) -> Array:
        """The masses (3, masses, n) in the base's frame, with z from the floor."""
        points = self._masses.points(q)
        points[2] -= self._floor
        return points

    def _rooms(self, points: Array) -> Array:
        """From the centre of mass to each edge (loadings, edges, n)."""
        centres = (self._weights @ points[:2]).swapaxes(0, 1)
        return np.asarray(self.footprint.normals @ centres - self.footprint.offsets[:, None])

    def _shifts(self, points: Array, accelerations: Array) -> Array:
        """How far accelerations (k, 3, masses, n) push the zero-moment point out (k, loadings, edges, n)."""
        level = accelerations[:, :2]
        upward = accelerations[:, 2:]
        moments = (self._weights @ (points[2] * level - upward * points[:2])).swapaxes(1, 2)
        lift = (self._weights @ upward).swapaxes(1, 2)
        edges = self.footprint.offsets[:, None] + self.margin / 2
        return np.asarray((self.footprint.normals @ moments + lift * edges) / GRAVITY)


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

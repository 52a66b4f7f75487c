"""The physics engine, and two of its stock queries as baselines for `pyrua bench`.

No other module imports PyBullet, and none of its types leave this one.
"""

import math
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from pyrua.body.render import Part
from pyrua.motion.transforms import Array, apply, inverse, to_pose
from pyrua.sim.model import Segment, item_segments, write_urdf
from pyrua.sim.scene import Item
from pyrua.specs import Camera, Pose, Quat


@contextmanager
def _silence() -> Iterator[None]:
    """PyBullet greets on stderr, from C."""
    sys.stderr.flush()
    saved = os.dup(2)
    with Path(os.devnull).open("w") as null:
        os.dup2(null.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


with _silence():
    import pybullet as pb

STEP = 0.004
# The solver stops sooner, unless a hand squeezes something light. With 50 iterations that sinks in by 3 mm.
ITERATIONS = 200
RECOVERY = 0.4  # the share of an overlap that is undone in a step
ROBOT_FRICTION = 1.5  # the engine multiplies the coefficients of two surfaces
CONTACT_DAMPING = 20.0
STALE = 0.1  # radians by which an item turns before its contacts are found anew
FIXED, FREE, ROBOT = 1, 2, 4  # collision groups


class ContactPoint(NamedTuple):
    """An item presses on another, or on the robot's `segment`, with `force` (N)."""

    other: str | None
    segment: str | None
    force: float


class Engine:
    """One world with one robot. Arrays have a value for each of `joints`; items go by name.

    A period is several steps. PyBullet converts between force and impulse over the period, though it
    solves step by step, so forces are divided by their number on the way in and multiplied on the way out.
    """

    def __init__(self, robot: list[Segment], positions: Mapping[str, float], period: float) -> None:
        self._id, self._steps = pb.connect(pb.DIRECT), max(round(period / STEP), 1)
        pb.setGravity(0, 0, -9.81, physicsClientId=self._id)
        pb.setPhysicsEngineParameter(
            fixedTimeStep=period,
            numSubSteps=self._steps,
            numSolverIterations=ITERATIONS,
            minimumSolverIslandSize=1,
            deterministicOverlappingPairs=1,
            enableFileCaching=0,
            contactSlop=0.0,
            contactERP=RECOVERY,
            erp=RECOVERY,
            physicsClientId=self._id,
        )
        self._robot = self._load(robot, Pose(), fixed=True)
        self._links = list(range(len(robot) - 1))
        segments = _in_engine_order(robot, self._robot, self._id)
        self._segments = [segment.name for segment in segments] + [robot[0].name]
        self.joints = [segment.joint.name for segment in segments if segment.joint]
        self._items: dict[str, tuple[int, int]] = {}
        self._names: dict[int, str] = {}
        self._groups: dict[str, tuple[int, int]] = {}
        self._turns: dict[str, Quat] = {}
        self._joins: dict[tuple[str, str], int] = {}
        self._filter(self._robot, -1, FIXED, FREE)
        for link, joint in enumerate(self.joints):
            pb.resetJointState(self._robot, link, positions[joint], physicsClientId=self._id)
            self._filter(self._robot, link, ROBOT, FIXED | FREE)
            self._change(self._robot, link, lateralFriction=ROBOT_FRICTION, frictionAnchor=1)
        self._change(self._robot, -1, linearDamping=0, angularDamping=0)
        self._weigh([positions[joint] for joint in self.joints])

    def _load(self, segments: list[Segment], pose: Pose, fixed: bool) -> int:
        flags = pb.URDF_USE_INERTIA_FROM_FILE | pb.URDF_USE_IMPLICIT_CYLINDER | pb.URDF_IGNORE_VISUAL_SHAPES
        rigid = len(segments) == 1  # such a body costs less, and nothing while it lies alone and still
        flags |= pb.URDF_ENABLE_SLEEPING if rigid else 0
        with TemporaryDirectory() as folder:
            path = str(write_urdf(segments, Path(folder)))
            return int(
                pb.loadURDF(
                    path,
                    pose.position,
                    pose.quat_xyzw,
                    useMaximalCoordinates=rigid,
                    useFixedBase=fixed,
                    flags=flags,
                    physicsClientId=self._id,
                )
            )

    def _filter(self, body: int, link: int, group: int, meets: int) -> None:
        pb.setCollisionFilterGroupMask(body, link, group, meets, physicsClientId=self._id)

    def _change(self, body: int, link: int, **settings: float) -> None:
        pb.changeDynamics(body, link, **settings, physicsClientId=self._id)

    def add(self, item: Item) -> None:
        """Adds an item. Those that are fixed or mounted pass through each other."""
        fixed = item.mass == 0 or item.mount is not None
        body, link = self._load(item_segments(item), item.pose, fixed), 0 if item.mount else -1
        self._items[item.name], self._names[body] = (body, link), item.name
        self._groups[item.name] = (FIXED, FREE | ROBOT) if fixed else (FREE, FIXED | FREE | ROBOT)
        self._filter(body, link, *self._groups[item.name])
        if item.mass:
            self._turns[item.name] = item.pose.quat_xyzw
        self._change(body, link, lateralFriction=item.friction)
        if item.stiffness:
            self._change(body, link, contactStiffness=item.stiffness, contactDamping=CONTACT_DAMPING)
        if item.mount:
            pb.setJointMotorControl2(
                body,
                link,
                pb.VELOCITY_CONTROL,
                force=item.mount.friction / self._steps,
                physicsClientId=self._id,
            )

    def pass_through(self, item: str, segment: str) -> None:
        """Lets a segment of the robot ignore an item, as a base or a leg does the floor."""
        body, link = self._items[item]
        index = self._segments.index(segment)
        pb.setCollisionFilterPair(self._robot, body, index, link, 0, physicsClientId=self._id)

    def couple(self, follower: str, driver: str, ratio: float, offset: float) -> None:
        """Gears two of the robot's joints together: follower = ratio * driver + offset."""
        a, b, zero = self.joints.index(follower), self.joints.index(driver), (0, 0, 0)
        gear = pb.createConstraint(
            self._robot, a, self._robot, b, pb.JOINT_GEAR, (1, 0, 0), zero, zero, physicsClientId=self._id
        )
        pb.changeConstraint(
            gear,
            gearRatio=-ratio,
            relativePositionTarget=offset,
            erp=1,
            maxForce=1e4,
            physicsClientId=self._id,
        )

    def join(self, upper: str, lower: str, pose: Array) -> None:
        """Pulls one free item to `pose` (4, 4) in the frame of another, and keeps it there."""
        a, b, seat, zero = self._items[lower], self._items[upper], to_pose(pose), (0, 0, 0)
        pb.setCollisionFilterPair(a[0], b[0], a[1], b[1], 0, physicsClientId=self._id)
        if (upper, lower) in self._joins:
            pb.removeConstraint(self._joins[upper, lower], physicsClientId=self._id)
        self._joins[upper, lower] = pb.createConstraint(
            *a, *b, pb.JOINT_FIXED, zero, seat.position, zero, seat.quat_xyzw, physicsClientId=self._id
        )

    def step(self, positions: Array, velocities: Array, limits: Array) -> None:
        """Lets a period pass, in which each motor seeks its velocity with no more effort than its limit.

        On top of that it carries the robot's weight at `positions`, which leaves the solver little to do.
        """
        self._weigh(positions.tolist())
        pb.setJointMotorControlArray(
            self._robot, self._links, pb.TORQUE_CONTROL, forces=self._weight, physicsClientId=self._id
        )
        pb.setJointMotorControlArray(
            self._robot,
            self._links,
            pb.VELOCITY_CONTROL,
            targetVelocities=velocities.tolist(),
            forces=(limits / self._steps).tolist(),
            physicsClientId=self._id,
        )
        pb.stepSimulation(self._id)
        self._renew_contacts()

    def _renew_contacts(self) -> None:
        """A contact that does not slip keeps its first normal, which would glue a turned item to a hand.

        Setting an item's filter again drops its contacts.
        """
        for name, before in self._turns.items():
            now = self.pose(name).quat_xyzw
            if abs(sum(a * b for a, b in zip(before, now, strict=True))) < math.cos(STALE / 2):
                self._filter(*self._items[name], *self._groups[name])
                self._turns[name] = now

    def _weigh(self, positions: list[float]) -> None:
        rest = [0.0] * len(positions)
        self._weight = pb.calculateInverseDynamics(
            self._robot, positions, rest, rest, physicsClientId=self._id
        )

    def joint_states(self) -> tuple[Array, Array]:
        """The position of each joint, and the effort of its motor."""
        states = pb.getJointStates(self._robot, self._links, physicsClientId=self._id)
        return np.array([state[0] for state in states]), np.add(
            [state[3] * self._steps for state in states], self._weight
        )

    def pose(self, item: str) -> Pose:
        body, link = self._items[item]
        if link < 0:
            return Pose(*pb.getBasePositionAndOrientation(body, physicsClientId=self._id))
        return Pose(*pb.getLinkState(body, link, computeForwardKinematics=1, physicsClientId=self._id)[4:6])

    def travel(self, item: str) -> float:
        """How far an item is along its mount."""
        body, link = self._items[item]
        return 0.0 if link < 0 else float(pb.getJointState(body, link, physicsClientId=self._id)[0])

    def contacts(self, item: str) -> list[ContactPoint]:
        """The points at which something pressed on an item in the last step."""
        points = pb.getContactPoints(self._items[item][0], physicsClientId=self._id)
        return [
            ContactPoint(
                self._names.get(other),
                self._segments[link] if other == self._robot else None,
                force * self._steps,
            )
            for _, _, other, _, link, _, _, _, _, force, *_ in points
            if force > 0
        ]

    def close(self) -> None:
        pb.disconnect(physicsClientId=self._id)


class Probe:
    """PyBullet's collision query, of a robot against itself and "the table", but for the `ignored` pairs."""

    def __init__(self, robot: list[Segment], table_z: float, ignored: Iterable[tuple[str, str]]) -> None:
        self._id = pb.connect(pb.DIRECT)
        flags = pb.URDF_USE_SELF_COLLISION | pb.URDF_USE_IMPLICIT_CYLINDER | pb.URDF_IGNORE_VISUAL_SHAPES
        with TemporaryDirectory() as folder:
            path = str(write_urdf(robot, Path(folder)))
            self._robot = pb.loadURDF(path, useFixedBase=True, flags=flags, physicsClientId=self._id)
        slab = pb.createCollisionShape(pb.GEOM_BOX, halfExtents=(5, 5, 0.1), physicsClientId=self._id)
        table = pb.createMultiBody(0, slab, basePosition=(0, 0, table_z - 0.1), physicsClientId=self._id)
        self._links = list(range(len(robot) - 1))
        segments = _in_engine_order(robot, self._robot, self._id)
        self.joints = [segment.joint.name for segment in segments if segment.joint]
        parts = {"the table": (table, -1), robot[0].name: (self._robot, -1)}
        parts |= {segment.name: (self._robot, link) for link, segment in enumerate(segments)}
        for names in ignored:
            (first, a), (second, b) = (parts[name] for name in names)
            pb.setCollisionFilterPair(first, second, a, b, 0, physicsClientId=self._id)

    def collides(self, positions: Iterable[float]) -> bool:
        """Whether anything overlaps, with a position for each of `joints`."""
        values = [[position] for position in positions]
        pb.resetJointStatesMultiDof(self._robot, self._links, values, physicsClientId=self._id)
        pb.performCollisionDetection(physicsClientId=self._id)
        return any(point[8] < 0 for point in pb.getContactPoints(physicsClientId=self._id))

    def close(self) -> None:
        pb.disconnect(physicsClientId=self._id)


class StockRenderer:
    """PyBullet's own `getCameraImage`, with no GL, no shadows and no segmentation."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._id = pb.connect(pb.DIRECT)
        for part in parts:
            shape = pb.createVisualShape(
                pb.GEOM_MESH,
                vertices=apply(part.pose, part.vertices).tolist(),
                indices=part.faces.ravel().tolist(),
                rgbaColor=(*part.color, 1),
                physicsClientId=self._id,
            )
            pb.createMultiBody(baseVisualShapeIndex=shape, physicsClientId=self._id)

    def picture(self, camera: Camera, pose: Array) -> Array:
        """Draws colour and depth from `pose` (4, 4), and returns the colours (height, width, 4)."""
        width, height = camera.size
        field = np.degrees(2 * np.arctan(height / 2 / camera.focal[1]))
        _, _, colors, _, _ = pb.getCameraImage(
            width,
            height,
            (np.diag([1, -1, -1, 1]) @ inverse(pose)).T.ravel().tolist(),
            pb.computeProjectionMatrixFOV(field, width / height, 0.02, 20.0),
            flags=pb.ER_NO_SEGMENTATION_MASK,
            renderer=pb.ER_TINY_RENDERER,
            physicsClientId=self._id,
        )
        return np.reshape(colors, (height, width, 4))

    def close(self) -> None:
        pb.disconnect(physicsClientId=self._id)


def _in_engine_order(segments: list[Segment], body: int, client: int) -> list[Segment]:
    """All segments but the root, in the order of a loaded body's links."""
    links = range(len(segments) - 1)
    return [segments[int(pb.getJointInfo(body, link, physicsClientId=client)[1])] for link in links]

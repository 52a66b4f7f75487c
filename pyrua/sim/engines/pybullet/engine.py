"""A world in PyBullet, with the workarounds that its iterative solver needs."""

import math
from importlib.metadata import version

import numpy as np
from attrs import evolve

from pyrua.motion.transforms import Array, inverse, to_matrix, to_pose
from pyrua.sim.engines import base
from pyrua.sim.engines.base import ContactPoint, Overlap, RobotModel, Setpoints
from pyrua.sim.engines.pybullet.loading import load, pb
from pyrua.sim.model import Assembly, Segment, assemblies
from pyrua.sim.scene import Scene
from pyrua.specs import Mimic, Pose, Quat

STEP = 0.004
# The solver stops sooner, unless a hand squeezes something light. With 50 iterations that sinks in by 3 mm.
ITERATIONS = 200
RECOVERY = 0.4  # the share of an overlap that is undone in a step
SOFT_DAMPING = 20.0
STALE = 0.1  # radians by which an item turns before its contacts are found anew
FIXED, FREE, ROBOT = 1, 2, 4  # collision groups
# Inertia (kg m^2) and mass (kg) that the solver needs in order to converge.
ARM_ROTOR, HAND_ROTOR = 0.01, 1e-3
LEAST_MASS = {"revolute": 0.05, "prismatic": 0.3}
LIGHTEST = 0.03  # it cannot pass a grip's force through a lighter item, and fingers would sink in
PRELOAD = 0.05  # the share of its effort limit under which a servo does not yield
USUAL_FRICTION = 0.7
HULL_MARGIN = 0.001  # by which PyBullet grows a convex hull


class BulletEngine:
    """Each servo is a velocity motor that seeks its setpoint, with no more effort than its spring would have.

    A period is several steps. PyBullet converts between force and impulse over the period, though it
    solves step by step, so forces are divided by their number on the way in and multiplied on the way out.
    It multiplies the frictions of two surfaces, so the robot and what is fixed are given 1 at most.
    """

    version = version("pybullet")

    def __init__(self, robot: RobotModel, scene: Scene, period: float) -> None:
        self._id = pb.connect(pb.DIRECT)
        self._period = period
        self._steps = max(round(period / STEP), 1)
        pb.setGravity(0, 0, -base.GRAVITY, physicsClientId=self._id)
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
        self._owners: dict[tuple[int, int], tuple[str | None, str | None]] = {}
        self._items: dict[str, tuple[int, int]] = {}
        self._groups: dict[str, tuple[int, int]] = {}
        self._centers: dict[str, Array] = {}
        self._turns: dict[str, Quat] = {}
        self._joins: dict[tuple[str, str], int] = {}
        links = self._add_robot(robot)
        for assembly in assemblies(scene):
            self._add_assembly(assembly)
        if base.FLOOR in self._items:
            floor, _ = self._items[base.FLOOR]
            for name in sorted(robot.grounded):
                pb.setCollisionFilterPair(self._robot, floor, links[name], -1, 0, physicsClientId=self._id)

    def _add_robot(self, robot: RobotModel) -> dict[str, int]:
        segments = [_conditioned(segment, robot) for segment in robot.segments]
        self._robot, links = load(self._id, segments, Pose(), fixed=True)
        self._owners |= {(self._robot, link): (None, name) for name, link in links.items()}
        joints = {segment.joint.name: links[segment.name] for segment in segments if segment.joint}
        self._links = list(range(len(joints)))
        self._joints = [joints[name] for name in robot.joints]
        self._motors = [joints[name] for name in robot.servos]
        self._stiffness = np.array([servo.stiffness for servo in robot.servos.values()])
        self._strength = np.array([servo.limit for servo in robot.servos.values()])
        self._velocity = np.zeros(len(self._motors))
        self._filter(self._robot, -1, FIXED, FREE)
        self._change(self._robot, -1, linearDamping=0, angularDamping=0)
        for name, link in joints.items():
            pb.resetJointState(self._robot, link, robot.start[name], physicsClientId=self._id)
            pb.setJointMotorControl2(
                self._robot, link, pb.VELOCITY_CONTROL, force=0, physicsClientId=self._id
            )
            self._filter(self._robot, link, ROBOT, FIXED | FREE)
            self._change(self._robot, link, lateralFriction=1.0, frictionAnchor=1)
        for follower, gear in robot.gears.items():
            self._couple(joints[follower], joints[gear.joint], gear)
        self._read_joints()
        return links

    def _couple(self, follower: int, driver: int, gear: Mimic) -> None:
        zero = (0, 0, 0)
        ends = self._robot, follower, self._robot, driver
        constraint = pb.createConstraint(
            *ends, pb.JOINT_GEAR, (1, 0, 0), zero, zero, physicsClientId=self._id
        )
        pb.changeConstraint(
            constraint,
            gearRatio=-gear.multiplier,
            relativePositionTarget=gear.offset,
            erp=1,
            maxForce=1e4,
            physicsClientId=self._id,
        )

    def _add_assembly(self, assembly: Assembly) -> None:
        segments = [_weighted(segment) for segment in assembly.segments]
        body, links = load(self._id, segments, assembly.pose, fixed=not assembly.free)
        self._change(body, -1, linearDamping=0, angularDamping=0)
        for segment in segments:
            if (item := assembly.items.get(segment.name)) is None:
                continue
            link = links[item.name]
            self._items[item.name] = body, link
            self._owners[body, link] = item.name, None
            self._centers[item.name] = to_matrix(segment.inertial()[0])
            self._groups[item.name] = (FREE, FIXED | FREE | ROBOT) if assembly.free else (FIXED, FREE | ROBOT)
            self._filter(body, link, *self._groups[item.name])
            if item.mass:
                self._turns[item.name] = item.pose.quat_xyzw
                self._change(body, link, lateralFriction=item.friction, rollingFriction=base.ROLLING_FRICTION)
                self._change(body, link, spinningFriction=min(item.friction, 1) * base.SPINNING_FRICTION)
            else:
                self._change(body, link, lateralFriction=min(item.friction / USUAL_FRICTION, 1))
            if item.stiffness:
                self._change(body, link, contactStiffness=item.stiffness, contactDamping=SOFT_DAMPING)
            if item.mount:
                brake = item.mount.friction / self._steps
                pb.setJointMotorControl2(
                    body, link, pb.VELOCITY_CONTROL, force=brake, physicsClientId=self._id
                )

    def _filter(self, body: int, link: int, group: int, meets: int) -> None:
        pb.setCollisionFilterGroupMask(body, link, group, meets, physicsClientId=self._id)

    def _change(self, body: int, link: int, **settings: float) -> None:
        pb.changeDynamics(body, link, **settings, physicsClientId=self._id)

    def _read_joints(self) -> None:
        states = pb.getJointStates(self._robot, self._links, physicsClientId=self._id)
        self._positions, self._speeds, self._impulses = np.array([(s[0], s[1], s[3]) for s in states]).T

    def _inverse_dynamics(self, accelerations: Array) -> Array:
        rest = [0.0] * len(self._links)
        efforts = pb.calculateInverseDynamics(
            self._robot, self._positions.tolist(), rest, accelerations.tolist(), physicsClientId=self._id
        )
        return np.array(efforts)

    def step(self, setpoints: Setpoints) -> None:
        motors = self._motors
        velocity = (setpoints.end - setpoints.start) / self._period
        accelerations = np.zeros(len(self._links))
        self._weight = self._inverse_dynamics(accelerations)
        accelerations[motors] = (velocity - self._velocity) / self._period
        self._velocity = velocity
        inertial = (self._inverse_dynamics(accelerations) - self._weight)[motors]
        lag = (
            setpoints.start - self._positions[motors] + base.DAMPING_TIME * (velocity - self._speeds[motors])
        )
        spring = np.abs(self._stiffness * lag + inertial) + PRELOAD * self._strength
        pb.setJointMotorControlArray(
            self._robot,
            self._links,
            pb.TORQUE_CONTROL,
            forces=self._weight.tolist(),
            physicsClientId=self._id,
        )
        pb.setJointMotorControlArray(
            self._robot,
            motors,
            pb.VELOCITY_CONTROL,
            targetVelocities=((setpoints.end - self._positions[motors]) / self._period).tolist(),
            forces=(np.minimum(spring, setpoints.limit) / self._steps).tolist(),
            physicsClientId=self._id,
        )
        pb.stepSimulation(self._id)
        self._read_joints()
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

    def joint_states(self) -> tuple[Array, Array]:
        return self._positions[self._joints], (self._impulses * self._steps + self._weight)[self._motors]

    def pose(self, item: str) -> Pose:
        body, link = self._items[item]
        if link >= 0:
            state = pb.getLinkState(body, link, computeForwardKinematics=1, physicsClientId=self._id)
            return Pose(*state[4:6])
        center = pb.getBasePositionAndOrientation(body, physicsClientId=self._id)
        origin = to_pose(inverse(self._centers[item]))
        return Pose(*pb.multiplyTransforms(*center, origin.position, origin.quat_xyzw))

    def travel(self, item: str) -> float:
        return float(pb.getJointState(*self._items[item], physicsClientId=self._id)[0])

    def _points(self, item: str) -> list[tuple[str | None, str | None, float, float]]:
        """The other item or segment, the distance and the force at each of an item's contact points."""
        if item not in self._items:
            return []
        body, link = self._items[item]
        points = pb.getContactPoints(body, physicsClientId=self._id)
        return [
            (*self._owners[other, other_link], distance, force * self._steps)
            for _, _, other, own, other_link, _, _, _, distance, force, *_ in points
            if own == link
        ]

    def contacts(self, item: str) -> list[ContactPoint]:
        return [ContactPoint(other, part, force) for other, part, _, force in self._points(item) if force > 0]

    def overlaps(self) -> list[Overlap]:
        pb.performCollisionDetection(physicsClientId=self._id)
        return [
            Overlap(item, other, segment, -distance - HULL_MARGIN)
            for item in self._items
            for other, segment, distance, _ in self._points(item)
        ]

    def join(self, upper: str, lower: str, pose: Array) -> None:
        a = self._items[lower]
        b = self._items[upper]
        seat = to_pose(inverse(self._centers[lower]) @ pose @ self._centers[upper])
        zero = (0, 0, 0)
        pb.setCollisionFilterPair(a[0], b[0], a[1], b[1], 0, physicsClientId=self._id)
        if (upper, lower) in self._joins:
            pb.removeConstraint(self._joins[upper, lower], physicsClientId=self._id)
        self._joins[upper, lower] = pb.createConstraint(
            *a, *b, pb.JOINT_FIXED, zero, seat.position, zero, seat.quat_xyzw, physicsClientId=self._id
        )

    def close(self) -> None:
        pb.disconnect(physicsClientId=self._id)


def _conditioned(segment: Segment, robot: RobotModel) -> Segment:
    """The root loses its mass, as inverse dynamics would take gravity to be in its principal axes."""
    if (joint := segment.joint) is None:
        return Segment(segment.name, solids=segment.solids)
    geared = joint.name in robot.gears or any(gear.joint == joint.name for gear in robot.gears.values())
    return evolve(
        segment,
        inertia=segment.inertia + np.eye(3) * (HAND_ROTOR if geared else ARM_ROTOR),
        mass=max(segment.mass, LEAST_MASS[joint.kind]),
    )


def _weighted(segment: Segment) -> Segment:
    gain = max(LIGHTEST / segment.mass, 1) if segment.mass else 1
    return evolve(
        segment, mass=gain * segment.mass, moment=gain * segment.moment, inertia=gain * segment.inertia
    )

"""One episode's physics: a robot in a scene, stepped a control period at a time."""

import math
from collections import deque

import numpy as np

from pyrua.contract import JointCommand
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import (
    Array,
    angle_between,
    inverse,
    rotation,
    rotation_vector,
    to_matrix,
    transform,
)
from pyrua.sim.drives import Drives
from pyrua.sim.engines import load_engine
from pyrua.sim.engines.base import ContactPoint
from pyrua.sim.layout import NoRoom
from pyrua.sim.scene import ItemState, Latch, Scene
from pyrua.specs import Body, Pose

WATCH_EVERY = 5  # periods between looks at which hand carries what
PUSH_LASTS = 3  # periods, which no impact does
SEATING = 0.2  # seconds in which a latch draws its items together; a snap would kick them
RESTING = 0.005, 0.1  # m/s, rad/s
LATELY = 0.1  # seconds over which a speed is measured, since contacts jolt what stands still for a step
MAX_OVERLAP = 0.003  # metres; convex pieces stand out from a mesh by nearly this much
STOOD_ON = ("floor", "table", "table frame")
SETTLED = 2e-5, 5e-4  # m and rad, within which an item stays for `SETTLED_FOR` seconds
SETTLED_FOR = 0.2
MAX_SETTLING = 10.0  # seconds


class World:
    """The robot starts at home with its hands open, and the items at rest. `drives` has the joints' state.

    A scene in which items overlap, or do not come to rest, raises NoRoom.
    """

    def __init__(self, body: Body, scene: Scene, period: float, engine: str, lag: float = 0.0) -> None:
        self.scene = scene
        self.period = period
        self.ticks = 0
        self.drives = Drives(body, period, lag)
        self.engine = load_engine(engine)(self.drives.model, scene, period)
        kinematics = Kinematics(body)
        self._hands = {
            arm.name: {body.links[link].name for link in kinematics.carried_by(arm.joints[-1])}
            for arm in body.arms
        }
        self._movable = [item.name for item in scene.items if item.mass]
        self._carriers: dict[str, str] = {}
        self._handed: set[str] = set()
        self._unlatched = list(scene.latches)
        self._seating: dict[Latch, deque[Array]] = {}
        self._pushed = dict.fromkeys(scene.latches, 0)
        try:
            self._refuse_overlaps()
            self._settle()
        except NoRoom:
            self.engine.close()
            raise
        self.drives.measure(*self.engine.joint_states())
        self._trail = deque([self.poses()], math.ceil(LATELY / period) + 1)

    def _refuse_overlaps(self) -> None:
        """An item that can move is named first. The robot may be sunk in what it stands on."""
        overlaps = [each for each in self.engine.overlaps() if each.item not in STOOD_ON]
        overlaps = [each for each in overlaps if each.item in self._movable or each.segment]
        overlap = max(overlaps, key=lambda each: each.depth, default=None)
        if overlap and overlap.depth > MAX_OVERLAP:
            other = f"the {overlap.other}" if overlap.other else f"the robot's {overlap.segment}"
            raise NoRoom(
                f"the {overlap.item} starts {overlap.depth * 1000:.0f} mm inside {other}; move them apart"
            )

    def _settle(self) -> None:
        """Lets the items come to rest before the episode begins, with the robot held still."""
        before = self._matrices()
        for _ in range(round(MAX_SETTLING / SETTLED_FOR)):
            for _ in range(math.ceil(SETTLED_FOR / self.period)):
                self.engine.step(self.drives.holding())
            now = self._matrices()
            shifts = np.linalg.norm((now - before)[:, :3, 3], axis=1)
            motion = np.maximum(shifts / SETTLED[0], angle_between(now, before) / SETTLED[1])
            if motion.max(initial=0) <= 1:
                return
            before = now
        if motion.max() > RESTING[0] * SETTLED_FOR / SETTLED[0]:
            name = self._movable[motion.argmax()]
            raise NoRoom(f"the {name} does not come to rest in {MAX_SETTLING:g} s; stand it on something")

    def _matrices(self) -> Array:
        return np.reshape([to_matrix(self.engine.pose(name)) for name in self._movable], (-1, 4, 4))

    def step(self, command: JointCommand) -> None:
        self.engine.step(self.drives.setpoints(command))
        self.drives.measure(*self.engine.joint_states())
        self.ticks += 1
        self._trail.append(self.poses())
        self._unlatched = [latch for latch in self._unlatched if not self._try_latch(latch)]
        for latch, poses in self._seating.items():
            if poses:
                self.engine.join(latch.upper, latch.lower, poses.popleft())
        if len(self._hands) > 1 and self.ticks % WATCH_EVERY == 0:
            self._watch_carriers()

    def _try_latch(self, latch: Latch) -> bool:
        force = sum(c.force for c in self.engine.contacts(latch.upper) if c.other == latch.lower)
        self._pushed[latch] = self._pushed[latch] + 1 if force >= latch.force else 0
        if self._pushed[latch] < PUSH_LASTS:
            return False
        upper = inverse(to_matrix(self.engine.pose(latch.lower))) @ to_matrix(self.engine.pose(latch.upper))
        seat = transform((0, 0, latch.height), rotation((0, 0, 0 if upper[0, 0] > 0 else math.pi)))
        in_line = math.hypot(*upper[:2, 3]) <= latch.offset and angle_between(upper, seat) <= latch.angle
        if in_line and upper[2, 3] > 0:
            left = np.linspace(1, 0, math.ceil(SEATING / self.period) + 1)[1:, None]
            turns = rotation(left * rotation_vector(upper[:3, :3] @ seat[:3, :3].T)) @ seat[:3, :3]
            self._seating[latch] = deque(transform(seat[:3, 3] + left * (upper - seat)[:3, 3], turns))
            return True
        return False

    def _watch_carriers(self) -> None:
        for name in self._movable:
            contacts = self.engine.contacts(name)
            if any(contact.other for contact in contacts):
                self._carriers.pop(name, None)
            for arm in self._holders(contacts):
                sole = all(contact.segment in self._hands[arm] for contact in contacts)
                if sole and self._carriers.setdefault(name, arm) != arm:
                    self._handed.add(name)

    def _holders(self, contacts: list[ContactPoint]) -> list[str]:
        """The arms that press on an item with at least two parts of their hand."""
        pressing = {contact.segment for contact in contacts}
        return [arm for arm, hand in self._hands.items() if len(hand & pressing) > 1]

    def grasping(self) -> set[str]:
        """The arms that have hold of something."""
        return {arm for name in self._movable for arm in self._holders(self.engine.contacts(name))}

    def poses(self) -> tuple[Pose, ...]:
        """Where each of the scene's items is."""
        return tuple(self.engine.pose(item.name) if item.mass else item.pose for item in self.scene.items)

    def states(self) -> dict[str, ItemState]:
        latched = {latch.upper for latch in self.scene.latches if latch not in self._unlatched}
        states = {}
        for item, *trail in zip(self.scene.items, *self._trail, strict=True):
            contacts = self.engine.contacts(item.name)
            states[item.name] = ItemState(
                item,
                to_matrix(trail[-1]),
                travel=self.engine.travel(item.name) if item.mount else 0.0,
                moving=any(_apart(pose, trail[-1]) for pose in trail[:-1]),
                touches=frozenset(contact.other for contact in contacts if contact.other),
                touched=any(contact.segment for contact in contacts),
                handed=item.name in self._handed,
                latched=item.name in latched,
            )
        return states


def _apart(earlier: Pose, now: Pose) -> bool:
    """Whether an item that rests could not have gone from one pose to the other lately."""
    cosine = abs(sum(a * b for a, b in zip(earlier.quat_xyzw, now.quat_xyzw, strict=True)))
    cosine /= math.hypot(*earlier.quat_xyzw) * math.hypot(*now.quat_xyzw)
    shifted = math.dist(earlier.position, now.position) > RESTING[0] * LATELY
    return shifted or cosine < math.cos(RESTING[1] * LATELY / 2)

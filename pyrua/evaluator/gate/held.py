"""What the hands hold, kept clear of keep-outs and of the robot itself."""

import contextlib
import math
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np
from attrs import evolve, frozen

from pyrua.contract import Observation
from pyrua.errors import Refused
from pyrua.evaluator.contact.grasp import squeezes
from pyrua.evaluator.gate.model import Model
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.pairs import TABLE, WORK_SURFACE, Pairs
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import Array, vec3
from pyrua.specs import Arm, Joint, Link, Shape, Vec3

UNKNOWN_LENGTH = 0.52  # metres, across the fingers, of the bar that stands for a thing of unknown shape
RELEASED = 0.004  # fingers that do not squeeze have let go once they have moved this far
AT_REST = 0.005  # m/s
WRIST = 2  # an arm's last joints, whose links may come close to a held thing, as they do to take it
MOST_SHAPES = 64
LARGEST = 5.0
AT_GRIP = 0.04  # a shape that is further than this from the tool centre is not what the fingers hold
LOOK_AGAIN = 0.03  # metres that the hand moves before a thing which was not seen whole is looked at again


@frozen
class Sighting:
    """What the evaluator's cameras show of a held thing, in the tool frame. One that is `lifted` is final."""

    shape: Shape
    lifted: bool


@frozen
class HeldThing:
    """Between fingers `width` apart. `shapes` are what tools have measured, in the tool frame.

    The evaluator's own `sighting` was last tried with the tool at `looked_at`.
    """

    width: float
    shapes: tuple[Shape, ...] = ()
    sighting: Sighting | None = None
    looked_at: Vec3 | None = None

    @property
    def measured(self) -> bool:
        """Whether a tool has given a shape that could be between the fingers."""
        wide = [shape for shape in self.shapes if max(shape.size) >= self.width / 2]
        return bool(wide) and bool(Solids.of(wide).distance(np.zeros(3)).min() < AT_GRIP)

    @property
    def solids(self) -> tuple[Shape, ...]:
        bar = () if self.measured else (Shape("box", (UNKNOWN_LENGTH, self.width, self.width)),)
        return (*self.shapes, *bar, *((self.sighting.shape,) if self.sighting else ()))


class HeldThings:
    """The fingers show whether a hand holds something. A tool can add to its shape, and never take from it.

    It is kept in the file `path`, since a real hand keeps its grip through a restart. In a cell with
    keep-outs the evaluator also measures it itself, by `look`, since a tool may have reported too little.
    """

    def __init__(
        self, path: Path | None = None, look: Callable[[Arm], Sighting | None] | None = None
    ) -> None:
        self._look = look
        self.things: dict[str, HeldThing] = {}
        self._path = path
        self._lock = threading.RLock()
        self._built: tuple[Model, dict[str, HeldThing], Collider] | None = None
        if path and path.exists():
            self.things = msgspec.json.decode(path.read_bytes(), type=dict[str, HeldThing])

    def update(self, model: Model, seen: Observation) -> None:
        with self._lock:
            found = {arm.name: self._in_hand(model, arm, seen) for arm in model.body.arms}
            self._keep({name: thing for name, thing in found.items() if thing})

    def add(self, model: Model, seen: Observation, arm: str, shape: Shape) -> None:
        """It does nothing if the hand is empty."""
        name = model.body.arm(arm).name
        numbers = np.array([*shape.size, *shape.pose.position, *shape.pose.quat_xyzw])
        if not ((np.abs(numbers) <= LARGEST).all() and min(shape.size) >= 0 and any(shape.pose.quat_xyzw)):
            raise ValueError(f"a held shape needs a rotation, and sizes and a position within {LARGEST:g} m")
        with self._lock:
            self.update(model, seen)
            thing = self.things.get(name)
            if thing is None or shape in thing.shapes:
                return
            if len(thing.shapes) == MOST_SHAPES:
                raise Refused(f"what a hand holds has at most {MOST_SHAPES} shapes")
            self._keep(self.things | {name: evolve(thing, shapes=(*thing.shapes, shape))})

    def check(self, model: Model, commands: Array, seen: Observation, unsent: float = 0.0) -> None:
        """Refuses `commands`, of which the first is in force, if they take a held thing into something."""
        with self._lock:
            self.update(model, seen)
            if not self.things:
                return
            if model.cell.keep_outs:
                self._keep({name: self._sighted(model, name, seen) for name in self.things})
            path = model.swept(commands, np.array(seen.positions), unsent)
            contact = self._collider(model).first_contact(path)
            if contact is None:
                return
            held, other = sorted(contact.between, key=lambda name: name in model.collider.names)
            guessed = any(_link_name(arm) == held and not each.measured for arm, each in self.things.items())
            advice = (
                f"No tool has measured it, so it counts as a bar of {UNKNOWN_LENGTH} m across the fingers. "
                "Turn the hand, or grip it with pick"
                if guessed
                else "Choose another target, or another way there"
            )
            raise Refused(f"collision: {held} would hit {other}. {advice}")

    def _sighted(self, model: Model, name: str, seen: Observation) -> HeldThing:
        thing = self.things[name]
        arm = model.body.arm(name)
        here = vec3(model.kinematics.tool_pose(seen.positions, arm)[:3, 3])
        recent = thing.looked_at and math.dist(here, thing.looked_at) < LOOK_AGAIN
        if self._look is None or recent or (thing.sighting and thing.sighting.lifted):
            return thing
        return evolve(thing, sighting=self._look(arm) or thing.sighting, looked_at=here)

    def _in_hand(self, model: Model, arm: Arm, seen: Observation) -> HeldThing | None:
        if arm.hand is None:
            return None
        known = self.things.get(arm.name)
        width = model.kinematics.opening(seen.positions, arm.hand)
        squeezing = squeezes(model.body, arm, seen.command, seen)
        if known and abs(width - known.width) < min(RELEASED, known.width / 2):
            return known
        if known and squeezing:
            return evolve(known, width=width)
        speed = np.abs(np.take(seen.velocities, model.body.space.indices(arm.hand.channels))).sum()
        return HeldThing(width) if squeezing and speed < AT_REST else None

    def _keep(self, things: dict[str, HeldThing]) -> None:
        if things == self.things:
            return
        self.things = things
        if self._path:
            with contextlib.suppress(OSError):  # on a full disk it is still checked until a restart
                draft = self._path.with_suffix(".draft")
                draft.write_bytes(msgspec.json.encode(things))
                draft.replace(self._path)

    def _collider(self, model: Model) -> Collider:
        if self._built is None or self._built[:2] != (model, self.things):
            self._built = model, self.things, _held_collider(model, self.things)
        return self._built[2]


def _link_name(arm: str) -> str:
    return f"what the {arm} hand holds" if arm != "arm" else "what the hand holds"


def _held_collider(model: Model, things: dict[str, HeldThing]) -> Collider:
    """A collider for only the pairs with a held thing. That may touch the table, and any hand."""
    body = model.body
    for name, thing in things.items():
        arm = body.arm(name)
        link = Link(_link_name(name), thing.solids)
        joint = Joint(link.name, "fixed", arm.tool_link, link.name, arm.tool)
        body = evolve(body, links=(*body.links, link), joints=(*body.joints, joint))
    kinematics = Kinematics(body)
    collider = Collider(kinematics, model.cell)
    wrists = [link for arm in body.arms for link in kinematics.carried_by(arm.joints[-WRIST:][0])]
    held = np.isin(collider.names, [_link_name(name) for name in things])
    exempt = np.isin(collider.names, [TABLE, WORK_SURFACE, *(body.links[link].name for link in wrists)])
    pairs = collider.pairs
    kept = held[pairs.parts].any(axis=1) & ~exempt[pairs.parts].all(axis=1)
    collider.pairs = Pairs(pairs.parts[kept], pairs.floors[kept], pairs.levers[kept])
    return collider

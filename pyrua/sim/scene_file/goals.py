"""The goals of a scene file, and its judge in Python."""

import math
import traceback
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from attrs import frozen

from pyrua.body.meshes import joined, triangles
from pyrua.body.raycast import RayCaster
from pyrua.client.manifest import enclosing_workspace
from pyrua.contract import Verdict
from pyrua.errors import unknown
from pyrua.motion.transforms import apply, from_quat, inverse, vec3
from pyrua.sim.scene import Item, ItemState
from pyrua.sim.scene_file.schema import GoalEntry, ObjectEntry, RegionEntry
from pyrua.sim.task import States, conclude_all, not_in, not_on, outside, tilted, unsettled
from pyrua.specs import Pose

CONDITIONS = ("on", "inside", "through", "region", "upright", "joint_position")
MAX_JUDGE_BYTES = 2**18
SAMPLE = 0.0005  # metres between the points of a peg that are tested for being in a hole
RAYS = 12
ON_A_MARK = 0.003  # the most by which a foot is above or below a mark that it stands on


def check_goal(goal: GoalEntry, objects: Mapping[str, tuple[Item, ...]]) -> None:
    if goal.object not in objects:
        raise unknown("object", goal.object, objects)
    if not any(getattr(goal, key) for key in CONDITIONS):
        raise ValueError(f"it needs one or more of: {', '.join(CONDITIONS)}")
    others = [name for name in objects if name != goal.object]
    for other, choices in (goal.on, [*others, "table"]), (goal.inside, others), (goal.through, others):
        if other is not None and other not in choices:
            raise unknown("object", other, choices)
    for key, needed in ("within", "on"), ("depth", "through"), ("joint", "joint_position"):
        if getattr(goal, key) and not getattr(goal, needed):
            raise ValueError(f"{key} goes with {needed}")
    if isinstance(goal.upright, tuple) and not any(goal.upright):
        raise ValueError("upright has no direction; give true, or the axis that must point up")
    if goal.joint_position:
        root, *parts = objects[goal.object]
        joints = [part.name.removeprefix(f"{root.name} ") for part in parts]
        if not (root.mount or joints):
            raise ValueError("the object has no hinge or slide")
        if goal.joint not in joints and (goal.joint or len(joints) > 1):
            raise unknown("joint", str(goal.joint), joints)
        if goal.joint_position[0] >= goal.joint_position[1]:
            raise ValueError("joint_position is the least and then the most")


@frozen
class PythonJudge:
    """A file with a function `judge(states)`. Its source is read once, when the scene is loaded."""

    name: str
    source: bytes

    @classmethod
    def read(cls, path: Path) -> "PythonJudge":
        if workspace := enclosing_workspace(path.resolve().parent):
            raise ValueError(f"the judge {path} is in the workspace {workspace}, where the agent can edit it")
        if path.stat().st_size > MAX_JUDGE_BYTES:
            raise ValueError(f"the judge {path} is larger than {MAX_JUDGE_BYTES:,} bytes")
        judge = cls(path.name, path.read_bytes())
        try:
            _function(judge)
        except Exception as error:
            raise ValueError(f"cannot load the judge {path}: {judge.describe(error)}") from error
        return judge

    def describe(self, error: Exception) -> str:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == self.name
        ]
        return f"{type(error).__name__}: {error}" + (f" ({self.name}, line {lines[-1]})" if lines else "")

    def __call__(self, states: States) -> Verdict:
        try:
            verdict = _function(self)(states)
        except Exception as error:
            return Verdict(False, f"the judge raised {self.describe(error)}")
        if isinstance(verdict, Verdict):
            return Verdict(bool(verdict.success), str(verdict.reason))
        return Verdict(False, f"the judge returned {verdict!r:.60}, and must return a Verdict")


@lru_cache(maxsize=4)
def _function(judge: PythonJudge) -> Callable[[States], object]:
    names: dict[str, Any] = {"__name__": "judge"}
    exec(compile(judge.source, judge.name, "exec"), names)
    if not callable(function := names.get("judge")):
        raise ValueError("it defines no function judge(states)")
    return lambda states: function(states)


@frozen
class Goals:
    """A scene file's judge. A failure lists every goal that is not met."""

    goals: tuple[GoalEntry, ...]
    entries: Mapping[str, ObjectEntry]
    objects: Mapping[str, tuple[Item, ...]]
    own: PythonJudge | None

    def __call__(self, states: States) -> Verdict:
        if not (self.goals or self.own):
            return Verdict(False, "the scene file sets no goal")
        problems = [problem for goal in self.goals for problem in self._problems(goal, states)]
        verdict = self.own(states) if self.own else Verdict(True, "every goal is met")
        failure = None if verdict.success else verdict.reason or "the judge is not satisfied"
        return conclude_all(verdict.reason, *problems, failure)

    def _problems(self, goal: GoalEntry, states: States) -> Iterator[str | None]:
        thing = states[goal.object]
        parts = [states[item.name] for item in self.objects[goal.object]]
        if goal.on:
            test = not_on if states[goal.on].item.solids else _off_mark
            yield test(thing, states[goal.on], goal.within or math.inf)
        if goal.inside:
            piled = any(states[other].item.mass for other in thing.touches - {goal.inside})
            yield not_in(thing, states[goal.inside], states) if piled else outside(thing, states[goal.inside])
        if goal.through:
            yield _not_through(thing, states[goal.through], goal.depth)
        if goal.region:
            yield _outside_region(thing, goal.region)
        if goal.upright:
            yield self._not_upright(goal, thing)
        if goal.joint_position:
            moving = states[f"{goal.object} {goal.joint}"] if goal.joint else parts[-1]
            yield _out_of_range(moving, *goal.joint_position)
        yield unsettled(*parts)

    def _not_upright(self, goal: GoalEntry, thing: ItemState) -> str | None:
        """The axis is the shape's own, before `rpy`. A box or a cylinder is alike either way up."""
        entry = self.entries[goal.object]
        own = goal.upright if isinstance(goal.upright, tuple) else (0, 0, 1)
        axis = from_quat(Pose.from_rpy((0, 0, 0), entry.rpy).quat_xyzw) @ own
        flipped = bool(entry.box or entry.cylinder) and thing.pose[2, :3] @ axis < 0
        return tilted(thing, axis=vec3(-axis if flipped else axis))


def _off_mark(thing: ItemState, mark: ItemState, within: float) -> str | None:
    name = thing.item.name
    corners = mark.item.vertices
    center = apply(inverse(mark.pose), thing.center)[:2]
    over = ((center >= corners[:, :2].min(axis=0)) & (center <= corners[:, :2].max(axis=0))).all()
    distance = math.dist(thing.center[:2], mark.center[:2])
    if not over or distance > within:
        return f"the {name} is {distance * 1000:.0f} mm from the middle of the {mark.item.name}"
    level = abs(thing.vertices[:, 2].min() - mark.vertices[:, 2].min()) <= ON_A_MARK
    return None if level and thing.touches else f"the {name} does not rest on the {mark.item.name}"


def _outside_region(thing: ItemState, region: RegionEntry) -> str | None:
    beyond = np.maximum(np.abs(thing.center[:2] - region.center[:2]) - np.divide(region.size, 2), 0)
    distance = np.linalg.norm(beyond)
    return f"the {thing.item.name} is {distance * 1000:.0f} mm outside its region" if distance else None


def _out_of_range(thing: ItemState, least: float, most: float) -> str | None:
    if least <= thing.travel <= most:
        return None
    unit = "rad" if thing.item.mount and thing.item.mount.kind == "revolute" else "m"
    return f"the {thing.item.name} is at {thing.travel:z.3f} {unit}, and must be from {least:g} to {most:g}"


def _not_through(peg: ItemState, holed: ItemState, depth: float | None) -> str | None:
    """A point on the peg's long axis is in the hole if the other thing lies all round it.

    With no `depth`, that must hold over half of the peg, or half of the other thing along it.
    """
    size = np.ptp(peg.item.vertices, axis=0)
    first, second, along = peg.pose[:3, np.argsort(size)].T
    points = peg.center + np.arange(-size.max() / 2, size.max() / 2, SAMPLE)[:, None] * along
    vertices, faces = joined(triangles(solid.geometry) for solid in holed.item.solids or holed.item.trim)
    caster = RayCaster(apply(holed.pose, vertices), faces)
    reach = float(np.linalg.norm(np.ptp(vertices, axis=0)))
    ways = [math.cos(a) * first + math.sin(a) * second for a in np.arange(RAYS) * 2 * math.pi / RAYS]
    enclosed = np.all([caster.blocked(points.astype(np.float32), way, reach) for way in ways], axis=0)
    length = SAMPLE * enclosed.sum()
    needed = depth or min(size.max(), np.ptp(holed.vertices @ along)) / 2
    if length >= needed:
        return None
    return (
        f"the {peg.item.name} is {length * 1000:.0f} mm into the {holed.item.name}, of {needed * 1000:.0f} mm"
    )

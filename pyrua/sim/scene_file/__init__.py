"""A user's own scene: a TOML file with a table, objects, cameras and goals, which becomes a task."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyrua._util.settings_file import read_settings_file
from pyrua.body.meshes import triangles
from pyrua.errors import PyruaError, unknown
from pyrua.sim.scans import MAX_TRIANGLES
from pyrua.sim.scene import Item
from pyrua.sim.scene_file.goals import Goals, PythonJudge, check_goal
from pyrua.sim.scene_file.objects import build, color_of, find_file
from pyrua.sim.scene_file.placing import SceneGenerator
from pyrua.sim.scene_file.schema import FORMAT, CameraEntry, SceneFile, parse
from pyrua.sim.task import Task, has_arm
from pyrua.specs import Camera, Pose

BUILT_IN = ("floor", "table", "table frame")
MAX_ITEMS = 200


def load_scene(path: Path) -> Task:
    """The task of a scene file. Other files are found from its folder."""
    with _about(f"cannot use the scene file {path}"):
        spec = parse(read_settings_file(path, FORMAT))
        with _about("the table"):
            color_of(spec.table.color or "white")
        objects = _objects(spec, path.parent)
        for goal in spec.goal:
            with _about(f"the goal for {goal.object!r}"):
                check_goal(goal, objects)
        own = PythonJudge.read(find_file(path.parent, spec.judge)) if spec.judge else None
        cameras = {entry.name: _camera(entry) for entry in spec.camera}
        if len(cameras) < len(spec.camera):
            raise ValueError("two cameras have the same name")
    entries = {entry.name: entry for entry in spec.object}
    generate = SceneGenerator(spec.table, entries, objects)
    judge = Goals(spec.goal, entries, objects, own)
    return Task(path.stem, spec.instruction, generate, judge, has_arm, cameras=tuple(cameras.values()))


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, PyruaError) as error:
        raise PyruaError(f"{subject}: {error}") from error


def _objects(spec: SceneFile, folder: Path) -> dict[str, tuple[Item, ...]]:
    objects: dict[str, tuple[Item, ...]] = {}
    names = set(BUILT_IN)
    count = 0
    for entry in spec.object:
        with _about(f"the object {entry.name!r}"):
            if entry.parent is not None and entry.parent not in objects:
                raise unknown("parent, which must come before it:", entry.parent, objects)
            objects[entry.name] = build(entry, folder)
            for item in objects[entry.name]:
                if item.name in names:
                    raise ValueError(f"the name {item.name!r} is taken; give each object a name of its own")
                names.add(item.name)
                count += sum(len(triangles(solid.geometry)[1]) for solid in item.solids + item.trim)
        if count > MAX_TRIANGLES:
            raise ValueError(f"its objects have over {MAX_TRIANGLES:,} triangles; simplify the meshes")
        if len(names) > MAX_ITEMS:
            raise ValueError(f"its objects have over {MAX_ITEMS} moving parts")
    return objects


def _camera(entry: CameraEntry) -> Camera:
    if entry.position == entry.look_at:
        raise ValueError(f"the camera {entry.name!r} looks at its own position")
    width, height = entry.size
    focal = width / 2 / math.tan(entry.fov / 2)
    pose = Pose.looking_at(entry.position, entry.look_at)
    center = (width - 1) / 2, (height - 1) / 2
    return Camera(entry.name, None, pose, entry.size, (focal, focal), center, entry.depth)

"""The triangles that show a run's robot and objects."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from attrs import evolve

from pyrua.body.meshes import Faces, triangles
from pyrua.capabilities import Replayable, capability
from pyrua.errors import PyruaError
from pyrua.evaluator.configure import configure
from pyrua.evaluator.record import audit
from pyrua.evaluator.settings import Settings
from pyrua.motion.transforms import Array
from pyrua.registry import RobotAdapter, get_adapter
from pyrua.specs import Vec3, Visual

GREY = 0.7, 0.7, 0.7

LinkMesh = tuple[str, Array, Faces, Vec3]
"""A link's name, vertices in its frame, faces and a colour."""


def robot_meshes(run: Path) -> list[LinkMesh]:
    """Where the plugin or its meshes are not on this machine, the collision shapes stand in."""
    settings = audit.settings_of(run)
    links = audit.published_in(run).body.links
    try:
        adapter = _adapter(settings)
        return [mesh for link in links for mesh in _meshes(link.name, adapter.visuals.get(link.name, ()))]
    except (PyruaError, ValueError, OSError):
        shapes = {link.name: tuple(Visual(shape, GREY) for shape in link.shapes) for link in links}
        return [mesh for name, visuals in shapes.items() for mesh in _meshes(name, visuals)]


def object_meshes(run: Path, seed: int) -> dict[str, Any]:
    """Those of a recorded episode, whose scene is laid out again. Empty if it cannot be on this machine."""
    try:
        settings = evolve(audit.settings_of(run), seed=seed)
        adapter = _adapter(settings)
        with closing(adapter.backend(settings.backend)(configure(settings, adapter))) as backend:
            if replayable := capability(backend, Replayable):
                backend.connect()
                return dict(replayable.meshes())
    except (PyruaError, ValueError, OSError):
        pass
    return {}


def _adapter(settings: Settings) -> RobotAdapter:
    return get_adapter(settings.robot, settings.variant, Path(settings.meshes) if settings.meshes else None)


def _meshes(link: str, visuals: tuple[Visual, ...]) -> Iterator[LinkMesh]:
    for visual in visuals:
        yield link, *triangles(visual.geometry), visual.color

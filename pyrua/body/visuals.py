"""How each link looks."""

from pathlib import Path

from attrs import evolve

from pyrua.body.urdf import read_urdf
from pyrua.specs import BodySpec, Mesh, Visual


def load_visuals(spec: BodySpec, meshes: Path | None = None) -> dict[str, tuple[Visual, ...]]:
    """Each link's visuals, with absolute paths."""
    return {
        link: tuple(_anchored(visual, spec.urdf.parent) for visual in visuals)
        for link, visuals in read_urdf(spec.urdf).visuals.items()
    }


def _anchored(visual: Visual, folder: Path) -> Visual:
    if isinstance(visual.geometry, Mesh):
        return evolve(visual, geometry=evolve(visual.geometry, path=str(folder / visual.geometry.path)))
    return visual

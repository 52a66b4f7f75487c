"""From a scene's solids to the parts that the renderer draws, and the room that realistic cameras see."""

import colorsys
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from attrs import evolve

from pyrua.body.meshes import Geometry, triangles
from pyrua.body.render import Part
from pyrua.body.textures import Texture, corner_normals, file_textures
from pyrua.motion.transforms import Array, vec3
from pyrua.sim.patterns import Pattern, draw
from pyrua.sim.scene import Item, Solid
from pyrua.sim.things import slab
from pyrua.specs import Mesh, Pose, Shape, Vec3, Visual

WHITE = (1.0, 1.0, 1.0)
TABLES = {"wood": 0.35, "cloth": 0.2, "plain": 0.15, "vivid": 0.15, "patterned": 0.15}
WALL_HEIGHT = 2.6


def parts_of(solid: Visual | Solid) -> Iterator[Part]:
    geometry = solid.geometry
    vertices, faces = triangles(geometry)
    normals = _normals(geometry)
    if isinstance(solid, Solid) and solid.pattern:
        texture = Texture(draw(solid.pattern), _wrapping(geometry))
        yield Part(vertices, faces, WHITE, texture=texture, normals=normals)
    elif solid.color is None and isinstance(geometry, Mesh):
        start = 0
        for texture in file_textures(geometry.path):
            rows = slice(start, start := start + len(texture.uv))
            used, own = np.unique(faces[rows], return_inverse=True)
            uv = texture.uv[:, :: -1 if np.prod(geometry.scale) < 0 else 1]
            own_faces = own.reshape(-1, 3).astype(np.int32)
            yield Part(
                vertices[used], own_faces, WHITE, texture=evolve(texture, uv=uv), normals=normals[rows]
            )
    else:
        yield Part(vertices, faces, solid.color or WHITE, normals=normals)


@lru_cache(maxsize=1024)
def _normals(geometry: Geometry) -> Array:
    return corner_normals(*triangles(geometry))


def _wrapping(geometry: Geometry) -> Array:
    """The uv (faces, 3, 2) that put a pattern once round a round solid, or on each side of another."""
    vertices, faces = triangles(evolve(geometry, pose=Pose()))
    corners = ((vertices - vertices.min(axis=0)) / np.maximum(np.ptp(vertices, axis=0), 1e-9))[faces]
    if isinstance(geometry, Mesh) or (isinstance(geometry, Shape) and geometry.kind == "box"):
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        axes = np.abs(normals).argmax(axis=1)
        uv = np.take_along_axis(corners, np.array([(1, 2), (0, 2), (0, 1)])[axes, None], axis=2)
        mirrored = (normals * (1, -1, 1))[np.arange(len(axes)), axes] < 0
        uv[mirrored, :, 0] = 1 - uv[mirrored, :, 0]
        return uv
    turns = np.arctan2(vertices[:, 1], vertices[:, 0])[faces] / (2 * np.pi) % 1
    turns[(np.ptp(turns, axis=1, keepdims=True) > 0.5) & (turns < 1e-6)] = 1  # the faces at the seam
    return np.stack([turns, corners[..., 2]], axis=-1)


def random_color(
    rng: np.random.Generator, saturation: tuple[float, float], value: tuple[float, float]
) -> Vec3:
    """Any hue, with a saturation and a value from those ranges."""
    return colorsys.hsv_to_rgb(rng.random(), rng.uniform(*saturation), rng.uniform(*value))


def _pattern(rng: np.random.Generator, style: str) -> Pattern:
    seed = int(rng.integers(2**31))
    if style == "wood":
        light = colorsys.hsv_to_rgb(*rng.uniform((0.06, 0.25, 0.45), (0.11, 0.55, 0.88)))
        return Pattern("wood", (light, vec3(np.multiply(light, (0.68, 0.6, 0.55)))), seed)
    if style == "patterned":
        colors = random_color(rng, (0, 0.15), (0.7, 0.92)), random_color(rng, (0.1, 0.6), (0.3, 0.75))
        return Pattern(str(rng.choice(["checks", "stripes", "blotches"])), colors, seed)
    saturation = {"plain": (0, 0.1), "cloth": (0.05, 0.45), "vivid": (0.6, 0.9)}[style]
    color = random_color(rng, saturation, (0.35, 0.88))
    return Pattern("cloth" if style == "cloth" else "mottled", (color, vec3(np.multiply(color, 0.55))), seed)


def decorated(item: Item, rng: np.random.Generator) -> Item:
    """An item that is a table or a floor, with a look drawn for it. A floor brings walls."""
    if item.decor is None:
        return item
    styles = TABLES if item.decor == "table" else {"wood": 0.4, "cloth": 0.3, "plain": 0.3}
    pattern = _pattern(rng, str(rng.choice(list(styles), p=list(styles.values()))))
    solids = tuple(Solid(solid.geometry, solid.color, pattern) for solid in item.solids)
    walls = _walls(rng, item.vertices[:, 2].max()) if item.decor == "floor" else ()
    return evolve(item, solids=solids, trim=(*item.trim, *walls))


def _walls(rng: np.random.Generator, ground: float) -> tuple[Solid, ...]:
    """Four walls that are only drawn, too far off for any task to meet."""
    x, y = rng.uniform(4.0, 5.5, 2)
    pattern = _pattern(rng, str(rng.choice(["plain", "plain", "wood", "patterned"])))
    top = ground + WALL_HEIGHT
    boxes = [slab((s * x, -y, ground), (s * (x + 0.1), y, top), WHITE) for s in (-1, 1)]
    boxes += [slab((-x, s * y, ground), (x, s * (y + 0.1), top), WHITE) for s in (-1, 1)]
    return tuple(Solid(box.geometry, pattern=pattern) for box in boxes)

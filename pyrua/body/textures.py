"""How surfaces look: textures, from mesh files among others, and normals for smooth shading."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.body.meshes import Faces, read_meshes
from pyrua.motion.transforms import Array, unit

Pixels = NDArray[np.uint8]

LARGEST = 1024  # pixels along a texture's side; a larger one is reduced
MAX_REPEATS = 16
UNPAINTED = (237, 237, 237)
CREASE = math.cos(math.radians(40))  # faces that meet at a sharper angle keep their edge
NEIGHBOURS = 12  # faces round a vertex, either way, that bear on a corner's normal


@frozen(eq=False)
class Texture:
    """An `image` (height, width, 3), and the `uv` (faces, 3, 2) of each face's corners.

    They run from 0 to 1, with u to the right and v up.
    """

    image: Pixels
    uv: Array


def corner_normals(vertices: Array, faces: Faces) -> Array:
    """A normal (faces, 3, 3) at each corner: the mean of the faces that meet there with no crease."""
    a, b, c = vertices[faces.T]
    welded = np.unique(vertices.round(6), axis=0, return_inverse=True)[1].ravel()[faces].ravel()
    order = np.argsort(welded, kind="stable")
    welded = welded[order]
    own = unit(np.cross(b - a, c - a))[order // 3]
    sums = own.copy()
    for shift in range(1, NEIGHBOURS + 1):
        alike = np.einsum("ij,ij->i", own[shift:], own[:-shift]) > CREASE
        smooth = (alike & (welded[shift:] == welded[:-shift]))[:, None]
        sums[shift:] += smooth * own[:-shift]
        sums[:-shift] += smooth * own[shift:]
    return unit(sums)[np.argsort(order)].reshape(-1, 3, 3)


@lru_cache(maxsize=64)
def file_textures(path: str) -> list[Texture]:
    """A texture for each of a file's meshes, in the order of the faces that `triangles` gives."""
    return [_texture(mesh) for mesh in read_meshes(path, materials=True)]


def _texture(mesh: Any) -> Texture:
    visual = mesh.visual
    if visual.kind in ("face", "vertex"):
        return _face_colors(np.asarray(visual.face_colors)[:, :3])
    material = getattr(visual, "material", None)
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    # trimesh gives a material with no image a grey one of 2 by 2 pixels.
    if image is None or visual.uv is None or image.size == (2, 2):
        color = UNPAINTED if material is None else material.main_color[:3]
        return Texture(np.array([[color]], np.uint8), np.zeros((len(mesh.faces), 3, 2)))
    uv = np.nan_to_num(np.asarray(visual.uv)[mesh.faces][..., :2])
    uv -= np.floor(uv.min(axis=1, keepdims=True) + 1e-3)
    across, up = np.clip(np.ceil(uv.max(axis=(0, 1)) - 1e-3), 1, MAX_REPEATS).astype(int)
    size = min(image.width, LARGEST // across), min(image.height, LARGEST // up)
    tiled = np.tile(np.asarray(image.convert("RGB").resize(size)), (up, across, 1))
    return Texture(tiled, np.clip(uv / (across, up), 0, 1))


def _face_colors(colors: Pixels) -> Texture:
    """A texture with a pixel for each face."""
    side = math.isqrt(len(colors)) + 2
    rows, columns = np.divmod(np.arange(len(colors)), side)
    uv = np.column_stack([columns, side - 1 - rows]) / (side - 1)
    return Texture(np.resize(colors, (side, side, 3)), np.repeat(uv[:, None], 3, axis=1))


def pack(images: list[Pixels]) -> tuple[Pixels, Array]:
    """One image that holds them all, and the column and row (n, 2) at which each begins.

    It has a spare fourth channel, with which OpenCV samples it twice as fast.
    """
    import cv2

    width = max(2 * LARGEST, *(image.shape[1] for image in images))
    places = np.zeros((len(images), 2), int)
    column = row = bottom = 0
    for index in sorted(range(len(images)), key=lambda index: -len(images[index])):
        if column + images[index].shape[1] > width:
            column = 0
            row = bottom
        places[index] = column, row
        column += images[index].shape[1]
        bottom = max(bottom, row + len(images[index]))
    atlas = np.zeros((bottom, width, 4), np.uint8)
    for image, (column, row) in zip(images, places, strict=True):
        atlas[row : row + len(image), column : column + image.shape[1]] = cv2.cvtColor(
            image, cv2.COLOR_RGB2RGBA
        )
    return atlas, places.astype(float)

"""A renderer that needs no GL: textured triangles in; a colour, a depth and a part for each pixel out."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from pyrua.body.meshes import Faces, joined
from pyrua.body.raycast import NEAR, Floats, Indices, RayCaster, ray_slopes
from pyrua.body.textures import Pixels, Texture, pack
from pyrua.motion.transforms import Array, apply, inverse, unit
from pyrua.specs import Camera, Vec3

SHADOW_STRIDE = 5  # pixels between shadow rays, which makes the edges of shadows soft
SHADOW_START, SHADOW_REACH = 0.002, 1.2  # metres from a surface, between which something shades it
FARTHEST = 1000.0
PARALLEL, EDGE_ON = 0.85, 0.3  # cosines


@frozen(eq=False)
class Part:
    """Triangles at `pose` (4, 4) in the world, with a `texture` or else one `color` (each from 0 to 1).

    With `normals` (faces, 3, 3) at their corners they are shaded smoothly.
    """

    vertices: Array
    faces: Faces
    color: Vec3
    pose: Array = field(factory=lambda: np.eye(4))
    texture: Texture | None = None
    normals: Array | None = None


@frozen
class Light:
    """`direction` points at the lamp, in the world. `ambient` is the brightness of an unlit face.

    `shadow` is the share of its brightness that a lit face loses in a shadow.
    """

    direction: Vec3 = (0.35, -0.45, 0.8)
    color: Vec3 = (1.0, 1.0, 1.0)
    ambient: float = 0.45
    background: Vec3 = (0.93, 0.94, 0.96)
    shadow: float = 0.0


@frozen(eq=False)
class Rendering:
    """`rgb` is (height, width, 3). Where nothing is seen, `depth` (metres along z) is 0 and `part` -1."""

    rgb: Pixels
    depth: Floats
    part: Indices


def render(
    parts: Sequence[Part], camera: Camera, pose: Array, light: Light | None = None, stride: int = 4
) -> Rendering:
    """What a camera at `pose` in the world sees. For several pictures, keep a `Renderer`."""
    return Renderer(parts, light or Light()).render(
        np.array([part.pose for part in parts]), camera, pose, stride
    )


class Renderer:
    """Draws the same parts again and again, wherever they have moved.

    Unless it is `exact`, a pixel within a smooth surface may continue the triangle of the pixel beside it.
    That saves a third of the rays for a scan, and errs by less than a pixel's width.
    """

    def __init__(self, parts: Sequence[Part], light: Light, exact: bool = True) -> None:
        self._exact = exact
        self._parts = parts
        self._light = light
        nothing = np.zeros((0, 3)), np.zeros((0, 3), np.int32)
        vertices, self._faces = joined([nothing, *((part.vertices, part.faces) for part in parts)])
        self._owners = np.repeat(np.arange(len(parts), dtype=np.int32), [len(part.faces) for part in parts])
        # Tables of faces have the face last, which is several times as fast: (value, corner, face).
        normals = np.concatenate([np.zeros((0, 3, 3)), *map(_normals, parts)])
        self._normals = normals.T.astype(np.float32, order="C")
        self._vertices = vertices
        a, b, c = vertices[self._faces.T]
        self._face_normals = np.vstack([unit(np.cross(b - a, c - a)), (0, 0, 0)]).astype(np.float32)
        self._placed: tuple[Array, RayCaster] | None = None
        textures = [part.texture or _plain(part.color, len(part.faces)) for part in parts]
        images = [_tinted(texture.image, light.color) for texture in textures]
        self._atlas, (*places, self._sky) = pack([*images, _plain(light.background, 0).image])
        texels = (
            place + (texture.uv * (1, -1) + (0, 1)) * np.subtract(texture.image.shape[1::-1], 1)
            for texture, place in zip(textures, places, strict=True)
        )
        self._texels = np.concatenate([np.zeros((0, 3, 2)), *texels]).T.copy()

    def render(
        self, poses: Array, camera: Camera, view: Array, stride: int = 4, near: float = NEAR
    ) -> Rendering:
        """What a camera at `view` (4, 4) sees beyond the depth `near`, with the parts at `poses` (n, 4, 4).

        Rays are cast every `stride` pixels, a power of two, and in between only where the picture changes.
        So something thinner than that may show gaps; with a stride of 1 nothing does.
        """
        import cv2

        width, height = camera.size
        if len(self._faces) == 0:
            sky = np.tile(_plain(self._light.background, 0).image[0, 0], (height, width, 1))
            return Rendering(
                sky, np.zeros((height, width), np.float32), np.full((height, width), -1, np.int32)
            )
        caster = self._caster(poses)
        alike = (
            None if self._exact else partial(self._alike, (view[:3, 2] @ poses[:, :3, :3]).astype(np.float32))
        )
        hits = caster.first_hits(camera, view, stride, near, alike).astype(np.intp)

        # All else is worked out for the triangles that are seen. A miss, -1, finds the last entry of a table.
        shown = np.zeros(len(self._faces) + 1, bool)
        shown[hits] = True
        faces = np.flatnonzero(shown[:-1])
        table = np.empty((4, 3, len(shown)), np.float32)
        lit = np.zeros(len(shown), bool)
        table[..., faces], lit[faces] = self._gradients(faces, poses, view)
        table[..., -1] = np.outer([1, *(self._sky + 1), 255], (0, 0, 1 / FARTHEST))
        x, y = ray_slopes(camera, width, height)
        reciprocal, column, row, brightness = _interpolate(table, hits, x, y)
        depth = np.reciprocal(np.maximum(reciprocal, np.float32(1 / FARTHEST), out=reciprocal))
        for values in column, row, brightness:
            values *= depth
        if self._light.shadow:
            brightness *= self._shadows(caster, depth, lit.take(hits[_COARSE]), x, y, view)
        colors = cv2.remap(self._atlas, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        colors = cv2.cvtColor(colors, cv2.COLOR_RGBA2RGB)
        grey = cv2.cvtColor(cv2.convertScaleAbs(brightness), cv2.COLOR_GRAY2RGB)
        depth *= hits >= 0
        rgb = np.asarray(cv2.multiply(colors, grey, scale=1 / 255), np.uint8)
        return Rendering(rgb, depth, np.append(self._owners, np.int32(-1)).take(hits))

    def _caster(self, poses: Array) -> RayCaster:
        if self._placed is None or not np.array_equal(self._placed[0], poses):
            placed = [apply(pose, part.vertices) for pose, part in zip(poses, self._parts, strict=True)]
            self._vertices = np.vstack(placed)
            self._placed = poses.copy(), RayCaster(self._vertices, self._faces, self._exact)
        return self._placed[1]

    def _alike(self, axes: Floats, hits: Indices) -> NDArray[np.bool_]:
        """Whether four faces are of one part, nearly parallel, and not seen edge on.

        `axes` has the camera's axis in each part's frame.
        """
        owners = self._owners.take(hits)
        normals = self._face_normals.take(hits, axis=0)
        cosines = np.einsum("kij,ij->ki", normals[1:], normals[0])
        facing = np.abs(np.einsum("ij,ij->i", normals[0], axes.take(owners[0], axis=0))) > EDGE_ON
        return np.asarray(((owners[1:] == owners[0]) & (cosines > PARALLEL)).all(axis=0) & facing)

    def _gradients(
        self, faces: NDArray[np.intp], poses: Array, view: Array
    ) -> tuple[Array, NDArray[np.bool_]]:
        """Vectors g (4, 3, faces), and whether the lamp shines on each face.

        At a point p of the face, in the camera's frame, g . p is 1, the column and row in the atlas, and
        the brightness from 0 to 255.
        """
        light = self._light
        world = self._vertices.take(self._faces.take(faces, axis=0).T.ravel(), axis=0)
        x, y, z = (view[:3, :3].T @ world.T + inverse(view)[:3, 3:]).reshape(3, 3, -1)[:, [0, 1, 2, 0, 1]]
        # For each corner, the cross product of the next two.
        duals = np.array([a[1:4] * b[2:] - b[1:4] * a[2:] for a, b in ((y, z), (z, x), (x, y))])
        volumes = duals[0, 0] * x[0] + duals[1, 0] * y[0] + duals[2, 0] * z[0]
        # The lamp and the camera's axis, in the frame of each face's part. Normals are turned to the camera.
        axes = np.einsum("pij,ki->kjp", poses[:, :3, :3], [unit(light.direction), view[:3, 2]])
        axes = axes.take(self._owners.take(faces), axis=2) * -np.sign(volumes)
        lamp, ahead = np.einsum("kjn,jcn->kcn", axes, self._normals.take(faces, axis=2).astype(float))
        # A soft lamp, and a weaker one at the camera, so that no two faces of a box look alike.
        direct = 0.75 * np.maximum(lamp + 0.3, 0) / 1.3 + 0.3 * np.abs(ahead)
        brightness = 255 * (light.ambient + (1 - light.ambient) * direct)
        values = np.array([np.ones_like(lamp), *self._texels.take(faces, axis=2), brightness])
        duals /= np.where(volumes == 0, np.inf, volumes)
        return np.einsum("vcn,icn->vin", values, duals), lamp.min(axis=0) > 0.1

    def _shadows(
        self, caster: RayCaster, depth: Floats, lit: NDArray[np.bool_], x: Floats, y: Floats, view: Array
    ) -> Floats:
        """What is left of each pixel's brightness. `lit` is on the coarse grid."""
        import cv2

        rows, columns = np.nonzero(lit)
        z = depth[_COARSE][lit]
        points = np.column_stack([x[_COARSE[1]][columns] * z, y[_COARSE[0]][rows] * z, z])
        lamp = unit(self._light.direction)
        left = np.ones(lit.shape, np.float32)
        if len(points):
            origins = (apply(view, points) + SHADOW_START * lamp).astype(np.float32)
            left[lit] = 1 - self._light.shadow * caster.blocked(origins, lamp, SHADOW_REACH)
        return np.asarray(cv2.resize(cv2.GaussianBlur(left, (3, 3), 0), depth.shape[::-1]), np.float32)


_COARSE = (slice(SHADOW_STRIDE // 2, None, SHADOW_STRIDE),) * 2


def _interpolate(table: Floats, hits: NDArray[np.intp], x: Floats, y: Floats) -> list[Floats]:
    """For each of a face's vectors g in `table`, g . (x, y, 1) at every pixel: its value over the depth."""
    images = []
    spare = np.empty(hits.shape, np.float32)
    for along_x, along_y, constant in table:
        image = constant.take(hits, mode="wrap")
        image += np.multiply(along_x.take(hits, out=spare, mode="wrap"), x, out=spare)
        image += np.multiply(along_y.take(hits, out=spare, mode="wrap"), y[:, None], out=spare)
        images.append(image)
    return images


def _normals(part: Part) -> Array:
    if part.normals is not None:
        return part.normals
    a, b, c = part.vertices[part.faces.T]
    return np.repeat(unit(np.cross(b - a, c - a))[:, None], 3, axis=1)


def _plain(color: Vec3, faces: int) -> Texture:
    """It has three pixels each way, so that rounding takes in none of its neighbours in the atlas."""
    image = np.full((3, 3, 3), np.clip(np.multiply(color, 255) + 0.5, 0, 255), np.uint8)
    return Texture(image, np.full((faces, 3, 2), 0.5))


def _tinted(image: Pixels, color: Vec3) -> Pixels:
    import cv2

    return np.asarray(cv2.transform(image, np.diag(color)), np.uint8)

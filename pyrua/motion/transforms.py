"""Rotations (3, 3) and poses (4, 4). Leading axes are batches unless a function says otherwise."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyrua.specs import Pose, Quat, Vec3

Array = NDArray[np.float64]
SKEWS = np.cross(np.eye(3), np.eye(3)[:, None]).reshape(3, 9)  # the cross product with each axis


def vec3(vector: ArrayLike) -> Vec3:
    x, y, z = np.asarray(vector, float).tolist()
    return x, y, z


def unit(vector: ArrayLike) -> Array:
    """The direction of a vector. That of a zero vector is zero."""
    v = np.asarray(vector, float)
    return np.asarray(v / np.maximum(np.sqrt((v * v).sum(axis=-1, keepdims=True)), 1e-12))


def skew(vector: ArrayLike) -> Array:
    """The matrix that takes the cross product with a vector."""
    v = np.asarray(vector, float)
    return np.asarray(v @ SKEWS).reshape(*v.shape[:-1], 3, 3)


def rotation(rotation_vector: ArrayLike) -> Array:
    """The turn about a vector by its length."""
    angle = np.linalg.norm(np.asarray(rotation_vector, float), axis=-1)[..., None, None]
    k = skew(unit(rotation_vector))
    return np.asarray(np.eye(3) + np.sin(angle) * k + (1 - np.cos(angle)) * (k @ k))


def tool_rotation(approach: ArrayLike, jaws: ArrayLike) -> Array:
    """The rotation whose z is along `approach`, and whose y is as near to `jaws` as it can be."""
    x = np.cross(unit(jaws), unit(approach))
    if not np.linalg.norm(x) > 1e-3:
        raise ValueError(
            f"approach {approach!r} and jaws {jaws!r} must be two directions that are not parallel"
        )
    return np.column_stack([unit(x), np.cross(unit(approach), unit(x)), unit(approach)])


def to_quat(matrix: Array) -> Quat:
    """The quaternion, with w >= 0, of one rotation or pose."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = matrix[:3, :3].tolist()
    trace = xx + yy + zz
    products = (  # four times the outer product of the quaternion with itself
        (2 * xx + (1 - trace), xy + yx, xz + zx, zy - yz),
        (xy + yx, 2 * yy + (1 - trace), yz + zy, xz - zx),
        (xz + zx, yz + zy, 2 * zz + (1 - trace), yx - xy),
        (zy - yz, xz - zx, yx - xy, 1 + trace),
    )
    x, y, z, w = products[max(range(4), key=lambda index: products[index][index])]
    size = math.sqrt(x * x + y * y + z * z + w * w) * (1 if w >= 0 else -1)
    return x / size, y / size, z / size, w / size


def from_quat(quat_xyzw: ArrayLike) -> Array:
    """The rotation of one quaternion, which is normalised first."""
    q = np.asarray(quat_xyzw, float).tolist()
    if not (size := math.hypot(*q)) > 1e-6:
        raise ValueError(f"quat_xyzw {q} is not a rotation; [1, 0, 0, 0] points the tool down")
    x, y, z, w = (each * math.sqrt(2) / size for each in q)
    return np.array(
        [
            [1 - y * y - z * z, x * y - z * w, x * z + y * w],
            [x * y + z * w, 1 - x * x - z * z, y * z - x * w],
            [x * z - y * w, y * z + x * w, 1 - x * x - y * y],
        ]
    )


def rotation_vector(matrix: Array) -> Array:
    """The axis times the angle of one rotation or pose."""
    q = np.array(to_quat(matrix))
    return np.asarray(unit(q[:3]) * 2 * np.arctan2(np.linalg.norm(q[:3]), q[3]))


def angle_between(a: Array, b: Array) -> Array:
    """The angle of the turn from one rotation or pose to another."""
    difference = a[..., :3, :3] - b[..., :3, :3]
    squared = np.einsum("...ij,...ij->...", difference, difference)
    return np.asarray(2 * np.arcsin(np.minimum(np.sqrt(squared / 8), 1)))


def transform(position: ArrayLike = (0, 0, 0), turn: Array | None = None) -> Array:
    """The pose with that position and rotation."""
    p, r = np.asarray(position, float), np.eye(3) if turn is None else turn
    pose = np.zeros((*np.broadcast_shapes(p.shape[:-1], r.shape[:-2]), 4, 4))
    pose[..., :3, :3], pose[..., :3, 3], pose[..., 3, 3] = r, p, 1
    return pose


def planar(x_y_yaw: ArrayLike) -> Array:
    """The pose on the floor of (x, y, yaw)."""
    q = np.asarray(x_y_yaw, float)
    pose, cos, sin = transform(q * (1, 1, 0)), np.cos(q[..., 2]), np.sin(q[..., 2])
    pose[..., 0, 0], pose[..., 0, 1], pose[..., 1, 0], pose[..., 1, 1] = cos, -sin, sin, cos
    return pose


def inverse(pose: Array) -> Array:
    turn = pose[..., :3, :3].mT
    inverted = np.zeros((*pose.shape[:-2], 4, 4))
    inverted[..., :3, :3] = turn
    inverted[..., :3, 3:] = -(turn @ pose[..., :3, 3:])
    inverted[..., 3, 3] = 1
    return inverted


def apply(pose: Array, points: ArrayLike) -> Array:
    """Points (..., 3) in the frame of one pose, expressed in its parent frame."""
    return np.asarray(np.asarray(points, float) @ pose[:3, :3].T + pose[:3, 3])


def to_matrix(pose: Pose) -> Array:
    matrix = np.zeros((4, 4))
    matrix[:3, :3] = from_quat(pose.quat_xyzw)
    matrix[:, 3] = *pose.position, 1
    return matrix


def to_pose(matrix: Array) -> Pose:
    return Pose(vec3(matrix[:3, 3]), to_quat(matrix))


def interpolate(start: Array, end: Array, fractions: Array) -> Array:
    """Poses (n, 4, 4) along the straight line and the shortest turn from `start` to `end`."""
    turn = rotation_vector(end[:3, :3] @ start[:3, :3].T)
    positions = start[:3, 3] + fractions[:, None] * (end[:3, 3] - start[:3, 3])
    return transform(positions, rotation(fractions[:, None] * turn) @ start[:3, :3])

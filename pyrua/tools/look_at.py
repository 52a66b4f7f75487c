"""Aim a camera at a point.

A head camera is aimed by the torso, and a wrist camera by its arm, while the camera itself stays about where
it is. The hands move too, and it refuses to take them through what the cameras see. The base stays: for a
point far to the side, use face_point first.
"""

import numpy as np
from attrs import frozen

from pyrua.errors import Refused, unknown
from pyrua.motion.posture import fit
from pyrua.motion.transforms import Array, to_matrix, unit
from pyrua.results import Motion
from pyrua.specs import Vec3
from pyrua.tools.util.base_motion import take_posture
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.robot import Robot

NEEDS = ("torso",)
CENTRED = 0.05  # radians


@frozen
class Aimed:
    """`pixel` is where the point now shows."""

    centred: bool
    camera: str
    pixel: tuple[float, float]


def look_at(robot: Robot, point: Vec3, camera: str | None = None) -> Motion[Aimed]:
    """Aim a camera, by default the head's, at a point."""
    check_finite("point", point)
    kinematics, start, movers = robot.kinematics, robot.setpoint, _movers(robot)
    name = camera or next(iter(movers), "head")
    if name not in movers:
        raise unknown("movable camera", name, movers)
    chosen, (link, joints) = robot.camera(name), movers[name]

    def pose(q: Array) -> Array:
        return kinematics.link_poses(q)[..., link, :, :] @ to_matrix(chosen.pose)

    def misses(q: Array) -> Array:
        poses = pose(q)
        aim = unit(point - poses[:, :3, 3]) - poses[:, :3, 2]
        return np.hstack([aim, 0.1 * (poses[:, :3, 3] - origin), 0.02 * (q - start)])

    def sight(q: Array) -> tuple[Array, Array]:
        """The direction of the point in the camera's frame, and its pixel."""
        ray = unit(point - pose(q)[:3, 3]) @ pose(q)[:3, :3]
        return ray, ray[:2] / max(ray[2], 1e-6) * chosen.focal + chosen.center

    origin = pose(start)[:3, 3]
    q = fit(kinematics, start, joints, misses)
    pixel = sight(q)[1]
    if not ((pixel >= 0) & (pixel < chosen.size)).all():
        raise Refused(f"{name} cannot be turned to show {list(point)}; turn the base, or try another camera")
    yield from take_posture(robot, q, joints)
    ray, (u, v) = sight(robot.q)
    return Aimed(bool(ray[2] > np.cos(CENTRED)), name, (float(u), float(v)))


def _movers(robot: Robot) -> dict[str, tuple[int, tuple[str, ...]]]:
    """Each movable camera's link and the joints that aim it. Those on the torso come first."""
    kinematics, found = robot.kinematics, {}
    for joints in robot.body.torso, *(arm.joints for arm in robot.body.arms):
        carried = kinematics.carried_by(joints[0])
        for name, camera in robot.cameras.items():
            if camera.link and kinematics.links[camera.link] in carried:
                found[name] = kinematics.links[camera.link], joints
    return dict(sorted(found.items(), key=lambda item: item[1][1] != robot.body.torso))

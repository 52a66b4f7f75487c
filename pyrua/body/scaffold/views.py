"""Default cameras: those that the file has, one on each wrist, and two over the work area."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike

from pyrua.body.scaffold.choices import ImportReport, some, unused_name
from pyrua.body.scaffold.limbs import says
from pyrua.errors import unknown
from pyrua.motion.collision import Collider
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import (
    Array,
    apply,
    inverse,
    planar,
    rotation,
    to_matrix,
    to_pose,
    transform,
    vec3,
)
from pyrua.specs import Area, Arm, Camera, Pose

WIDE = (400.0, 400.0)
# From the middle of the work area: away from the robot, to one side, and up.
FACING = (0.3, 0.42, 0.62)
OUTWARD = (-0.3, 0.42, 0.62)
OTHERS = (-0.3, 0.1, 0.62), (0.0, 0.1, 0.8), (0.0, 0.6, 0.45), FACING, (0.5, 0.2, 0.45)
MOST_DEFINED = 6  # of the cameras in a file
FURTHEST = 1.4  # metres from the area
IN_SIGHT = 0.8  # the share of the area that will do


def find_cameras(
    collider: Collider, area: Area, chosen: Mapping[str, str], defined: Sequence[Camera], report: ImportReport
) -> list[Camera]:
    """`chosen` are links by camera name, and take the place of all else. The file itself has `defined`."""
    kinematics = collider.kinematics
    body = collider.kinematics.body
    if chosen:
        for link in chosen.values():
            if link not in kinematics.links:
                raise unknown("link", link, kinematics.links)
        return [_mounted(collider, name, link) for name, link in chosen.items()]
    poses = kinematics.link_poses(body.home)
    lenses = list[str]()
    optical = [
        link for link in kinematics.links if says("optical", link) and not says("imu|accel|gyro", link)
    ]
    for link in sorted(optical, key=lambda link: not says("color|colour|rgb", link)):
        here = poses[kinematics.links[link], :3, 3]
        if all(np.linalg.norm(here - poses[kinematics.links[other], :3, 3]) > 0.12 for other in lenses):
            lenses.append(link)

    kept = [each for each in map(partial(_hiding, collider), defined) if _is_useful(collider, each, area)]
    kept = kept[:MOST_DEFINED]
    if dropped := [each.name for each in defined if each.name not in {camera.name for camera in kept}]:
        report.repaired.append(f"left out the cameras {some(dropped)}, which add no view of the work area")
    wrists = []
    for arm in body.arms:
        if any(_watches_tool(collider, camera, arm) for camera in kept):
            continue
        name = "wrist" if len(body.arms) == 1 else re.sub(r"\W", "_", f"{arm.name}_wrist", flags=re.ASCII)
        own = [link for link in lenses if kinematics.links[link] in kinematics.carried_by(arm.joints[0])]
        lenses = [link for link in lenses if link not in own]
        approach = kinematics.tool_pose(body.home, arm)[:3, 2]
        own = [link for link in own if poses[kinematics.links[link], :3, 2] @ approach > 0.7]
        wrists.append(_mounted(collider, name, own[0]) if own else _beside_hand(collider, name, arm))
    lenses.sort(key=lambda link: -poses[kinematics.links[link], 2, 3])
    heads = [_mounted(collider, name, link) for name, link in zip(("head", "body"), lenses, strict=False)]
    guessed = [*_over_area(collider, area), *heads, *wrists]
    taken = {camera.name for camera in kept}
    return [*(evolve(each, name=unused_name(each.name, taken)) for each in guessed), *kept]


def _world_pose(collider: Collider, camera: Camera) -> Array:
    kinematics = collider.kinematics
    link = kinematics.link_poses(kinematics.body.home)[kinematics.links[camera.link or ""]]
    return np.asarray(link @ to_matrix(camera.pose))


def _in_view(collider: Collider, camera: Camera, point: ArrayLike) -> bool:
    """Whether a point is within the picture when the robot is at home."""
    seen = apply(inverse(_world_pose(collider, camera)), point)
    return bool((np.abs(seen[:2] * camera.focal) < np.multiply(camera.size, seen[2] / 2)).all())


def _watches_tool(collider: Collider, camera: Camera, arm: Arm) -> bool:
    kinematics = collider.kinematics
    ahead = apply(kinematics.tool_pose(kinematics.body.home, arm), (0, 0, 0.1))
    carried = kinematics.links[camera.link or ""] in kinematics.carried_by(arm.joints[0])
    return carried and _in_view(collider, camera, ahead)


def _is_useful(collider: Collider, camera: Camera, area: Area) -> bool:
    """Whether a camera can move, or else has the area in view from near enough for depth."""
    kinematics = collider.kinematics
    joints = (joint.name for joint in kinematics.body.joints if joint.kind != "fixed")
    if any(kinematics.links[camera.link or ""] in kinematics.carried_by(joint) for joint in joints):
        return True
    distance = np.linalg.norm(_world_pose(collider, camera)[:3, 3] - area.center)
    return bool(kinematics.body.base) or bool(distance < FURTHEST and _in_view(collider, camera, area.center))


def _mounted(collider: Collider, name: str, link: str) -> Camera:
    return _hiding(collider, Camera(name, link, Pose()))


def _hiding(collider: Collider, camera: Camera) -> Camera:
    """The camera, hiding the links that its lens is inside of."""
    kinematics = collider.kinematics
    body = collider.kinematics.body
    poses = kinematics.link_poses(body.home)
    lens = _world_pose(collider, camera)[:3, 3]
    hides = [
        each.name
        for each, pose in zip(body.links, poses, strict=True)
        if each.shapes and Solids.of(each.shapes).moved(pose).distance(lens).min() < 0.002
    ]
    return evolve(camera, hides=tuple(hides))


def _beside_hand(collider: Collider, name: str, arm: Arm) -> Camera:
    """Just clear of the hand, on the side that faces away from the shoulder, and turned toward the tool."""
    kinematics = collider.kinematics
    body = collider.kinematics.body
    poses = inverse(kinematics.tool_pose(body.home, arm)) @ kinematics.link_poses(body.home)
    side = -np.sign(poses[kinematics.carried_by(arm.joints[0])[0], 0, 3]) or 1.0
    out = back = 0.02
    for index in kinematics.carried_by(arm.joints[-1]):
        if shapes := body.links[index].shapes:
            box = Solids.of(shapes).moved(poses[index]).bounds()
            out = max(out, side * box.pose.position[0] + box.size[0] / 2)
            back = max(back, box.size[2] / 2 - box.pose.position[2])
    turn = rotation((0, -0.25 * side, 0)) @ rotation((0, 0, side * np.pi / 2))
    pose = transform((side * (out + 0.03), 0, -min(back, 0.12)), turn)
    return Camera(name, arm.tool_link, to_pose(to_matrix(arm.tool) @ pose), focal=WIDE)


def _over_area(collider: Collider, area: Area) -> list[Camera]:
    """Two that face the robot across the area. Those of a mobile robot ride on it, and look outward.

    Where the robot at home hides the area from there, the camera goes where it sees most.
    """
    body, (x, y, z) = collider.kinematics.body, area.center
    scale = max(max(area.size) / 0.4, 0.6)
    link = body.links[0].name if body.base else None
    poses = collider.kinematics.link_poses(body.home)
    shoulders = [poses[collider.kinematics.carried_by(arm.joints[0])[0], :2, 3] for arm in body.arms]
    away = np.subtract((x, y), np.mean(shoulders, axis=0) if shoulders and not body.base else 0).round(1)
    frame = transform((0, 0, z)) @ planar((x, y, np.arctan2(away[1], away[0] + 0.0)))
    cameras = []
    for name, side in ("left", 1), ("right", -1):
        places = apply(frame, np.multiply([OUTWARD if body.base else FACING, *OTHERS], scale) * (1, side, 1))
        place = max(places, key=lambda each: min(_in_sight(collider, area, each), IN_SIGHT))
        cameras.append(Camera(name, link, Pose.looking_at(vec3(place), (x, y, z + 0.04 * scale))))
    return cameras


def _in_sight(collider: Collider, area: Area, lens: Array) -> float:
    """The share of the area that the robot at home does not hide from a point."""
    spots = area.center + np.mgrid[-2:3, -2:3, 0:1].reshape(3, -1).T * (*area.size, 0) / 5
    rays = np.linspace(spots, lens, 60)
    hidden = collider.distances(collider.kinematics.body.home, rays.reshape(-1, 3), within=0.01) < 0.005
    return float(1 - hidden.reshape(rays.shape[:2]).any(axis=0).mean())

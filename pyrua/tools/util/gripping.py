"""From a tool's arguments to what the grasp sampler is asked: which object, where on it, and among what.

Also why it found no grip.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from attrs import evolve

from pyrua.motion.pairs import FINGER_DEPTH
from pyrua.motion.paths import Space, hindrance
from pyrua.motion.transforms import Array, unit
from pyrua.results import Box
from pyrua.specs import Vec3
from pyrua.tools.util.finding import Query, find_objects
from pyrua.tools.util.held import failed_grips
from pyrua.tools.util.looking import trusted_look
from pyrua.tools.util.moving import check_finite, shown
from pyrua.tools.util.objects import object_points, remember_objects
from pyrua.tools.util.obstacles import BLUR, check_boxes, obstacle_points
from pyrua.tools.util.robot import Robot
from pyrua.vision.camera_checks import trusted
from pyrua.vision.depth import depth_at
from pyrua.vision.frame import Frame
from pyrua.vision.grasps import Jaws, beyond
from pyrua.vision.grasps.orientations import Turns
from pyrua.vision.grasps.pinches import SNUG
from pyrua.vision.grasps.sampler import BRIM, FLAT, Request, sample
from pyrua.vision.grasps.shape import SPACING, Surface, complete

WINDOW = np.mgrid[-2:3, -2:3].reshape(2, -1).T  # the pixels round one, whose depths are pooled
ON_IT = 0.03  # a point to grip at is within this of its object's box


def target_box(
    robot: Robot,
    box: Box | None,
    camera: str | None,
    pixel: tuple[float, float] | None,
    sequence: int | None,
    point: Vec3 | None,
) -> Box | str:
    """The box given, or else that of the object at the pixel or the point, or else why there is none."""
    if pixel is not None and (camera is None or sequence is None or point is not None):
        raise ValueError("a pixel needs its camera and the sequence that it is from, and no point")
    if box is None and pixel is None and point is None:
        raise ValueError("give a box from locate, a point, or camera, pixel and sequence")
    check_finite("point", point or ())
    if box is None:
        frames = trusted_look(robot, None, sequence)[0]
        query = Query(pixel=pixel)
        query.check(camera, sequence)
        found = find_objects(robot, frames, query, camera if pixel else None)
        if not found:
            return "no object is seen there, only the robot or the table; choose another place"
        found.sort(key=lambda each: 0.0 if point is None else float(beyond(each.box, np.array(point))))
        (box,) = remember_objects(robot, found[:1])
    check_boxes([box])
    if point is not None and beyond(box, np.array(point)) > ON_IT:
        return f"{shown(point)} is not on the object, whose centre is at {shown(box.center)}"
    return box


def grasp_request(
    robot: Robot,
    frames: Mapping[str, Frame],
    box: Box,
    obstacles: Sequence[Box],
    point: Vec3 | None,
    pointed: tuple[str, tuple[float, float]] | None,
) -> Request:
    """The request to grip the object in a box, at a point or at the camera's pixel that was `pointed` to."""
    surface = Surface.of_box(box)
    believed = {frame.camera.name: frame for frame in trusted(frames.values(), robot.collider)[0]}
    if box.id is not None and frames:
        seen = object_points(robot, box, next(iter(frames.values())).sequence)
        surface = complete(box, seen, list(believed.values()))
    others = obstacle_points(robot, frames, obstacles, [box] if surface.square else [], surface.floor)
    if not surface.square:
        others = _without(others, surface)
    spot = None if point is None else np.array(point)
    if pointed is not None:
        spot = _pointed_at({**frames, **believed}[robot.camera(pointed[0]).name], pointed[1], surface)
    return Request(surface, others, spot, failed_grips(robot), _lowest_allowed(robot, surface.floor))


def _lowest_allowed(robot: Robot, floor: float) -> float:
    """How low fingers may go at a surface seen at `floor`. One far under the cell's table is misjudged."""
    raised = robot.cell.work_surface
    table = raised.center[2] if raised and floor > raised.center[2] - BLUR else robot.cell.table_z
    return table + (FINGER_DEPTH / 2 if floor < table - 2 * FINGER_DEPTH else -0.75 * FINGER_DEPTH)


def obstruction(robot: Robot, jaws: Jaws, request: Request, turns: Turns, tried: list[Array]) -> Array | None:
    """A point that is in the way of the best grips in `turns` on the object alone, or of those `tried`."""
    alone = next(sample(jaws, evolve(request, others=request.others[:0]), turns))
    best = [grips.poses[grips.costs.argmin()] for grips in sorted(alone, key=lambda grips: grips.costs.min())]
    space = Space.among(robot.collider, jaws.arm, request.others, robot.setpoint)
    for poses in filter(None, (best[:2], tried)):
        if (spot := hindrance(space, robot.setpoint, np.array(poses))) is not None:
            return spot
    return None


def why_no_grip(jaws: Jaws, request: Request, directed: bool) -> str:
    """Why no grip has room for the hand. `directed`: an approach was asked for."""
    size = request.surface.box.size
    narrowest = min(size[:2])
    most = jaws.hand.openings[-1]
    if narrowest <= most - SNUG:
        other = "try another approach" if directed else "push the object or its neighbours aside"
        return f"in every grip a finger or the hand would meet something; {other}"
    wide = f"the object is {narrowest:.3f} m wide, and the hand opens to {most:.3f}"
    if request.point is None and narrowest / 2 > max(BRIM, FLAT * size[2]):
        return f"{wide}; it is so flat that it would slip from a grip on its brim. Push it, or give a point"
    return f"{wide}; no rim, handle or neck has room for the fingers{' from there' if directed else ''}"


def _without(points: Array, surface: Surface) -> Array:
    """The points that are not the object's own, nor the floor's noise. What lies in its box stays."""
    near = np.flatnonzero(beyond(surface.box, points) < BLUR)
    mine = points[near].astype(np.float32)
    own = surface.points[:: len(surface.points) // 2000 + 1].astype(np.float32)
    squares = (own**2).sum(axis=1) - 2 * mine @ own.T
    distances = squares.min(axis=1, initial=np.inf) + (mine**2).sum(axis=1)
    return np.delete(points, near[distances < BLUR**2], axis=0)


def _pointed_at(frame: Frame, pixel: tuple[float, float], surface: Surface) -> Array:
    """The point of an object at a pixel: by its depth or, where that is missing or off it, by its ray."""
    depths = depth_at(frame, np.add(frame.index(pixel), WINDOW))
    if depths.any():
        point = frame.unproject(pixel, np.median(depths[depths > 0]))
        if beyond(surface.box, point) < BLUR:
            return point
    return _first_hit(frame, pixel, surface.points)


def _first_hit(frame: Frame, pixel: tuple[float, float], points: Array) -> Array:
    """Where a pixel's ray first meets a surface's points (n, 3), or comes nearest to them."""
    ray = unit(frame.rays(pixel))
    offsets = points - frame.pose[:3, 3]
    ranges = offsets @ ray
    misses = np.linalg.norm(offsets - np.outer(ranges, ray), axis=1)
    close = misses < misses.min() + SPACING
    first = close & (ranges < ranges[close].min() + BLUR)
    return np.asarray(frame.pose[:3, 3] + ranges[first].mean() * ray)

"""What the cameras show of a drawer or a door, and how it is expected to move."""

import math

import numpy as np
from attrs import frozen

from pyrua.errors import ToolError
from pyrua.motion.transforms import Array, rotation, transform
from pyrua.results import Box
from pyrua.specs import Vec3
from pyrua.tools.util.moving import shown
from pyrua.tools.util.obstacles import BLUR, obstacle_points
from pyrua.tools.util.robot import Robot
from pyrua.vision.cloud import scene_points
from pyrua.vision.doors import hinge_of, open_door_at, panel_points
from pyrua.vision.grasps import UP
from pyrua.vision.handles import facing, handle_at, handle_in, is_one_handle

STEP = 0.01


@frozen(eq=False)
class Mechanism:
    """
    Attributes:
        handle: The bar, or a part of a door's panel if `is_panel`.
        points: Obstacles (n, 3).
        moves: How it moves, as closely spaced transforms (n, 4, 4) of the world.
        door: Points (n, 3) on a door's panel, and none for a drawer.
    """

    handle: Box
    outward: Array
    points: Array
    moves: Array
    door: Array
    is_panel: bool = False


def find_mechanisms(
    robot: Robot, target: Box | Vec3, distance: float, hinge: Vec3 | None, angle: float | None
) -> list[Mechanism]:
    """What may be meant, best first. A door that is to be shut can be moved by its panel too."""
    frames = robot.look()
    cloud = scene_points(frames.values(), robot.collider)

    def mechanism(handle: Box, outward: Array | None, pivot: Array | None, is_panel: bool) -> Mechanism:
        points = obstacle_points(robot, frames, (), [handle], cloud=cloud)
        if outward is None:
            outward = facing(handle, points, robot.kinematics.base_pose(robot.q)[:3, 3])
        if outward is None:
            raise ToolError("no depth shows a door behind that upright bar; aim a camera at it from nearer")
        if angle is None:
            return Mechanism(handle, outward, points, _slide(outward * distance), np.zeros((0, 3)))
        if hinge is not None:
            pivot = np.array(hinge)
        if pivot is None and (pivot := hinge_of(handle, outward, points)) is None:
            raise ToolError("no depth shows the door's far edge; give a point on its hinge")
        door = panel_points(handle, outward, pivot, points)
        return Mechanism(handle, outward, points, _swing(handle, outward, pivot, angle), door, is_panel)

    panels = []
    if angle is not None and angle < 0:
        centre = np.array(target.center if isinstance(target, Box) else target)
        surfaces = np.array([robot.cell.table_z, robot.cell.work_area.center[2]])
        if door := open_door_at(centre, cloud[np.abs(cloud[:, 2:] - surfaces).min(axis=1) > BLUR]):
            panels = [mechanism(door.spot, door.outward, door.hinge, True)]
            if door.pointed_at:
                return panels
    try:
        bar = _bar(target, cloud[cloud[:, 2] > robot.cell.table_z + BLUR])
        return [mechanism(bar, None, None, False), *panels]
    except ToolError:
        if panels:
            return panels
        raise


def _bar(target: Box | Vec3, cloud: Array) -> Box:
    if isinstance(target, Box):
        if not is_one_handle(target, cloud):
            raise ToolError("that box holds more than a handle; give a point on it, from pixel_to_position")
        return handle_in(target, cloud)
    bar = handle_at(target, cloud)
    if bar is None:
        raise ToolError(f"no depth shows a handle on an upright face at {shown(target)}; look from nearer")
    return bar


def _slide(shift: Array) -> Array:
    return transform(np.linspace(0, shift, int(np.linalg.norm(shift) / STEP) + 2)[1:])


def _swing(handle: Box, outward: Array, hinge: Array, angle: float) -> Array:
    spoke = (handle.center - hinge) * (1, 1, 0)
    turn = angle * np.sign(np.cross(UP, spoke) @ outward) * UP
    turns = rotation(np.linspace(0, turn, int(abs(angle) * max(math.hypot(*spoke), 0.2) / STEP) + 2)[1:])
    return transform(hinge - turns @ hinge, turns)

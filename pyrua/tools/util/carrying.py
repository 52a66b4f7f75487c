"""The way that a held object takes to where it is let go."""

import numpy as np
from attrs import evolve

from pyrua.motion.lines import follow
from pyrua.motion.paths import STANDOFF, Space, Visit, straight, visit
from pyrua.motion.transforms import Array, transform, unit
from pyrua.tools.util.held import Held, swing
from pyrua.tools.util.plans import sideways
from pyrua.tools.util.robot import Robot
from pyrua.vision.grasps import UP

DIPS = np.linspace(1.5, 0, 24)  # radians by which a hinged load hangs, as it is laid down


def usual_way(robot: Robot, space: Space, poses: Array, costs: Array) -> Visit | None:
    """The way to one of the poses: from above, or else from the side, as into a shelf."""
    backward = -poses[:, :3, 2]
    above = np.stack([np.tile(UP, (len(poses), 1)), backward], axis=1)
    if way := visit(space, robot.setpoint, poses, costs, above):
        return way
    if np.abs(backward[:, 2]).min() > 0.8:
        return None
    return visit(space, robot.setpoint, poses, costs, np.stack([sideways(poses), unit(backward)], axis=1))


def high_way(robot: Robot, space: Space, poses: Array, costs: Array, held: Held) -> Visit | None:
    """The way from above that rises first, and so stays clear of a load that has swung down.

    A hinged load is laid down on an arc about its far edge, so that this does not slide.
    """
    sag = swing(held)
    short = poses[costs.argmin(), 2, 3] + STANDOFF + sag - robot.tool_pose(space.arm)[2, 3]
    rise = straight(space, robot.setpoint, np.clip(short, 0, sag) * UP)
    if not space.tight().clear(rise):
        return None
    down = np.tile((STANDOFF + sag) * UP, (len(poses), 1))
    if held.hinged:
        inward = unit(poses[:, :3, :3] @ held.pose.position * (1, 1, 0))
        arcs = sag * (np.outer(np.sin(DIPS), UP) + (1 - np.cos(DIPS))[:, None] * inward[:, None])
        down = arcs[:, 0] + STANDOFF / 2 * UP
    way = visit(space, rise[-1], poses, costs, np.stack([down / STANDOFF, -poses[:, :3, 2]], axis=1), tries=3)
    if way is None:
        return None
    way = evolve(way, transit=np.vstack([rise, way.transit[1:]]))
    if not held.hinged:
        return way
    targets = transform(np.vstack([down[way.index], arcs[way.index]])) @ poses[way.index]
    rows = follow(space.kinematics, space.arm, targets[::-1], way.inward[-1])[::-1]
    whole = len(rows) == len(targets) and space.tight().clear(way.inward[0], rows)
    return evolve(way, inward=np.vstack([way.inward[0], rows])) if whole else way

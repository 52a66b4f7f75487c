"""What a hand holds, kept from the grip until the release, so that plans make room for it."""

import numpy as np
from attrs import evolve, frozen

from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, inverse, rotation, to_matrix, to_pose, transform, vec3
from pyrua.specs import Arm, Pose, Shape, Vec3
from pyrua.tools.util.robot import Robot

SLIP = 0.008  # the object is gone once the fingers have moved this far
STANDING = 0.08  # a thing gripped lower than this is taken to have stood on the work surface


@frozen
class Held:
    """A box of `size` at `pose` in the tool frame, whose z was up, between fingers `width` apart."""

    size: Vec3
    pose: Pose
    width: float


def recall_held(robot: Robot, arm: Arm) -> Held | None:
    held = robot.recall(f"held by {arm.name}", Held)
    if held is None or abs(robot.kinematics.opening(robot.q, robot.hand(arm)) - held.width) > SLIP:
        return None
    return held


def remember_held(robot: Robot, arm: Arm, held: Held | None) -> None:
    robot.remember(f"held by {arm.name}", held)


def guess_held(robot: Robot, arm: Arm, width: float) -> Held:
    """What has just been gripped, when nothing is known of it but its width and where the tool is."""
    tool = robot.tool_pose(arm)
    height = tool[2, 3] - robot.cell.work_area.center[2]
    below = height if 0 < height < STANDING else width / 2
    yaw = np.arctan2(-tool[0, 1], tool[1, 1])
    pose = transform(tool[:3, 3] + (0, 0, (0.01 - below) / 2), rotation((0, 0, yaw)))
    return Held(vec3((width, width, below + 0.01)), to_pose(inverse(tool) @ pose), width)


def held_pose(robot: Robot, arm: Arm, held: Held, q: Array) -> Array:
    """The held box in the world (4, 4)."""
    return robot.kinematics.tool_pose(q, arm) @ to_matrix(held.pose)


def loaded_collider(robot: Robot) -> Collider:
    """The robot's collider, with what each hand holds as a part of that hand."""
    links = list(robot.body.links)
    for arm in robot.body.arms:
        if held := recall_held(robot, arm):
            index = robot.kinematics.links[arm.tool_link]
            shape = Shape("box", held.size, to_pose(to_matrix(arm.tool) @ to_matrix(held.pose)))
            links[index] = evolve(links[index], shapes=(*links[index].shapes, shape))
    if tuple(links) == robot.body.links:
        return robot.collider
    return Collider(Kinematics(evolve(robot.body, links=tuple(links))), robot.cell)

"""Plan a way to a pose, round obstacles. Nothing moves.

Obstacles are what the depth cameras see, and the boxes given. The whole arm, with what its hand holds,
keeps 15 mm from them, or 2 mm from what is close to where it starts and ends. What no camera sees is not
known, nor is anything lower than 12 mm. The tool may tilt on the way, so carry open cups on lines.
"""

from pyrua.motion.ik import solutions
from pyrua.motion.paths import Space, connect
from pyrua.motion.transforms import to_quat, vec3
from pyrua.results import Box
from pyrua.specs import Quat, Vec3
from pyrua.tools.util.held import loaded_collider
from pyrua.tools.util.moving import shown, target_pose
from pyrua.tools.util.obstacles import blindness, check_boxes, obstacle_points, preview
from pyrua.tools.util.plans import Planned, along, keep
from pyrua.tools.util.robot import Robot


def plan_path(
    robot: Robot,
    position: Vec3,
    quat_xyzw: Quat | None = None,
    arm: str | None = None,
    obstacles: tuple[Box, ...] = (),
    sequence: int | None = None,
) -> Planned:
    """Plan a way to a tool pose round what depth shows, carrying what is held.

    Args:
        obstacles: More to avoid.
        sequence: An observation to plan in. Default: a new one.
    """
    chosen, q = robot.body.arm(arm), robot.setpoint
    check_boxes(obstacles)
    found = solutions(robot.kinematics, chosen, target_pose(robot, chosen, position, quat_xyzw), q)
    if not found[0].reached:
        nearest = robot.kinematics.tool_pose(found[0].q, chosen)
        allowed = Space.empty(robot.collider, chosen).fault(found[0].q) is None
        offer = f"; the nearest is {shown(nearest[:3, 3])}, {shown(to_quat(nearest))}" if allowed else ""
        return Planned(False, note=f"the pose is out of reach{offer}")

    frames = robot.look(sequence=sequence)
    space = Space.among(loaded_collider(robot), chosen, obstacle_points(robot, frames, obstacles), q)
    faults = [space.fault(solution.q) for solution in found]
    goals = [solution.q for solution, fault in zip(found, faults, strict=True) if fault is None]
    if not goals:
        return Planned(False, note=f"at that pose {faults[0]}; choose another")
    for goal in goals[:2]:
        if (path := connect(space, q, goal)) is not None:
            name = keep(robot, "path", chosen, [along(robot, chosen, path)])
            end, images = robot.kinematics.tool_pose(goal, chosen), preview(robot, frames, name, chosen, path)
            return Planned(True, name, chosen.name, vec3(end[:3, 3]), to_quat(end), images, blindness(frames))
    return Planned(False, note="the pose is free, but no way to it was found; go by way of a higher pose")

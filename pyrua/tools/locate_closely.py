"""Measure an object from close up, with the camera on a wrist.

The hand goes over the object and looks, turns half a circle about it, and looks again. What the camera's
calibration adds on one side it takes away on the other, and without depth the two views give the height.
An arm that cannot turn so far takes the two views that are farthest apart. The hand stays at the last.

A fixed camera without depth puts everything off by much the same few millimetres. That is measured here, and
taken off all that the camera sees for the rest of the episode: locate other things again afterwards.
"""

import math

import numpy as np

from pyrua.errors import ToolError
from pyrua.motion.chain import solve_each
from pyrua.motion.paths import Space, connect
from pyrua.motion.transforms import Array, inverse, rotation, to_matrix, transform
from pyrua.results import Box, Motion
from pyrua.specs import Arm, Camera
from pyrua.tools.locate import Located, located
from pyrua.tools.util.finding import Query, find_objects
from pyrua.tools.util.held import loaded_collider
from pyrua.tools.util.looking import believed, shift_camera, trusted_look
from pyrua.tools.util.moving import run_through
from pyrua.tools.util.obstacles import check_boxes, obstacle_points
from pyrua.tools.util.plans import outward
from pyrua.tools.util.robot import Robot
from pyrua.vision.colors import ColorName
from pyrua.vision.depth import tolerance
from pyrua.vision.frame import Frame
from pyrua.vision.grasps import UP

NEAREST, CLEARANCE = 0.2, 0.06  # from the camera to the object's top, and from there up to the tool centre
ASIDE = 0.18  # the object is this far off the camera's axis, so that the two views differ
HEADINGS = np.arange(12) * np.pi / 6
LEANS = (0.0, 0.35, 0.7, 1.05)
DOWN = np.diag([1.0, -1.0, -1.0])


def locate_closely(
    robot: Robot,
    box: Box,
    color: ColorName | None = None,
    arm: str | None = None,
    obstacles: tuple[Box, ...] = (),
    turn: bool = True,
) -> Motion[Located]:
    """Measure a box again by moving a wrist camera over it: to 1 mm, or without `turn` to 3."""
    query = Query(color)
    query.check(None, None)
    check_boxes([box, *obstacles])
    chosen, camera = _wrist(robot, box, arm)
    before = robot.look()
    points = obstacle_points(robot, before, [box, *obstacles])
    space = Space.among(loaded_collider(robot), chosen, points, robot.setpoint)
    frames, notes = list[Frame](), list[str]()
    for path in _tour(robot, space, camera, box, turn):
        yield run_through(robot, path[1:], chosen.joints)
        seen, notes = trusted_look(robot)  # all cameras together know the table's height better
        frames += [frame for frame in seen if frame.camera.name == camera.name]
    if not frames:
        raise ToolError(f"{camera.name} is frozen; use locate, or ask the operator")
    found = sorted(
        find_objects(robot, frames, query), key=lambda each: math.dist(each.box.center, box.center)
    )
    if found and color is None and math.dist(found[0].box.center, box.center) > math.hypot(*box.size):
        found = []  # it has gone, and the nearest is another object
    if found and not found[0].cut:
        _correct(robot, believed(robot, before.values())[0], found[0].box, query)
    return located(robot, found if color else found[:1], frames[-1].sequence, notes)


def _correct(robot: Robot, frames: list[Frame], box: Box, query: Query) -> None:
    """Shifts each fixed camera without depth, if it saw the whole box about as far off as it may."""
    for frame in frames:
        if frame.camera.link is None and frame.depth is None:
            for found in find_objects(robot, [frame], query):
                shift = np.subtract(box.center, found.box.center) * (1, 1, 0)
                if not found.cut and np.linalg.norm(shift) < tolerance(frame.project(box.center)[1]):
                    shift_camera(robot, frame.camera.name, shift)
                    break


def _wrist(robot: Robot, box: Box, arm: str | None) -> tuple[Arm, Camera]:
    """The arm named, or else the nearest with a camera, and that camera."""
    kinematics, arms = robot.kinematics, [robot.body.arm(arm)] if arm else robot.body.arms
    for each in sorted(arms, key=lambda each: math.dist(robot.tool_pose(each)[:3, 3], box.center)):
        for camera in robot.cameras.values():
            if kinematics.links.get(camera.link or "") in kinematics.carried_by(each.joints[0]):
                return each, camera
    raise ToolError("no camera rides on the arm; use locate")


def _tour(robot: Robot, space: Space, camera: Camera, box: Box, turn: bool) -> list[Array]:
    """The path to a view or, with `turn`, those to two that are nearly opposite, with the least motion."""
    poses, q = _views(robot, space.arm, camera, box), robot.setpoint
    which, goals = solve_each(robot.kinematics, space.arm, poses, q)
    free = space.admits(goals, 0.005) if len(goals) else np.zeros(0, bool)
    (lean, heading), goals = np.divmod(which[free], len(HEADINGS)), goals[free]
    travel = np.abs(goals - q).max(axis=1)[:, None] + np.abs(goals[:, None] - goals).sum(axis=2)
    costs = 10 * np.cos((HEADINGS[heading, None] - HEADINGS[heading]) / 2) ** 2 + 0.3 * travel
    costs += (lean[:, None] + lean) * (1 if turn else 0.03) + (0 if turn else 1e3 * (1 - np.eye(len(goals))))
    for index in np.argsort(costs, axis=None)[:12]:
        first, second = goals[list(divmod(index, len(goals)))]
        there, round_it = connect(space, q, first, search=False), connect(space, first, second, search=False)
        if there is not None and round_it is not None:
            return [there, round_it] if turn else [there]
    raise ToolError(f"{camera.name} cannot be brought over it; try another arm, or use locate")


def _views(robot: Robot, arm: Arm, camera: Camera, box: Box) -> Array:
    """Tool poses (leans x headings, 4, 4) that have the top of a box near the middle of the picture."""
    mount = robot.kinematics.link_poses(robot.q)[robot.kinematics.links[camera.link or ""]]
    lens = inverse(robot.tool_pose(arm)) @ mount @ to_matrix(camera.pose)
    whole = 1.5 * math.hypot(*box.size) * max(camera.focal) / min(camera.size)
    ray = lens[:3, :3] @ (ASIDE, 0, 1)
    aim = lens[:3, 3] + ray * max(NEAREST, whole, (CLEARANCE - lens[2, 3]) / max(ray[2], 0.3))
    hinge = np.cross(outward(robot, arm, box.center), UP)
    turns = (rotation(np.outer(LEANS, hinge))[:, None] @ rotation(np.outer(HEADINGS, UP)) @ DOWN).reshape(
        -1, 3, 3
    )
    return transform(box.center + box.size[2] / 2 * UP - turns @ aim, turns)

"""Plan to pick an object up. Nothing moves.

The object is an upright box, as locate gives it. Grips across either side are tried at several depths,
places and openings, first from straight above and then leaning. In each, the whole hand is tested, open
and closed, against what the cameras see and the boxes given. The grip with the most room that the arm can
reach wins. The plan stands off with the hand open, goes straight in, closes, and lifts by up to 10 cm.
A waist turns only if no arm can do without.
"""

import numpy as np
from numpy.typing import NDArray

from pyrua.motion.chain import solve_each
from pyrua.motion.paths import SKEW, Space, Visit, outside_box, visit
from pyrua.motion.transforms import Array, inverse, rotation, to_pose, to_quat, transform, vec3
from pyrua.results import Box
from pyrua.specs import Arm, Vec3
from pyrua.tools.locate import locate
from pyrua.tools.util.held import Held, loaded_collider, recall_held
from pyrua.tools.util.moving import check_finite, shown
from pyrua.tools.util.obstacles import blindness, check_boxes, obstacle_points, preview
from pyrua.tools.util.plans import CAREFUL, Planned, Step, along, keep, outward, reaches
from pyrua.tools.util.robot import Robot
from pyrua.vision.grasps import LEAST_ROOM, TILTS, UP, Grasps, Jaws, box_points, box_pose, grasps

NEEDS = ("hand",)
TIGHT = 0.006  # with less room than this, leaning grips are weighed too
OVER = 0.07  # how far above `to` the arm must reach, to come down on it


def plan_grasp(
    robot: Robot,
    box: Box | None = None,
    camera: str | None = None,
    pixel: tuple[float, float] | None = None,
    arm: str | None = None,
    obstacles: tuple[Box, ...] = (),
    sequence: int | None = None,
    to: Vec3 | None = None,
) -> Planned:
    """Plan to grip and lift a box from locate, or the object at a camera's pixel.

    Args:
        arm: Default: the nearest that can.
        to: Where it will go, a point or a target's centre. The grip must reach there too.
    """
    if (box is None) == (pixel is None) or (pixel is not None and (camera is None or sequence is None)):
        raise ValueError("give either box, or camera, pixel and the sequence that the pixel is from")
    if box is None:
        located = locate(robot, camera=camera, pixel=pixel, sequence=sequence)
        if (box := located.box) is None:
            return Planned(False, note=located.note)
    check_boxes([box, *obstacles])
    check_finite("to", to or ())
    arms = [robot.body.arm(arm)] if arm else [each for each in robot.body.arms if each.hand]
    arms.sort(key=lambda each: float(np.linalg.norm(robot.tool_pose(each)[:3, 3] - box.center)))
    frames = robot.look(sequence=sequence)
    points = obstacle_points(robot, frames, obstacles, [box], box.center[2] - box.size[2] / 2)

    reasons = {}
    for chosen in reaches(robot, arms):
        jaws = Jaws(robot.kinematics, chosen, robot.hand(chosen))
        if isinstance(best := _best(robot, chosen, jaws, box, points, to), str):
            reasons[chosen.name] = f"{chosen.name}: {best}" if len(arms) > 1 else best
            continue
        grip, way = best
        pose = robot.kinematics.tool_pose(way.inward[-1], chosen)
        centring = transform((0, jaws.middle(grip.width) - jaws.aim(grip.opening, grip.width), 0))
        held = Held(box.size, to_pose(centring @ inverse(pose) @ box_pose(box)), grip.width, box.yaw)
        ready = [along(robot, chosen, way.transit), Step(opening=grip.opening)]
        steps = [
            *(ready if _opens_on_the_way(jaws) else ready[::-1]),
            along(robot, chosen, way.inward, CAREFUL),
            Step(opening=0.0, grips=held),
            along(robot, chosen, way.outward),
        ]
        name, path = keep(robot, "grasp", chosen, steps), np.vstack([way.transit, way.inward])
        fingers, thing = jaws.solids(grip.opening, True), (box_pose(box), np.array(box.size))
        images = preview(robot, frames, name, chosen, path, fingers, thing)
        note = f"grips across {grip.width * 1000:.0f} mm, with {grip.rooms[way.index] * 1000:.0f} mm of room"
        note = "; ".join(filter(None, (note, blindness(frames))))
        return Planned(True, name, chosen.name, vec3(pose[:3, 3]), to_quat(pose), images, note)
    return Planned(False, note="; ".join(reasons.values()))


def _best(
    robot: Robot, arm: Arm, jaws: Jaws, box: Box, points: Array, to: Vec3 | None
) -> tuple[Grasps, Visit] | str:
    """The best grip that an arm can get to and the way there, or else why there is none."""
    narrowest, most = min(box.size[:2]), jaws.hand.openings[-1]
    if recall_held(robot, arm):
        return "the hand already holds something; place it, or open the gripper"
    if narrowest > most - 2 * LEAST_ROOM:
        return f"the object is {narrowest:.3f} m wide, and the hand opens to {most:.3f}; grip a narrower part"
    everything = np.vstack([points, box_points(box)])
    space = Space.among(loaded_collider(robot), arm, everything, robot.setpoint)
    away, waiting, cleared = outward(robot, arm, box.center), [], False
    for tilts in TILTS:
        waiting += grasps(jaws, box, points, away, tilts)
        waiting.sort(key=lambda grip: grip.costs.min())
        cleared |= bool(waiting)
        while waiting and (waiting[0].rooms.max() >= TIGHT or tilts != TILTS[0]):
            grip = waiting.pop(0)
            q = robot.kinematics.with_opening(robot.setpoint, jaws.hand, grip.opening)
            if to is not None and not len((grip := grip.only(_carries(robot, arm, grip, box, to))).poses):
                continue
            ways = np.stack([-grip.poses[:, :3, 2], np.tile(UP, (len(grip.poses), 1))], axis=1)
            start = robot.setpoint if _opens_on_the_way(jaws) else q
            if way := visit(space, q, grip.poses, grip.costs, ways, start=start):
                return grip, way
    if cleared and to is not None:
        return f"the arm cannot get both to a clear grip and to {shown(to)}; leave out `to`, and go in stages"
    if cleared:
        return "the arm cannot get to any grip that is clear; bring the object nearer, or try another posture"
    return "in every grip a finger or the hand would meet something; push the object or its neighbours aside"


def _opens_on_the_way(jaws: Jaws) -> bool:
    """Fingers that take forces cannot follow a path, so they are opened first."""
    return len(jaws.hand.channels) == 1


def _carries(robot: Robot, arm: Arm, grip: Grasps, box: Box, to: Vec3) -> NDArray[np.bool_]:
    """For each grip, whether the arm can hold the object upright at `to` and over it, at some heading."""
    _, firsts, kinds = np.unique(grip.poses[:, :3, 2].round(2), True, True, axis=0)
    (x0, y0, _), (x1, y1, _) = outward(robot, arm, box.center), outward(robot, arm, to)
    swings = np.arctan2(y1, x1) - np.arctan2(y0, x0) + np.arange(6) * np.pi / 3
    foot = np.subtract(box.center, box.size[2] / 2 * UP)
    moves = transform(to, rotation(np.outer(swings, UP))) @ transform(-foot)
    targets = (moves @ grip.poses[firsts, None]).reshape(-1, 4, 4)
    targets = np.concatenate([targets, transform(OVER * UP) @ targets])
    which, goals = solve_each(robot.kinematics, arm, targets, robot.setpoint, 3, SKEW)
    which = which[outside_box(robot.kinematics, robot.cell, arm, goals) <= 0]
    reached = np.isin(np.arange(len(targets)), which).reshape(2, len(firsts), len(swings))
    return np.asarray((reached[0] & reached[1]).any(axis=1)[kinds.ravel()])

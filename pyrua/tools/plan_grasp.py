"""Plan to pick an object up. Nothing moves.

Grips are sought on the points of an object from locate, so a bowl is taken by its rim and a hammer by its
handle. A box that you make up or edit is taken as solid. The hand comes from above, else leaning, else from
the side. Grips with flat, opposed contacts, with room, and near the centre of mass come first, and one that
has failed comes last. The whole hand is tested against what the cameras see and the boxes given. The plan
stands off, goes straight in, closes, and lifts by up to 10 cm, or draws back from under a roof. A waist turns
only if no arm can do without.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from pyrua.motion.chain import solve_each
from pyrua.motion.paths import SKEW, Space, Visit, visit
from pyrua.motion.transforms import Array, inverse, rotation, to_pose, to_quat, transform, vec3
from pyrua.results import Box
from pyrua.specs import Arm, Vec3
from pyrua.tools.util.gripping import grasp_request, obstruction, target_box, why_no_grip
from pyrua.tools.util.held import Held, loaded_collider, recall_held
from pyrua.tools.util.moving import check_direction, check_finite, joined, shown
from pyrua.tools.util.obstacles import blindness, check_boxes, preview
from pyrua.tools.util.plans import CAREFUL, Planned, Step, along, keep, outward, reaches, sideways
from pyrua.tools.util.robot import Robot
from pyrua.vision.frame import Frame
from pyrua.vision.grasps import UP, Grasps, Jaws, box_pose
from pyrua.vision.grasps.brims import brim_grasps
from pyrua.vision.grasps.orientations import Turns, rounds, rounds_along
from pyrua.vision.grasps.sampler import AT_POINT, Request, miss, sample

NEEDS = ("hand",)
GOOD = 2.5  # a grip that costs more than this is weighed against those of the next round
OVER = 0.07  # how far above `to` the arm must reach, to come down on it
BY_A_PART = "the grip is on a rim, a handle or a neck"
HANGS = "it will hang tilted from its brim, and place lays it flat again"
OFF_MIDDLE, LEVER = "the grip is off its middle by", 0.025
OFF_POINT = "the nearest good grip is off that point by"
REMARKS = (BY_A_PART, HANGS, OFF_MIDDLE, OFF_POINT)  # what still matters after the pick
HINGED_LIFT = 1.4  # times the usual lift, for what hangs down from the grip
GROUPS = 4  # how many sets of grips the arm is tried at, in each round


def plan_grasp(
    robot: Robot,
    box: Box | None = None,
    camera: str | None = None,
    pixel: tuple[float, float] | None = None,
    arm: str | None = None,
    obstacles: tuple[Box, ...] = (),
    sequence: int | None = None,
    to: Vec3 | None = None,
    point: Vec3 | None = None,
    approach: Vec3 | None = None,
) -> Planned:
    """Plan to grip and lift a box from locate, or at a pixel or point.

    Args:
        arm: Default: the nearest that can.
        to: Where it will go, a point or a target's centre. The grip must reach there too.
    """
    check_finite("to", to or ())
    check_boxes(obstacles)
    if approach is not None:
        check_direction("approach", approach)
    if isinstance(found := target_box(robot, box, camera, pixel, sequence, point), str):
        return Planned(False, note=found)
    arms = [robot.body.arm(arm)] if arm else [each for each in robot.body.arms if each.hand]
    ends = np.array([found.center, to or found.center])
    arms.sort(key=lambda each: float(np.linalg.norm(robot.tool_pose(each)[:3, 3] - ends, axis=1).max()))
    frames = robot.look(sequence=sequence)
    request = grasp_request(
        robot, frames, found, obstacles, point, (camera, pixel) if camera and pixel else None
    )

    reasons = {}
    for chosen in reaches(robot, arms):
        jaws = Jaws(robot.kinematics, chosen, robot.hand(chosen))
        if isinstance(best := _best(robot, jaws, request, approach, to), str):
            reasons[chosen.name] = f"{chosen.name}: {best}" if len(arms) > 1 else best
        else:
            return _planned(robot, frames, jaws, request, *best)
    return Planned(False, note=joined(*reasons.values(), _drive_nearer(robot, found)))


def _planned(
    robot: Robot, frames: Mapping[str, Frame], jaws: Jaws, request: Request, grips: Grasps, way: Visit
) -> Planned:
    """Keeps the plan for one of the grips, and describes it."""
    arm, box, width = jaws.arm, request.surface.box, float(grips.widths[way.index])
    pose = robot.kinematics.tool_pose(way.inward[-1], arm)
    centring = transform((0, jaws.middle(width) - jaws.aim(grips.opening, width), 0))
    held = Held(
        box.size,
        to_pose(centring @ inverse(pose) @ _squared(request, pose)),
        width,
        box.yaw,
        hinged=grips.hinged,
    )
    ready = [along(robot, arm, way.transit), Step(opening=grips.opening)]
    steps = [
        *(ready if _opens_on_the_way(jaws) else ready[::-1]),
        along(robot, arm, way.inward, CAREFUL),
        Step(opening=0.0, grips=held),
        along(robot, arm, way.outward, CAREFUL / 2 if grips.hinged else None),
    ]
    name = keep(robot, "grasp", arm, steps)
    fingers, thing = jaws.solids(grips.opening, True), (box_pose(box), np.array(box.size))
    images = preview(robot, frames, name, arm, np.vstack([way.transit, way.inward]), fingers, thing)
    off = 0.0 if request.point is None else miss(jaws, pose, width, request.point)
    lever = abs(np.cross(request.surface.balance - pose[:3, 3], UP) @ pose[:3, 1])
    note = joined(
        f"{BY_A_PART}, so its width is not the object's" if width < 0.6 * min(box.size[:2]) else None,
        f"{OFF_MIDDLE} {lever * 1000:.0f} mm, so it may swing" if lever > LEVER else None,
        HANGS if grips.hinged else None,
        f"grips across {width * 1000:.0f} mm, with {grips.rooms[way.index] * 1000:.0f} mm of room",
        f"{OFF_POINT} {off * 1000:.0f} mm" if off > AT_POINT else None,
        blindness(frames),
    )
    return Planned(True, name, arm.name, vec3(pose[:3, 3]), to_quat(pose), images, note)


def _squared(request: Request, tool: Array) -> Array:
    """The object's pose once it is gripped. Jaws that close askew on a block turn it square to themselves."""
    box = request.surface.box
    if not request.surface.square or tool[2, 2] > -0.99:
        return box_pose(box)
    skew = (np.arctan2(tool[1, 1], tool[0, 1]) - box.yaw + np.pi / 4) % (np.pi / 2) - np.pi / 4
    return transform(tool[:3, 3], rotation(skew * UP)) @ transform(-tool[:3, 3]) @ box_pose(box)


def _best(
    robot: Robot, jaws: Jaws, request: Request, approach: Vec3 | None, to: Vec3 | None
) -> tuple[Grasps, Visit] | str:
    """The best grip that an arm can get to and the way there, or else why there is none."""
    arm, surface = jaws.arm, request.surface
    if recall_held(robot, arm):
        return "the hand already holds something; place it, or open the gripper"
    everything = np.vstack([request.others, request.sparse])
    space = Space.among(loaded_collider(robot), arm, everything, robot.setpoint)
    tried: list[Array] = []
    stranded = []  # grips that do not get to `to`
    for grips in _ranked(jaws, request, _rounds(robot, arm, request, approach)):
        if to is not None:
            carries = _carries(robot, arm, grips, surface.box, to)
            stranded += [] if carries.all() else [grips.only(~carries)]
            grips = grips.only(carries)
        if len(grips.poses) and (way := _way(robot, space, jaws, grips)):
            return grips, way
        tried += list(grips.poses[:4])
    if to is not None and any(_way(robot, space, jaws, grips) for grips in stranded[:2]):
        return f"the arm cannot get both to a clear grip and to {shown(to)}; leave out `to`, and go in stages"
    natural = next(_rounds(robot, arm, request, approach))
    if (spot := obstruction(robot, jaws, request, natural, tried)) is not None:
        return f"something at {shown(spot, 2)} is in the way of every grip; move it, or the object, aside"
    if tried or stranded:
        return "the arm cannot get to any grip that is clear; bring the object nearer, or try another posture"
    return why_no_grip(jaws, request, approach is not None)


def _rounds(robot: Robot, arm: Arm, request: Request, approach: Vec3 | None) -> Iterator[Turns]:
    box = request.surface.box
    if approach is not None:
        return rounds_along(np.array(approach), box.yaw)
    return rounds(box.yaw, request.surface.square, outward(robot, arm, box.center), request.point is not None)


def _ranked(jaws: Jaws, request: Request, all_turns: Iterator[Turns]) -> Iterator[Grasps]:
    """Sets of grips, best first. A round is sampled only when no good grip is left from those before it."""
    waiting: list[Grasps] = []
    samples = []
    for number, turns in enumerate(all_turns):
        samples.append(sample(jaws, request, turns))
        waiting = sorted(waiting + next(samples[-1]), key=lambda grips: grips.costs.min())
        good = [grips for grips in waiting if grips.costs.min() < GOOD + 1.5 * number][:GROUPS]
        waiting = waiting[len(good) :]
        yield from good
    yield from waiting[: 2 * GROUPS]
    for more in samples[0]:
        yield from more
    yield from brim_grasps(jaws, request)


def _way(robot: Robot, space: Space, jaws: Jaws, grips: Grasps) -> Visit | None:
    """The way to one of the grips, from which the object is lifted, or else drawn out sideways."""
    q = robot.kinematics.with_opening(robot.setpoint, jaws.hand, grips.opening)
    start = robot.setpoint if _opens_on_the_way(jaws) else q
    backward = -grips.poses[:, :3, 2]
    lifts = np.tile(UP * (HINGED_LIFT if grips.hinged else 1), (len(backward), 1))
    roofed = _roofed(space.far, grips.poses) & (backward[:, 2] < 0.8)
    lifts[roofed] = sideways(grips.poses[roofed])
    return visit(space, q, grips.poses, grips.costs, np.stack([backward, lifts], axis=1), start=start)


def _roofed(points: Array, poses: Array) -> NDArray[np.bool_]:
    """For each tool pose, whether some point is well above it."""
    offsets = points[points[:, 2] > poses[:, 2, 3].min() + 0.05] - poses[:, None, :3, 3]
    return np.asarray(((np.abs(offsets[..., :2]).max(axis=2) < 0.06) & (offsets[..., 2] > 0.05)).any(axis=1))


def _opens_on_the_way(jaws: Jaws) -> bool:
    """Fingers that take forces cannot follow a path, so they are opened first."""
    return len(jaws.hand.channels) == 1


def _drive_nearer(robot: Robot, box: Box) -> str | None:
    """What a mobile robot should do about an object that is far from it, or behind it."""
    base = robot.kinematics.base_pose(robot.q)
    x, y, _ = (box.center - base[:3, 3]) @ base[:3, :3]
    usual = np.linalg.norm(robot.cell.work_area.center[:2])
    if robot.body.base is None or (x > 0 and np.hypot(x, y) < usual + robot.cell.work_area.size[0] / 2):
        return None
    return f"it is {np.hypot(x, y):.1f} m away: drive_to_point its centre, then locate it again"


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
    which = which[Space.empty(robot.collider, arm).admits(goals)] if len(goals) else which
    reached = np.isin(np.arange(len(targets)), which).reshape(2, len(firsts), len(swings))
    return np.asarray((reached[0] & reached[1]).any(axis=1)[kinds.ravel()])

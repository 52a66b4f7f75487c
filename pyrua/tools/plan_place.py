"""Plan to put the held object down. Nothing moves.

It is the object that is placed, wherever the hand has gripped it. On a box or a point it is centred. In a
container it goes where it lies lowest and has room. The plan stands off, goes straight in, lowers the
object until it touches, opens the fingers a little, and backs away. Where the hand does not fit into a
container, it lets go from as low as it can. A point in the air is refused, and so is `into` a solid.
"""

import itertools

import numpy as np
from attrs import evolve

from pyrua.motion.paths import Space
from pyrua.motion.transforms import to_quat, vec3
from pyrua.results import Box
from pyrua.specs import Vec3
from pyrua.tools.util.carrying import high_way, usual_way
from pyrua.tools.util.held import (
    adopt_held,
    held_pose,
    loaded_collider,
    recall_held,
    regrown,
    remember_held,
    swing,
)
from pyrua.tools.util.moving import check_angle, check_direction, check_finite, joined, shown
from pyrua.tools.util.obstacles import blindness, check_boxes, obstacle_points, preview
from pyrua.tools.util.plans import (
    CAREFUL,
    DRIFT,
    Lowering,
    Planned,
    Step,
    along,
    keep,
    reaches,
)
from pyrua.tools.util.releasing import ROUNDS, Release, release_obstruction, release_poses
from pyrua.tools.util.robot import Robot
from pyrua.vision.camera_checks import trusted
from pyrua.vision.cloud import scene_points
from pyrua.vision.grasps import Jaws
from pyrua.vision.resting import (
    UNDER,
    WALL,
    is_borne,
    is_filled,
    is_midair,
    with_container,
)

NEEDS = ("hand",)
HOVER = 0.003  # how far above its rest the object is brought, before it is lowered
SEAT_HOVER = 0.011  # the same for a part that is pressed home, which may stand on studs or a chamfer
OVERSHOOT = 0.02  # how far below its expected rest it may be lowered
TOUCH, STRONGEST = 4.0, 60.0  # newtons
EARLY_ON, EARLY_IN = 0.012, 0.05  # how much sooner than planned it may touch a surface, or in a container
SWING = 0.04  # an object that could swing down further than this is carried higher, where the arm can
OFF_BOTTOM = "it rests above the bottom, on the container's sides or on what is in it"
RELEASE = 0.016  # how much the fingers open


def plan_place(
    robot: Robot,
    target: Box | Vec3,
    into: bool = False,
    yaw: float | None = None,
    arm: str | None = None,
    obstacles: tuple[Box, ...] = (),
    sequence: int | None = None,
    up: Vec3 | None = None,
    force: float | None = None,
) -> Planned:
    """Plan to put what is held on a box or a surface point, or `into` a box.

    Args:
        yaw: Of its long side. Default: any that fits.
    """
    _check(target, into, yaw, obstacles, up, force)
    arms = [robot.body.arm(arm)] if arm else robot.body.arms
    holders = [each for each in arms if adopt_held(robot, each)]
    chosen = robot.body.arm() if len(holders) > 1 else next(iter(holders), None)
    if chosen is None or (held := recall_held(robot, chosen)) is None:
        return Planned(False, note="nothing is held; pick something up first")

    box = target if isinstance(target, Box) else Box(target, (0.0, 0.0, 0.0))
    floor = box.center[2] + (WALL - box.size[2] / 2 if into else box.size[2] / 2)
    spot = (box.center[0], box.center[1], floor)
    frames = robot.look(sequence=sequence)
    believed = trusted(frames.values(), robot.collider)[0]
    cloud = scene_points(believed, robot.collider)
    if believed and np.abs(believed[0].q - robot.q).max() < DRIFT:
        held = regrown(robot, chosen, held, robot.q, cloud)
        remember_held(robot, chosen, held)
    points = obstacle_points(robot, frames, obstacles, floor=floor, cloud=cloud)
    seen = is_borne(points, spot)
    if not (seen or isinstance(target, Box)) and is_midair(believed, spot):
        return Planned(False, note=f"nothing is under {shown(spot)}; give a point on a surface, or its box")
    if into and box not in obstacles and is_filled(points, box):
        return Planned(False, note="that box is solid, closed or full; leave out `into` to put it on top")
    points = with_container(points, box) if into else points
    borne = (
        seen or floor < robot.cell.table_z + UNDER or (isinstance(target, Box) and _is_trusted(robot, box))
    )

    jaws = Jaws(robot.kinematics, chosen, robot.hand(chosen))
    gap = max(robot.kinematics.opening(robot.q, jaws.hand), held.width * held.hinged)
    opening = min(gap + RELEASE, jaws.hand.openings[-1])
    hover = HOVER if force is None else SEAT_HOVER
    request = Release(held, box, into, floor, hover, opening, yaw, up)
    collider = loaded_collider(robot)
    sag = swing(held)
    cleared = False
    for number, chosen in itertools.product(range(len(ROUNDS) if into else 1), reaches(robot, holders)):
        poses, costs, drops = release_poses(robot, chosen, jaws, request, points, number)
        cleared |= len(poses) > 0
        space = Space.among(collider, chosen, points, robot.setpoint)
        if len(poses) == 0:
            continue
        way = high_way(robot, space, poses, costs, held) if sag > SWING else None
        early = EARLY_IN + sag * (way is not None) if into else EARLY_ON
        if (way := way or usual_way(robot, space, poses, costs)) is None:
            continue
        end, drop = way.inward[-1], float(drops[way.index])
        pose = robot.kinematics.tool_pose(end, chosen)
        spare = float(jaws.lowest(pose[None], held.width)[0]) - robot.cell.table_z
        lowering = Lowering(force or TOUCH, min(hover + OVERSHOOT, spare), force is not None or not borne)
        steps = [
            along(robot, chosen, way.transit),
            evolve(along(robot, chosen, way.inward, CAREFUL), may_touch=early, may_slip=held.hinged),
            *([] if drop or held.hinged else [Step(lowering=lowering)]),
            Step(opening=opening),
            along(robot, chosen, way.outward),
        ]
        name, path = keep(robot, "place", chosen, steps), np.vstack([way.transit, way.inward])
        thing = held_pose(robot, chosen, held, end), np.array(held.size)
        images = preview(robot, frames, name, chosen, path, jaws.solids(opening, True), thing)
        falls = f"the hand does not fit in, so it lets go {drop * 1000:.0f} mm up" if drop else None
        foot = thing[0][2, 3] - np.abs(thing[0][2, :3]) @ thing[1] / 2 - hover - drop
        note = joined(OFF_BOTTOM if into and foot > floor + UNDER / 2 else None, falls, blindness(frames))
        return Planned(True, name, chosen.name, vec3(pose[:3, 3]), to_quat(pose), images, note)
    if cleared:
        return Planned(
            False, note="the arm cannot get there with this grip; put it down nearer, or change arms"
        )
    walled = "" if into else ", or if it is in a drawer or a bin, give a box round that, and `into`"
    met = release_obstruction(robot, chosen, jaws, request, points) or "there is no room"
    return Planned(False, note=f"{met}; choose a freer place{walled}")


def _check(
    target: Box | Vec3,
    into: bool,
    yaw: float | None,
    obstacles: tuple[Box, ...],
    up: Vec3 | None,
    force: float | None,
) -> None:
    if into and not isinstance(target, Box):
        raise ValueError("into needs the container's box as target; locate gives it")
    check_boxes([*obstacles, target] if isinstance(target, Box) else obstacles)
    check_finite("target", target.center if isinstance(target, Box) else target)
    check_angle("yaw", yaw or 0)
    if up is not None:
        check_direction("up", up)
    if force is not None and not 0 < force <= STRONGEST:
        raise ValueError(f"force {force} must be above 0 and at most {STRONGEST:g} N")


def _is_trusted(robot: Robot, box: Box) -> bool:
    """Whether a box is taken to be there though no depth shows it: it was located, or stands on the table."""
    return box.id is not None or box.center[2] - box.size[2] / 2 < robot.cell.work_area.center[2] + UNDER

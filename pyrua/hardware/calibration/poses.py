"""Postures from which to look at the board, and clear paths between them."""

import numpy as np
from attrs import evolve

from pyrua.hardware.calibration.board import Board
from pyrua.motion.chain import solve_each
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.paths import Space, connect
from pyrua.motion.transforms import (
    Array,
    angle_between,
    apply,
    inverse,
    rotation,
    to_matrix,
    to_pose,
    transform,
    unit,
)
from pyrua.specs import Arm, Camera, Shape

CANDIDATES = 150
TILT, ROLL = 0.6, 1.0  # radians off the board's normal, and about the line of sight
WAVE, SHIFT = 0.4, 0.06  # how far a held board is turned and moved
ROOM = 0.06  # between the robot and a board on the table
FARTHEST = 1.6  # radians by which a joint may leave the first posture
MARGIN = 0.03  # of the sheet and its backing, round the pattern


def over_board(
    collider: Collider, arm: Arm, camera: Camera, board: Board, place: Array, q: Array, count: int
) -> list[Array]:
    """Paths from `q` to views of a board at `place` (4, 4) from a camera on an arm, and then back."""
    kinematics = collider.kinematics
    rng = np.random.default_rng(0)
    eye = kinematics.link_poses(q)[kinematics.links[camera.link or ""]] @ to_matrix(camera.pose)
    axis = np.cross(eye[:3, 2], place[:3, 2])
    squared = rotation(unit(axis) * np.arccos(np.clip(eye[:3, 2] @ place[:3, 2], -1, 1))) @ eye[:3, :3]
    tilts = unit(rng.normal(size=(CANDIDATES, 3)) * (1, 1, 0)) * rng.uniform(0.2, TILT, (CANDIDATES, 1))
    turns = squared @ rotation(tilts) @ rotation(np.outer(rng.uniform(-ROLL, ROLL, CANDIDATES), (0, 0, 1)))
    filling = board.size[0] * camera.focal[0] / camera.size[0]
    ranges = max(1.1 * filling, 0.22) * rng.uniform(1, 1.4, (CANDIDATES, 1))
    eyes = transform(apply(place, board.size / 2) - turns[:, :, 2] * ranges, turns)
    tools = eyes @ inverse(eye) @ kinematics.tool_pose(q, arm)

    grid = np.stack(np.meshgrid(*[np.linspace(-0.1, 1.1, 14)] * 2, [0]), axis=-1).reshape(-1, 3)
    sheet = apply(place, grid * board.size)
    goals = solve_each(kinematics, arm, tools, q)[1]
    space = Space.among(collider, arm, sheet, q)
    return _tour(
        space, goals[~collider.touches(goals, sheet, ROOM, space.links)] if len(goals) else goals, q, count
    )


def with_board(collider: Collider, arm: Arm, board: Board, place: Array, q: Array, count: int) -> list[Array]:
    """Paths from `q` that turn and shift a board held at `place` (4, 4) in the tool's link, and then back."""
    kinematics = collider.kinematics
    rng = np.random.default_rng(0)
    index = kinematics.links[arm.tool_link]
    middle = place @ transform(board.size / 2)
    links = list(kinematics.body.links)
    x, y, z = board.size + 2 * MARGIN
    links[index] = evolve(
        links[index], shapes=(*links[index].shapes, Shape("box", (x, y, z), to_pose(middle)))
    )
    loaded = Collider(Kinematics(evolve(kinematics.body, links=tuple(links))), collider.cell)

    center = (kinematics.link_poses(q)[index] @ middle)[:3, 3]
    turns = rotation(unit(rng.normal(size=(CANDIDATES, 3))) * rng.uniform(WAVE / 2, WAVE, (CANDIDATES, 1)))
    moves = transform(center + rng.uniform(-SHIFT, SHIFT, (CANDIDATES, 3)), turns) @ transform(-center)
    goals = solve_each(kinematics, arm, moves @ kinematics.tool_pose(q, arm), q)[1]
    return _tour(Space.empty(loaded, arm), goals, q, count)


def _tour(space: Space, goals: Array, start: Array, count: int) -> list[Array]:
    """Takes the goals whose rotations differ most, each after the nearest. Every one has a way back."""
    goals = goals[np.abs(goals - start).max(axis=1) < FARTHEST]
    goals = goals[space.admits(goals, 0.02)] if len(goals) else goals
    tools = space.kinematics.tool_pose(np.vstack([start, goals]), space.arm)
    apart = angle_between(tools[1:], tools[0])
    chosen = list[Array]()
    while len(chosen) < count and apart.max(initial=0) > 0.02:
        index = np.argmax(apart)
        apart = np.minimum(apart, angle_between(tools[1:], tools[1 + index]))
        if space.clear(start, goals[index]):
            chosen.append(goals[index])

    paths = []
    at = start
    while chosen:
        goal = chosen.pop(int(np.argmin([np.abs(each - at).max() for each in chosen])))
        direct = connect(space, at, goal, search=False)
        paths.append(np.array([at, start, goal]) if direct is None else direct)
        at = goal
    return [*paths, np.array([at, start])]

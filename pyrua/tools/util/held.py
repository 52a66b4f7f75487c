"""What a hand holds, kept from the grip until the release, so that plans make room for it."""

import itertools
from pathlib import Path

import msgspec
import numpy as np
from attrs import evolve, frozen

from pyrua.client.link import plain
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, apply, inverse, rotation, to_matrix, to_pose, transform, vec3
from pyrua.results import Box
from pyrua.specs import Arm, Hand, Pose, Shape, Vec3
from pyrua.tools.util.robot import Robot

THIN = 0.002  # fingers that are nearer together than this hold nothing that they can feel
SLIP = 0.008  # fingers that no longer squeeze have let go once they have moved this far
UNMOVED = 0.002  # after a restart, fingers within this of the grip's width still have the object
SLIPPED = "the object slipped out of the hand; look for it again"
STANDING = 0.08  # a thing gripped lower than this is taken to have stood on the work surface


@frozen
class Held:
    """A box of `size` at `pose` in the tool frame, whose z was up, between fingers `width` apart.

    `yaw` was its heading when it was gripped. A box that is `guessed` is not reported to the gate. One
    that is `hinged` hangs from the grip, and is back at `pose` once it is laid down.
    """

    size: Vec3
    pose: Pose
    width: float
    yaw: float = 0.0
    guessed: bool = False
    hinged: bool = False


@frozen
class HeldRecord:
    """What a hand held, and in which run of the evaluator and which episode it was gripped."""

    held: Held
    session: str
    episode: int


def recall_held(robot: Robot, arm: Arm) -> Held | None:
    """What the hand gripped, if the fingers show that it is still there."""
    record = _read(robot, arm)
    if record is None:
        return None
    hand = robot.hand(arm)
    gap = robot.kinematics.opening(robot.q, hand)
    if gap < hand.openings[0] + THIN and not robot.state.grasped.get(arm.name):
        return None
    change = abs(gap - record.held.width)
    if record.session != robot.link.published.session:  # a real hand keeps its grip through a restart
        return record.held if change < UNMOVED and gap < hand.openings[-1] - THIN else None
    return record.held if change < SLIP or _squeezes(robot, hand, gap) else None


def adopt_held(robot: Robot, arm: Arm) -> Held | None:
    """What the hand holds, or else a guess at what it squeezes though no tool saw it close on that."""
    if (held := recall_held(robot, arm)) or arm.hand is None:
        return held
    gap = robot.kinematics.opening(robot.q, arm.hand)
    stuck = robot.recall(f"stuck {arm.name}", float)
    between = arm.hand.openings[0] + THIN < gap < arm.hand.openings[-1] - THIN
    if (
        between
        and _squeezes(robot, arm.hand, gap - SLIP / 2)
        and (stuck is None or abs(gap - stuck) > UNMOVED)
    ):
        remember_held(robot, arm, guess_held(robot, arm, gap))
    return recall_held(robot, arm)


def remember_stuck(robot: Robot, arm: Arm, gap: float) -> None:
    """Notes that fingers which stay this far apart hold nothing."""
    robot.remember(f"stuck {arm.name}", gap)


def remember_held(robot: Robot, arm: Arm, held: Held | None) -> None:
    path = _path(robot, arm)
    if held is None:
        path.unlink(missing_ok=True)
        return
    if not held.guessed:
        robot.link.call("holding", arm=arm.name, shape=Shape("box", held.size, held.pose))
    record = HeldRecord(held, robot.link.published.session, robot.episode.number)
    path.parent.mkdir(exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_bytes(msgspec.json.encode(record, enc_hook=plain))
    draft.replace(path)


def report_held_box(robot: Robot, arm: Arm, box: Box) -> None:
    """Tells the gate that the fingers have closed on something, such as a handle, that is now at `box`."""
    pose = inverse(robot.tool_pose(arm)) @ transform(box.center, rotation((0, 0, box.yaw)))
    robot.link.call("holding", arm=arm.name, shape=Shape("box", box.size, to_pose(pose)))


def lost_grip(robot: Robot, arm: Arm) -> str | None:
    """Says, once, that the fingers have closed over the place of what they held."""
    record = _read(robot, arm)
    if record is None or recall_held(robot, arm):
        return None
    remember_held(robot, arm, None)
    closed = robot.kinematics.opening(robot.q, robot.hand(arm)) < record.held.width
    return SLIPPED if closed and record.session == robot.link.published.session else None


def failed_grips(robot: Robot) -> Array:
    """The tool poses (n, 4, 4) of this episode's last grips that missed or lost their object."""
    poses = robot.recall("failed grips", list[Pose]) or []
    return np.array([to_matrix(pose) for pose in poses]).reshape(-1, 4, 4)


def remember_failed_grip(robot: Robot, pose: Array) -> None:
    robot.remember("failed grips", [to_pose(each) for each in [*failed_grips(robot)[-7:], pose]])


def _path(robot: Robot, arm: Arm) -> Path:
    return robot.root / ".pyrua/memory" / f"held-{arm.name.encode().hex()}.json"


def _read(robot: Robot, arm: Arm) -> HeldRecord | None:
    """The arm's record, unless the scene has been reset since."""
    path = _path(robot, arm)
    if not path.exists():
        return None
    record = msgspec.json.decode(path.read_bytes(), type=HeldRecord)
    reset = record.session == robot.link.published.session and record.episode != robot.episode.number
    return None if reset else record


def _squeezes(robot: Robot, hand: Hand, gap: float) -> bool:
    """Whether the fingers are commanded to close further than they have."""
    command = sum(robot.state.command[index] for index in robot.body.space.indices(hand.channels))
    return command < gap - THIN if len(hand.channels) == 1 else command < 0


def guess_held(robot: Robot, arm: Arm, width: float) -> Held:
    """What has just been gripped, when nothing is known of it but its width and where the tool is."""
    tool = robot.tool_pose(arm)
    height = tool[2, 3] - robot.cell.work_area.center[2]
    below = height if 0 < height < STANDING else width / 2
    yaw = np.arctan2(-tool[0, 1], tool[1, 1])
    pose = transform(tool[:3, 3] + (0, 0, (0.01 - below) / 2), rotation((0, 0, yaw)))
    return Held(vec3((width, width, below + 0.01)), to_pose(inverse(tool) @ pose), width, float(yaw), True)


def held_pose(robot: Robot, arm: Arm, held: Held, q: Array) -> Array:
    """The held box in the world (4, 4)."""
    return robot.kinematics.tool_pose(q, arm) @ to_matrix(held.pose)


def swing(held: Held) -> float:
    """How much lower the object could hang, if it pivoted about the line between the pads."""
    pose = to_matrix(held.pose)
    corners = apply(pose, np.array(list(itertools.product((-0.5, 0.5), repeat=3))) * held.size)
    if held.hinged:
        return float(np.linalg.norm(pose[:3, 3]) + min(held.size[:2]) / 2)
    across = corners[:, [0, 2]]  # the plane that it would turn in
    down = -pose[[0, 2], 2]
    return float(np.linalg.norm(across, axis=1).max() * np.linalg.norm(down) - (across @ down).max())


def regrown(robot: Robot, arm: Arm, held: Held, q: Array, points: Array) -> Held:
    """What is held, enlarged if the points (n, 3) seen at `q` show that it has swung or was misjudged."""
    from pyrua.vision.resting import hanging  # it needs OpenCV, which most moves do not

    if held.hinged:
        return held
    grown = hanging(
        points, held_pose(robot, arm, held, q), np.array(held.size), robot.cell.work_area.center[2]
    )
    if grown is None:
        return held
    return evolve(
        held, size=vec3(grown[1]), pose=to_pose(inverse(robot.kinematics.tool_pose(q, arm)) @ grown[0])
    )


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

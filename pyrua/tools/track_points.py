"""Name points, and keep up with them as things are moved.

A point is tied to the object that it is on, which is found again after every move, by its looks and size or
in the hand that took it. The tracks go to perception/tracks/. A box looks the same after half a turn, so
the smaller turn is assumed. Each update costs a picture from every camera: remove what you are done with.

seen: found just now.  held: in a hand.  hidden: out of sight, and given where it last was.  lost: no longer
there, and not found elsewhere.  fixed: on nothing that stands out, so it stays where it was put.
"""

from attrs import frozen

from pyrua.errors import unknown
from pyrua.motion.transforms import vec3
from pyrua.specs import Vec3
from pyrua.tools.util.finding import segmented
from pyrua.tools.util.held import held_pose, recall_held
from pyrua.tools.util.looking import trusted_look
from pyrua.tools.util.moving import check_finite
from pyrua.tools.util.robot import Robot
from pyrua.vision.objects.tracks import Mark, Status, followed, new_mark

MOST_TRACKS, LONGEST_NAME = 16, 64


@frozen
class Track:
    """`base`: a mobile base's x, y and yaw when it was last seen."""

    position: Vec3
    status: Status
    base: Vec3 | None


@frozen
class Tracked:
    tracks: dict[str, Track]
    sequence: int


def track_points(
    robot: Robot, add: dict[str, Vec3] | None = None, remove: list[str] | None = None
) -> Tracked:
    """Follow named world points as the things they are on move. Updated after every move."""
    kept = robot.recall("tracks", dict[str, tuple[Mark, Vec3 | None]]) or {}
    for name in remove or []:
        if name not in kept:
            raise unknown("track", name, kept)
    kept = {name: each for name, each in kept.items() if name not in [*(remove or []), *(add or {})]}
    _check(add or {}, len(kept))

    frames = trusted_look(robot)[0]
    scenes = [segmented(robot, frame) for frame in frames] if kept or add else []
    body = robot.body
    base = vec3(robot.q[body.space.indices(body.base.channels)]) if body.base else None
    holding = [(arm, recall_held(robot, arm)) for arm in body.arms if arm.hand]
    loads = {arm.name: held_pose(robot, arm, held, robot.q) for arm, held in holding if held}
    for name, (before, seen_from) in kept.items():
        mark = followed(before, scenes, robot.collider, loads)
        kept[name] = mark, base if mark.status in ("seen", "held") else seen_from
    kept |= {name: (new_mark(scenes, robot.collider, point), base) for name, point in (add or {}).items()}

    tracks = {name: Track(mark.position, mark.status, seen_from) for name, (mark, seen_from) in kept.items()}
    robot.remember("tracks", kept)
    robot.publish_tracks(frames[0].sequence, tracks)
    return Tracked(tracks, frames[0].sequence)


def _check(add: dict[str, Vec3], others: int) -> None:
    if len(add) + others > MOST_TRACKS:
        raise ValueError(f"that makes {len(add) + others} tracks, and the most is {MOST_TRACKS}; remove some")
    for name, point in add.items():
        if not 0 < len(name) <= LONGEST_NAME:
            raise ValueError(f"a track's name must have from 1 to {LONGEST_NAME} characters")
        check_finite(f"the position of {name!r}", point)

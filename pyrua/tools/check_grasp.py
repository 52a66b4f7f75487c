"""Tell whether a hand holds the object.

There are two witnesses. The fingers say whether they stopped short, and at what width. The cameras say
whether the object has come along with the hand: they look for it between the fingers and, given the box
that locate gave, check that it has left its place. Call it after
lifting, since fingers round something that still stands on the table prove little.
"""

from attrs import frozen

from pyrua.results import Box
from pyrua.specs import Arm
from pyrua.tools.util.held import guess_held, held_pose, recall_held
from pyrua.tools.util.looking import trusted_look
from pyrua.tools.util.objects import object_points, recall_object
from pyrua.tools.util.robot import Robot
from pyrua.vision.colors import ColorName, color_range, to_hsv
from pyrua.vision.objects.sightings import seen_in, still_there

NEEDS = ("hand",)
THIN = 0.002  # fingers cannot feel less than this
FITS = 0.006  # how far a grip may differ from the width expected
LIFTED = 0.01


@frozen
class Checked:
    """`holding` is None when the evidence is too thin or conflicts."""

    holding: bool | None
    width: float
    note: str


def check_grasp(
    robot: Robot,
    color: ColorName | None = None,
    width: float | None = None,
    arm: str | None = None,
    box: Box | None = None,
) -> Checked:
    """After lifting: whether the hand holds an object, of that color, width or box if given."""
    chosen = robot.body.arm(arm)
    hues = None if color is None else color_range(color, pale=True)
    if width is not None and not 0 < width < 1:
        raise ValueError(f"width {width} must be in metres, above 0 and below 1")
    gap = robot.kinematics.opening(robot.q, robot.hand(chosen))
    blocked = _blocked(robot, chosen, gap)
    if not blocked and gap > THIN:
        return Checked(False, gap, "the fingers are open and squeeze nothing")
    if not blocked and (width is None or width > THIN):
        return Checked(False, gap, "the fingers closed on nothing")

    held = recall_held(robot, chosen) or guess_held(robot, chosen, max(gap, 0.01))
    pose = held_pose(robot, chosen, held, robot.q)
    looks = None if hues is None else lambda colors: hues.mask(to_hsv(colors[None]))[0]
    frames = trusted_look(robot)[0] if robot.cameras and (color or box or not blocked) else []
    seen = seen_in(frames, robot.collider, looks, pose, held.size)
    if seen is False and color:
        return Checked(False, gap, f"the cameras see nothing {color} between the fingers")
    if box and recall_object(robot, box) and still_there(frames, object_points(robot, box)):
        return Checked(False, gap, "that object is still in its place: not lifted, or the hand has another")
    support = box.center[2] - box.size[2] / 2 if box else robot.cell.work_area.center[2]
    if pose[2, 3] - abs(pose[2, :3]) @ held.size / 2 < support + LIFTED:
        return Checked(None, gap, "it may still stand on the table; lift it and ask again")
    if width is not None and abs(gap - width) > FITS:
        return Checked(
            None, gap, "the fingers have something of another width: a crooked grip, or another thing"
        )
    if seen:
        return Checked(True, gap, f"something {color or 'solid'} came along between the fingers")
    if not blocked:
        return Checked(None, gap, "it is too thin for the fingers to feel, and was not seen")
    if color and width is None:
        return Checked(None, gap, "the fingers have something, but no camera sees it; give width")
    return Checked(True, gap, "the fingers stay apart while they squeeze, clear of the table")


def _blocked(robot: Robot, arm: Arm, gap: float) -> bool:
    """Whether something keeps the fingers from closing as they were told to."""
    hand = robot.hand(arm)
    told = sum(robot.state.command[index] for index in robot.body.space.indices(hand.channels))
    squeezes = gap > told + THIN if len(hand.channels) == 1 else told < 0 and gap > THIN
    return squeezes or bool(robot.state.grasped.get(arm.name))

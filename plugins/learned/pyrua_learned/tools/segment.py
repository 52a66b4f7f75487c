"""Outline things with SAM, whatever their colours, and fit a box to each.

A pixel or bounds gives the one thing there. Text, which needs SAM 3, gives every thing that matches; the
other cameras are then searched too, which makes the boxes better. A color needs no model.
"""

import base64

import cv2
import numpy as np
from attrs import field, frozen

from pyrua.results import Box
from pyrua.tools.util.looking import trusted_frame, trusted_look
from pyrua.tools.util.robot import Robot
from pyrua.vision.blobs import find_blobs
from pyrua.vision.drawing import MARK, label
from pyrua.vision.frame import Frame, Pixels
from pyrua.vision.paint import ColorName, Paint, named
from pyrua.vision.things import find_things

NEEDS = ("service:sam",)
COMPOSED = None


@frozen
class Region:
    """`pixel` is well inside it; `bounds` is (u_min, v_min, u_max, v_max). `box` suits pick."""

    pixel: tuple[int, int]
    bounds: tuple[int, int, int, int]
    area: int
    score: float | None
    box: Box | None


@frozen
class Segmented:
    """The best comes first."""

    regions: tuple[Region, ...]
    sequence: int
    images: tuple[str, ...]
    note: str | None = None


@frozen(eq=False)
class Outlined(Paint):
    """Stands in for a colour, and covers what SAM outlined in each frame."""

    masks: list[tuple[Frame, Pixels]] = field(factory=list)

    @property
    def plain(self) -> bool:
        return False

    def mask(self, rgb: Pixels) -> Pixels:
        whole = np.zeros(rgb.shape[:2], np.uint8)
        for each in (mask for frame, mask in self.masks if frame.rgb is rgb):
            whole = whole & ~np.asarray(cv2.dilate(each, np.ones((3, 3), np.uint8)), np.uint8) | each
        return whole


def segment(
    robot: Robot,
    camera: str,
    text: str | None = None,
    pixel: tuple[float, float] | None = None,
    bounds: tuple[float, float, float, float] | None = None,
    color: ColorName | None = None,
    sequence: int | None = None,
    min_score: float = 0.3,
) -> Segmented:
    """Outlines and boxes by SAM: of all that match a text or color, or of the thing at a pixel or bounds."""
    placed = pixel is not None or bounds is not None
    if bool(text) + placed + bool(color) != 1:
        raise ValueError("give one of: text; pixel or bounds; color")
    if placed and sequence is None:
        raise ValueError("a pixel or bounds need the sequence of the observation that they are from")
    frame, note = trusted_frame(robot, camera, sequence or robot.capture().sequence)
    for corner in filter(None, (pixel, bounds and bounds[:2], bounds and (bounds[2] - 1, bounds[3] - 1))):
        frame.index(corner)
    others = [] if placed else trusted_look(robot, None, frame.sequence)[0]
    frames = [frame, *(each for each in others if each.camera.name != camera)]

    prompt: dict[str, object] = {"text": text, "pixel": pixel, "bounds": bounds, "min_score": min_score}
    found = [_by_color(robot, each, color) if color else _by_sam(robot, each, prompt) for each in frames]
    masks = [(each, mask) for each, scored in zip(frames, found, strict=True) for mask, _ in scored]
    things = find_things(frames, robot.collider, Outlined(masks=masks))

    picture, regions = frame.rgb.copy(), []
    for number, (mask, score) in enumerate(found[0]):
        left, top, width, height = cv2.boundingRect(mask)
        u, v = np.subtract(
            cv2.minMaxLoc(cv2.distanceTransform(np.pad(mask, 1), cv2.DIST_L2, 3))[3], 1
        ).tolist()
        boxes = (t.box for t in things if any(b.frame is frame and b.covers((u, v)) for b in t.blobs))
        extent = left, top, left + width, top + height
        regions.append(Region((u, v), extent, cv2.countNonZero(mask), score, next(boxes, None)))
        cv2.drawContours(picture, cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0], -1, MARK)
        label(picture, str(number), (left, top - 5))
    if regions and frame.depth is None and len(frames) == 1:
        note = (
            note or "one view and no depth: it is taken to stand on the work surface, and its height is rough"
        )
    return Segmented(
        tuple(regions), frame.sequence, (robot.save_picture(f"{camera}-segments", picture),), note
    )


def _by_sam(robot: Robot, frame: Frame, prompt: dict[str, object]) -> list[tuple[Pixels, float | None]]:
    jpeg = base64.b64encode(cv2.imencode(".jpg", frame.rgb[..., ::-1])[1].tobytes()).decode()
    masks: list[tuple[Pixels, float | None]] = []
    for each in robot.link.call("service", name="sam", arguments={"jpeg": jpeg, **prompt}):
        flat = np.repeat(np.arange(len(each["runs"])) % 2 * 255, each["runs"]).astype(np.uint8)
        if flat.any():
            masks.append((flat.reshape(frame.rgb.shape[:2]), each["score"]))
    return masks


def _by_color(robot: Robot, frame: Frame, color: str) -> list[tuple[Pixels, float | None]]:
    masks: list[tuple[Pixels, float | None]] = []
    for blob in find_blobs(frame, robot.collider, named(color)):
        masks.append((mask := np.zeros(frame.rgb.shape[:2], np.uint8), None))
        mask[blob.pixels[:, 1], blob.pixels[:, 0]] = 255
    return masks

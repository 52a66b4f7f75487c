"""Masks from SAM, where the operator has set it up. The model runs in the evaluator, as the service `sam`."""

import base64

import cv2
import numpy as np

from pyrua.errors import ToolError
from pyrua.tools.util.robot import Robot
from pyrua.vision.segment.proposals import best_proposal, distinct_proposals
from pyrua.vision.segment.regions import Region
from pyrua.vision.segment.scene import Segmentation
from pyrua.vision.segment.selection import Bounds
from pyrua.vision.segment.surface import Mask


def has_sam(robot: Robot) -> bool:
    return "sam" in robot.link.published.services


def sam_at(
    robot: Robot,
    scene: Segmentation,
    pixel: tuple[float, float] | None,
    bounds: Bounds | None,
    by_depth: Region | None,
) -> Region | None:
    """The object at a pixel or in a rectangle: of SAM's guesses, the one that depth bears out."""
    if pixel is not None and by_depth is None and scene.robot[scene.frame.index(pixel)[::-1]]:
        return None
    return best_proposal(scene, _masks(robot, scene, pixel=pixel, bounds=bounds), by_depth)


def sam_matches(robot: Robot, scene: Segmentation, text: str) -> list[Region]:
    """The objects that match a text, the best first."""
    if not has_sam(robot):
        raise ToolError(
            "text needs a model, and the operator has set up none; use locate(show), then a pixel"
        )
    return distinct_proposals(scene, _masks(robot, scene, text=text))


def _masks(robot: Robot, scene: Segmentation, **prompt: object) -> list[tuple[Mask, float]]:
    jpeg = base64.b64encode(cv2.imencode(".jpg", scene.frame.rgb[..., ::-1])[1].tobytes()).decode()
    masks = []
    for each in robot.link.call("service", name="sam", arguments={"jpeg": jpeg, **prompt}):
        flat = np.repeat(np.arange(len(each["runs"])) % 2 == 1, each["runs"])
        masks.append((flat.reshape(scene.labels.shape), each["score"]))
    return masks

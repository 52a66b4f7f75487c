"""Takes the robot through its postures, and notes what each camera sees of the board."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from attrs import define, field

from pyrua.client.link import Link
from pyrua.errors import PyruaError, Stopped
from pyrua.hardware.calibration.board import Board, Corners
from pyrua.hardware.calibration.poses import over_board, with_board
from pyrua.hardware.calibration.solve import BoardSighting
from pyrua.motion.collision import Collider
from pyrua.motion.transforms import Array, apply, inverse, to_matrix
from pyrua.protocol import unpack_observation
from pyrua.specs import Arm, Camera
from pyrua.tools.util.moving import run_through
from pyrua.tools.util.robot import Robot
from pyrua.vision.camera_checks import FROZEN_AFTER
from pyrua.vision.depth import depth_at
from pyrua.vision.frame import Frame, Pixels

VIEWS, MORE_VIEWS, HELD_VIEWS = 14, 4, 24  # postures at the board's first place, at each other, and in a hand
CALM = 0.7  # seconds for a real arm to stop swaying, and for its pictures to catch up


class CalibrationRig(Protocol):
    """A robot to calibrate."""

    collider: Collider

    def look(self) -> list[Frame]:
        """A frame from each camera."""

    def follow(self, path: Array, arm: Arm) -> None:
        """Takes an arm along a path (n, size), and returns once it is at rest."""


class EvaluatorRig:
    """The robot of a workspace's evaluator. It moves through the gate, and runs no code of the workspace."""

    def __init__(self, root: Path) -> None:
        self.robot = Robot(Link(root, "calibrate"))
        self.collider = self.robot.collider
        self.robot.state = unpack_observation(self.robot.link.call("state")["observation"])

    def look(self) -> list[Frame]:
        return list(self.robot.look().values())

    def follow(self, path: Array, arm: Arm) -> None:
        robot = self.robot
        report = robot.link.call("run", run=run_through(robot, path[1:], arm.joints))
        robot.state = unpack_observation(report["observation"])
        if robot.state.stopped_by:
            raise Stopped(f"calibration was stopped: {robot.state.stopped_by}")
        time.sleep(0 if robot.link.published.timing.waits else CALM)

    def close(self) -> None:
        self.robot.link.close()


@define
class Collector:
    """`holder` is the arm that has the board in its hand. `pictures` are each camera's last of the board."""

    rig: CalibrationRig
    board: Board
    holder: Arm | None = None
    on_view: Callable[[int, int], None] = lambda done, total: None
    sightings: list[BoardSighting] = field(factory=list)
    pictures: dict[str, tuple[Pixels, BoardSighting]] = field(factory=dict)

    def visit(self, place: int) -> None:
        """Looks at the board where it now is from many postures, and ends in the one that it began in."""
        frames = self.rig.look()
        seen = list(self._sight(frames, place))
        tours = self._tours(frames, seen, VIEWS if place == 0 else MORE_VIEWS)
        steps = [(arm, path) for arm, paths in tours for path in paths]
        for done, (arm, path) in enumerate(steps, 1):
            self.rig.follow(path, arm)
            seen += self._sight(self.rig.look(), place)
            self.on_view(done, len(steps))
        while seen:
            same = [each for each in seen if _same_view(each, seen[0])]
            self.sightings.append(self._merged(same))
            seen = [each for each in seen if each not in same]

    def _tours(
        self, frames: list[Frame], seen: list[BoardSighting], count: int
    ) -> list[tuple[Arm, list[Array]]]:
        collider = self.rig.collider
        kinematics = self.rig.collider.kinematics
        wrists = [
            (arm, frame.camera)
            for frame in frames
            for arm in kinematics.body.arms
            if kinematics.links.get(frame.camera.link or "") in kinematics.carried_by(arm.joints[0])
        ]
        if not wrists and self.holder is None:
            raise PyruaError("no camera rides on an arm, so clamp the board in a hand, and give --held-by")
        if not seen:
            raise PyruaError(
                "no camera sees the board; put it in plain view, or print it larger with --square. "
                "What they see is in the workspace's perception/ folder"
            )
        nearest = min(seen, key=lambda each: float(np.linalg.norm(each.pose[:3, 3])))
        place = nearest.link @ to_matrix(nearest.camera.pose) @ nearest.pose
        q = frames[0].q
        if self.holder:
            tours = [(self.holder, with_board(collider, self.holder, self.board, place, q, HELD_VIEWS))]
        else:
            tours = [
                (arm, over_board(collider, arm, each, self.board, place, q, count)) for arm, each in wrists
            ]
        if all(len(paths) <= MORE_VIEWS for _, paths in tours):
            raise PyruaError("the arm has too little room there; bring the board to the middle of its reach")
        return tours

    def _sight(self, frames: Sequence[Frame], place: int) -> Iterator[BoardSighting]:
        kinematics = self.rig.collider.kinematics
        for frame in frames:
            if frame.age <= FROZEN_AFTER and (corners := self.board.find(frame.rgb)):
                camera = frame.camera
                links = kinematics.link_poses(frame.q)
                link = links[kinematics.links[camera.link]] if camera.link else np.eye(4)
                if self.holder:
                    link = inverse(links[kinematics.links[self.holder.tool_link]]) @ link
                pose = self.board.pose(corners, camera)
                measured = depth_at(frame, corners.pixels)
                excess = (measured - apply(pose, self.board.points[corners.ids])[:, 2])[measured > 0]
                bias = float(np.median(excess)) if len(excess) > 3 else None
                yield (sighting := BoardSighting(camera, place, link, corners, pose, bias))
                self.pictures[camera.name] = frame.rgb, sighting

    def _merged(self, same: list[BoardSighting]) -> BoardSighting:
        """One sighting from several of a camera that stood still, which the arm hid different parts from."""
        ids = np.concatenate([each.corners.ids for each in same])
        pixels = np.vstack([each.corners.pixels for each in same])
        corners = Corners(
            np.unique(ids), np.array([np.median(pixels[ids == i], axis=0) for i in np.unique(ids)])
        )
        biases = [each.depth_bias for each in same if each.depth_bias is not None]
        camera: Camera = same[0].camera
        bias = float(np.median(biases)) if biases else None
        return BoardSighting(
            camera, same[0].place, same[0].link, corners, self.board.pose(corners, camera), bias
        )


def _same_view(a: BoardSighting, b: BoardSighting) -> bool:
    return a.camera is b.camera and bool(np.abs(a.link - b.link).max() < 5e-4)

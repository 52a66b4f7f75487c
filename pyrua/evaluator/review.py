"""For cautious first runs: draws each move before it is made, and asks the operator to confirm it."""

import itertools
from collections.abc import Callable

import cv2
import numpy as np

from pyrua.contract import Observation, Run
from pyrua.errors import Refused, Stopped
from pyrua.evaluator.control.lease import MotionLease
from pyrua.evaluator.perception import DRAWING, camera_pose, jpeg
from pyrua.evaluator.record.writer import RunRecord
from pyrua.evaluator.requests import OperatorRequests
from pyrua.motion.transforms import Array
from pyrua.protocol import Request
from pyrua.specs import Camera
from pyrua.vision.drawing import draw_line, label
from pyrua.vision.frame import Frame

POSTURE = (0, 220, 255)
PATIENCE = 0.1  # seconds between looks at a client that waits for the operator


class MovePreview:
    """The pictures go to `moves/` in the run folder. `look` observes with the named cameras."""

    def __init__(
        self,
        lease: MotionLease,
        record: RunRecord,
        requests: OperatorRequests,
        cameras: tuple[Camera, ...],
        look: Callable[[list[str]], Observation],
    ) -> None:
        self._lease, self._record, self._requests, self._look = lease, record, requests, look
        self._cameras = [camera for camera in cameras if camera.link is None] or list(cameras)
        self._numbers = itertools.count(1)

    def show(self, caller: Request, run: Run) -> str:
        """Describes a run that the gate would take, and draws it."""
        gate, status = self._lease.gate, self._lease.status()
        rows = np.concatenate([status.commands[1:2], self._lease.check(run, status).rows])
        path, number = gate.swept(rows, np.array(status.observation.positions)), next(self._numbers)
        change = zip(gate.body.space.channels, path[-1] - path[0], strict=True)
        moved = ", ".join(f"{each.name} {by:+.3f}" for each, by in change if abs(by) >= 0.0005)
        text = f"move {number}, {(len(rows) - 1) * gate.period:.1f} s: {moved or 'no joint travels'}"
        if self._cameras and (picture := self._record.move(number, self._drawn(path, text))):
            text += f". See {picture}"
        self._record.audit("move", caller.sender, message=text)
        return text

    def confirm(self, caller: Request, text: str) -> None:
        """Returns once the operator has allowed the move."""
        asked, stops = (
            self._requests.ask("move", f"{caller.sender} asks for {text}"),
            self._lease.status().stops,
        )
        while self._requests.wait(asked.id, PATIENCE).reply is None:
            if self._lease.absent(caller.client) or self._lease.status().stops != stops:
                self._requests.reply(asked, "withdrawn", granted=False)
                raise Stopped("the robot was told to stop before the operator had confirmed the move")
        if not asked.granted:
            raise Refused(f"the operator refused the move: {asked.reply}")

    def _drawn(self, path: Array, text: str) -> bytes:
        """Each camera's picture, with the tools' paths and the arms' last posture."""
        kinematics, pictures = self._lease.gate.kinematics, []
        joints = {joint.name: joint for joint in kinematics.body.joints}
        path = path[np.linspace(0, len(path) - 1, 100).round().astype(int)]
        with DRAWING:
            seen = self._look([camera.name for camera in self._cameras])
            images = [seen.images[camera.name].rgb for camera in self._cameras]
        q, last = np.array(seen.positions), kinematics.link_poses(path[-1])
        for camera, rgb in zip(self._cameras, images, strict=True):
            frame = Frame(camera, 0, seen.time, camera_pose(kinematics, q, camera), q, rgb.copy(), None)
            for arm in kinematics.body.arms:
                track = kinematics.tool_pose(path, arm)[:, :3, 3]
                bones = [last[kinematics.links[joints[name].child], :3, 3] for name in arm.joints]
                draw_line(frame.rgb, frame, [*bones, track[-1]], POSTURE)
                draw_line(frame.rgb, frame, track)
            pictures.append(cv2.resize(frame.rgb, (round(480 * rgb.shape[1] / rgb.shape[0]), 480)))
        picture = np.hstack(pictures).astype(np.uint8)
        label(
            picture, f"{text.partition(':')[0]}. Magenta: the tool's path. Blue: the arm at its end.", (8, 20)
        )
        return jpeg(picture)

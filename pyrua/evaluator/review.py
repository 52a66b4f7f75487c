"""For cautious first runs: draws each move before it is made, and asks the operator to confirm it."""

import itertools
from collections.abc import Callable

import cv2
import numpy as np
from attrs import frozen

from pyrua.contract import Observation, Run
from pyrua.errors import Refused, Stopped
from pyrua.evaluator.control.lease import MotionLease
from pyrua.evaluator.drawing_lock import DRAWING
from pyrua.evaluator.perception import camera_pose, jpeg
from pyrua.evaluator.record.writer import RunRecord
from pyrua.evaluator.requests import MAX_OPEN, OperatorRequests
from pyrua.motion.transforms import Array
from pyrua.protocol import Request
from pyrua.specs import Camera
from pyrua.vision.drawing import draw_line, label
from pyrua.vision.frame import Frame

POSTURE = (0, 220, 255)
POLL = 0.1  # seconds between checks on a client that waits for the operator
MAX_DRIFT = 0.01  # rad or m by which a confirmed move may start elsewhere than it was drawn


@frozen(eq=False)
class PreviewedMove:
    """`start` is the command from which it was planned, and `picture` the path of its drawing."""

    number: int
    text: str
    start: Array
    picture: str | None


class MovePreview:
    """Drawings go to `moves/` in the run folder, and the newest stay in `drawings`, by move number.

    `look` observes with the named cameras.
    """

    def __init__(
        self,
        lease: MotionLease,
        record: RunRecord,
        requests: OperatorRequests,
        cameras: tuple[Camera, ...],
        look: Callable[[list[str]], Observation],
    ) -> None:
        self._lease = lease
        self._record = record
        self._requests = requests
        self._look = look
        self._numbers = itertools.count(1)
        self.cameras = cameras
        self.drawings: dict[int, bytes] = {}

    def show(self, caller: Request, run: Run) -> PreviewedMove:
        """Describes a run that the gate would accept, and draws it."""
        gate = self._lease.gate
        status = self._lease.status()
        rows = np.concatenate([status.commands[1:2], self._lease.check(run, status).rows])
        path = gate.swept(rows, np.array(status.observation.positions))
        number = next(self._numbers)
        change = zip(gate.body.space.channels, path[-1] - path[0], strict=True)
        moved = ", ".join(f"{each.name} {by:+.3f}" for each, by in change if abs(by) >= 0.0005)
        text = f"move {number}, {(len(rows) - 1) * gate.period:.1f} s: {moved or 'no joint travels'}"
        file = None
        if self.cameras:
            self.drawings[number] = self._drawn(path, text)
            self.drawings.pop(number - MAX_OPEN, None)
            file = self._record.move(number, self.drawings[number])
        self._record.audit("move", caller.sender, message=text)
        return PreviewedMove(number, text, status.commands[-1], str(file) if file else None)

    def confirm(self, caller: Request, move: PreviewedMove, stops: int) -> None:
        """Returns once the operator has allowed the move. `stops` is their count when it was requested."""
        number = move.number if move.number in self.drawings else None
        asked = self._requests.ask("move", f"{caller.sender} asks for {move.text}", number, move.picture)
        while self._requests.wait(asked.id, POLL).reply is None:
            status = self._lease.status()
            if self._lease.absent(caller.client) or status.stops != stops or not status.armed_for:
                self._requests.close(asked, "withdrawn", "The robot was stopped, or the tool has ended.")
                raise Stopped("the robot was told to stop before the operator had confirmed the move")
        if not asked.granted:
            raise Refused(f"the operator refused the move: {asked.reply}")
        positions = [channel.kind == "position" for channel in self._lease.gate.body.space.channels]
        if np.abs(self._lease.status().commands[-1] - move.start)[positions].max(initial=0) > MAX_DRIFT:
            raise Refused("the robot has moved since the operator was shown this move; send it again")

    def _drawn(self, path: Array, text: str) -> bytes:
        """Each camera's picture, with the tools' paths and the arms' last posture."""
        kinematics = self._lease.gate.kinematics
        cameras = [camera for camera in self.cameras if camera.link is None] or self.cameras
        joints = {joint.name: joint for joint in kinematics.body.joints}
        path = path[np.linspace(0, len(path) - 1, 100).round().astype(int)]
        with DRAWING:
            seen = self._look([camera.name for camera in cameras])
            images = [seen.images[camera.name].rgb for camera in cameras]
        q = np.array(seen.positions)
        last = kinematics.link_poses(path[-1])
        pictures = []
        for camera, rgb in zip(cameras, images, strict=True):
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

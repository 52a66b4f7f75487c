"""One robot's evaluator, and what a workspace may ask of it."""

import math
import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec
from attrs import evolve

from pyrua import protocol
from pyrua._util.folder import Folder
from pyrua._util.paths import home
from pyrua.capabilities import Brief, LivePictures, Parkable, Replayable, Simulated, capability
from pyrua.contract import Observation, Run
from pyrua.errors import PyruaError, Refused, ToolError, unknown
from pyrua.evaluator.configure import configure, make_backend
from pyrua.evaluator.control.lease import MotionLease
from pyrua.evaluator.control.process import ControlProcess
from pyrua.evaluator.control.server import StopInputs
from pyrua.evaluator.control.status import RECOVER, LoopStatus, require_armed
from pyrua.evaluator.drawing_lock import DRAWING
from pyrua.evaluator.episodes import Episodes
from pyrua.evaluator.gate.gate import Gate
from pyrua.evaluator.gate.held import HeldThings, Sighting
from pyrua.evaluator.held_shape import sight_held
from pyrua.evaluator.live import LivePerception
from pyrua.evaluator.pages import update_pages
from pyrua.evaluator.perception import Perception
from pyrua.evaluator.record.writer import RunRecord
from pyrua.evaluator.recorder import Recorder
from pyrua.evaluator.requests import OperatorRequest, OperatorRequests
from pyrua.evaluator.review import MovePreview
from pyrua.evaluator.settings import Settings, state_dir
from pyrua.evaluator.teaching import named_poses
from pyrua.evaluator.video import Video
from pyrua.hookspecs import ServiceCall
from pyrua.protocol import Published, Request, Snapshot, pack_observation
from pyrua.registry import get_adapter
from pyrua.specs import Arm, Shape

MAX_WAIT = 3600.0
MAX_PICTURE_AGE = 0.5  # seconds after which a real camera's picture is refused


class Evaluator:
    """Connects the backend. The methods named in `OPERATIONS` are all that the workspace link reaches.

    A robot is `physical` if its clock runs in real time and it is not `Simulated`.
    """

    OPERATIONS = (
        *("state", "observe", "check", "run", "wait", "stop", "release", "abandon"),
        *("holding", "tracks", "poses", "service", "note", "ask", "answer", "finish"),
    )

    def __init__(self, settings: Settings, folder: Folder, stops: StopInputs) -> None:
        meshes = Path(settings.meshes) if settings.meshes else None
        adapter = get_adapter(settings.robot, settings.variant, meshes)
        self.settings = settings
        self.config = configure(settings, adapter)
        self.services = adapter.services
        backend = make_backend(settings, adapter, self.config)
        self.control = ControlProcess(backend, self.config.body, stops)
        body, cameras = self.control.call("model") or (self.config.body, self.config.cameras)
        self.config = evolve(self.config, body=body, cameras=cameras)
        timing = self.control.timing
        session = os.urandom(8).hex()
        self.physical = capability(backend, Simulated) is None and not timing.waits
        self.replayable = capability(backend, Replayable) is not None and not settings.dry_run
        parkable = capability(backend, Parkable)
        self.parks = parkable is not None and parkable.parks

        instruction = settings.instruction or (self.config.task.instruction if self.config.task else None)
        model = timing, body, cameras, self.config.cell, instruction, tuple(self.services)
        self._nominal = Published(protocol.VERSION, session, settings.backend, *model)
        brief: Brief = self.control.call("brief")
        self.published = self._briefed(brief)
        cameras = self.published.cameras
        self._folder = folder
        self._beginning = threading.Lock()
        self._announce()
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{body.name}-{session[:6]}"
        self.simulator: str | None = self.control.call("simulator")
        self.record = RunRecord(home() / "runs" / name, self.published, settings, self.simulator)
        held = HeldThings(
            state_dir(Path(settings.root)) / "held.json" if self.physical else None, self._sight_held
        )
        self.lease = MotionLease(self.control, Gate(body, self.published.cell, timing.period), held)
        self.episodes = Episodes(settings, backend, self.lease, self.record)
        self.episodes.limit_steps(brief)
        self.requests = OperatorRequests(self.record)
        self.perception = Perception(folder, self.lease.gate.kinematics, cameras, self.record, timing.waits)
        live = settings.live and capability(backend, LivePictures) is not None
        self.live = LivePerception(self.perception, self.lease, self.episodes, self.look, live)
        self.review = MovePreview(self.lease, self.record, self.requests, cameras, self.look)
        self.video: Video | None = None
        self.recorder = Recorder(self.record, timing, self.physical)
        self.control.on_event = self._on_event
        if settings.dry_run or not self.physical:
            self.control.call("arm")
        self.film(settings.video)
        self.refresh()

    # The workspace's requests.

    def state(self, caller: Request, tool: str | None = None, arguments: Any = None) -> dict[str, Any]:
        """`tool` and its `arguments` are for the audit log."""
        self._begin_hosted_episode()
        status = self.lease.status()
        self.lease.register(caller.client, status)
        if tool is None:  # at the start of a tool's call, no one reads `stopped_by`
            self.lease.acknowledge(caller.client, status)
        return self._report(status)

    def observe(self, caller: Request, cameras: list[str] | None = None) -> Snapshot:
        self._begin_hosted_episode()
        return self.live.capture(cameras or self.camera_names, asked=True)

    def check(self, caller: Request, run: Run) -> dict[str, float]:
        self._begin_hosted_episode()
        plan = self.lease.check(run, self.lease.status())
        return {"seconds": len(plan.rows) * self.control.timing.period}

    def run(self, caller: Request, run: Run) -> dict[str, Any]:
        self._begin_hosted_episode()
        self.episodes.admit()
        if self.settings.confirm or self.settings.dry_run:
            self._preview(caller, run)
        self.lease.start(caller, run, self.episodes.admit)
        return self._outcome(self.lease.wait(caller.client, None if run.wait else 0, run.settle))

    def wait(self, caller: Request, seconds: float | None = None) -> dict[str, Any]:
        self._begin_hosted_episode()
        period = self.control.timing.period
        periods = None if seconds is None else math.ceil(_seconds(seconds) / period - 1e-9)
        return self._outcome(self.lease.wait(caller.client, periods, True))

    def stop(self, caller: Request) -> dict[str, Any]:
        status = self.lease.stop(caller.client)
        if status.fault:
            raise ToolError(f"{status.fault}; {RECOVER}")
        if status.motion == "moving" and not status.observation.moving:
            raise ToolError("the stop is not confirmed: a joint still moves; tell the operator")
        return pack_observation(status.observation)

    def release(self, caller: Request, result: Any = None, refresh: bool = False) -> None:
        """Ends a tool's call. `result` is for the audit log; `refresh` brings perception/ up to date."""
        self.lease.release(caller.client)
        if refresh:
            self.refresh()

    def abandon(self, caller: Request) -> None:
        """Halts the robot if it is the caller that moves it."""
        if (owner := self.lease.owner) and owner.client == caller.client:
            self.lease.stop(caller.client)

    def holding(self, caller: Request, arm: str, shape: Shape) -> None:
        """Adds a measured shape, in the tool frame, to what an arm's hand holds."""
        self.lease.held.add(self.lease.gate, self.lease.status().observation, arm, shape)

    def _sight_held(self, arm: Arm) -> Sighting | None:
        cameras = [camera for camera in self.published.cameras if camera.depth]
        seen = self.lease.status(*(camera.name for camera in cameras)).observation
        return sight_held(self.lease.gate, cameras, seen, arm)

    def tracks(self, caller: Request, sequence: int, tracks: dict[str, Any]) -> None:
        self.perception.set_tracks(sequence, tracks)

    def poses(self, caller: Request) -> dict[str, dict[str, float]]:
        return named_poses(self.published.body)

    def service(self, caller: Request, name: str, arguments: dict[str, Any] | None = None) -> Any:
        if name not in self.services:
            raise unknown("service", name, self.services)
        config = evolve(self.config, cameras=self.published.cameras, cell=self.published.cell)
        return self.services[name](ServiceCall(arguments or {}, config, self.look))

    def note(self, caller: Request, stage: str | None = None, error: str | None = None) -> None:
        """Both are for the audit log."""

    def ask(self, caller: Request, kind: Literal["help", "reset", "trial"], message: str) -> OperatorRequest:
        if kind != "help" and (self.settings.scored or self.episodes.hosted):
            raise Refused("this episode is scored, so the scene cannot be reset; go on, or call finish")
        automatic = kind == "reset" and self.episodes.staged
        if automatic:  # it would move the robot to its start
            status = self.lease.status()
            require_armed(None, status.armed_for > 0, status.disarmed_by)
        asked = self.requests.ask(kind, message)
        if automatic:
            self.reset(None)
        return asked

    def answer(self, caller: Request, id: int, seconds: float) -> OperatorRequest:
        return self.requests.wait(id, _seconds(seconds))

    def finish(self, caller: Request, summary: str = "") -> None:
        """`summary` is for the audit log."""
        if self.lease.status().observation.moving:
            self.lease.stop(caller.client)
        self.episodes.end("the agent called finish")

    # What the server and the operator use.

    @property
    def camera_names(self) -> list[str]:
        return [camera.name for camera in self.published.cameras]

    def look(self, cameras: Sequence[str]) -> Observation:
        """An observation with fresh pictures."""
        self._begin_hosted_episode()
        for name in cameras:
            if name not in self.camera_names:
                raise unknown("camera", name, self.camera_names)
        seen = self.lease.status(*dict.fromkeys(cameras)).observation
        for name, image in seen.images.items() if self.physical else ():
            if (age := seen.time - image.time) > MAX_PICTURE_AGE:
                raise ToolError(f"the camera {name} has sent no picture for {age:.1f} s; check its cable")
        if self.settings.sensors == "rgb":
            return evolve(
                seen, images={name: evolve(image, depth=None) for name, image in seen.images.items()}
            )
        return seen

    def reset(self, seed: int | None, reply: str = "The scene is new; look again.") -> None:
        with self.episodes.lock, DRAWING:
            self.requests.close_all("move", "withdrawn", "The scene was reset.")
            self.episodes.begin(seed)
            self._adopt(self.control.call("brief"))
            self.perception.tracks = {}
        with suppress(PyruaError):  # a dead camera does not undo the reset
            self.refresh()
        self.requests.close_all("reset", "allowed", reply)

    def refresh(self) -> None:
        """Brings perception/ up to date, if the robot has moved."""
        with suppress(Refused):
            self._begin_hosted_episode()
        self.live.refresh()

    def film(self, path: str | None, camera: str | None = None, speedup: int = 1) -> None:
        """Finishes any video, and starts one at `path` if that is given, to play `speedup` times as fast."""
        if speedup < 1:
            raise ValueError(f"speedup {speedup} must be 1 or more")
        fixed_first = sorted(self.published.cameras, key=lambda each: each.link is not None)
        cameras = {each.name: each for each in fixed_first}
        if path and (camera := camera or next(iter(cameras), "")) not in cameras:
            raise unknown("camera", camera, cameras)
        self.control.call("film", None)
        if self.video:
            self.video.close()
        self.video = None
        if path and camera:
            self.video = Video(Path(path), cameras[camera])
            self.video.add(self.look([camera]))
            self.control.call("film", camera, speedup)

    def record_at(self, fps: int | None) -> None:
        """Records every camera at that rate, or with None no longer."""
        self.recorder.set_rate(fps)
        self.control.call("sample", self.recorder.schedule(self.camera_names))

    def finish_record(self) -> None:
        """Halts the robot and ends the last episode."""
        try:
            if self.control.alive:
                self.control.call("halt", "shutdown")
                self.episodes.end("the evaluator was shut down")
                self.record_at(None)
        finally:
            self.record.finish()

    def close(self) -> None:
        try:
            self.finish_record()
        finally:
            self.control.close()
        with suppress(OSError, ToolError):
            self.perception.mark_stale("the evaluator has been shut down")
        if self.video:
            self.video.close(hurry=True)

    def _begin_hosted_episode(self) -> None:
        if self.episodes.awaiting:
            with self._beginning:
                if brief := self.episodes.meet():
                    self._adopt(brief)

    def _briefed(self, brief: Brief) -> Published:
        """The model in force. The operator's own instruction and cell file win over the backend's."""
        settings = self.settings
        nominal = self._nominal
        cameras = nominal.cameras if brief.cameras is None else brief.cameras
        return evolve(
            nominal,
            instruction=settings.instruction or brief.instruction or nominal.instruction,
            cameras=tuple(evolve(each, depth=each.depth and settings.sensors != "rgb") for each in cameras),
            cell=brief.cell if brief.cell and not settings.cell else nominal.cell,
        )

    def _adopt(self, brief: Brief) -> None:
        """Puts a new episode's instruction, step limit, cameras and cell in force."""
        self.episodes.limit_steps(brief)
        before = self.published
        now = evolve(self._briefed(brief), edition=before.edition)
        if now == before:
            return
        self.published = evolve(now, edition=before.edition + 1)
        if now.cell != before.cell:
            self.lease.gate = Gate(now.body, now.cell, now.timing.period)
        self.perception.cameras = {camera.name: camera for camera in now.cameras}
        self.review.cameras = now.cameras
        self.record_at(self.recorder.fps)
        model = {"cameras": now.cameras, "cell": now.cell, "instruction": now.instruction}
        self.record.note("briefed", "evaluator", edition=self.published.edition, **model)
        self._announce()

    def _announce(self) -> None:
        self._folder.write(f"{protocol.LINK}/evaluator.json", msgspec.json.encode(self.published))
        update_pages(self._folder, self.published, self.settings)

    def _preview(self, caller: Request, run: Run) -> None:
        """Draws a run and, in confirm mode, waits for the operator to allow it."""
        status = self.lease.status()
        self.lease.require_ready(caller.client, status)
        move = self.review.show(caller, run)
        if self.settings.confirm:
            self.review.confirm(caller, move, status.stops)

    def _report(self, status: LoopStatus) -> dict[str, Any]:
        seen = pack_observation(status.observation)
        episode = self.episodes.describe(status)
        return {"observation": seen, "episode": episode, "edition": self.published.edition}

    def _outcome(self, status: LoopStatus) -> dict[str, Any]:
        report = self._report(status)
        if status.finished:
            self.episodes.admit()
        return report

    def _on_event(self, kind: str, event: Any) -> None:
        if kind == "state":
            self.record.state(self.episodes.number, event)
        elif kind == "audit":
            self.record.note(**{"sender": "evaluator"} | event)
        elif kind == "sample":
            self.recorder.add(self.episodes.number, *event)
        elif self.video:
            self.video.add(event)


def _seconds(seconds: float) -> float:
    if not 0 <= seconds <= MAX_WAIT:
        raise ValueError(f"seconds {seconds} must be from 0 to {MAX_WAIT:.0f}")
    return seconds

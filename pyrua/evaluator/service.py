"""One robot's evaluator: its episodes, and what a workspace may ask of it."""

import math
import os
import threading
import time
from pathlib import Path
from typing import Any, Literal

from attrs import evolve

from pyrua import protocol
from pyrua.contract import Observation, Run, Verdict
from pyrua.errors import EpisodeFinished, Refused, unknown
from pyrua.evaluator.control import Control
from pyrua.evaluator.desk import Desk, Ticket
from pyrua.evaluator.driver import Driver
from pyrua.evaluator.folder import Folder
from pyrua.evaluator.gate import Gate
from pyrua.evaluator.loop import Status
from pyrua.evaluator.perception import DRAWING, Perception
from pyrua.evaluator.record import Record
from pyrua.evaluator.settings import Settings
from pyrua.evaluator.video import Video
from pyrua.home import home
from pyrua.hookspecs import BackendConfig
from pyrua.protocol import Episode, Published, Request, Snapshot, pack_observation
from pyrua.registry import get_adapter

MAX_WAIT = 3600.0


class Evaluator:
    """Connects the backend. The methods named in `OPERATIONS` are all that the workspace link reaches."""

    OPERATIONS = (
        "state",
        "observe",
        "check",
        "run",
        "wait",
        "stop",
        "release",
        "abandon",
        "tracks",
        "ask",
        "answer",
        "finish",
    )

    def __init__(self, settings: Settings, folder: Folder, stop: int) -> None:
        self.settings, config = settings, _configure(settings)
        backends = get_adapter(settings.robot, settings.variant).backends
        if settings.backend not in backends:
            raise unknown(f"{settings.robot} backend", settings.backend, backends)
        backend, body = backends[settings.backend](config), config.body
        film = config.cameras[0] if settings.video else None
        self.control = Control(backend, body, stop, film and film.name)
        self.episodic, timing = hasattr(backend, "verdict"), self.control.timing

        session, instruction = os.urandom(8).hex(), config.task and config.task.instruction
        self.published = Published(
            protocol.VERSION,
            session,
            settings.backend,
            timing,
            body,
            config.cameras,
            config.cell,
            instruction,
        )
        name = f"{time.strftime('%Y%m%d-%H%M%S')}-{body.name}-{session[:6]}"
        self.record = Record(home() / "runs" / name, self.published, settings.record_bytes)
        self.driver = Driver(self.control, Gate(body, config.cell, timing.period))
        self.perception = Perception(folder, self.driver.gate.kinematics, config.cameras, self.record)
        self.video = Video(Path(settings.video), film) if settings.video and film else None
        self.control.on_event = self._note
        self.desk = Desk()

        self.armed = settings.backend == "sim" or timing.waits
        self.number, self.seed, self.began = 1, settings.seed, time.monotonic()
        self.over: str | None = None
        self._turning, self._shown = threading.RLock(), (0, 0)
        self.refresh()

    # The workspace's requests.

    def state(self, caller: Request, tool: str | None = None, arguments: Any = None) -> dict[str, Any]:
        """`tool` and its `arguments` are for the audit log."""
        status = self.driver.status()
        self.driver.greet(caller.client, status)
        return self.report(status)

    def observe(self, caller: Request, cameras: list[str] | None = None) -> Snapshot:
        known = [camera.name for camera in self.published.cameras]
        for name in cameras or ():
            if name not in known:
                raise unknown("camera", name, known)
        return self._publish(list(dict.fromkeys(cameras or known)), asked=True)

    def check(self, caller: Request, run: Run) -> dict[str, float]:
        plan = self.driver.check(run, self.driver.status())
        return {"seconds": len(plan.rows) * self.control.timing.period}

    def run(self, caller: Request, run: Run) -> dict[str, Any]:
        self._admit(0)
        self.driver.start(caller, run, self._admit)
        return self.report(self.driver.wait(caller.client, None if run.wait else 0, run.settle))

    def wait(self, caller: Request, seconds: float | None = None) -> dict[str, Any]:
        periods = (
            None if seconds is None else math.ceil(_seconds(seconds) / self.control.timing.period - 1e-9)
        )
        return self.report(self.driver.wait(caller.client, periods, True))

    def stop(self, caller: Request) -> dict[str, Any]:
        return pack_observation(self.driver.stop(caller.client).observation)

    def release(self, caller: Request, result: Any = None, refresh: bool = False) -> None:
        """Ends a tool's call. `result` is for the audit log; `refresh` brings perception/ up to date."""
        self.driver.release(caller.client)
        if refresh:
            self.refresh()

    def abandon(self, caller: Request) -> None:
        """Halts the robot if it is the caller that moves it."""
        if (mover := self.driver.mover) and mover.client == caller.client:
            self.driver.stop(caller.client)

    def tracks(self, caller: Request, sequence: int, tracks: dict[str, Any]) -> None:
        self.perception.set_tracks(sequence, tracks)

    def ask(self, caller: Request, kind: Literal["help", "reset"], message: str) -> Ticket:
        if kind == "reset" and self.settings.scored:
            raise Refused("this episode is scored, so the scene cannot be reset; go on, or call finish")
        ticket = self.desk.ask(kind, message)
        if kind == "reset" and self.episodic:
            self.reset(None)
            self.desk.reply(ticket.id, "The scene is new, and the robot is at home.")
        return ticket

    def answer(self, caller: Request, id: int, seconds: float) -> Ticket:
        return self.desk.wait(id, _seconds(seconds))

    def finish(self, caller: Request, summary: str = "") -> None:
        """`summary` is for the audit log."""
        self.driver.stop(caller.client)
        self.end("the agent called finish")

    # Episodes.

    def report(self, status: Status) -> dict[str, Any]:
        budget = self.settings.max_steps
        left = None if budget is None else max(budget - status.steps, 0)
        episode = Episode(self.number, status.steps, left, self.armed, self.over)
        return {"observation": pack_observation(status.observation), "episode": episode}

    def end(self, why: str) -> None:
        """Ends the episode. Only now do its seed and verdict reach the disk."""
        with self._turning:
            if self.over is None:
                self.over = why
                verdict: Verdict | None = self.control.call("verdict") if self.episodic else None
                steps = self.driver.status().steps
                self.record.episode(
                    number=self.number, seed=self.seed, ended=why, steps=steps, verdict=verdict
                )

    def reset(self, seed: int | None) -> None:
        """Begins the next episode. A backend that owns its scene lays out that of `seed`, or the next."""
        if seed is not None and seed < 0:
            raise ValueError(f"seed {seed} is negative; seeds count from 0")
        with self._turning, DRAWING:
            if self.driver.mover:
                self.driver.stop()
            self.end("the scene was reset")
            self.seed = self.seed + 1 if seed is None else seed
            if self.episodic:
                self.control.call("reset", self.seed)
            self.number, self.over, self.began = self.number + 1, None, time.monotonic()
            self.perception.tracks = {}
        self.refresh()

    def refresh(self, always: bool = False) -> None:
        """Brings perception/ up to date, if it is live and the robot has moved."""
        if self.settings.live:
            with DRAWING:
                if always or self._shown != (self.number, self.driver.status().steps):
                    self._publish([camera.name for camera in self.published.cameras], asked=False)

    def close(self) -> None:
        if self.control.alive:
            self.driver.stop()
            self.end("the evaluator was shut down")
        self.control.close()
        if self.video:
            self.video.close()

    def _publish(self, cameras: list[str], asked: bool) -> Snapshot:
        with DRAWING:
            status = self.driver.status(*cameras)
            if len(cameras) == len(self.published.cameras):
                self._shown = self.number, status.steps
            return self.perception.publish(status.observation, self.number, asked)

    def _admit(self, steps: int) -> None:
        """Refuses a motion up to step `steps` if the episode is then over, or the robot is not armed."""
        budget, seconds = self.settings.max_steps, self.settings.max_seconds
        if budget is not None and steps > budget:
            self.end(f"its budget of {budget} steps is spent")
        if seconds is not None and time.monotonic() - self.began > seconds:
            self.end(f"its budget of {seconds:g} s is spent")
        if self.over:
            raise EpisodeFinished(f"the episode is over: {self.over}")
        if not self.armed:
            raise Refused("the robot is not armed; ask the operator to run `pyrua operator arm`")

    def _note(self, kind: str, observation: Observation) -> None:
        if kind == "state":
            self.record.state(self.number, observation)
        elif self.video:
            self.video.add(observation)


def _configure(settings: Settings) -> BackendConfig:
    adapter = get_adapter(
        settings.robot, settings.variant, Path(settings.meshes) if settings.meshes else None
    )
    if settings.scene:
        from pyrua.sim.scene_file import load_scene

        task = load_scene(Path(settings.scene))
    elif settings.task:
        task = adapter.task(settings.task)
    else:
        task = next(iter(adapter.tasks.values()), None) if settings.backend == "sim" else None
    cameras = tuple(evolve(each, depth=each.depth and settings.sensors != "rgb") for each in adapter.cameras)
    model = adapter.body, adapter.visuals, cameras, adapter.cell
    return BackendConfig(*model, task, settings.seed, settings.sensors, settings.fault, settings.free_clock)


def _seconds(seconds: float) -> float:
    if not 0 <= seconds <= MAX_WAIT:
        raise ValueError(f"seconds {seconds} must be from 0 to {MAX_WAIT:.0f}")
    return seconds

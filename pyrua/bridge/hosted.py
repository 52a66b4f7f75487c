"""Inverts control: turns a client's requests for actions into an episode that can be stepped.

The client's side offers observations and asks for answers; the robot's side commands, and waits for the
observation that follows. A step has one action however often it is asked for, so none is lost or repeated.
"""

import threading
import time
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import numpy as np
from attrs import evolve

from pyrua.bridge.translator import Raw, Translator
from pyrua.capabilities import Brief
from pyrua.contract import Image, Observation, Values, Verdict
from pyrua.errors import EpisodeFinished
from pyrua.specs import Body

PATIENCE = 600.0  # seconds without a word from the client, after which a waiting episode is over
VERDICT_SECONDS = 30.0
MAX_TRIALS = 16  # at once: each has an evaluator and a policy


class Signal(Enum):
    """The answers that are not actions: ask again; send this step's pictures; we are done."""

    WAIT = "wait"
    LOOK = "look"
    END = "end"


class HostedEpisode:
    """One episode. `over` says why it ended, once it has. `steps` counts the actions that were taken."""

    def __init__(self, translator: Translator, body: Body, period: float, raw: Raw, brief: Brief) -> None:
        self._translator = translator
        self._period = period
        self._changed = threading.Condition()
        self._kinds = np.array([channel.kind for channel in body.space.channels])
        self.steps = 0
        self.resigned = False
        self.holding = False
        self.over: str | None = None
        self.verdict: Verdict | None = None
        positions, velocities = translator.state(raw)
        self._brief = evolve(brief, cameras=translator.cameras(raw, positions))
        self._seen = Observation(0.0, positions, velocities or (0.0,) * len(positions))
        self._pictures = self._pictures_in(raw, 0)
        self._rest: Values = tuple(np.where(self._kinds == "position", positions, 0.0).tolist())
        self._action: Any = None
        self._handed = self._looking = False
        self._heard = time.monotonic()

    # The client's side.

    def offer(self, raw: Raw, step: int | None = None) -> None:
        """Takes an observation. With no `step`, it is the next if this step's action has been handed out."""
        with self._changed:
            self._heard = time.monotonic()
            step = self.steps + self._handed if step is None else step
            if step not in (self.steps, self.steps + self._handed):
                raise ValueError(
                    f"the observation is of step {step}, and the episode is at step {self.steps}"
                )
            pictures = self._pictures_in(raw, step)
            if step > self.steps:
                positions, velocities = self._translator.state(raw)
                moved = tuple((np.subtract(positions, self._seen.positions) / self._period).tolist())
                self._seen = Observation(step * self._period, positions, velocities or moved)
                self.steps = step
                self._action = None
                self._handed = False
            self._pictures |= pictures
            self._changed.notify_all()

    def answer(self, seconds: float) -> Any:
        """This step's action, or a `Signal`. It is WAIT if there is none within that time."""
        with self._changed:
            self._changed.wait_for(lambda: self._answer() is not Signal.WAIT, seconds)
            answer = self._answer()
            self._handed |= not isinstance(answer, Signal)
            return answer

    def hold(self) -> Any:
        """An action for a client that must have one now: unless one is due, it keeps the robot still."""
        with self._changed:
            if self._action is None:
                self._action = self._translator.action(self._rest)
            self._handed = True
            return self._action

    def end(self, why: str, verdict: Verdict | None = None) -> None:
        with self._changed:
            if self.over is None:
                self.steps += self._handed
            self.over = self.over or why
            self.verdict = self.verdict or verdict
            self._changed.notify_all()

    def _answer(self) -> Any:
        if self.over:
            return Signal.END
        if self._action is not None or self.holding:
            return self.hold() if self._action is None else self._action
        if self.resigned:
            return Signal.END
        return Signal.LOOK if self._looking and not self._pictured() else Signal.WAIT

    def _pictures_in(self, raw: Raw, step: int) -> dict[str, Image]:
        found = self._translator.pictures(raw)
        pictures = {}
        for camera in self._brief.cameras or () if found else ():
            image = found.get(camera.name)
            if image is None or image.rgb.shape[1::-1] != camera.size:
                raise ValueError(
                    f"{camera.name} began with pictures of {list(camera.size)}, and must go on so"
                )
            pictures[camera.name] = Image(
                image.rgb, image.depth if camera.depth else None, step * self._period
            )
        return pictures

    def _pictured(self) -> bool:
        return all(image.time == self._seen.time for image in self._pictures.values())

    # The robot's side.

    def brief(self) -> Brief:
        return self._brief

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        """Once the episode is over, its last observation."""
        with self._changed:
            if cameras:
                self._looking = True
                self._await(lambda: self.resigned or self._pictured())
                self._looking = False
            return evolve(self._seen, images={name: self._pictures[name] for name in cameras})

    def command(self, values: Values) -> Observation:
        """Has the client take one action, and returns the observation that follows."""
        with self._changed:
            self._await(lambda: self._action is None)
            if self._brief.max_steps is not None and self.steps >= self._brief.max_steps:
                self.resigned = True
            elif not (self.over or self.resigned):
                self._action = self._translator.action(values)
                step = self._seen.time
                self._rest = tuple(np.where(self._kinds == "velocity", 0.0, values).tolist())
                self._await(lambda: self._seen.time > step)
                if self._seen.time > step:
                    return self._seen
            self._changed.notify_all()
            raise EpisodeFinished(self.ending())

    def ending(self) -> str:
        """Why nothing more can be done. It does not tell the verdict."""
        limit = self._brief.max_steps
        if limit is not None and self.steps >= limit:
            return f"its budget of {limit} steps is spent"
        return self.over or "the policy has finished"

    def conclude(self) -> Verdict | None:
        """Gives no more actions, and waits a little for the verdict."""
        with self._changed:
            self.resigned = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self.over or self._handed, VERDICT_SECONDS)
            return self.verdict

    def judged(self) -> Verdict | None:
        return self.verdict

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the episode is over within that time."""
        with self._changed:
            return self._changed.wait_for(lambda: self.over is not None, seconds)

    def _await(self, condition: Callable[[], bool]) -> None:
        """In a batch, the client steps only when every policy has an action, and keeps asking until then."""
        self._changed.notify_all()
        began = time.monotonic()
        while not (self.over or condition()):
            if (left := max(began, self._heard) + PATIENCE - time.monotonic()) <= 0:
                self.end(f"the benchmark's client was silent for {PATIENCE:g} s")
            self._changed.wait(left)


class Bridge:
    """A client's running trials, by environment. `begin` makes a trial of each first observation."""

    def __init__(self, begin: Callable[[Raw, Brief], HostedEpisode], most: int = MAX_TRIALS) -> None:
        self._begin = begin
        self._most = most
        self._lock = threading.Lock()
        self._trials: dict[int, HostedEpisode] = {}

    def offer(self, environment: int, raw: Raw, brief: Brief, step: int | None = None) -> HostedEpisode:
        with self._lock:
            if environment in self._trials:
                self._trials[environment].offer(raw, step)
            elif len(self._trials) >= self._most:
                raise ValueError(f"this server takes {self._most} environments at once, at most")
            elif step:
                raise ValueError(f"an episode begins at step 0, not {step}; was this server restarted?")
            else:
                self._trials[environment] = self._begin(raw, brief)
            return self._trials[environment]

    def trial(self, environment: int) -> HostedEpisode:
        if trial := self._trials.get(environment):
            return trial
        raise ValueError(f"environment {environment} has sent no observation since its last reset")

    def end(self, why: str, verdict: Verdict | None = None, environment: int | None = None) -> None:
        """Ends one environment's trial, or all."""
        with self._lock:
            for each in [each for each in self._trials if environment in (None, each)]:
                self._trials.pop(each).end(why, verdict)

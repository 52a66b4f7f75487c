"""An evaluator's episodes: their budgets, their ends and their verdicts."""

import secrets
import threading
import time
from typing import Any

from pyrua.capabilities import Brief, Enumerated, Episodic, Hosted, capability
from pyrua.contract import Backend, Verdict
from pyrua.errors import EpisodeFinished, PyruaError
from pyrua.evaluator.control.lease import MotionLease
from pyrua.evaluator.control.status import LoopStatus
from pyrua.evaluator.record.writer import RunRecord
from pyrua.evaluator.settings import Settings
from pyrua.protocol import Episode

SEEDS = 2**31  # every simulator takes a seed below this


def random_seed() -> int:
    """A seed that follows from nothing an agent can read."""
    return secrets.randbelow(SEEDS)


class Episodes:
    """
    Attributes:
        judged: The backend gives the verdict. Otherwise the operator does.
        staged: The backend lays out a new scene on request.
        hosted: A benchmark's client begins each episode, which is `awaiting` until then.
        over: Why the present episode ended, once it has.
        lock: Held while an episode ends or begins.
    """

    def __init__(self, settings: Settings, backend: Backend, lease: MotionLease, record: RunRecord) -> None:
        self._settings = settings
        self._lease = lease
        self._record = record
        self.judged = capability(backend, Episodic) is not None
        self.hosted = capability(backend, Hosted) is not None
        self.staged = self.judged and not self.hosted
        self.awaiting = self.hosted
        self.max_steps = settings.max_steps
        self.number = 1
        self.over: str | None = None
        self.lock = threading.RLock()
        self._random = self.staged and capability(backend, Enumerated) is None
        self._seed = settings.seed
        self._began = time.monotonic()
        self._ended: float | None = None
        self._given: Verdict | None = None
        record.audit("episode", "evaluator", number=1)

    def meet(self) -> Brief | None:
        """Takes up the episode that a benchmark's client has begun. Raises Refused until there is one."""
        if not self.awaiting:
            return None
        brief: Brief = self._lease.control.call("meet")
        self._began = time.monotonic()
        self.awaiting = False
        return brief

    def limit_steps(self, brief: Brief) -> None:
        """The operator's step budget replaces the backend's, unless a benchmark's client enforces its own."""
        own = brief.max_steps
        given = self._settings.max_steps
        self.max_steps = (own or given) if self.hosted else (given or own)

    def describe(self, status: LoopStatus) -> Episode:
        if status.finished:
            self.end(status.finished)
        budget = self.max_steps
        left = None if budget is None else max(budget - status.steps, 0)
        return Episode(self.number, status.steps, left, status.armed_for > 0, self.over)

    def budgets(self) -> dict[str, Any]:
        limits = {"max_steps": self.max_steps, "max_seconds": self._settings.max_seconds}
        seconds = (self._ended or time.monotonic()) - self._began
        return limits | {"seconds": round(min(seconds, self._settings.max_seconds or seconds), 1)}

    def admit(self, steps: int = 0) -> None:
        """Raises EpisodeFinished if the episode is over, or would be by step `steps`."""
        budget = self.max_steps
        seconds = self._settings.max_seconds
        if budget is not None and steps > budget and not self.hosted:  # a host counts the last steps itself
            self.end(f"its budget of {budget} steps is spent")
        if seconds is not None and time.monotonic() - self._began > seconds:
            self.end(f"its budget of {seconds:g} s is spent")
        if self.over:
            raise EpisodeFinished(f"the episode is over: {self.over}")

    def verdict(self, given: Verdict | None = None) -> Verdict | None:
        """The backend's verdict or, where it has none, the one that the operator gives or gave."""
        if self.judged:
            if given:
                raise PyruaError("this backend judges the scene itself, and takes no verdict from you")
            verdict: Verdict = self._lease.control.call("verdict")
            return verdict
        with self.lock:
            self._given = given or self._given
            if given and self.over:
                self._write()
            return self._given

    def end(self, why: str) -> None:
        """Ends the episode. Its seed and verdict reach the disk only now."""
        with self.lock:
            if self.over is None:
                self.over = why
                self._ended = time.monotonic()
                self._write()

    def begin(self, seed: int | None) -> None:
        """Ends this episode and begins the next. The default seed is random, unless `Enumerated`."""
        if seed is not None and seed < 0:
            raise ValueError(f"seed {seed} is negative; seeds count from 0")
        with self.lock:
            if self._lease.owner:
                self._lease.stop()
            self.end("the scene was reset")
            if seed is None:
                seed = random_seed() if self._random else self._seed + 1
            self._seed = seed
            self._lease.control.call("reset", self._seed)
            self.number += 1
            self.over = None
            self.awaiting = self.hosted
            self._began = time.monotonic()
            self._ended = None
            self._given = None
            self._record.note("episode", "evaluator", number=self.number)

    def _write(self) -> None:
        ending = self._lease.control.call("ending") | ({"verdict": self._given} if self._given else {})
        self._record.episode(number=self.number, seed=self._seed, ended=self.over, **ending)

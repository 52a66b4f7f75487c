"""An evaluator's episodes: their budgets, their ends and their verdicts."""

import threading
import time
from typing import Any

from pyrua.capabilities import Brief, Episodic, Hosted, capability
from pyrua.contract import Backend, Verdict
from pyrua.errors import EpisodeFinished, PyruaError
from pyrua.evaluator.control.lease import MotionLease
from pyrua.evaluator.control.loop import LoopStatus
from pyrua.evaluator.record.writer import RunRecord
from pyrua.evaluator.settings import Settings
from pyrua.protocol import Episode


class Episodes:
    """`over` says why the present episode ended.

    Each is `judged` and `staged` by the backend, or else by the operator. One that is `hosted` is begun by a
    benchmark's client, and is `awaiting` until then.
    """

    def __init__(self, settings: Settings, backend: Backend, lease: MotionLease, record: RunRecord) -> None:
        self._settings, self._lease, self._record = settings, lease, record
        self.judged = capability(backend, Episodic) is not None
        self.hosted = capability(backend, Hosted) is not None
        self.staged = self.judged and not self.hosted
        self.awaiting = self.hosted
        self.max_steps = settings.max_steps
        self.number, self._seed, self._began = 1, settings.seed, time.monotonic()
        self.over: str | None = None
        self._given: Verdict | None = None
        self.turning = threading.RLock()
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
        own, given = brief.max_steps, self._settings.max_steps
        self.max_steps = (own or given) if self.hosted else (given or own)

    def describe(self, status: LoopStatus) -> Episode:
        if status.finished:
            self.end(status.finished)
        budget = self.max_steps
        left = None if budget is None else max(budget - status.steps, 0)
        return Episode(self.number, status.steps, left, status.armed_for > 0, self.over)

    def budgets(self) -> dict[str, Any]:
        limits = {"max_steps": self.max_steps, "max_seconds": self._settings.max_seconds}
        return limits | {"seconds": round(time.monotonic() - self._began, 1)}

    def admit(self, steps: int = 0) -> None:
        """Raises EpisodeFinished if the episode is over, or would be by step `steps`."""
        budget, seconds = self.max_steps, self._settings.max_seconds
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
        with self.turning:
            self._given = given or self._given
            if given and self.over:
                self._write()
            return self._given

    def end(self, why: str) -> None:
        """Only now do the episode's seed and verdict reach the disk."""
        with self.turning:
            if self.over is None:
                self.over = why
                self._write()

    def begin(self, seed: int | None) -> None:
        """Ends this episode and begins the next, in the scene of `seed` or of the one after the last."""
        if seed is not None and seed < 0:
            raise ValueError(f"seed {seed} is negative; seeds count from 0")
        with self.turning:
            if self._lease.owner:
                self._lease.stop()
            self.end("the scene was reset")
            self._seed = self._seed + 1 if seed is None else seed
            self._lease.control.call("reset", self._seed)
            self.number, self._began = self.number + 1, time.monotonic()
            self.over, self._given, self.awaiting = None, None, self.hosted
            self._record.note("episode", "evaluator", number=self.number)

    def _write(self) -> None:
        ending = self._lease.control.call("ending") | ({"verdict": self._given} if self._given else {})
        self._record.episode(number=self.number, seed=self._seed, ended=self.over, **ending)

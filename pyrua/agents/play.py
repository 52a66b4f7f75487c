"""Plays an episode with an agent, in a workspace whose evaluator is up."""

import itertools
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from pyrua.agents.briefing import briefing
from pyrua.agents.job import Agent, Budgets, Job, runtime
from pyrua.agents.transcript import Transcript
from pyrua.errors import NotRunning, PyruaError
from pyrua.evaluator.launch import operate

LOOK = 0.25  # seconds between looks at the episode
LAST_WORDS = 30.0  # seconds that an agent has once its episode is over


@frozen
class Played:
    """`budget` names the one that was spent, and `error` what broke the runtime. Neither is the verdict."""

    ended: str
    error: str | None
    calls: int
    tool_calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    seconds: float
    steps: int
    verdict: dict[str, Any] | None
    folder: str
    budget: str | None = None

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def play(
    root: Path,
    agent: Agent,
    budgets: Budgets = Budgets(),  # noqa: B008 (it is frozen)
    task: str | None = None,
    *,
    end: bool = True,
    stop: threading.Event | None = None,
    on_event: Callable[[str, str], None] | None = None,
    folder: Path | None = None,
    until: Callable[[], bool] = lambda: False,
    on_usage: Callable[[int, int], None] = lambda calls, tokens: None,
) -> Played:
    """Runs the agent until it stops, a budget is spent, `stop` is set or `until` is true.

    With `end`, the episode's end stops it too, and an episode that it leaves is ended and judged. Without, it
    may go through many. `task` takes the place of the instruction, and `folder` of one in the run folder.
    """
    agent.check()
    root = root.resolve()
    began = time.monotonic()
    agent = evolve(agent, face=agent.face or runtime(agent.name).faces[0])
    status = first = operate(root, "status")
    if end and status["over"]:
        raise PyruaError(f"the episode is over ({status['over']}); begin another with `pyrua operator reset`")
    if budgets.steps is not None and status["steps"] + budgets.steps < (status["max_steps"] or float("inf")):
        operate(root, "budget", steps=budgets.steps)
    system, card = briefing(root, agent, budgets, operate(root, "status"), task)
    transcript = Transcript(folder or _new_folder(Path(status["run_dir"])), on_event)
    transcript.write_prompt(f"{system}\n\n{card}\n")
    settings = {"agent": agent, "budgets": budgets}

    def over() -> bool:
        now = operate(root, "status")
        return until() or (end and bool(now["over"] or now["episode"] != first["episode"]))

    def counted() -> None:
        transcript.write_result(
            settings | asdict(job.usage) | {"seconds": round(time.monotonic() - began, 1)}
        )
        on_usage(job.usage.calls, job.usage.tokens)

    job = Job(root, agent, budgets, system, card, transcript, over, end, counted)
    counted()
    ended = "it was interrupted"
    error = None
    verdict = None
    try:
        ended, error = _supervise(job, began, lambda: until() or bool(stop and stop.is_set()))
    finally:
        with suppress(NotRunning):
            status = operate(root, "status")
            if end:
                same = status["episode"] == first["episode"]
                ended = operate(root, "end", why=ended)["over"] if same else "the scene was reset"
                with suppress(PyruaError):  # a benchmark may have sent none
                    verdict = operate(root, "verdict") if same else None
        spent = job.spent or ("steps" if "steps is spent" in ended else None)
        seconds = round(time.monotonic() - began, 1)
        steps = max(status["steps"] - first["steps"], 0)
        facts: dict[str, Any] = {
            "seconds": seconds,
            "steps": steps,
            "verdict": verdict,
            "folder": str(transcript.folder),
        }
        played = Played(ended, error, **asdict(job.usage), **facts, budget=spent)
        transcript.write_result(settings | asdict(played))
    return played


def _supervise(job: Job, began: float, stopped: Callable[[], bool]) -> tuple[str, str | None]:
    """Runs the runtime, and returns why it ended and any error."""
    ended = "the agent stopped"
    error = None
    leave_by = float("inf")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(runtime(job.agent.name).run, job)
        try:
            while not wait([running], LOOK).done and time.monotonic() < leave_by:
                if time.monotonic() - began > job.budgets.seconds:
                    job.spend("seconds")
                if stopped():
                    ended = "it was told to stop"
                    break
                if job.over():
                    leave_by = min(leave_by, time.monotonic() + LAST_WORDS)
        except NotRunning:
            ended = error = "the evaluator has gone"
        finally:
            job.stop.set()
    if failure := running.exception():
        cause = str(failure) if isinstance(failure, PyruaError) else f"{type(failure).__name__}: {failure}"
        ended = "the agent failed"
        error = job.transcript.redact(cause)
        job.record("note", error)
    if job.spent:
        ended = f"its budget of {getattr(job.budgets, job.spent):,.10g} {job.spent} is spent"
    return ended, error


def _new_folder(run: Path) -> Path:
    return next(path for number in itertools.count(1) if not (path := run / f"agent-{number}").exists())

"""Our own agent loop, for a model's API: it calls a face's tools, retries, and keeps the context small."""

import base64
import importlib.util
import json
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import closing
from typing import Any, Protocol

import msgspec
from attrs import define, evolve, field, frozen

from pyrua.agents.job import Agent, Job
from pyrua.api.cells.answers import Answer, CallMonitor, Face, Picture, ToolSpec
from pyrua.api.cells.worker import WorkerLimits
from pyrua.api.faces import CellsFace, ShellFace, ToolsFace
from pyrua.errors import PyruaError

API_FACES = ("cells", "mcp", "workspace")
NUDGE = "The episode is not over. Go on with a tool call, or finish it."
FORGOTTEN = "\n\n[Your earliest steps are no longer shown. Look before you go on.]"
LONGEST_WAIT = 120.0


class Options(msgspec.Struct, forbid_unknown_fields=True):
    """What `--option` sets. `extra` is a JSON object to add to each request."""

    max_tokens: int | None = None
    pictures: int = 6
    context_tokens: int = 150_000
    retries: int = 10
    nudges: int = 2
    extra: dict[str, Any] = {}


@frozen
class ToolCall:
    """`arguments` is the text that the model wrote, which need not be JSON.

    A call that was `cut_off` by a limit on the reply is never run.
    """

    id: str
    name: str
    arguments: str
    cut_off: bool = False

    @property
    def parsed(self) -> dict[str, Any] | None:
        try:
            value = json.loads(self.arguments.strip() or "{}")
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) and not self.cut_off else None


@define
class Turn:
    """A model's reply, and the answers to its calls. `native` is what its API wants back, like thinking."""

    text: str
    calls: list[ToolCall]
    tokens: tuple[int, int, int]
    native: Any = None
    answers: list[Answer] = field(factory=list)
    refusal: str | None = None


class RetryableError(Exception):
    """A request that may be retried. `after` is the server's Retry-After, in seconds."""

    def __init__(self, message: str, after: float | None = None) -> None:
        super().__init__(message)
        self.after = after


class ChatModel(Protocol):
    def reply(self, system: str, task: str, turns: Sequence[Turn], offers: Sequence[ToolSpec]) -> Turn:
        """`tokens` are input, output and cached. A turn with no calls is followed by NUDGE."""


def converse(job: Job, model: ChatModel) -> None:
    options = read_options(job.agent)
    turns: list[Turn] = []
    task = job.task
    idle = 0
    with closing(_face(job)) as face:
        while not job.stop.is_set() and not job.over():
            if job.usage.calls >= job.budgets.calls:
                return job.spend("calls")
            offers = face.offers()
            turn = _patiently(job, options.retries, lambda: model.reply(job.system, task, turns, offers))  # noqa: B023
            if turn is None:
                return None
            job.count(1, *turn.tokens)
            if turn.text:
                job.record("text", turn.text)
            if turn.refusal:
                raise PyruaError(f"the model refused to go on: {turn.refusal}")
            idle = 0 if turn.calls else idle + 1
            if idle > (options.nudges if job.insist else 0):
                return None
            turn.answers = [_answer(job, face, call) for call in turn.calls]
            turns.append(turn)
            if turn.tokens[0] > options.context_tokens and len(turns) > 1:
                turns = [evolve(each, native=None) for each in turns[len(turns) // 2 :]]
                task = job.task + FORGOTTEN
            _drop_old_pictures(turns, options.pictures)
    return None


def read_options(agent: Agent) -> Options:
    given = dict(agent.options)
    try:
        if isinstance(given.get("extra"), str):
            given["extra"] = json.loads(given["extra"])
        return msgspec.convert(given, Options, strict=False)
    except ValueError as error:
        raise ValueError(
            f"bad option: {error}; {agent.name} takes {', '.join(Options.__struct_fields__)}"
        ) from None


def check_api(agent: Agent) -> None:
    """An API runtime is named like its SDK, its extra and its variables."""
    key, url = (f"{agent.name.upper()}_{suffix}" for suffix in ("API_KEY", "BASE_URL"))
    read_options(agent)
    if not importlib.util.find_spec(agent.name):
        raise PyruaError(f"the agent {agent.name} needs its SDK: pip install {agent.name}")
    if not agent.model:
        raise ValueError(f"the agent {agent.name} needs --model")
    if not (os.environ.get(key) or agent.base_url or os.environ.get(url)):
        raise PyruaError(f"set {key}, or give --base-url for a server that needs no key")


def trouble(error: Exception) -> Exception:
    """Classifies an SDK's error. One with no HTTP status is a lost connection or a broken stream."""
    status = getattr(error, "status_code", None)
    headers = getattr(getattr(error, "response", None), "headers", {})
    if status is None:
        return RetryableError(f"{error} {error.__cause__ or ''}".strip())
    if (status in (200, 408, 409, 429) or status >= 500) and "insufficient_quota" not in str(error):
        after = headers.get("retry-after", "")
        return RetryableError(
            str(error)[:300], float(after) if after.replace(".", "", 1).isdecimal() else None
        )
    return PyruaError(f"the model's server refused the request: {str(error)[:2000]}")


def data_url(picture: Picture) -> str:
    return f"data:{picture.media_type};base64,{base64.b64encode(picture.content).decode()}"


def _face(job: Job) -> Face:
    agent = job.agent
    limits = WorkerLimits(unconfined=agent.unconfined)
    if agent.face == "cells":
        return CellsFace(job.root, limits, agent.primitives, agent.images)
    return (
        ToolsFace(job.root, limits, agent.primitives) if agent.face == "mcp" else ShellFace(job.root, limits)
    )


def _patiently(job: Job, retries: int, request: Callable[[], Turn]) -> Turn | None:
    """None if the job is stopped first. A request cannot be cancelled, so its thread is then left behind."""

    def ask(reply: "Future[Turn]") -> None:
        try:
            reply.set_result(request())
        except Exception as error:
            reply.set_exception(error)

    for attempt in range(retries + 1):
        threading.Thread(target=ask, args=(reply := Future[Turn](),), daemon=True).start()
        while not wait([reply], 0.1).done:
            if job.stop.is_set():
                return None
        try:
            return reply.result()
        except RetryableError as busy:
            if attempt == retries:
                raise PyruaError(f"the model's server failed {retries + 1} times: {busy}") from None
            seconds = min(2.0**attempt if busy.after is None else busy.after, LONGEST_WAIT)
            job.record("note", f"{busy}; trying again in {seconds:g} s")
            if job.stop.wait(seconds):
                break
    return None


def _answer(job: Job, face: Face, call: ToolCall) -> Answer:
    job.record("call", f"{call.name} {call.arguments}")
    if call.cut_off:
        answer = Answer("the reply was cut off at its limit, so nothing was run; say less", failed=True)
    elif (arguments := call.parsed) is None:
        answer = Answer(
            "the arguments are not one whole JSON object, so nothing was run; call again", failed=True
        )
    else:
        answer = face.call(call.name, arguments, CallMonitor(job.stop))
    job.record("result", answer.text, failed=answer.failed, pictures=len(answer.pictures))
    return answer


def _drop_old_pictures(turns: list[Turn], keep: int) -> None:
    """Drops old pictures once there are twice the limit. Each edit invalidates the provider's cache.

    Thinking is signed together with all that came before it, so it goes too. The last turn's pictures stay.
    """
    counts = [sum(len(answer.pictures) for answer in turn.answers) for turn in turns]
    if sum(counts) <= max(2 * keep, counts[-1]):
        return
    for index, turn in enumerate(turns):
        turn.native = None
        if sum(counts[index:]) > max(keep, counts[-1]):
            gone = "\n[Its pictures are no longer shown.]"
            turn.answers = [Answer(a.text + gone, (), a.failed) if a.pictures else a for a in turn.answers]

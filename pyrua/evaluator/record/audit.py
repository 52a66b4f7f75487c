"""Reads a run folder: the tools that were called, the stages that a controller named, and who helped."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from attrs import define, field, frozen

from pyrua._util.paths import home
from pyrua.errors import PyruaError
from pyrua.evaluator.record import writer
from pyrua.evaluator.settings import Settings
from pyrua.protocol import Published

Entry = dict[str, Any]

UNNAMED = "(between calls)"
MAX_STAGES = 100
MAX_HELP = 50
SETTING_EVENTS = "armed", "paced", "briefed"
LASTING_EVENT = re.compile(rb'"event": ?"(?:episode|%b)"' % "|".join(SETTING_EVENTS).encode())


def run_folder(path: Path) -> Path:
    """A run, by its folder or by its name under PYRUA_HOME."""
    folder = path if path.exists() else home() / "runs" / path
    folder = folder.parent if folder.name == "audit.jsonl" else folder
    if not (folder / "run.json").is_file():
        raise ValueError(f"{path} is not a run folder, which `pyrua status` and every trial name as run_dir")
    return folder


def header(run: Path) -> Entry:
    try:
        content = msgspec.json.decode((run / "run.json").read_bytes(), type=Entry)
    except ValueError as error:
        raise PyruaError(f"{run / 'run.json'} cannot be read: {error}") from None
    if content.get("format") != writer.FORMAT:
        raise PyruaError(f"{run} has format {content.get('format')}, and this pyrua reads {writer.FORMAT}")
    return content


def settings_of(run: Path) -> Settings:
    """What the run's evaluator was started with, but for the seed and the options."""
    return msgspec.convert(header(run)["settings"], Settings)


def published_in(run: Path) -> Published:
    return msgspec.convert(header(run)["published"], Published)


def entries(run: Path, log: str = "audit", offset: int = 0) -> Iterator[Entry]:
    """The whole lines of one of a run's logs, from a byte on."""
    with (run / f"{log}.jsonl").open("rb") as file:
        file.seek(offset)
        for line in file:
            if line.endswith(b"\n") and line.strip():
                try:
                    yield msgspec.json.decode(line, type=Entry)
                except ValueError as error:
                    raise PyruaError(f"{file.name} has a damaged line: {error}") from None


def of_episode(run: Path, number: int) -> Iterator[Entry]:
    if (start := _episode_starts(run).get(number)) is None:
        return
    for entry in entries(run, offset=start.offset):
        if entry["event"] == "episode" and entry["number"] > number:
            return
        yield entry


def carried_into(run: Path, number: int) -> list[Entry]:
    """The last entries before an episode that set the arming, the operator's speed and the cell."""
    start = _episode_starts(run).get(number)
    return start.in_force if start else []


@frozen
class _EpisodeStart:
    offset: int
    in_force: list[Entry]


def _episode_starts(run: Path) -> dict[int, _EpisodeStart]:
    status = (run / "audit.jsonl").stat()
    return _indexed(run.absolute(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=4)
def _indexed(run: Path, size: int, modified: int) -> dict[int, _EpisodeStart]:
    """It is kept until the log changes, so that a look at every episode reads the log twice in all."""
    starts = {1: _EpisodeStart(0, [])}
    in_force: dict[str, Entry] = {}
    offset = 0
    with (run / "audit.jsonl").open("rb") as file:
        for line in file:
            if LASTING_EVENT.search(line) and (entry := next(entries(run, offset=offset), None)):
                if entry["event"] == "episode":
                    starts.setdefault(entry["number"], _EpisodeStart(offset, list(in_force.values())))
                elif entry["event"] in SETTING_EVENTS:
                    in_force[entry["event"]] = entry
            offset += len(line)
    return starts


def observation_time(entry: Entry) -> float | None:
    """The robot's time, if the entry is a reply that tells it."""
    result = entry.get("result")
    return result["observation"]["time"] if isinstance(result, dict) and "observation" in result else None


def narrate(entry: Entry) -> tuple[str, str] | None:
    """The kind of an entry and a line on it, for those that a person would want to see."""
    event, op, given = entry["event"], entry.get("op"), entry.get("arguments", {})
    if event == "request" and op == "state" and given.get("tool"):
        return "call", f"{given['tool']} {msgspec.json.encode(given.get('arguments')).decode()}"
    if event == "request" and op == "release" and isinstance(result := given.get("result"), dict):
        return ("error", str(result["error"])) if list(result) == ["error"] else None
    if event == "request" and op == "note" and given.get("stage"):
        return "stage", str(given["stage"])
    if event == "request" and op == "ask" and given.get("kind") != "trial":
        return "request", f"{given.get('kind')}: {given.get('message')}"
    if event == "refusal" and op != "check":  # a planner asks the gate about much that it never sends
        return "refusal", entry["error"]
    if event == "held":
        return "halt", entry["reason"]
    if event == "operator" and op != "film":
        with suppress(ValueError, KeyError):  # the reply to request_trial
            tried = msgspec.json.decode(entry.get("message") or "", type=Entry)
            verdict = "success" if tried["success"] else "failure"
            return "trial", f"{tried['trial']}, {verdict}: {tried['crash'] or tried['reason']}"
        return "operator", " ".join(filter(None, [op, entry.get("message")]))
    if event == "episode":
        return "episode", f"episode {entry['number']} begins"
    return ("notice", entry["message"]) if event == "notice" else None


@define
class ToolInvocation:
    """One call of a tool. `sequences` number the observations that it asked for."""

    tool: str
    arguments: dict[str, Any]
    result: Any = None
    failed: bool = True
    moved: bool = False
    sequences: list[int] = field(factory=list)


def calls(log: Iterable[Entry]) -> list[ToolInvocation]:
    made, current, asking = list[ToolInvocation](), dict[str, ToolInvocation](), dict[str, ToolInvocation]()
    for entry in log:
        if entry["event"] == "result" and (asked := asking.pop(entry["id"], None)):
            asked.sequences.append(entry["result"]["sequence"])
        if entry["event"] != "request":
            continue
        op, given, call = entry["op"], entry["arguments"], current.get(entry["client"])
        if op == "state" and isinstance(given.get("tool"), str) and isinstance(given.get("arguments"), dict):
            made.append(ToolInvocation(given["tool"], given["arguments"]))
            current[entry["client"]] = made[-1]
        elif call and op == "observe":
            asking[entry["id"]] = call
        elif call and op == "run":
            call.moved = True
        elif call and op == "release":
            current.pop(entry["client"]).result = given.get("result")
            call.failed = isinstance(call.result, dict) and list(call.result) == ["error"]
    return made


@frozen
class Intervention:
    """What was asked and the reply, if one came. For a motion by another client, `message` names it."""

    kind: str
    message: str
    reply: str | None = None


@define
class AuditSummary:
    """What the audit log tells of one attempt. `stages` has the robot's and the wall's seconds in each.

    Outside any stage, a tool's call is one.
    In the attempt of a `controller`, a motion by any other client is help.
    """

    controller: bool = True
    calls: int = 0
    refusals: int = 0
    stages: dict[str, tuple[float, float]] = field(factory=dict)
    help: dict[object, Intervention] = field(factory=dict)
    _stage: str | None = None
    _left: list[tuple[str | None, str]] = field(factory=list)
    _tool: str | None = None
    _client: str | None = None
    _robot_time: float | None = None
    _wall_time: float | None = None

    def add(self, entry: Entry) -> None:
        self._spend(entry)
        event, op, given = entry["event"], entry.get("op"), entry.get("arguments", {})
        if event == "refusal" and op == "run":
            self.refusals += 1
        elif event == "result" and op in ("ask", "answer") and (asked := entry["result"])["kind"] != "trial":
            self._helped(asked["id"], Intervention(asked["kind"], asked["message"], asked["reply"]))
        elif event == "request":
            if self.controller and self._client is None and entry["sender"].startswith("run:"):
                self._client = entry["client"]
            own = not self.controller or self._client == entry["client"]
            if op == "state" and own and given.get("tool"):
                self.calls, self._tool = self.calls + 1, f"{str(given['tool'])[:200]}()"
            elif op == "release" and own:
                self._tool = None
            elif op == "run" and not own:
                self._helped(entry["sender"], Intervention("motion", entry["sender"][:200]))
            elif op == "note" and own:
                if given.get("error") is not None:
                    self._left.append((self._stage, str(given["error"])))
                self._stage = str(given["stage"])[:200] if given.get("stage") else None

    def stage_of(self, error: str) -> str | None:
        """The innermost stage that an error last came out of, or else the stage that was never left."""
        stage = None
        for left, text in self._left:
            if text in error and not (stage and left and stage.startswith(f"{left}/")):
                stage = left
        return self._stage or stage

    def _helped(self, key: object, help: Intervention) -> None:
        if key in self.help or len(self.help) < MAX_HELP or help.kind == "motion":
            self.help[key] = help

    def _spend(self, entry: Entry) -> None:
        robot, wall = observation_time(entry), entry["time"]
        stage = self._stage or self._tool or UNNAMED
        stage = stage if stage in self.stages or len(self.stages) < MAX_STAGES else UNNAMED
        moved = 0.0 if robot is None or self._robot_time is None else max(robot - self._robot_time, 0.0)
        before = self.stages.get(stage, (0.0, 0.0))
        self.stages[stage] = before[0] + moved, before[1] + max(wall - (self._wall_time or wall), 0.0)
        self._robot_time, self._wall_time = self._robot_time if robot is None else robot, wall


def account(log: Iterable[Entry], controller: bool = True) -> AuditSummary:
    told = AuditSummary(controller)
    for entry in log:
        told.add(entry)
    return told

"""What the robot believes and intends, as a run's audit log tells it. The workspace is never read."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from attrs import evolve, field, frozen

from pyrua.contract import Run, Values
from pyrua.evaluator.record import audit
from pyrua.protocol import Published
from pyrua.results import Box
from pyrua.specs import Camera, Cell

MAX_BOXES = 50
SAME_OBJECT = 0.02  # metres between the centres of two boxes, of which the newer replaces the older


@frozen(eq=False)
class ShownRun:
    """A run that was accepted, or that awaits the operator, with the positions from which it starts."""

    run: Run
    start: Values
    awaiting: bool


@frozen(eq=False)
class Belief:
    """From the robot's `time` in `episode` on. `sequences` has each camera's newest observation."""

    cameras: tuple[Camera, ...]
    cell: Cell
    episode: int = 1
    time: float = 0.0
    positions: Values | None = None
    boxes: tuple[Box, ...] = ()
    sequences: dict[str, int] = field(factory=dict)
    plan: ShownRun | None = None


class BeliefLog:
    """Follows a log that may still grow. `now` is the newest belief."""

    def __init__(self, run: Path, published: Published) -> None:
        self.now = Belief(published.cameras, published.cell)
        self._run = run
        self._offset = 0
        self._asked: dict[str, Any] = {}  # the last run of each client, and of each sender

    def read(self) -> Iterator[Belief]:
        """Each belief since the last call."""
        with (self._run / "audit.jsonl").open("rb") as log:
            log.seek(self._offset)
            for line in log:
                if not line.endswith(b"\n"):
                    return
                self._offset += len(line)
                with suppress(ValueError, KeyError, OSError):  # a tool may send and report anything
                    if (changed := self._after(msgspec.json.decode(line))) is not self.now:
                        self.now = changed
                        yield changed

    def _after(self, entry: audit.Entry) -> Belief:
        now = self.now
        event = entry["event"]
        op = entry.get("op")
        if event == "episode":
            return Belief(now.cameras, now.cell, entry["number"])
        if event == "briefed":
            cameras = msgspec.convert(entry["cameras"], tuple[Camera, ...])
            return evolve(now, cameras=cameras, cell=msgspec.convert(entry["cell"], Cell))
        if event == "request" and op == "run":
            self._asked |= dict.fromkeys((entry["client"], entry["sender"]), entry["arguments"].get("run"))
        elif event in ("load", "move") and now.positions:
            asked = entry.get("run") or self._asked[entry.get("client") or entry["sender"]]
            run = msgspec.convert(asked, Run)
            return evolve(now, plan=ShownRun(run, now.positions, awaiting=event == "move"))
        elif event == "held" or (event == "refusal" and op == "run"):
            return evolve(now, plan=None)
        elif event == "result" and op == "observe":
            sequence = entry["result"]["sequence"]
            index = msgspec.json.decode((self._run / "frames" / f"{sequence:06d}.json").read_bytes())
            return evolve(now, sequences=now.sequences | dict.fromkeys(index["cameras"], sequence))
        elif event == "request" and op == "release":
            return evolve(now, boxes=_merged(now.boxes, entry["arguments"].get("result")))
        elif (time := audit.observation_time(entry)) is not None:
            return evolve(now, time=time, positions=tuple(entry["result"]["observation"]["positions"]))
        return now


def _merged(boxes: tuple[Box, ...], result: Any) -> tuple[Box, ...]:
    for box in _boxes_in(result):
        boxes = (*(old for old in boxes if not _same(old, box)), box)[-MAX_BOXES:]
    return boxes


def _same(old: Box, new: Box) -> bool:
    near = np.linalg.norm(np.subtract(old.center, new.center)) < SAME_OBJECT
    return bool(near) or (old.id is not None and old.id == new.id)


def _boxes_in(result: Any, depth: int = 4) -> Iterator[Box]:
    if isinstance(result, dict) and {"center", "size"} <= result.keys():
        with suppress(ValueError):
            yield msgspec.convert(result, Box)
    elif depth and isinstance(result, dict | list):
        for each in result.values() if isinstance(result, dict) else result:
            yield from _boxes_in(each, depth - 1)

"""What the person at the robot may do. It has a socket under PYRUA_HOME, apart from the workspace link."""

import math
import os
import socket
import threading
from contextlib import suppress
from typing import Any, Literal

import msgspec
import numpy as np

from pyrua import protocol
from pyrua._util.signatures import validate
from pyrua.contract import Verdict
from pyrua.errors import EpisodeFinished, PyruaError, Refused, unknown
from pyrua.evaluator.link_server import LinkServer
from pyrua.evaluator.operator.monitor import Monitor
from pyrua.evaluator.requests import NEEDS_CONSENT, OperatorRequest, Outcome
from pyrua.evaluator.teaching import Teaching

ARMING_MINUTES = 30
MAX_ARMING_MINUTES = 720
MIN_PACE = 0.05
GIVE_VERDICT = "run `pyrua operator verdict --success` or `--failure`"


class OperatorServer:
    """Stop is not among the `OPERATIONS`, since it goes straight to the control process."""

    QUERIES = (  # these are not logged
        *("status", "published", "requests", "poses", "panel", "frame", "drawing"),
        *("true_objects", "true_meshes"),
    )
    OPERATIONS = (
        *QUERIES,
        *("down", "arm", "disarm", "recover", "speed", "ask", "reply", "reset", "verdict"),
        *("budget", "end", "film", "record", "jog", "guide", "save_pose", "go", "touch_off"),
    )

    def __init__(self, server: LinkServer, listener: socket.socket) -> None:
        self._server = server
        self._evaluator = server.evaluator
        self._teaching = Teaching(self._evaluator.lease)
        self._monitor = Monitor(self._evaluator)
        self._listener = listener
        threading.Thread(target=self._accept, daemon=True).start()

    def status(self) -> dict[str, Any]:
        return self._monitor.status()

    def panel(self) -> dict[str, Any]:
        return self._monitor.panel()

    def frame(self, camera: str) -> bytes:
        return self._monitor.frame(camera)

    def drawing(self, move: int) -> bytes:
        """The JPEG of a previewed move."""
        if (drawing := self._evaluator.review.drawings.get(move)) is None:
            raise PyruaError(f"move {move} has no drawing")
        return drawing

    def published(self) -> protocol.Published:
        """The model and limits in force. The workspace's copy is the agent's to edit."""
        return self._evaluator.published

    def down(self) -> dict[str, Any]:
        record = self._evaluator.record
        with suppress(PyruaError, EpisodeFinished):
            self._evaluator.finish_record()
        answer = {"running": False, "pid": os.getpid(), "run_dir": str(record.folder)}
        return answer | ({"unrecorded": record.unrecorded} if record.unrecorded else {})

    def arm(
        self, minutes: float | None = None, accept_estimates: bool = False, asked_at: float = math.inf
    ) -> dict[str, Any]:
        """By default a real robot is armed for `ARMING_MINUTES`, and a simulated one without limit."""
        physical = self._evaluator.physical
        estimates = self._evaluator.published.body.estimates
        if physical and estimates and not accept_estimates:
            raise Refused(
                f"the gate would rely on guesses: {'; '.join(estimates)}. "
                "Correct the plugin, or run `pyrua operator arm --accept-estimates`"
            )
        minutes = ARMING_MINUTES if minutes is None and physical else minutes
        if minutes is not None and not 0 < minutes <= MAX_ARMING_MINUTES:
            raise ValueError(f"minutes {minutes:g} must be above 0 and at most {MAX_ARMING_MINUTES}")
        self._evaluator.control.call("arm", math.inf if minutes is None else minutes * 60, asked_at)
        return {"armed": True, "minutes": minutes}

    def disarm(self) -> dict[str, Any]:
        self._evaluator.control.call("disarm", "the operator disarmed it")
        return dict(self._evaluator.control.call("wait", None, True).stop_report())

    def recover(self) -> dict[str, Any]:
        """Clears a backend's fault, and leaves the robot disarmed."""
        self._evaluator.control.call("recover")
        return {"armed": False, "fault": self._evaluator.control.call("wait", None, True).fault}

    def speed(self, share: float) -> dict[str, float]:
        """Slows every motion, a running one too, to a share of its speed."""
        if not MIN_PACE <= share <= 1:
            raise ValueError(f"the speed is a share from {MIN_PACE} to 1, not {share:g}")
        self._evaluator.control.call("set_pace", share)
        return {"speed": share}

    def requests(self) -> list[OperatorRequest]:
        return self._evaluator.requests.open

    def ask(self, kind: Literal["reset", "verdict"], message: str) -> OperatorRequest:
        """Shows the operator what a program of theirs is waiting for."""
        if kind == "reset":  # a program that waited for a verdict has given up
            self._evaluator.requests.close_all("verdict", "withdrawn", "A new scene was asked for.")
        return self._evaluator.requests.ask(kind, message)

    def reply(self, message: str = "", id: int | None = None, granted: bool | None = None) -> OperatorRequest:
        """Answers a request. A move or a reset is allowed only by `granted` together with its `id`.

        An allowed reset begins the next episode before the agent hears of it.
        """
        requests = self._evaluator.requests
        asked = requests.find_open(id)
        outcome = _outcome(asked, granted, named=id is not None)
        message = message or {"allowed": "Yes.", "refused": "No."}.get(outcome, "Done.")
        if asked.kind == "reset" and outcome == "allowed":
            with self._evaluator.episodes.lock:
                requests.find_open(asked.id)
                self._reset(None, message)
        elif not requests.close(asked, outcome, message):
            raise Refused(f"request {asked.id} has been answered or withdrawn")
        return asked

    def reset(self, seed: int | None = None, episode: int | None = None) -> dict[str, int]:
        """With `episode`, it is refused unless that is still the present one."""
        with self._evaluator.episodes.lock:
            self._require_episode(episode)
            self._reset(seed, "The scene is new; look again.")
            return {"episode": self._evaluator.episodes.number}

    def verdict(
        self, success: bool | None = None, reason: str = "", episode: int | None = None
    ) -> Verdict | None:
        """With `success`, the operator's own verdict on a scene that no backend judges."""
        self._require_episode(episode)
        given = None if success is None else Verdict(success, reason or "the operator's verdict")
        verdict = self._evaluator.episodes.verdict(given)
        if verdict:
            self._monitor.note_verdict(verdict)
        if given:
            self._evaluator.requests.close_all("verdict", "answered", "Judged.")
        return verdict

    def budget(self, steps: int) -> None:
        """Lets the episode use that many more steps."""
        self._evaluator.episodes.max_steps = self._evaluator.lease.status().steps + steps

    def end(self, why: str) -> dict[str, Any]:
        if self._evaluator.lease.owner or not self._evaluator.episodes.hosted:  # a host counts every step
            self._evaluator.lease.stop()
        self._evaluator.episodes.end(why)
        return {"over": self._evaluator.episodes.over}

    def film(self, path: str | None = None, camera: str | None = None, speedup: int = 1) -> None:
        self._evaluator.film(path, camera, speedup)

    def record(self, fps: int | None) -> dict[str, int | None]:
        """Begins the fixed-rate recording, or with None ends it. Returns its counts of frames."""
        self._evaluator.record_at(fps)
        return self._evaluator.recorder.counts()

    def true_objects(self) -> dict[str, Any]:
        """Where a simulator's objects are, by name. Other backends have none."""
        evaluator = self._evaluator
        known = evaluator.replayable and not evaluator.episodes.hosted
        return dict(evaluator.control.call("ending")["items"]) if known else {}

    def true_meshes(self) -> dict[str, list[Any]]:
        """The vertices and triangles of those objects."""
        meshes = self._evaluator.control.call("meshes")
        return {name: [np.asarray(part).tolist() for part in mesh] for name, mesh in meshes.items()}

    def jog(self, joint: str, by: float) -> dict[str, Any]:
        return self._teaching.jog(joint, by)

    def guide(self, on: bool) -> dict[str, bool]:
        self._evaluator.control.call("guide", on)
        return {"guiding": on}

    def poses(self) -> dict[str, dict[str, float]]:
        return self._teaching.poses()

    def save_pose(self, name: str) -> dict[str, float]:
        return self._teaching.save(name)

    def go(self, name: str) -> dict[str, float]:
        return self._teaching.go(name)

    def touch_off(self, arm: str | None = None) -> dict[str, float]:
        return self._teaching.touch_off(arm)

    def _require_episode(self, episode: int | None) -> None:
        if episode not in (None, self._evaluator.episodes.number):
            raise Refused(f"episode {episode} has been followed by another")

    def _reset(self, seed: int | None, reply: str) -> None:
        if any(asked.kind == "verdict" for asked in self._evaluator.requests.open):
            raise Refused(f"this scene awaits your verdict; first {GIVE_VERDICT}")
        self._evaluator.reset(seed, reply)

    def _accept(self) -> None:
        while True:
            threading.Thread(target=self._answer, args=(self._listener.accept()[0],), daemon=True).start()

    def _answer(self, connection: socket.socket) -> None:
        op = None
        with suppress(OSError), connection, connection.makefile("rb") as lines:
            try:
                op, arguments = msgspec.json.decode(lines.readline(2**20), type=tuple[str, dict[str, Any]])
                if op not in self.OPERATIONS:
                    raise PyruaError(str(unknown("operator command", op, self.OPERATIONS)))
                operation = getattr(OperatorServer, op)
                reply = {"result": operation(self, **validate(operation, 1, arguments))}
                self._log(op, arguments)
            except (Exception, EpisodeFinished) as error:
                reply = protocol.pack_error(error)
                if op not in self.QUERIES:
                    self._evaluator.record.note("refusal", "operator", op=op, **reply)
            connection.sendall(msgspec.json.encode(reply))
        if op == "down":
            self._server.quit()

    def _log(self, op: str, arguments: dict[str, Any]) -> None:
        """A seed and a verdict stay off the disk until the episode ends."""
        if op in self.QUERIES or (op == "verdict" and arguments.get("success") is None):
            return
        shown = {} if op in ("reset", "verdict") else arguments
        self._evaluator.record.note(
            "operator", "operator", op=op, message=shown.get("message"), arguments=shown
        )


def _outcome(asked: OperatorRequest, granted: bool | None, named: bool) -> Outcome:
    if asked.kind == "verdict":
        raise Refused(f"request {asked.id} is for a verdict: {GIVE_VERDICT}")
    if granted is False:
        return "refused"
    if asked.kind not in NEEDS_CONSENT:
        return "answered"
    if granted and named:
        return "allowed"
    raise Refused(
        f"request {asked.id} is for a {asked.kind}, and stays open: {asked.message[:200]!r}. "
        f"Allow it with `--yes --id {asked.id}`, or give `--refuse`"
    )

"""What the person at the robot may do. It has a socket under PYRUA_HOME, apart from the workspace link."""

import math
import os
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from pyrua import protocol
from pyrua._util.signatures import validate
from pyrua.contract import Verdict
from pyrua.errors import EpisodeFinished, PyruaError, Refused, unknown
from pyrua.evaluator.launch import socket_address
from pyrua.evaluator.link_server import LinkServer
from pyrua.evaluator.perception import DRAWING, jpeg
from pyrua.evaluator.requests import OperatorRequest
from pyrua.evaluator.teaching import Teaching

ARMING, MAX_ARMING = 30, 720  # minutes
MIN_PACE = 0.05


class OperatorServer:
    OPERATIONS = (
        *("status", "published", "stop", "down", "arm", "disarm", "recover", "speed"),
        *("requests", "ask", "reply", "reset", "verdict", "budget", "end", "frames", "film"),
        *("jog", "guide", "poses", "save_pose", "go", "touch_off"),
    )
    UNLOGGED = ("status", "published", "requests", "frames", "poses")

    def __init__(self, server: LinkServer, state_folder: Path) -> None:
        self._server, self._evaluator = server, server.evaluator
        self._teaching = Teaching(self._evaluator.lease)
        self._framed: tuple[object, dict[str, bytes]] = None, {}
        self._listener = socket.socket(socket.AF_UNIX)
        (state_folder / "operator").unlink(missing_ok=True)
        with socket_address(state_folder) as address:
            self._listener.bind(address)
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def status(self) -> dict[str, Any]:
        evaluator = self._evaluator
        status, body, owner = evaluator.lease.status(), evaluator.published.body, evaluator.lease.owner
        return {
            "running": True,
            "pid": os.getpid(),
            "run_dir": str(evaluator.record.folder),
            "robot": body.name,
            "variant": body.variant,
            "backend": evaluator.published.backend,
            "instruction": evaluator.published.instruction,
            "armed": status.armed_for > 0,
            "armed_for": round(status.armed_for, 1) if 0 < status.armed_for < math.inf else None,
            "physical": evaluator.physical,
            "simulator": evaluator.simulator,
            "replayable": evaluator.replayable,
            "dry_run": evaluator.settings.dry_run,
            "speed": status.pace,
            "stopped_by": status.observation.stopped_by,
            "judge": "simulator" if evaluator.episodes.judged else "operator",
            "awaiting": evaluator.episodes.awaiting,
            "moving": status.observation.moving,
            "mover": owner and owner.sender,
            "fault": status.fault,
            "episode": evaluator.episodes.number,
            "over": evaluator.episodes.describe(status).over,
            **evaluator.episodes.budgets(),
            "steps": status.steps,
            "time": status.observation.time,
            "joints": dict(zip(body.space.names, status.observation.positions, strict=True)),
            "requests": len(evaluator.requests.open),
            "frames_to_film": evaluator.video.waiting if evaluator.video else 0,
        }

    def published(self) -> protocol.Published:
        """The model and limits in force. The workspace's copy is the agent's to edit."""
        return self._evaluator.published

    def stop(self) -> dict[str, Any]:
        status = self._evaluator.lease.stop()
        return {"stopped": status.at_rest, "top_speed": max(map(abs, status.observation.velocities))}

    def down(self) -> dict[str, Any]:
        return {"running": False, "pid": os.getpid(), "run_dir": str(self._evaluator.record.folder)}

    def arm(self, minutes: float | None = None, accept_estimates: bool = False) -> dict[str, Any]:
        """By default a real robot is armed for `ARMING` minutes, and a simulated one for good."""
        physical, estimates = self._evaluator.physical, self._evaluator.published.body.estimates
        if physical and estimates and not accept_estimates:
            raise Refused(
                f"the gate would rely on guesses: {'; '.join(estimates)}. "
                "Correct the plugin, or arm with --accept-estimates"
            )
        minutes = ARMING if minutes is None and physical else minutes
        if minutes is not None and not 0 < minutes <= MAX_ARMING:
            raise ValueError(f"minutes {minutes:g} must be above 0 and at most {MAX_ARMING}")
        self._evaluator.control.call("arm", math.inf if minutes is None else minutes * 60)
        return {"armed": True, "minutes": minutes}

    def disarm(self) -> dict[str, Any]:
        self._evaluator.control.call("disarm", "the operator disarmed it")
        return {"armed": False, "stopped": self._evaluator.control.call("wait", None, True).at_rest}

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
        """Shows the person what a program of theirs is waiting for."""
        return self._evaluator.requests.ask(kind, message)

    def reply(self, message: str, id: int | None = None, granted: bool = True) -> OperatorRequest:
        """A reset that is granted begins the next episode, before the agent hears of it."""
        asked = self._evaluator.requests.waiting(id)
        if asked.kind == "verdict":
            raise Refused(
                "this request is for a verdict: run `pyrua operator verdict --success` or `--failure`"
            )
        if asked.kind == "reset" and granted:
            self._evaluator.reset(None, message)
        return self._evaluator.requests.reply(asked, message, granted)

    def reset(self, seed: int | None = None) -> dict[str, int]:
        self._evaluator.reset(seed)
        return {"episode": self._evaluator.episodes.number}

    def verdict(self, success: bool | None = None, reason: str = "") -> Verdict | None:
        """With `success`, the operator's own verdict on a scene that no backend judges."""
        given = None if success is None else Verdict(success, reason or "the operator's verdict")
        verdict = self._evaluator.episodes.verdict(given)
        if given:
            self._evaluator.requests.close("verdict", "Judged.")
        return verdict

    def budget(self, steps: int) -> None:
        """Lets the episode use that many more steps."""
        self._evaluator.episodes.max_steps = self._evaluator.lease.status().steps + steps

    def end(self, why: str) -> dict[str, Any]:
        if self._evaluator.lease.owner or not self._evaluator.episodes.hosted:  # a host counts every step
            self._evaluator.lease.stop()
        self._evaluator.episodes.end(why)
        return {"over": self._evaluator.episodes.over}

    def frames(self) -> dict[str, bytes]:
        """Each camera's picture now, as JPEG. They are drawn again only if the scene may have changed."""
        evaluator = self._evaluator
        with DRAWING:
            moment = evaluator.episodes.number, evaluator.lease.status().observation.time
            if moment != self._framed[0]:
                images = evaluator.look(evaluator.camera_names).images
                self._framed = moment, {name: jpeg(image.rgb) for name, image in images.items()}
            return self._framed[1]

    def film(self, path: str | None = None, camera: str | None = None) -> None:
        self._evaluator.film(path, camera)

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

    def _accept(self) -> None:
        while True:
            threading.Thread(target=self._answer, args=(self._listener.accept()[0],), daemon=True).start()

    def _answer(self, connection: socket.socket) -> None:
        op, audit = None, self._evaluator.record.note
        with suppress(OSError), connection, connection.makefile("rb") as lines:
            try:
                op, arguments = msgspec.json.decode(lines.readline(2**20), type=tuple[str, dict[str, Any]])
                if op not in self.OPERATIONS:
                    raise PyruaError(str(unknown("operator command", op, self.OPERATIONS)))
                operation = getattr(OperatorServer, op)
                reply = {"result": operation(self, **validate(operation, 1, arguments))}
                # A seed and a verdict stay off the disk until the episode ends.
                if op not in self.UNLOGGED and (op != "verdict" or arguments):
                    shown = {} if op in ("reset", "verdict") else arguments
                    audit("operator", "operator", op=op, message=shown.get("message"), arguments=shown)
            except (Exception, EpisodeFinished) as error:
                audit("refusal", "operator", op=op, **(reply := protocol.pack_error(error)))
            connection.sendall(msgspec.json.encode(reply))
        if op == "down":
            self._server.quit()

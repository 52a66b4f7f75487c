"""What the person at the robot may do. It has a socket under PYRUA_HOME, apart from the workspace link."""

import os
import socket
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua import protocol
from pyrua.contract import Verdict
from pyrua.errors import PyruaError, unknown
from pyrua.evaluator.desk import Ticket
from pyrua.evaluator.launch import socket_address
from pyrua.evaluator.server import Server
from pyrua.signatures import validate


class Operator:
    OPERATIONS = (
        "status",
        "stop",
        "down",
        "arm",
        "disarm",
        "recover",
        "requests",
        "reply",
        "reset",
        "verdict",
        "end",
    )

    def __init__(self, server: Server, office: Path) -> None:
        self._server, self._evaluator = server, server.evaluator
        self._listener = socket.socket(socket.AF_UNIX)
        (office / "operator").unlink(missing_ok=True)
        with socket_address(office) as address:
            self._listener.bind(address)
        self._listener.listen()
        threading.Thread(target=self._accept, daemon=True).start()

    def status(self) -> dict[str, Any]:
        evaluator = self._evaluator
        status, body, mover = evaluator.driver.status(), evaluator.published.body, evaluator.driver.mover
        return {
            "running": True,
            "pid": os.getpid(),
            "run_dir": str(evaluator.record.folder),
            "robot": body.name,
            "variant": body.variant,
            "backend": evaluator.published.backend,
            "instruction": evaluator.published.instruction,
            "armed": evaluator.armed,
            "moving": status.observation.moving,
            "mover": mover and mover.sender,
            "fault": status.fault,
            "episode": evaluator.number,
            "over": evaluator.over,
            "steps": status.steps,
            "time": status.observation.time,
            "joints": dict(zip(body.space.names, status.observation.positions, strict=True)),
            "requests": len(evaluator.desk.open),
            "frames_to_film": evaluator.video.waiting if evaluator.video else 0,
        }

    def stop(self) -> dict[str, Any]:
        status = self._evaluator.driver.stop()
        return {"stopped": status.at_rest, "top_speed": max(map(abs, status.observation.velocities))}

    def down(self) -> dict[str, Any]:
        return {"running": False, "pid": os.getpid(), "run_dir": str(self._evaluator.record.folder)}

    def arm(self) -> dict[str, bool]:
        self._evaluator.armed = True
        return {"armed": True}

    def disarm(self) -> dict[str, Any]:
        self._evaluator.armed = False
        return {"armed": False, **self.stop()}

    def recover(self) -> dict[str, Any]:
        """Clears a backend's fault. The robot stays disarmed."""
        self._evaluator.armed = False
        self._evaluator.control.call("recover")
        return {"armed": False, "fault": self._evaluator.driver.status().fault}

    def requests(self) -> list[Ticket]:
        return self._evaluator.desk.open

    def reply(self, message: str, id: int | None = None) -> Ticket:
        ticket = self._evaluator.desk.reply(id, message)
        if ticket.kind == "reset":
            self._evaluator.reset(None)
        return ticket

    def reset(self, seed: int | None = None) -> dict[str, int]:
        self._evaluator.reset(seed)
        return {"episode": self._evaluator.number}

    def verdict(self) -> Verdict:
        verdict: Verdict = self._evaluator.control.call("verdict")
        return verdict

    def end(self, why: str) -> dict[str, Any]:
        self._evaluator.driver.stop()
        self._evaluator.end(why)
        return {"over": self._evaluator.over}

    def _accept(self) -> None:
        while True:
            threading.Thread(target=self._answer, args=(self._listener.accept()[0],), daemon=True).start()

    def _answer(self, connection: socket.socket) -> None:
        op, audit = None, self._evaluator.record.audit
        with suppress(OSError), connection, connection.makefile("rb") as lines:
            try:
                op, arguments = msgspec.json.decode(lines.readline(2**20), type=tuple[str, dict[str, Any]])
                if op not in self.OPERATIONS:
                    raise PyruaError(str(unknown("operator command", op, self.OPERATIONS)))
                operation = getattr(Operator, op)
                reply = {"result": operation(self, **validate(operation, 1, arguments))}
                if op != "status":  # a seed and a verdict stay off the disk until the episode ends
                    audit("operator", "operator", op=op, message=arguments.get("message"))
            except Exception as error:
                audit("refusal", "operator", op=op, **(reply := protocol.pack_error(error)))
            connection.sendall(msgspec.json.encode(reply))
        if op == "down":
            self._server.quit()

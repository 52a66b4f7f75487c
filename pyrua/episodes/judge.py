"""Who lays out a scene and judges it: the simulator, or else the person at the robot.

A person is asked through the evaluator's desk, and answers in the dashboard, with `pyrua operator`, or at
this terminal.
"""

import os
import select
import sys
import time
from collections.abc import Callable
from pathlib import Path

from pyrua.contract import Verdict
from pyrua.evaluator.launch import operate

POLL = 0.2


class SceneJudge:
    def __init__(self, root: Path, say: Callable[[str], None] = lambda text: None) -> None:
        self.root, self._say = root, say
        self.simulated = operate(root, "status")["judge"] == "simulator"

    def lay_out(self, seed: int | None, title: str) -> None:
        """Returns once the next episode has begun, and the robot may move."""
        if self.simulated:
            operate(self.root, "reset", seed=seed)
        else:
            before = operate(self.root, "status")["episode"]
            self._ask("reset", f"Lay out {title}, and stand clear.", "Enter", "reset")
            while operate(self.root, "status")["episode"] == before:
                if _typed() is not None:
                    operate(self.root, "reset")
        if not operate(self.root, "status")["armed"]:
            self._say("Waiting for `pyrua operator arm`.")
            while not operate(self.root, "status")["armed"]:
                time.sleep(POLL)

    def judge(self, episode: int) -> Verdict | None:
        """None if the scene is reset before anyone has judged it."""
        if (given := operate(self.root, "verdict")) is None:
            self._ask(
                "verdict", "Is the task done?", "y or n, and a reason", "verdict --success (or --failure)"
            )
        while given is None and operate(self.root, "status")["episode"] == episode:
            word, _, reason = (_typed() or "").partition(" ")
            if word.lower() in ("y", "yes", "n", "no"):
                operate(self.root, "verdict", success=word.lower()[0] == "y", reason=reason)
            given = operate(self.root, "verdict")
        return Verdict(**given) if given else None

    def _ask(self, kind: str, message: str, keys: str, command: str) -> None:
        while _at_terminal() and select.select([0], [], [], 0)[0] and os.read(0, 4096):
            pass  # a key pressed earlier must not start the robot
        operate(self.root, "ask", kind=kind, message=message)
        here = f"here ({keys}), " if _at_terminal() else ""
        self._say(f"{message} Answer {here}in the dashboard, or with `pyrua operator {command}`.")


def _at_terminal() -> bool:
    return sys.stdin is not None and os.isatty(0) and os.tcgetpgrp(0) == os.getpgrp()


def _typed() -> str | None:
    """Waits a moment for a line from the terminal."""
    if select.select([0] if _at_terminal() else [], [], [], POLL)[0] and (line := os.read(0, 4096)):
        return line.decode(errors="replace").strip()
    return None

"""Who lays out a scene and judges it: the simulator, or else the person at the robot.

A person is asked through the evaluator, and answers in the dashboard, with `pyrua operator`, or at
this terminal.
"""

import os
import select
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pyrua.contract import Verdict
from pyrua.errors import Refused
from pyrua.evaluator.launch import operate

POLL = 0.2
YES = ("y", "yes")
NO = ("n", "no")


class SceneJudge:
    def __init__(self, root: Path, say: Callable[[str], None] = lambda text: None) -> None:
        self.root = root
        self._say = say
        self.simulated = operate(root, "status")["judge"] == "simulator"

    def lay_out(self, seed: int | None, title: str) -> None:
        """Returns once the next episode has begun, and the robot is armed. It never arms the robot."""
        if self.simulated:
            self._wait_until_armed()  # a reset moves the robot to its start
            operate(self.root, "reset", seed=seed)
        else:
            self._wait_for_scene(title)
        self._wait_until_armed()

    def judge(self, episode: int) -> Verdict | None:
        """None if the scene is reset before anyone has judged it."""
        if (given := operate(self.root, "verdict")) is None:
            self._ask(
                "verdict", "Is the task done?", "y or n, and a reason", "verdict --success (or --failure)"
            )
        while given is None and operate(self.root, "status")["episode"] == episode:
            word, _, reason = (_typed() or "").partition(" ")
            if (word := word.lower().rstrip(".,:")) in (*YES, *NO):
                operate(self.root, "verdict", success=word in YES, reason=reason)
            given = operate(self.root, "verdict")
        return Verdict(**given) if given else None

    def _wait_for_scene(self, title: str) -> None:
        """Asks again after a refusal, which means that the scene is not ready yet."""
        before = operate(self.root, "status")["episode"]
        asked = None
        while True:
            waiting = [each["id"] for each in operate(self.root, "requests")]
            if operate(self.root, "status")["episode"] != before:
                return
            if asked not in waiting:
                asked = self._ask("reset", f"Lay out {title}, and stand clear.", "y", "reply --yes --id {id}")
            if (line := _typed()) is None:
                continue
            if line.lower() in YES:
                with suppress(Refused):  # it was answered elsewhere
                    operate(self.root, "reply", id=asked, granted=True)
            else:
                self._say("Type y once the scene is ready.")

    def _wait_until_armed(self) -> None:
        if not operate(self.root, "status")["armed"]:
            self._say("Waiting for `pyrua operator arm`.")
            while not operate(self.root, "status")["armed"]:
                time.sleep(POLL)

    def _ask(self, kind: str, message: str, keys: str, command: str) -> int:
        while _at_terminal() and select.select([0], [], [], 0)[0] and os.read(0, 4096):
            pass  # a key pressed earlier must not start the robot
        number: int = operate(self.root, "ask", kind=kind, message=message)["id"]
        here = f"here ({keys}), " if _at_terminal() else ""
        self._say(
            f"{message} Answer {here}in the dashboard, or with `pyrua operator {command.format(id=number)}`."
        )
        return number


def _at_terminal() -> bool:
    return sys.stdin is not None and os.isatty(0) and os.tcgetpgrp(0) == os.getpgrp()


def _typed() -> str | None:
    """Waits a moment for a line from the terminal."""
    if select.select([0] if _at_terminal() else [], [], [], POLL)[0] and (line := os.read(0, 4096)):
        return line.decode(errors="replace").strip()
    return None

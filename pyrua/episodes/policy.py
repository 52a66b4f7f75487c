"""Who drives the robot in an episode: a controller, an agent, or the user."""

import compileall
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from attrs import evolve, field, frozen

from pyrua.agents.job import Agent, Budgets
from pyrua.agents.play import Played, play
from pyrua.api.program import Outcome, run_program
from pyrua.workspace.frozen import Frozen
from pyrua.workspace.sources import files_beside

EPISODE_OVER = 3  # the exit status
OUTPUT_LINES = 40
LINE_LENGTH = 400

OnEvent = Callable[[str, str], None]
"""Takes a kind and a text: "output" for a controller's line, or an agent's text, call, result or note."""


@frozen
class PolicyOutcome:
    """How a policy's turn ended. An `error` fails the episode; `cut_short` is why the episode ended first."""

    ended: str
    error: str | None = None
    cut_short: str | None = None
    output: tuple[str, ...] = ()
    played: Played | None = None


@frozen
class Policy:
    """A controller or an agent. With neither, the user drives from the episode's workspace.

    `budgets.seconds` limits a controller too. With `hold`, a policy server keeps the robot still.
    """

    controller: Path | Frozen | None = None
    agent: Agent | None = None
    hold: bool = False
    budgets: Budgets = field(factory=Budgets)
    unconfined: bool = False
    _unpacked: Path | None = None

    def check(self) -> None:
        """Raises what would keep it from driving, before anything is started."""
        if sum(map(bool, (self.controller, self.agent, self.hold))) > 1:
            raise ValueError("choose one policy: a controller, an agent, or hold")
        if isinstance(self.controller, Path) and not self.controller.is_file():
            raise ValueError(f"the controller {self.controller} is not a file")
        if self.agent:
            self.agent.check()

    @contextmanager
    def prepared(self) -> Iterator["Policy"]:
        """The same policy for a series of episodes: a frozen controller is unpacked and compiled once."""
        if self._unpacked or not isinstance(self.controller, Frozen):
            yield self
            return
        with self.controller.unpacked() as folder:
            compileall.compile_dir(folder, quiet=2)
            yield evolve(self, unpacked=folder)

    def drive(
        self, root: Path, on_event: OnEvent, stop: threading.Event, task: str | None = None
    ) -> PolicyOutcome:
        """Returns when it has finished, or soon after `stop` is set. `task` is an agent's instruction."""
        if self.agent:
            played = play(root, self.agent, self.budgets, task, stop=stop, on_event=on_event)
            spent = played.ended if played.budget else None
            return PolicyOutcome(played.ended, played.error, spent, played=played)
        if self.controller is None:
            on_event("note", f"its workspace is {root}")
            stop.wait()
            return PolicyOutcome("the user's turn is over")

        printed = deque[str](maxlen=OUTPUT_LINES)

        def hear(line: str) -> None:
            printed.append(line[:LINE_LENGTH])
            on_event("output", line)

        outcome = run_controller(
            root, self.controller, self.budgets.seconds, hear, self.unconfined, stop, self._unpacked
        )
        ended = outcome.error or "the controller returned"
        if outcome.status == EPISODE_OVER:
            return PolicyOutcome(ended, cut_short=outcome.error, output=tuple(printed))
        return PolicyOutcome(ended, outcome.error, output=tuple(printed))


def run_controller(
    root: Path,
    controller: Path | Frozen,
    seconds: float | None,
    on_line: Callable[[str], None],
    unconfined: bool = False,
    stop: threading.Event | None = None,
    unpacked: Path | None = None,
) -> Outcome:
    """A frozen controller runs with its own tools, and any other with the workspace's.

    `unpacked` is a folder that already holds the frozen controller's files.
    """
    if isinstance(controller, Path):
        named = [] if unconfined else files_beside(controller.resolve())
        return run_program(
            root, controller, seconds, on_line, readable=named, unconfined=unconfined, stop=stop
        )
    with nullcontext(unpacked) if unpacked else controller.unpacked() as code:
        file = code / controller.label.entry
        return run_program(root, file, seconds, on_line, code, [code], unconfined=unconfined, stop=stop)

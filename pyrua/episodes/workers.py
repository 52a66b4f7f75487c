"""A station runs simulated scenes in turn, in processes of its own: an evaluator and a controller."""

import shutil
import socket
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Protocol

import msgspec
from attrs import evolve, frozen

from pyrua.episodes import runner
from pyrua.episodes.judge import SceneJudge
from pyrua.episodes.store import Experiment, Trial
from pyrua.errors import NotRunning
from pyrua.evaluator.launch import operate, running
from pyrua.evaluator.record import audit
from pyrua.evaluator.settings import state_dir
from pyrua.protocol import LINK
from pyrua.registry import get_adapter
from pyrua.workspace.frozen import Frozen

Attempt = tuple[Trial, bytes | None]


@frozen
class Work:
    """A plan with its controller, which is None where an agent plays."""

    plan: Experiment
    controller: Frozen | None
    film: bool = False
    unconfined: bool = False

    def attempt(self, referee: SceneJudge, on_line: runner.OnLine) -> Attempt:
        """On the scene that is laid out."""
        assert self.plan.seconds is not None
        if self.controller:
            return runner.attempt(
                referee, self.controller, self.plan.seconds, on_line, self.film, self.unconfined
            )
        return self._play(referee, on_line)

    def _play(self, referee: SceneJudge, on_line: runner.OnLine) -> Attempt:
        from pyrua.agents.job import Agent, Budgets
        from pyrua.agents.play import play

        agent, budgets = msgspec.convert(self.plan.agent, Agent), msgspec.convert(self.plan.budgets, Budgets)
        state = operate(root := referee.root, "status")
        run, episode = Path(state["run_dir"]), state["episode"]
        with ExitStack() as filmed:
            video = filmed.enter_context(runner.filming(root)) if self.film else bytearray()
            hear = (lambda kind, text: on_line(f"{kind}: {text}")) if on_line else None
            played = play(root, agent, budgets, on_event=hear)
        told = audit.account(audit.of_episode(run, episode), controller=False)
        trial = runner.judged(referee, run, episode, told, played.error or (played.budget and played.ended))
        return evolve(trial, model_calls=played.calls, tokens=played.tokens), bytes(video) or None


class Worker(Protocol):
    def run(self, seed: int) -> Attempt: ...

    def close(self) -> None: ...


class EpisodeWorker:
    """An agent has a new workspace for each scene, and a controller an emptied one."""

    def __init__(self, work: Work, on_line: runner.OnLine = None, name: str | None = None) -> None:
        self._work, self._on_line, self._name = work, on_line, name or socket.gethostname()
        self._open = ExitStack()
        self._referee: SceneJudge | None = None

    def run(self, seed: int) -> Attempt:
        """An evaluator that dies in a scene fails it; one that died between two is started again."""
        referee = self._laid_out(seed)
        try:
            trial, video = self._work.attempt(referee, self._on_line)
        except NotRunning:
            trial, video = Trial(seed, False, "not judged", "the evaluator died"), None
        if self._work.controller is None or trial.judge is None:
            self.close()
        return evolve(trial, seed=seed, worker=self._name), video

    def close(self) -> None:
        self._referee = None
        self._open.close()

    def _laid_out(self, seed: int) -> SceneJudge:
        if referee := self._referee:
            with suppress(NotRunning):
                _sweep(referee.root)
                referee.lay_out(seed, "a scene")
                return referee
        self.close()
        settings = self._work.plan.settings
        scratch = tempfile.TemporaryDirectory(prefix="pyrua-", ignore_cleanup_errors=True)
        root = Path(self._open.enter_context(scratch)).resolve()
        self._open.callback(shutil.rmtree, state_dir(root), ignore_errors=True)
        if self._work.controller is None:
            from pyrua.workspace.generator import create_workspace

            create_workspace(root, get_adapter(settings.robot, settings.variant), settings.task)
        self._open.enter_context(running(evolve(settings, root=str(root), seed=seed)))
        self._referee = SceneJudge(root)
        return self._referee


def _sweep(root: Path) -> None:
    for path in [*root.iterdir(), *(root / ".pyrua").iterdir()]:
        if path.is_symlink() or not path.is_dir():
            path.unlink()
        elif str(path.relative_to(root)) not in (".pyrua", LINK, "perception"):
            shutil.rmtree(path, ignore_errors=True)

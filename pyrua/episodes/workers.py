"""A worker runs seeded episodes in turn, in processes of its own: an evaluator and a policy."""

import shutil
import socket
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Protocol

from attrs import evolve, frozen

from pyrua.episodes.policy import OnEvent, Policy
from pyrua.episodes.runner import Attempt, run_episode
from pyrua.episodes.setup import set_up
from pyrua.episodes.store import SceneKey, Trial
from pyrua.errors import NotRunning, PyruaError
from pyrua.evaluator.launch import operate
from pyrua.evaluator.settings import Settings
from pyrua.protocol import LINK

STOPPED = "the operator stopped the robot; the scenes that had finished are kept"


@frozen
class Work:
    """What a worker is sent. `settings` have no root and no seed."""

    settings: Settings
    policy: Policy
    film: bool = False


class Worker(Protocol):
    def run(self, scene: SceneKey) -> Attempt: ...

    def close(self) -> None: ...


class EpisodeWorker:
    """An agent has a new workspace for each scene. A controller keeps its evaluator for a task's scenes."""

    def __init__(self, work: Work, on_event: OnEvent | None = None, name: str | None = None) -> None:
        self._work = work
        self._policy = work.policy
        self._on_event = on_event
        self._name = name or socket.gethostname()
        self._open = ExitStack()
        self._root: Path | None = None
        self._task: str | None = None

    def run(self, scene: SceneKey) -> Attempt:
        """An evaluator that dies in a scene fails it; one that died between two is started again."""
        work = self._work
        root = self._begin(scene)
        try:
            attempt = run_episode(root, self._policy, film=work.film, on_event=self._on_event)
            if operate(root, "status")["operator_stopped"]:
                raise PyruaError(STOPPED)
        except NotRunning:
            attempt = Attempt(Trial(scene.seed, False, "not judged", "the evaluator died"))
        if work.policy.agent or attempt.trial.judge is None:
            self.close()
        return evolve(
            attempt, trial=evolve(attempt.trial, task=scene.task, seed=scene.seed, worker=self._name)
        )

    def close(self) -> None:
        self._root = None
        self._open.close()

    def _begin(self, scene: SceneKey) -> Path:
        if self._root and self._task == scene.task:
            with suppress(NotRunning):
                _empty(self._root)
                operate(self._root, "reset", seed=scene.seed)
                if operate(self._root, "status")["armed"]:
                    return self._root
                raise PyruaError(STOPPED)
        self.close()
        self._policy = self._open.enter_context(self._work.policy.prepared())
        settings = evolve(self._work.settings, task=scene.task, seed=scene.seed)
        root = self._open.enter_context(set_up(settings, "all" if self._work.policy.agent else "empty"))
        state = operate(root, "status")
        if state["judge"] != "simulator" or state["awaiting"] or not state["armed"]:
            raise PyruaError(
                f"the {settings.backend} backend does not run seeded episodes by itself; start it with "
                "`pyrua up`, and evaluate there with --scenes"
            )
        self._root = root
        self._task = scene.task
        return root


def _empty(root: Path) -> None:
    """Removes all that a controller wrote, so that nothing carries over."""
    for path in [*root.iterdir(), *(root / ".pyrua").iterdir()]:
        if path.is_symlink() or not path.is_dir():
            path.unlink()
        elif str(path.relative_to(root)) not in (".pyrua", LINK, "perception"):
            shutil.rmtree(path, ignore_errors=True)

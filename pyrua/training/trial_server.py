"""Answers an agent's requests for trials, and knows from the records which phase it has reached."""

import random
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import msgspec
from attrs import evolve, frozen

from pyrua._util.folder import Folder
from pyrua.agents.job import Budgets
from pyrua.episodes import runner
from pyrua.episodes.batch import new_seeds
from pyrua.episodes.export.controller import write_controller
from pyrua.episodes.judge import SceneJudge
from pyrua.episodes.policy import OnEvent, Policy, PolicyOutcome
from pyrua.episodes.store import Trial, TrialStore
from pyrua.errors import NotRunning, PyruaError, Refused
from pyrua.evaluator.launch import operate
from pyrua.evaluator.record import audit
from pyrua.evaluator.settings import Settings
from pyrua.registry import get_adapter
from pyrua.training.progress import Progress
from pyrua.workspace.frozen import Frozen, snapshot

FIRST = "controllers/first.py"
REPLY_CHARACTERS = 6000  # of a controller's output

Phase = Literal["manual", "controller", "deploy"]


@frozen
class Rules:
    """A version is frozen after `passes` unassisted successes in a row. `seconds` limit a trial.

    `seed` makes the choice of scenes repeatable; without it no one can know the next.
    """

    passes: int = 3
    max_trials: int = 50
    seconds: float = 600.0
    film: bool = True
    unconfined: bool = False
    seed: int | None = None


@frozen
class Asked:
    controller: str | None = None
    again: int | None = None
    final: bool = False


class TrialServer:
    def __init__(
        self, root: Path, store: TrialStore, settings: Settings, rules: Rules, say: Callable[[str], None]
    ) -> None:
        self.root = root
        self.store = store
        self.settings = settings
        self.rules = rules
        self.say = say
        self.judge = SceneJudge(root, say)
        self.progress = Progress.of(store.folder)
        self.adapter = get_adapter(settings.robot, settings.variant)
        self._filming = ExitStack()
        self._video = bytearray()

    def new_seeds(self, count: int, also_used: Iterable[int | None] = ()) -> list[int]:
        """Seeds that no trial has used."""
        used = {*also_used, *(trial.seed for trial in self.store.trials)}
        rng = random.SystemRandom() if self.rules.seed is None else random.Random(self.rules.seed)
        return new_seeds(self.settings, count, used, rng)

    def lay_out(self, title: str, seed: int | None = None) -> None:
        if seed is None and self.judge.simulated:
            (seed,) = self.new_seeds(1)
        self.judge.lay_out(seed, title)

    @property
    def phase(self) -> Phase:
        if not self.progress.repairing:
            return "deploy"
        return "controller" if any(trial.success for trial in self.store.trials) else "manual"

    @property
    def passes(self) -> int:
        """The last version's successes since it last failed. A repeated scene does not count."""
        tried = [trial for trial in self.store.trials if trial.code]
        seen = set[int | None]()
        count = 0
        for trial in tried:
            if trial.code != tried[-1].code or not trial.unassisted:
                count = 0
            elif trial.seed is None or trial.seed not in seen:
                count += 1
            seen.add(trial.seed)
        return count

    @property
    def advice(self) -> str:
        """What the agent should do now."""
        if self.phase == "deploy":
            return (
                "Your controller is frozen, and will be evaluated with no model. Training is over: stop here."
            )
        if self.phase == "manual":
            return (
                "Phase 1 of 3: read the skill solve-by-hand, and do the task once with single tool calls. "
                "Then call request_trial with no controller, to have it judged."
            )
        step = "Try it with request_trial, and repair what fails."
        if self.passes >= self.rules.passes:
            step = "You may try it further, or hand it in: see the skill freeze-controller."
        return (
            f"Phase 2 of 3: read the skill write-controller, and write one, starting from {FIRST}. {step} "
            f"The last version tried has {self.passes} of the {self.rules.passes} successes "
            "in a row that it needs; "
            f"{max(self.rules.max_trials - len(self.store.trials), 0)} trials are left."
        )

    def film_manual(self) -> None:
        """In the first phase, films what the agent does until it is judged."""
        if self.rules.film and self.phase == "manual":
            self._video = self._filming.enter_context(runner.filming(self.root))

    def close(self) -> None:
        with suppress(NotRunning):
            self._filming.close()

    def serve(self) -> None:
        """Answers the requests that are waiting."""
        for asked in operate(self.root, "requests"):
            if asked["kind"] == "trial":
                try:
                    answer = self._answer(msgspec.json.decode(asked["message"], type=Asked))
                    reply = msgspec.json.encode(answer | {"next": self.advice}).decode()
                    granted = True
                except NotRunning:
                    raise
                except (PyruaError, ValueError, OSError) as error:
                    reply = f"{str(error)[:4000]}. {self.advice}"
                    granted = False
                with suppress(Refused):  # a person has answered it
                    operate(self.root, "reply", message=reply, id=asked["id"], granted=granted)

    def trial(self, controller: Frozen, seed: int | None = None, on_event: OnEvent | None = None) -> Trial:
        rules = self.rules
        self.lay_out(f"the scene of trial {len(self.store.trials) + 1}", seed)
        policy = Policy(controller, budgets=Budgets(rules.seconds), unconfined=rules.unconfined)
        attempt = runner.run_episode(self.root, policy, film=rules.film, on_event=on_event, judge=self.judge)
        return self._keep(attempt.trial, attempt.video, controller)

    def judge_manual(self) -> Trial | None:
        """Ends and judges the episode, unless nothing has moved in it or it is a trial already."""
        state = operate(self.root, "status")
        run = Path(state["run_dir"])
        episode = state["episode"]
        if not state["steps"] or any(
            (t.run_dir, t.episode) == (str(run), episode) for t in self.store.trials
        ):
            return None
        runner.end_episode(self.root, episode, "it is judged as a manual episode")
        told = audit.account(audit.of_episode(run, episode), controller=False)
        trial = runner.record_of(self.root, episode, told, PolicyOutcome("by hand"), self.judge)
        if trial.success and not (self.root / FIRST).exists():
            with suppress(ValueError, PyruaError), Folder(self.root) as folder:
                source = write_controller(audit.calls(audit.of_episode(run, episode)), episode)
                folder.write(FIRST, source.encode())
        self._filming.close()
        trial = self._keep(trial, bytes(self._video), None)
        self._video = bytearray()
        if self.phase == "manual":
            self.lay_out("a new scene for the agent")
            self.film_manual()
        return trial

    def hand_in(self) -> None:
        """Ends the second phase, with the version that was tried last."""
        self.progress.frozen.append(next(t.code for t in reversed(self.store.trials) if t.code))
        self.progress.repairing = False
        self.progress.save(self.store.folder)

    def _answer(self, asked: Asked) -> dict[str, Any]:
        if self.phase == "deploy":
            raise Refused("the controller is frozen already")
        if asked.final:
            self._check_final(asked.controller)
            self.hand_in()
            return {}
        if len(self.store.trials) >= self.rules.max_trials:
            raise Refused(f"the budget of {self.rules.max_trials} trials is spent")
        if asked.controller is None:
            if (trial := self.judge_manual()) is None:
                raise Refused("there is nothing to judge: this episode has had no motion, or has been judged")
        elif self.phase == "manual":
            raise Refused("a controller is tried only after the task has been done by hand")
        else:
            trial = self.trial(self._snapshot(asked.controller), self._seed_of(asked.again))
        output = "\n".join(trial.output)[-REPLY_CHARACTERS:].splitlines()
        facts = {"trial": trial.number, "success": trial.success, "reason": trial.reason, "output": output}
        return facts | {"stage": trial.stage, "crash": trial.error}

    def _check_final(self, controller: str | None) -> None:
        if self.passes < self.rules.passes:
            raise Refused(
                f"only a version with {self.rules.passes} successes in a row on new scenes is frozen"
            )
        last = next(trial for trial in reversed(self.store.trials) if trial.code)
        if controller and self._snapshot(controller).sha256 != last.code:
            raise Refused(
                f"{controller} or a tool of it has changed since trial {last.number}; try it as it is now"
            )

    def _snapshot(self, name: str) -> Frozen:
        path = self.root / PurePosixPath(name)
        if not (path.is_relative_to(self.root) and path.resolve() == path and path.is_file()):
            raise ValueError(f"{name!r} is not a plain file in the workspace, such as {FIRST}")
        return snapshot(path, self.adapter, self.root)

    def _seed_of(self, number: int | None) -> int | None:
        seeds = {trial.number: trial.seed for trial in self.store.trials if trial.seed is not None}
        if number is not None and number not in seeds:
            raise ValueError(f"there is no simulated trial {number} whose scene could be laid out again")
        return None if number is None else seeds[number]

    def _keep(self, trial: Trial, video: bytes | None, controller: Frozen | None) -> Trial:
        """Stores a trial, with what the model has spent since the one before."""
        usage = self.progress.usage()
        before = self.store.trials
        calls = max(usage.calls - sum(each.model_calls for each in before), 0)
        tokens = max(usage.tokens - sum(each.tokens for each in before), 0)
        trial = self.store.add(evolve(trial, model_calls=calls, tokens=tokens), video, controller)
        self.say(f"trial {trial.number} ({controller.name if controller else 'by hand'}): {trial.describe()}")
        return trial

"""Answers an agent's requests for trials, and knows from the records which phase it has reached."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import msgspec
from attrs import evolve, frozen

from pyrua._util.folder import Folder
from pyrua.episodes import runner
from pyrua.episodes.export.controller import write_controller
from pyrua.episodes.judge import SceneJudge
from pyrua.episodes.store import Trial, TrialStore
from pyrua.errors import NotRunning, PyruaError, Refused
from pyrua.evaluator.launch import operate
from pyrua.evaluator.record import audit
from pyrua.registry import get_adapter
from pyrua.training.progress import Progress
from pyrua.workspace.frozen import Frozen, snapshot

FIRST = "controllers/first.py"
SEED_STEP = 1000  # between trials' seeds, so that a scene which the agent asks for is no later trial's
REPLY_CHARACTERS = 6000  # of a controller's output

Phase = Literal["manual", "controller", "deploy"]


@frozen
class Rules:
    """A version is frozen after `passes` unassisted successes in a row. `seconds` limit a trial."""

    passes: int = 3
    max_trials: int = 50
    seconds: float = 600.0
    film: bool = True
    unconfined: bool = False


@frozen
class Asked:
    controller: str | None = None
    again: int | None = None
    final: bool = False


class TrialServer:
    def __init__(self, root: Path, study: TrialStore, rules: Rules, say: Callable[[str], None]) -> None:
        self.root, self.study, self.rules, self.say = root, study, rules, say
        self.referee, self.progress = SceneJudge(root, say), Progress.of(study.folder)
        self.adapter = get_adapter(study.plan.settings.robot, study.plan.settings.variant)
        self._filming, self._video = ExitStack(), bytearray()

    @property
    def phase(self) -> Phase:
        if not self.progress.repairing:
            return "deploy"
        return "controller" if any(trial.success for trial in self.study.trials) else "manual"

    @property
    def passes(self) -> int:
        """The last version's successes since it last failed. A scene that was met before adds none."""
        tried, seen, count = [trial for trial in self.study.trials if trial.code], set[int | None](), 0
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
            f"{max(self.rules.max_trials - len(self.study.trials), 0)} trials are left."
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
                    reply, granted = msgspec.json.encode(answer | {"next": self.advice}).decode(), True
                except NotRunning:
                    raise
                except (PyruaError, ValueError, OSError) as error:
                    reply, granted = f"{str(error)[:4000]}. {self.advice}", False
                with suppress(Refused):  # a person has answered it
                    operate(self.root, "reply", message=reply, id=asked["id"], granted=granted)

    def trial(self, controller: Frozen, seed: int | None = None, on_line: runner.OnLine = None) -> Trial:
        number, rules = len(self.study.trials) + 1, self.rules
        self.referee.lay_out(SEED_STEP * number if seed is None else seed, f"the scene of trial {number}")
        tried = runner.attempt(self.referee, controller, rules.seconds, on_line, rules.film, rules.unconfined)
        return self._keep(*tried, controller)

    def judge_manual(self) -> Trial | None:
        """Ends and judges the episode, unless nothing has moved in it or it is a trial already."""
        state = operate(self.root, "status")
        run, episode = Path(state["run_dir"]), state["episode"]
        if not state["steps"] or any(
            (t.run_dir, t.episode) == (str(run), episode) for t in self.study.trials
        ):
            return None
        runner.end_episode(self.root, episode, "it is judged as a manual episode")
        told = audit.account(audit.of_episode(run, episode), controller=False)
        trial = runner.judged(self.referee, run, episode, told, None)
        if trial.success and not (self.root / FIRST).exists():
            with suppress(ValueError, PyruaError), Folder(self.root) as folder:
                source = write_controller(audit.calls(audit.of_episode(run, episode)), episode)
                folder.write(FIRST, source.encode())
        self._filming.close()
        trial, self._video = self._keep(trial, bytes(self._video), None), bytearray()
        if self.phase == "manual":
            self.referee.lay_out(None, "a new scene for the agent")
            self.film_manual()
        return trial

    def hand_in(self) -> None:
        """Ends the second phase, with the version that was tried last."""
        self.progress.frozen.append(next(t.code for t in reversed(self.study.trials) if t.code))
        self.progress.repairing = False
        self.progress.save(self.study.folder)

    def _answer(self, asked: Asked) -> dict[str, Any]:
        if self.phase == "deploy":
            raise Refused("the controller is frozen already")
        if asked.final:
            self._check_final(asked.controller)
            self.hand_in()
            return {}
        if len(self.study.trials) >= self.rules.max_trials:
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
        last = next(trial for trial in reversed(self.study.trials) if trial.code)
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
        seeds = {trial.number: trial.seed for trial in self.study.trials if trial.seed is not None}
        if number is not None and number not in seeds:
            raise ValueError(f"there is no simulated trial {number} whose scene could be laid out again")
        return None if number is None else seeds[number]

    def _keep(self, trial: Trial, video: bytes | None, controller: Frozen | None) -> Trial:
        """Stores a trial, with what the model has spent since the one before."""
        usage, before = self.progress.usage(), self.study.trials
        calls = max(usage.calls - sum(each.model_calls for each in before), 0)
        tokens = max(usage.tokens - sum(each.tokens for each in before), 0)
        trial = self.study.add(evolve(trial, model_calls=calls, tokens=tokens), video, controller)
        self.say(f"trial {trial.number} ({controller.name if controller else 'by hand'}): {trial.describe()}")
        return trial

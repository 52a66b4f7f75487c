"""Training's three phases: solve by hand, write and repair a controller, evaluate it with no model."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from attrs import evolve, frozen

from pyrua._util.folder import Folder
from pyrua.agents.job import Agent, Budgets
from pyrua.agents.play import play
from pyrua.episodes import batch
from pyrua.episodes.identity import evaluation_of
from pyrua.episodes.policy import Policy
from pyrua.episodes.report import stores_in
from pyrua.episodes.store import Trial, TrialStore, writing
from pyrua.episodes.workers import Work
from pyrua.evaluator.launch import operate
from pyrua.training.trial_server import TrialServer
from pyrua.workspace.frozen import SUFFIX, read_frozen

POLL = 0.2
IDLE_STARTS = 3  # how often in a row an agent may leave with no trial before training pauses
LAST_WORDS = 20.0  # seconds in which an agent may finish its notes, once there is nothing more to try


OnEvent = Callable[[str, str], None] | None


@frozen
class Deployed:
    frozen: Path
    sha256: str
    folder: Path
    trials: list[Trial]


def teach(trainer: TrialServer, agent: Agent | None, budgets: Budgets, on_event: OnEvent) -> str | None:
    """The first two phases. Returns why they paused, if they did. With no `agent`, the user starts one."""
    progress = trainer.progress
    idle = 0
    run = Path(operate(trainer.root, "status")["run_dir"])
    progress.runs.setdefault(str(run), [path.name for path in run.glob("agent-*")])
    progress.limits = {"trials": trainer.rules.max_trials}
    progress.limits |= (
        {"calls": budgets.calls, "tokens": budgets.tokens, "seconds": budgets.seconds} if agent else {}
    )
    progress.save(trainer.store.folder)
    trainer.film_manual()
    while trainer.phase != "deploy":
        if spent := _spent(trainer):
            if trainer.passes < trainer.rules.passes:
                return f"the budget of {spent} is spent"
            trainer.hand_in()
        elif agent is None:
            trainer.serve()
            time.sleep(POLL)
        else:
            before = len(trainer.store.trials)
            if error := _session(trainer, agent, budgets, on_event):
                return f"the agent failed: {error}"
            if trainer.phase == "manual":
                trainer.judge_manual()
            elif trainer.phase == "controller" and trainer.passes >= trainer.rules.passes:
                trainer.hand_in()
            idle = idle + 1 if len(trainer.store.trials) == before and progress.repairing else 0
            if idle >= IDLE_STARTS:
                return f"the agent left {idle} times with no trial"
    return None


def _spent(trainer: TrialServer) -> str | None:
    usage = trainer.progress.usage()
    used = {
        "trials": len(trainer.store.trials),
        "calls": usage.calls,
        "tokens": usage.tokens,
        "seconds": usage.seconds,
    }
    limits = trainer.progress.limits.items()
    return next(
        (f"{most:.0f} {name}" for name, most in limits if most is not None and used[name] >= most), None
    )


def _session(trainer: TrialServer, agent: Agent, budgets: Budgets, on_event: OnEvent) -> str | None:
    """Starts the agent with what is left of the budgets, and serves it until it leaves. Returns its error."""
    usage = trainer.progress.usage()
    stop = threading.Event()
    state = operate(trainer.root, "status")
    if state["over"] and trainer.phase == "manual" and not trainer.judge_manual():
        trainer.lay_out("a new scene for the agent")
    left = evolve(
        budgets,
        seconds=budgets.seconds - usage.seconds,
        calls=budgets.calls - usage.calls,
        tokens=budgets.tokens and budgets.tokens - usage.tokens,
    )
    with ThreadPoolExecutor(1) as pool:
        playing = pool.submit(
            play, trainer.root, agent, left, brief(trainer), end=False, stop=stop, on_event=on_event
        )
        try:
            while not wait([playing], POLL).done:
                trainer.serve()
                if trainer.phase == "deploy" or len(trainer.store.trials) >= trainer.rules.max_trials:
                    wait([playing], LAST_WORDS)
                    break
        finally:
            stop.set()
    return None if trainer.phase == "deploy" else playing.result().error


def brief(trainer: TrialServer) -> str:
    """What an agent is told when it starts, or starts again."""
    task = operate(trainer.root, "status")["instruction"] or "see TASK.md."
    lines = [
        f"Train a controller: a program that does this task on new scenes with no model.\n\nTask: {task}\n"
    ]
    if past := trainer.store.trials[-5:]:
        lines += ["You have been here before: read notes/ and controllers/. The last trials:"]
        lines += [
            f"- {each.number} ({'controller' if each.code else 'by hand'}): {each.describe()}"
            for each in past
        ]
    return "\n".join(
        [
            *lines,
            trainer.advice,
            "Go on through the phases until request_trial says that training is over.",
        ]
    )


def deploy(
    trainer: TrialServer, scenes: int, jobs: int, counter: Callable[[int, int], batch.OnTrial]
) -> Deployed:
    """The third phase: evaluates the frozen version on scenes that no trial has used.

    `counter(done, total)` makes what hears of each scene.
    """
    rules = trainer.rules
    controller = read_frozen(trainer.store.code(trainer.progress.frozen[-1]))
    file = f"controllers/{Path(controller.name).stem}-{controller.sha256[:8]}{SUFFIX}"
    with Folder(trainer.root) as workspace:
        workspace.write(file, controller.content)
    settings = evolve(trainer.settings, live=False, scored=True, record_bytes=0, video=None)
    policy = Policy(controller, budgets=Budgets(rules.seconds), unconfined=rules.unconfined)
    folder = trainer.store.folder / f"evaluation-{len(trainer.progress.frozen)}"
    if (folder / "study.json").exists() and len((finished := TrialStore(folder)).trials) >= scenes:
        return Deployed(trainer.root / file, controller.sha256, finished.folder, finished.trials[:scenes])
    with writing(folder, evaluation_of(settings, policy)) as results:
        on_trial = counter(len(results.trials), scenes)
        if trainer.judge.simulated and not operate(trainer.root, "status")["physical"]:
            earlier = [trial.seed for each in stores_in(trainer.store.folder) for trial in each.trials]
            seeds = trainer.new_seeds(scenes - len(results.trials), earlier)
            results.plan(scenes)
            batch.run_scenes(
                results, Work(settings, policy), batch.scenes_of(settings, seeds), on_trial, jobs
            )
        else:
            batch.run_in_place(results, Work(settings, policy, rules.film), trainer.judge, scenes, on_trial)
    return Deployed(trainer.root / file, controller.sha256, results.folder, results.trials)

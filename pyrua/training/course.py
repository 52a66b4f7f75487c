"""Training's three phases: solve by hand, write and repair a controller, evaluate it with no model."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from attrs import evolve, frozen

from pyrua.agents.job import Agent, Budgets
from pyrua.agents.play import play
from pyrua.evaluator.folder import Folder
from pyrua.evaluator.launch import operate
from pyrua.training import evaluation
from pyrua.training.coach import Coach
from pyrua.training.frozen import SUFFIX, read_frozen
from pyrua.training.records import Plan, Trial, writing
from pyrua.training.stations import Work
from pyrua.training.trials import settings_in_force

POLL = 0.2
IDLE_STARTS = 3  # how often in a row an agent may leave with no trial before training pauses
LAST_WORDS = 20.0  # seconds in which an agent may finish its notes, once there is nothing more to try
FRESH_SEEDS = 10_000_000  # above any trial's; each deployment has as many to itself

OnEvent = Callable[[str, str], None] | None


@frozen
class Deployed:
    frozen: Path
    sha256: str
    folder: Path
    trials: list[Trial]


def teach(coach: Coach, agent: Agent | None, budgets: Budgets, on_event: OnEvent) -> str | None:
    """The first two phases. Returns why they paused, if they did. With no `agent`, the user starts one."""
    progress, idle = coach.progress, 0
    run = Path(operate(coach.root, "status")["run_dir"])
    progress.runs.setdefault(str(run), [path.name for path in run.glob("agent-*")])
    progress.limits = {"trials": coach.rules.max_trials}
    progress.limits |= (
        {"calls": budgets.calls, "tokens": budgets.tokens, "seconds": budgets.seconds} if agent else {}
    )
    progress.save(coach.study.folder)
    coach.film_manual()
    while coach.phase != "deploy":
        if spent := _spent(coach):
            if coach.passes < coach.rules.passes:
                return f"the budget of {spent} is spent"
            coach.hand_in()
        elif agent is None:
            coach.serve()
            time.sleep(POLL)
        else:
            before = len(coach.study.trials)
            if error := _session(coach, agent, budgets, on_event):
                return f"the agent failed: {error}"
            if coach.phase == "manual":
                coach.judge_manual()
            elif coach.phase == "controller" and coach.passes >= coach.rules.passes:
                coach.hand_in()
            idle = idle + 1 if len(coach.study.trials) == before and progress.repairing else 0
            if idle >= IDLE_STARTS:
                return f"the agent left {idle} times with no trial"
    return None


def _spent(coach: Coach) -> str | None:
    usage = coach.progress.usage()
    used = {
        "trials": len(coach.study.trials),
        "calls": usage.calls,
        "tokens": usage.tokens,
        "seconds": usage.seconds,
    }
    limits = coach.progress.limits.items()
    return next(
        (f"{most:.0f} {name}" for name, most in limits if most is not None and used[name] >= most), None
    )


def _session(coach: Coach, agent: Agent, budgets: Budgets, on_event: OnEvent) -> str | None:
    """Starts the agent with what is left of the budgets, and serves it until it leaves. Returns its error."""
    usage, stop, state = coach.progress.usage(), threading.Event(), operate(coach.root, "status")
    if state["over"] and coach.phase == "manual" and not coach.judge_manual():
        coach.referee.lay_out(None, "a new scene for the agent")
    left = evolve(
        budgets,
        seconds=budgets.seconds - usage.seconds,
        calls=budgets.calls - usage.calls,
        tokens=budgets.tokens and budgets.tokens - usage.tokens,
    )
    with ThreadPoolExecutor(1) as pool:
        playing = pool.submit(
            play, coach.root, agent, left, brief(coach), end=False, stop=stop, on_event=on_event
        )
        try:
            while not wait([playing], POLL).done:
                coach.serve()
                if coach.phase == "deploy" or len(coach.study.trials) >= coach.rules.max_trials:
                    wait([playing], LAST_WORDS)
                    break
        finally:
            stop.set()
    return None if coach.phase == "deploy" else playing.result().error


def brief(coach: Coach) -> str:
    """What an agent is told when it starts, or starts again."""
    task = operate(coach.root, "status")["instruction"] or "see TASK.md."
    lines = [
        f"Train a controller: a program that does this task on new scenes with no model.\n\nTask: {task}\n"
    ]
    if past := coach.study.trials[-5:]:
        lines += ["You have been here before: read notes/ and controllers/. The last trials:"]
        lines += [
            f"- {each.number} ({'controller' if each.code else 'by hand'}): {each.describe()}"
            for each in past
        ]
    return "\n".join(
        [*lines, coach.advice, "Go on through the phases until request_trial says that training is over."]
    )


def deploy(
    coach: Coach, scenes: int, jobs: int, counter: Callable[[int, int], evaluation.OnTrial]
) -> Deployed:
    """The third phase: the version that was handed in, on scenes that no trial had.

    `counter(done, total)` makes what hears of each scene.
    """
    rules, study, turn = coach.rules, coach.study, len(coach.progress.frozen)
    controller = read_frozen(study.code(coach.progress.frozen[-1]))
    file = f"controllers/{Path(controller.name).stem}-{controller.sha256[:8]}{SUFFIX}"
    with Folder(coach.root) as workspace:
        workspace.write(file, controller.content)
    settings = settings_in_force(coach.root)
    settings = evolve(settings, live=False, scored=True, record_bytes=0, video=None)
    plan = Plan("evaluation", settings, controller.name, controller.sha256, seconds=rules.seconds)
    with writing(study.folder / f"evaluation-{turn}", plan) as results:
        on_trial = counter(len(results.trials), scenes)
        if settings.backend == "sim":
            work, seeds = (
                Work(plan, controller, False, rules.unconfined),
                range(turn * FRESH_SEEDS, turn * FRESH_SEEDS + scenes),
            )
            trials = evaluation.run_scenes(results, work, seeds, on_trial, jobs)
        else:
            work = Work(plan, controller, rules.film, rules.unconfined)
            trials = evaluation.run_in_place(results, work, coach.referee, scenes, on_trial)
    return Deployed(coach.root / file, controller.sha256, results.folder, trials)

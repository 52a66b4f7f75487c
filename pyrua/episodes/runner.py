"""Runs one policy on one episode of any backend, and returns the record of it."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from attrs import evolve, frozen

from pyrua.agents.play import Played
from pyrua.contract import Verdict
from pyrua.episodes.judge import SceneJudge
from pyrua.episodes.policy import OnEvent, Policy, PolicyOutcome
from pyrua.episodes.store import Trial
from pyrua.evaluator.launch import operate
from pyrua.evaluator.record import audit
from pyrua.workspace.frozen import Frozen


@frozen
class Attempt:
    """An episode's record, with its WebM video if it was filmed, and an agent's account if one played."""

    trial: Trial
    video: bytes | None = None
    played: Played | None = None


def run_episode(
    root: Path,
    policy: Policy,
    *,
    film: bool = False,
    speedup: int = 1,
    on_event: OnEvent | None = None,
    stop: threading.Event | None = None,
    judge: SceneJudge | None = None,
    task: str | None = None,
) -> Attempt:
    """Drives and ends the episode that the workspace's evaluator has begun.

    Where the backend gives no verdict, `judge` asks the operator for one. `task` replaces an agent's
    instruction. The video plays `speedup` times as fast as the robot moved.
    """
    state = operate(root, "status")
    run = Path(state["run_dir"])
    start = (run / "audit.jsonl").stat().st_size
    earlier_endings = (run / "episodes.jsonl").stat().st_size
    with ExitStack() as stack:
        video = stack.enter_context(filming(root, speedup)) if film else bytearray()
        driven = policy.drive(root, on_event or _ignore, stop or threading.Event(), task)
        end_episode(root, state["episode"], driven.ended)
        summary = audit.account(audit.entries(run, offset=start), controller=policy.controller is not None)
    trial = record_of(root, state["episode"], summary, driven, judge, earlier_endings)
    code = policy.controller.sha256 if isinstance(policy.controller, Frozen) else None
    return Attempt(evolve(trial, code=code), bytes(video) or None, driven.played)


def end_episode(root: Path, episode: int, why: str) -> None:
    if operate(root, "status")["episode"] == episode:
        operate(root, "end", why=why)


def record_of(
    root: Path,
    episode: int,
    summary: audit.AuditSummary,
    driven: PolicyOutcome,
    judge: SceneJudge | None,
    offset: int = 0,
) -> Trial:
    """The record of an episode that has ended, from the evaluator's logs. The policy's word is no verdict.

    Its ending is sought first from `offset` on in their log, which grows with every episode.
    """
    state = operate(root, "status")
    run = Path(state["run_dir"])
    was_reset = state["episode"] != episode
    automatic = state["judge"] == "simulator"
    given = judge.judge(episode) if judge and not (automatic or was_reset) else None
    ending = _ending(run, episode, offset) or _ending(run, episode, 0)
    verdict = given or (Verdict(**ending["verdict"]) if ending.get("verdict") and not was_reset else None)

    error = driven.error
    if movers := [each.message for each in summary.help.values() if each.kind == "motion"]:
        error = error or f"{movers[0]} moved the robot during the trial"
    if was_reset or (verdict is None and judge):
        error = error or "the scene was reset before it was judged"
    # A backend that checks every step follows protocols in which nothing after the first success counts.
    done_early = bool(verdict and verdict.first_success_step is not None and not movers)
    success = bool(verdict and verdict.success and (done_early or not error)) if verdict or error else None
    if success is False:
        error = error or driven.cut_short

    stages = {name: (round(robot, 2), round(wall, 2)) for name, (robot, wall) in summary.stages.items()}
    if stages.get(audit.UNNAMED, (1,))[0] == 0 and len(stages) > 1:
        del stages[audit.UNNAMED]
    return Trial(
        seed=ending.get("seed") if automatic else None,
        success=success,
        reason=verdict.reason if verdict else "not judged",
        error=error,
        robot_seconds=round(sum(robot for robot, _ in summary.stages.values()), 2),
        wall_seconds=round(sum(wall for _, wall in summary.stages.values()), 2),
        judge=("simulator" if automatic else "operator") if verdict else None,
        stage=summary.stage_of(error) if error else None,
        stages=stages,
        help=tuple(summary.help.values()),
        calls=summary.calls,
        refusals=summary.refusals,
        model_calls=driven.played.calls if driven.played else 0,
        tokens=driven.played.tokens if driven.played else 0,
        output=driven.output,
        run_dir=str(run),
        episode=episode,
        task=audit.settings_of(run).task,
        instruction=None if was_reset else state["instruction"],
        steps=ending.get("steps"),
        first_success_step=verdict.first_success_step if verdict else None,
        ended=ending.get("ended"),
        simulator=state["simulator"],
        replayable=state["replayable"],
    )


def _ending(run: Path, episode: int, offset: int) -> audit.Entry:
    endings = [each for each in audit.entries(run, "episodes", offset) if each["number"] == episode]
    return endings[-1] if endings else {}


@contextmanager
def filming(root: Path, speedup: int = 1) -> Iterator[bytearray]:
    """Films a `with` block. Once it is left, the array holds the WebM file."""
    with tempfile.TemporaryDirectory(prefix="pyrua-film-") as scratch:
        path = Path(scratch, "trial.webm")
        content = bytearray()
        operate(root, "film", path=str(path), speedup=speedup)
        yield content
        operate(root, "film", path=None)
        content += path.read_bytes() if path.exists() else b""


def _ignore(kind: str, text: str) -> None:
    """Shows nothing."""

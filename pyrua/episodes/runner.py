"""One trial: a controller or an agent has one scene, and the evaluator's records say how it went."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from attrs import evolve

from pyrua.api.program import Outcome, run_program
from pyrua.episodes.judge import SceneJudge
from pyrua.episodes.store import Trial
from pyrua.evaluator.launch import operate
from pyrua.evaluator.record import audit
from pyrua.evaluator.settings import Settings
from pyrua.protocol import Published
from pyrua.workspace.frozen import Frozen

OUTPUT_LINES, LINE_LENGTH = 40, 400

OnLine = Callable[[str], None] | None


def settings_in_force(root: Path) -> Settings:
    """Those of a workspace's running evaluator, but for the root and the seed."""
    return audit.settings_of(Path(operate(root, "status")["run_dir"]))


def published_by(root: Path) -> Published:
    return audit.published_in(Path(operate(root, "status")["run_dir"]))


def run_controller(
    root: Path, controller: Path | Frozen, seconds: float | None, on_line: OnLine, unconfined: bool = False
) -> Outcome:
    """A frozen controller runs with its own tools, and any other with the workspace's."""
    if isinstance(controller, Path):
        return run_program(root, controller, seconds, on_line, unconfined=unconfined)
    with controller.unpacked() as code:
        file = code / controller.label.entry
        return run_program(root, file, seconds, on_line, code=code, unconfined=unconfined)


def attempt(
    referee: SceneJudge,
    controller: Path | Frozen,
    seconds: float,
    on_line: OnLine = None,
    film: bool = False,
    unconfined: bool = False,
) -> tuple[Trial, bytes | None]:
    """Runs a controller on the scene that is laid out. Returns the trial and, with `film`, its video."""
    root, printed = referee.root, deque[str](maxlen=OUTPUT_LINES)

    def hear(line: str) -> None:
        printed.append(line[:LINE_LENGTH])
        if on_line:
            on_line(line)

    state = operate(root, "status")
    run = Path(state["run_dir"])
    start = (run / "audit.jsonl").stat().st_size
    with ExitStack() as filmed:
        video = filmed.enter_context(filming(root)) if film else bytearray()
        outcome = run_controller(root, controller, seconds, hear, unconfined)
        end_episode(root, state["episode"], outcome.error or "the controller returned")
        told = audit.account(audit.entries(run, offset=start))
    trial = judged(referee, run, state["episode"], told, outcome.error if outcome.status != 3 else None)
    if outcome.status == 3 and not trial.success and not trial.error:
        trial = evolve(trial, error=outcome.error, stage=told.stage_of(outcome.error or ""))
    code = controller.sha256 if isinstance(controller, Frozen) else None
    return evolve(trial, code=code, output=tuple(printed)), bytes(video) or None


def end_episode(root: Path, episode: int, why: str) -> None:
    if operate(root, "status")["episode"] == episode:
        operate(root, "end", why=why)


def judged(
    referee: SceneJudge, run: Path, episode: int, told: audit.AuditSummary, error: str | None
) -> Trial:
    """The trial that an episode was, which has ended. `error` is what stopped the attempt."""
    verdict = referee.judge(episode) if operate(referee.root, "status")["episode"] == episode else None
    stage = told.stage_of(error) if error else None
    if movers := [each.message for each in told.help.values() if each.kind == "motion"]:
        error = error or f"{movers[0]} moved the robot during the trial"
    if verdict is None:
        error = error or "the scene was reset before it was judged"
    ended = next((each for each in audit.entries(run, "episodes") if each["number"] == episode), {})
    stages = {name: (round(robot, 2), round(wall, 2)) for name, (robot, wall) in told.stages.items()}
    if stages.get(audit.UNNAMED, (1,))[0] == 0 and len(stages) > 1:
        del stages[audit.UNNAMED]
    return Trial(
        seed=ended.get("seed") if referee.simulated else None,
        success=bool(verdict and verdict.success and error is None),
        reason=verdict.reason if verdict else "not judged",
        error=error,
        robot_seconds=round(sum(robot for robot, _ in told.stages.values()), 2),
        wall_seconds=round(sum(wall for _, wall in told.stages.values()), 2),
        judge=("simulator" if referee.simulated else "operator") if verdict else None,
        stage=stage,
        stages=stages,
        help=tuple(told.help.values()),
        calls=told.calls,
        refusals=told.refusals,
        run_dir=str(run),
        episode=episode,
    )


@contextmanager
def filming(root: Path) -> Iterator[bytearray]:
    """Films a `with` block. Once it is left, the array holds the WebM file."""
    with tempfile.TemporaryDirectory(prefix="pyrua-film-") as scratch:
        path, content = Path(scratch, "trial.webm"), bytearray()
        operate(root, "film", path=str(path))
        yield content
        operate(root, "film", path=None)
        content += path.read_bytes() if path.exists() else b""

"""Picks and places in a few simulated scenes, and names the guess to correct where that fails."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from pyrua.body.scaffold.area import spots
from pyrua.body.scaffold.reach import Reach
from pyrua.episodes.batch import evaluate, reference_controller
from pyrua.episodes.policy import Policy
from pyrua.episodes.store import Trial
from pyrua.evaluator.settings import Settings
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.registry import RobotAdapter
from pyrua.sim.layout import Layout
from pyrua.sim.things import BRICK
from pyrua.testing.findings import Failed, Finding, Skipped, attempt
from pyrua.workspace.frozen import snapshot

TASK = "brick-in-tray"
SEEDS = range(3)
AREA = "cell.work_area (--work-area, --table-z): move it to where the tool can point down"
STROKE = "hand.openings (--limits of the gripper's joint)"
GRIP = "the arm's tool (--tool), which belongs where the fingertips meet, then hand.openings and hand.force"
# Words in a failure, and the key of robot.toml that they point to. The first that match count.
SUSPECTS = {
    r"no room for|enlarge": "cell.work_area (--work-area): enlarge it",
    r"no camera|not (seen|found)": "cameras (--camera), or a home (--home) that hides the work area",
    r"too wide|opens (only )?to": STROKE,
    r"closed on nothing|slipped|dropped|fell|lost|holds nothing|nothing is held": GRIP,
    r"reach|cannot get|straight line|outside the .*box": AREA,
    r"collid|would (meet|hit|touch)|no grip": "the collision shapes (--shapes, --ignore), then " + GRIP,
    r"contact|lags?\b|behind|stopped": "the joints' efforts (--rating), and the masses in robot.urdf",
}


def task_findings(adapter: RobotAdapter) -> Iterator[Finding]:
    yield attempt(TASK, partial(pick_and_place, adapter))


def pick_and_place(adapter: RobotAdapter) -> str:
    if not any(arm.hand for arm in adapter.body.arms):
        raise Skipped("no arm has a gripper; `plugin new` takes --hand FILE or --gripper JOINT")
    controller = snapshot(reference_controller(adapter.task(TASK)), adapter)
    settings = Settings("", adapter.name, adapter.variant, task=TASK, live=False)
    trials = evaluate(settings, Policy(controller, unconfined=True), SEEDS)  # the controller is our own code
    failures = [trial for trial in trials if not trial.success]
    summary = f"{len(trials) - len(failures)} of {len(trials)} scenes"
    if not failures:
        return summary
    first = failures[0]
    robot = f"{adapter.name} --variant {adapter.variant}" if adapter.variant else adapter.name
    raise Failed(
        f"{summary}. Seed {first.seed}: {first.error or first.reason}. Correct {suspect(adapter, failures)}. "
        f"To watch it: pyrua demo --robot {robot} --seed {first.seed}"
    )


def _covers_area(adapter: RobotAdapter) -> bool:
    """Whether some gripper gets to nearly all of the work area, pointing down or leaning a little."""
    collider = Collider(Kinematics(adapter.body), adapter.cell)
    reaches = [Reach(collider, arm, np.array(adapter.body.home)) for arm in adapter.body.arms if arm.hand]
    points = spots(adapter.cell.work_area)
    return any(
        reach.covers(points + np.array((0, 0, reach.lifts(tilt)[0])), tilt).mean() > 0.8
        for reach in reaches
        for tilt in (0.0, 0.35, 0.7)
    )


def suspect(adapter: RobotAdapter, failures: Sequence[Trial]) -> str:
    """The guess that most of the failures point to. One with no error was a bad grip or a bad release."""
    if not _covers_area(adapter):
        return AREA
    scale = Layout(np.random.default_rng(0), adapter.body, adapter.cell).scale
    if min(arm.hand.openings[0] for arm in adapter.body.arms if arm.hand) > scale * BRICK.min():
        return f"{STROKE}: the fingers do not close as far as the brick is wide"

    def of(trial: Trial) -> str:
        return next((guess for words, guess in SUSPECTS.items() if re.search(words, trial.error or "")), GRIP)

    return Counter(map(of, failures)).most_common(1)[0][0]

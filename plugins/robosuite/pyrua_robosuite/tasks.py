"""The benchmarks' tasks, which can be listed with neither benchmark installed."""

from pathlib import Path

from attrs import field, frozen

from pyrua import Body, TaskInfo

VARIANTS = ("panda", "panda-pair", "panda-wiper")
CONTROLLERS = Path(__file__).parent / "controllers"
# LIBERO's own suites, with the step limit of the evaluation scripts that VLA papers share.
VLA_STEP_LIMITS = {
    "libero_spatial": 220,
    "libero_object": 280,
    "libero_goal": 300,
    "libero_10": 520,
    "libero_90": 400,
}
PERTURBATIONS = ("swap", "task", "object", "lan")  # LIBERO-PRO's
INITIAL_STATES = 50
LIBERO_MAX_STEPS = 8000  # CaP-X's limit, the longest published


@frozen
class BenchmarkTask(TaskInfo):
    """A task with the variant that it needs, and its step limit."""

    max_steps: int = field(kw_only=True)
    variant: str = field(default="panda", kw_only=True)

    def fits(self, body: Body) -> bool:
        return body.variant == self.variant


def robosuite_tasks() -> list[BenchmarkTask]:
    """CaP-Bench's seven tasks, with its step limits."""
    return [
        _task("lift", "Pick up the red cube and lift it.", 1500),
        _task("stack", "Stack the red cube on the green cube, and let go of it.", 1500),
        _task(
            "restack",
            "The green cube stands on the red one. Stack the red cube on the green cube, and let go of it.",
            1500,
        ),
        _task(
            "nut", "Put the square nut over the square peg, down to the table, and move the hand away.", 1000
        ),
        _task("wipe", "Wipe all of the brown spill off the table.", 4000, "panda-wiper"),
        _task(
            "two-arm-lift",
            "Lift the pot by its handles, one in each hand, more than 0.1 m off the table. Keep it level.",
            5000,
            "panda-pair",
        ),
        _task(
            "handover",
            "Pick up the hammer with the right arm and hand it to the left arm, which must hold it alone, "
            "by the handle, more than 0.1 m above the table.",
            5000,
            "panda-pair",
        ),
    ]


def _task(name: str, instruction: str, max_steps: int, variant: str = "panda") -> BenchmarkTask:
    controller = CONTROLLERS / ("stack.py" if name == "restack" else f"{name.replace('-', '_')}.py")
    return BenchmarkTask(name, instruction, controller=controller, max_steps=max_steps, variant=variant)


def libero_tasks() -> list[BenchmarkTask]:
    """LIBERO's and LIBERO-PRO's tasks, in the benchmark's order. Each episode brings its instruction."""
    tasks = [task for suite in VLA_STEP_LIMITS for task in _suite(suite, suite)]
    for suite in VLA_STEP_LIMITS:
        for kind in () if suite == "libero_90" else PERTURBATIONS:
            tasks += _suite(f"{suite}_{kind}", suite)
    return tasks


def _suite(name: str, original: str) -> list[BenchmarkTask]:
    limits = {"VLA scripts": VLA_STEP_LIMITS[original], "LIBERO's config": 600}
    controller = CONTROLLERS / "into_container.py" if original == "libero_object" else None
    return [
        BenchmarkTask(
            f"{name}/{index}",
            seeds=INITIAL_STATES,
            controller=controller,
            step_limits=limits,
            max_steps=LIBERO_MAX_STEPS,
        )
        for index in range(90 if original == "libero_90" else 10)
    ]

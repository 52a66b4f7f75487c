from types import SimpleNamespace

import pytest

from pyrua.episodes.statistics import compare, summarise, wilson
from pyrua.episodes.store import Trial


@pytest.mark.parametrize(
    ("successes", "count", "interval"),  # Newcombe (1998), Statistics in Medicine 17, table II
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0.0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_the_interval_is_wilsons(successes, count, interval):
    assert wilson(successes, count) == pytest.approx(interval, abs=1e-4)


def test_failures_that_differ_only_in_figures_are_one_cause():
    summary = summarise(
        [
            Trial(0, False, "not seated", "joint2 is blocked", stage="grasp", stages={"grasp": (1.0, 2.0)}),
            Trial(1, False, "it is 2.5 mm out", stages={"grasp": (3.0, 4.0), "place": (5.0, 1.0)}),
            Trial(2, False, "it is -11 mm out"),
            Trial(3, False, "not seated", "joint3 is blocked (mine.py, line 7)", stage="grasp"),
            Trial(4, True, "seated"),
        ]
    )
    assert [(cause.stage, cause.seeds) for cause in summary.failures] == [
        (None, (1, 2)),
        ("grasp", (0,)),
        ("grasp", (3,)),
    ]
    assert [(each.name, each.trials, each.robot_seconds) for each in summary.stages] == [
        ("grasp", 2, 2),
        ("place", 1, 5),
    ]


def test_two_runs_are_compared_on_the_scenes_that_both_have():
    ours = [Trial(seed, seed < 9, "") for seed in range(12)]
    other = SimpleNamespace(folder="other", trials=[Trial(seed, seed in (0, 9), "") for seed in range(11)])
    comparison = compare(ours, other)
    assert (comparison.both, comparison.only_other, comparison.neither) == ((0,), (9,), (10,))
    assert comparison.only_this == tuple(range(1, 9))
    assert comparison.p == pytest.approx(2 * (1 + 9) / 2**9)

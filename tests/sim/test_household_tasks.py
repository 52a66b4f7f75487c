"""The reference controllers of pick-anything, clear-table and shelf, through `pyrua eval`."""

import json
import re
import shutil

import pytest
from rates import assert_rate_holds

UNGRIPPABLE = ("plate", "master_chef_can", "tuna_fish_can")  # flat, or wider than the hand


def evaluate(cli, robot, task, seeds, *options):
    done = cli("eval", "--robot", robot, "--task", task, "--seeds", seeds, *options, "--json", timeout=7200)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize(("robot", "task", "seed"), [("x5", "pick-anything", 3), ("xarm6", "shelf", 5)])
def test_one_scene(cli, robot, task, seed):
    report = evaluate(cli, robot, task, str(seed))
    assert report["successes"] == 1, report


def test_a_scanned_bowl_goes_in_the_bin(cli, reference_data, tmp_path):
    shutil.copytree(reference_data / "objects/bowl", tmp_path / "bowl")
    (result,) = evaluate(cli, "franka", "pick-anything", "0", "--objects", tmp_path)["results"]
    assert result["success"] and "bowl" in result["reason"], result


def assert_meets(successes, count, published, target):
    assert_rate_holds(successes, count, published)
    assert successes >= target * count


@pytest.mark.acceptance
@pytest.mark.parametrize(
    ("robot", "published", "target"), [("xarm6", (162, 165), 0.9), ("franka", (162, 165), 0.85)]
)
def test_scans(cli, reference_data, robot, published, target):
    report = evaluate(cli, robot, "pick-anything", "2016-2195", "--objects", reference_data / "objects")
    awkward = [r for r in report["results"] if any(f"the {name} " in r["reason"] for name in UNGRIPPABLE)]
    counted = [result for result in report["results"] if result not in awkward]
    assert len(counted) == 5 * 33
    assert_meets(sum(result["success"] for result in counted), len(counted), published, target)
    reasons = [
        ["and the hand opens to" in line for line in (result["error"] or "", *result["output"])]
        for result in awkward
        if not result["success"]
    ]
    assert all(map(any, reasons)), awkward
    if robot == "franka" and not all(map(all, reasons)):
        pytest.xfail("once the object is refused, the controller also reaches for patterns of the table")
    assert all(map(all, reasons)), awkward


@pytest.mark.acceptance
@pytest.mark.parametrize(("robot", "published"), [("xarm6", 20), ("franka", 20), ("x5", 20), ("r1pro", 20)])
def test_our_own_shapes(cli, robot, published):
    assert_meets(evaluate(cli, robot, "pick-anything", "3000-3019")["successes"], 20, (published, 20), 0.9)


@pytest.mark.acceptance
def test_the_table_is_cleared(cli):
    results = evaluate(cli, "xarm6", "clear-table", "3000-3009")["results"]
    counts = [re.search(r"(\d) of (\d) objects", result["reason"]) for result in results]
    assert_meets(
        sum(int(count[1]) for count in counts), sum(int(count[2]) for count in counts), (64, 64), 0.9
    )


@pytest.mark.acceptance
def test_the_shelf(cli):
    assert_meets(evaluate(cli, "xarm6", "shelf", "3000-3029")["successes"], 30, (29, 30), 0.8)

"""The reference controllers of pick-anything, clear-table and shelf, through `pyrua eval`."""

import json
import re
import shutil

import pytest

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


@pytest.mark.acceptance
@pytest.mark.parametrize(("robot", "least"), [("xarm6", 0.9), ("franka", 0.85)])
def test_scans(cli, reference_data, robot, least):
    report = evaluate(cli, robot, "pick-anything", "1008-1187", "--objects", reference_data / "objects")
    counted = [r for r in report["results"] if not any(f"the {name} " in r["reason"] for name in UNGRIPPABLE)]
    assert len(counted) == 5 * 33
    assert sum(result["success"] for result in counted) >= least * len(counted)


@pytest.mark.acceptance
@pytest.mark.parametrize("robot", ["xarm6", "franka", "x5", "r1pro"])
def test_our_own_shapes(cli, robot):
    assert evaluate(cli, robot, "pick-anything", "1000-1049")["successes"] >= 45


@pytest.mark.acceptance
def test_the_table_is_cleared(cli):
    results = evaluate(cli, "xarm6", "clear-table", "1000-1019")["results"]
    counts = [re.search(r"(\d) of (\d) objects", result["reason"]) for result in results]
    assert sum(int(count[1]) for count in counts) >= 0.9 * sum(int(count[2]) for count in counts)


@pytest.mark.acceptance
def test_the_shelf(cli):
    assert evaluate(cli, "xarm6", "shelf", "1000-1029")["successes"] >= 24

"""A LIBERO suite through `pyrua eval`: the table, resuming, jobs, Ray and the report."""

import json
from pathlib import Path

import pytest
from isolated import isolated

# It disturbs whatever is ahead, so that episodes differ and contacts must agree too.
SWEEP = """
robo.gripper(0.0)
x, y, _ = robo.cell.work_area.center
robo.move_pose((x, y, robo.cell.table_z + 0.06))
robo.adjust_eef((0, -0.1, 0))
"""


def endings(summary):
    """Each episode's record, and where the robot and every object ended."""
    for result in summary["results"]:
        lines = Path(result["run_dir"], "episodes.jsonl").read_text().splitlines()
        (ending,) = (each for each in map(json.loads, lines) if each["number"] == result["episode"])
        record = [result[key] for key in ("task", "seed", "success", "error", "steps", "instruction")]
        yield record, ending["positions"], ending["items"]


@isolated
@pytest.mark.parametrize(
    ("task", "tasks"),
    [("libero_object/0", 1), pytest.param("libero_object", 10, marks=pytest.mark.acceptance)],
)
def test_one_job_two_jobs_and_ray_agree(task, tasks, needs, answer, controller, cluster, tmp_path):
    needs("libero")
    command = "eval", "--robot", "franka", "--variant", "panda", "--backend", "libero", "--task", task
    command += "--controller", controller(tmp_path / "sweep.py", SWEEP), "--option", "size=128"
    out = tmp_path / "out"
    first = answer(*command, "--seeds", 0, "--out", out)
    one = answer(*command, "--seeds", "0-1", "--out", out)
    assert one["results"][::2] == first["results"] and one["episodes"] == 2 * tasks
    assert [row["episodes"] for row in one["tasks"][:tasks]] == [2] * tasks
    assert all(each["steps"] > 20 and each["judge"] == "simulator" for each in one["results"])
    assert list(endings(answer(*command, "--seeds", "0-1", "--jobs", 2))) == list(endings(one))
    address, _ = cluster()
    assert list(endings(answer(*command, "--seeds", "0-1", "--ray", address))) == list(endings(one))
    page = Path(answer("report", out, "--film", 1)["path"]).read_text()
    assert "<video" in page and "Within 280 steps" in page

"""What `replay` says when the judge or the simulator is not the run's."""

import json
from pathlib import Path

import pytest

SCENE = """format = 1
[[object]]
name = "cube"
box = [0.04, 0.04, 0.04]
position = [0.4, 0]
[[camera]]
name = "top"
position = [0.7, 0, 0.25]
look_at = [0.4, 0, 0.04]
[[goal]]
object = "cube"
region = {center = [0.4, 0], size = [0.1, 0.1]}
"""


@pytest.fixture
def run(start, tmp_path):
    (tmp_path / "scene.toml").write_text(SCENE)
    w = start("xarm6", scene=str(tmp_path / "scene.toml"), engine="pybullet")
    seen = w.robo.pixel_to_position("top", (320, 240), w.robo.observe().sequence)
    assert seen.position[2] == pytest.approx(0.04, abs=0.002)
    w.robo.adjust_eef((0.02, 0, 0))
    w.robo.finish()
    return Path(w.state["run_dir"])


def test_another_verdict_is_a_difference(run, answer, tmp_path):
    assert answer("replay", run)["matches"]
    (tmp_path / "scene.toml").write_text(SCENE.replace("center = [0.4, 0]", "center = [0.6, 0]"))
    (episode,) = answer("replay", run, status=1)["episodes"]
    assert (episode["first_success"], episode["success"], episode["object_error"]) == (True, False, 0)


def test_another_simulator_is_blamed_only_when_the_episode_differs(run, answer, cli, tmp_path):
    header = json.loads((run / "run.json").read_text())
    assert "pybullet 3." in header["simulator"]
    (run / "run.json").write_text(json.dumps(header | {"simulator": "pyrua simulator 2, pybullet 1.0"}))
    assert answer("replay", run)["matches"]
    (tmp_path / "scene.toml").write_text(SCENE.replace("position = [0.4, 0]", "position = [0.41, 0]"))
    refused = cli("replay", run)
    assert refused.returncode == 1
    assert "cannot reproduce" in refused.stderr and "pybullet 1.0, and this is" in refused.stderr

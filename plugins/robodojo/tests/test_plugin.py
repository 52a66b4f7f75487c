"""The body in RoboDojo's frame, its gripper, its policy folder, and `pyrua play`."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml

from pyrua import get_adapter
from pyrua.agents.scripted import Call, Say, scripted_model
from pyrua.bridge.clients import XPolicyLabClient
from pyrua.bridge.folder import read_deploy
from pyrua.bridge.pictures import benchmark_pose
from pyrua.bridge.policy import deploy
from pyrua.motion.kinematics import Kinematics
from pyrua_robodojo.keys import ROBODOJO


def test_home_and_cameras_are_where_robodojo_has_them():
    adapter = get_adapter("robodojo")
    kinematics, home = Kinematics(adapter.body), np.array(adapter.body.home)
    flanges = kinematics.link_poses(home)[[kinematics.links["left_link6"], kinematics.links["right_link6"]]]
    assert flanges[:, :3, 3] == pytest.approx(
        np.array([(-0.2995, -0.3523, 0.9215), (0.3005, -0.3523, 0.9215)]), abs=1.5e-3
    )
    head, left, _ = (benchmark_pose(camera, kinematics, home) for camera in adapter.cameras)
    assert -head[:3, 2] == pytest.approx((0, 0.5, -0.866), abs=1e-3) and head[0, 0] == pytest.approx(1)
    in_flange = np.linalg.inv(flanges[0]) @ left
    assert (
        pytest.approx(np.array([(0, -1, 0), (0.5, 0, 0.866), (-0.866, 0, 0.5)]), abs=1e-3)
        == in_flange[:3, :3].T
    )
    assert not any(camera.depth for camera in adapter.cameras)
    assert all(camera.depth for camera in get_adapter("robodojo", "rgbd").cameras)


@pytest.mark.parametrize(
    ("opening", "sent", "reported", "width"),
    [(0.088, 1, 1, 0.088), (0.044, 0.5926, 0.5926, 0.044), (0, 0, 0, 0), (0, 0, 0.3556, 0.04)],
    ids=["open", "half", "empty", "holding 40 mm"],
)
def test_the_gripper_reads_as_its_true_width(ideal, opening, sent, reported, width):
    adapter = get_adapter("robodojo")
    keys = ROBODOJO.translator(adapter.body, adapter.cameras)
    assert keys.action((0.0,) * 6 + (opening,) + (0.0,) * 7)["left_ee_joint_state"] == pytest.approx(
        [sent], abs=1e-4
    )
    positions, _ = keys.state({"state": ideal().states[0] | {"left_ee_joint_state": [reported]}})
    assert positions[6] == pytest.approx(width, abs=1e-4)


def test_camera_matrices_and_depth_are_used_when_they_come(ideal):
    adapter, observation, pose = get_adapter("robodojo", "rgbd"), ideal().get_obs(), np.eye(4)
    pose[:3, 3] = 0.1, 0.2, 1.5
    observation["vision"]["cam_head"] |= {
        "intrinsic_matrix": np.array([[20, 0, 16], [0, 21, 12], [0, 0, 1.0]]),
        "extrinsic_matrix": pose,
        "approximate_depth": np.full((24, 32), 750, np.uint16),
    }
    keys = ROBODOJO.translator(adapter.body, adapter.cameras)
    head, left, _ = keys.cameras(observation, adapter.body.home)
    assert (head.focal, head.center, head.depth, left.depth) == ((20, 21), (15.5, 11.5), True, False)
    assert (head.pose.position, head.pose.quat_xyzw) == ((0.1, 0.2, 1.5), (1, 0, 0, 0))
    assert keys.pictures(observation)["head"].depth[0, 0] == 0.75


@pytest.fixture
def checkout(tmp_path):
    """What install-policy and play look for in RoboDojo's checkout, whose path needs quoting."""
    root = tmp_path / "Robo Dojo's $HOME"
    for path in (
        "XPolicyLab/setup_policy_server.py",
        "task/RoboDojo/tasks/stack_bowls.py",
        "scripts/robodojo.sh",
    ):
        (root / path).parent.mkdir(parents=True)
        (root / path).touch()
    return root


def test_the_policy_folder_serves_its_controller(cli, checkout, ideal):
    (file := checkout / 'turn: "it" #1.py').write_text(
        'def run(robo):\n    robo.move_joints({"left_joint1": 0.5})\n'
    )
    done = cli("robodojo", "install-policy", checkout / "XPolicyLab", "--controller", file, "--json")
    folder = checkout / "XPolicyLab/policy/pyrua_policy"
    assert json.loads(done.stdout) == {"path": str(folder)}
    scripts = ["eval.sh", "install.sh", "setup_eval_env_client.sh", "setup_eval_policy_server.sh"]
    assert sorted(path.name for path in folder.iterdir()) == sorted(
        [*scripts, "README.md", "__init__.py", "deploy.py", "deploy.yml", "model.py"]
    )
    assert all(subprocess.run(["bash", "-n", folder / script]).returncode == 0 for script in scripts)
    settings = yaml.safe_load((folder / "deploy.yml").read_text())
    assert (settings["policy_name"], settings["protocol"], settings["eval_batch"]) == (
        "pyrua_policy",
        "ws",
        False,
    )

    words = ["RoboDojo", "task", "label", "arx_x5", "joint", "0", "0", "env", "0"]
    with subprocess.Popen(["bash", folder / scripts[-1], *words], stdout=-1, stderr=-1, text=True) as server:
        try:
            with XPolicyLabClient(server.stderr.readline().split()[-1]) as client:
                runpy.run_path(folder / "deploy.py")["eval_one_episode"](
                    TASK_ENV=ideal(goal=0.4), model_client=client
                )
        finally:
            server.terminate()
        assert "1 successes" in server.communicate(timeout=120)[0]

    again = cli("robodojo", "install-policy", checkout / "XPolicyLab", "--hold")
    assert again.returncode == 1 and "left as it is" in again.stderr


def test_model_py_answers_xpolicylabs_own_server(cli, tmp_path, ideal):
    cli("robodojo", "install-policy", tmp_path / "mine", "--hold")
    model = runpy.run_path(str(tmp_path / "mine/model.py"))["Model"](
        yaml.safe_load((tmp_path / "mine/deploy.yml").read_text())
    )

    class Direct:
        def call(self, func_name, obs=None):
            return getattr(model, func_name.replace("trial_end", "on_trial_end"))(*filter(None, [obs]))

    deploy.eval_one_episode(environment := ideal(limit=5), Direct())
    assert environment.taken == [[0] * 5]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("pyrua: {format: 1}", "names no policy"),
        ("pyrua: {format: 1, controler: x.py}", "try controller"),
        ("pyrua: {format: 1, hold: maybe}", "hold"),
        ("pyrua: {format: 2, hold: true}", "format: 1"),
        ("pyrua: [", "line 1"),
    ],
)
def test_a_bad_deploy_yml_is_refused_with_its_cause(tmp_path, monkeypatch, text, words):
    monkeypatch.delenv("EVAL_ENV_TYPE", raising=False)
    (file := tmp_path / "deploy.yml").write_text(text)
    with pytest.raises(ValueError, match=words):
        read_deploy(file)


def test_a_deploy_yml_from_windows_is_read(tmp_path):
    (file := tmp_path / "deploy.yml").write_bytes(b"\xef\xbb\xbfpyrua:\r\n  format: 1\r\n  hold: true\r\n")
    assert read_deploy(file).hold


CLIENT = """
import runpy, sys
from pyrua.bridge.clients import XPolicyLabClient

root, conftest, command, *words = sys.argv[1:]
given = dict(zip(words[::2], words[1::2]))
assert (command, given["--task"], given["--seed"], given["--eval-num"]) == ("client", "stack_bowls", "2", "1")
deploy = runpy.run_path(f"{root}/XPolicyLab/policy/{given['--policy-name']}/deploy.py")
with XPolicyLabClient(f"ws://{given['--policy-host']}:{given['--policy-port']}") as client:
    deploy["eval_one_episode"](runpy.run_path(conftest)["Ideal"](goal=0.2), client)
"""


def test_play_starts_robodojos_client(cli, checkout):
    (checkout / "scripts/client.py").write_text(CLIENT)
    conftest = str(Path(__file__).with_name("conftest.py"))
    script = 'exec "$PYTHON" "$(dirname "$0")/client.py" "$ROBODOJO_SOURCE_ROOT" "$CONFTEST" "$@"'
    (checkout / "scripts/robodojo.sh").write_text(script)
    environment = os.environ | {
        "ROBODOJO_SOURCE_ROOT": str(checkout),
        "PYTHON": sys.executable,
        "CONFTEST": conftest,
    }
    with scripted_model(
        [Call("python", {"code": 'robo.move_joints({"left_joint1": 0.3})'}), Say("Done.")]
    ) as model:
        agent = "--agent", "openai", "--model", "scripted", "--base-url", model.url
        done = cli(
            "play",
            "--robot",
            "robodojo",
            "--task",
            "stack_bowls",
            "--seed",
            2,
            *agent,
            "--json",
            env=environment,
            cwd=checkout,
        )
    assert json.loads(done.stdout).get("success") is True, done.stderr

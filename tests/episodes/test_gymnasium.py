"""`make_env`, as Gymnasium's own checks and wrappers use it."""

from contextlib import closing
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import pyrua
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.lines import line


@pytest.fixture(scope="module")
def env():
    with closing(pyrua.make_env("xarm6", "brick-in-tray", cameras=[], sensors="ideal", max_seconds=2)) as env:
        yield env


@pytest.mark.filterwarnings("ignore:.*WARN")
@pytest.mark.parametrize("robot", ["xarm6", "franka", "x5", "r1pro"])
def test_gymnasium_accepts_every_robot(robot):
    adapter = pyrua.get_adapter(robot)
    with closing(pyrua.make_env(robot, "brick-in-tray", width=32, render_mode="rgb_array")) as env:
        check_env(env)
        assert set(env.observation_space) == {"joints", *(camera.name for camera in adapter.cameras)}
        assert env.channels == adapter.body.space.names


def test_a_far_target_is_approached_within_the_speed_limit_until_time_is_up(env):
    action = env.reset(seed=1)[0]["joints"]
    action[0] += 0.5
    steps = [env.step(action) for _ in range(20)]
    turned = [seen["joints"][0] for seen, *_ in steps]
    assert np.diff(turned).max() <= 0.1 * pyrua.get_adapter("xarm6").cell.joint_speed
    assert turned[0] < action[0] - 0.4 and turned[-1] == pytest.approx(action[0], abs=0.005)
    assert [step[1:4] for step in steps] == [(0.0, False, False)] * 19 + [(0.0, False, True)]


@pytest.mark.parametrize("fps", [10, 50])
def test_a_moving_target_is_followed_closely_also_after_wild_actions(fps):
    with closing(pyrua.make_env("xarm6", "brick-in-tray", cameras=[], fps=fps)) as env:
        action = env.reset(seed=1)[0]["joints"]
        for sign in [1, -1] * 10:
            env.step(action + sign * np.eye(7)[5])
        for _ in range(fps):
            env.step(action)
        for _ in range(fps):
            action[5] += 1.0 / fps
            seen = env.step(action)[0]
        assert 0 < action[5] - seen["joints"][5] < 0.2


@pytest.mark.parametrize("value, reason", [(9.0, "joint2"), (np.nan, "finite"), (1.5, "table|tool")])
def test_a_refused_action_holds_the_robot_and_says_why(env, value, reason):
    action = env.reset(seed=1)[0]["joints"]
    action[0] += 0.5
    before, *_, info = [env.step(action) for _ in range(3)][-1]
    assert not info["refused"]
    action[1] = value
    after, *_, info = [env.step(action) for _ in range(5)][-1]
    assert any(word in info["refused"] for word in reason.split("|"))
    assert after["joints"] == pytest.approx(before["joints"], abs=0.02)


def test_what_the_hand_holds_is_kept_from_the_arm(tmp_path):
    """The rod stands between the open fingers, and is then drawn toward the base."""
    body = pyrua.get_adapter("xarm6").body
    kinematics = Kinematics(body)
    pose = kinematics.tool_pose(body.home, body.arm())
    x, y, z = pose[:3, 3]
    (scene := tmp_path / "scene.toml").write_text(
        f'format = 1\nobject = [{{name = "rod", box = [0.03, 0.03, {z + 0.01}], position = [{x}, {y}], '
        "yaw = 0, mass = 0.05}]\ngoal = [{object = 'rod', region = {center = [0, 1], size = [0.1, 0.1]}}]"
    )
    pose[0, 3] = 0.25
    near = line(kinematics, body.arm(), pose, body.home)[0][-1]
    with closing(pyrua.make_env("xarm6", scene=scene, cameras=[])) as env:
        env.reset(seed=0)
        assert not env.step(near)[-1]["refused"]
        env.reset(seed=0)
        for _ in range(20):
            env.step([*body.home[:6], 0])
        assert "what the hand holds would hit" in env.step([*near[:6], 0])[-1]["refused"]


def test_a_base_drives_at_the_velocity_that_it_is_given():
    with closing(pyrua.make_env("r1pro", "brick-in-tray", cameras=[], sensors="ideal")) as env:
        body = pyrua.get_adapter("r1pro").body
        forward = body.space.indices(body.base.channels)[0]
        joints = env.reset(seed=0)[0]["joints"]
        action = np.where([each.kind == "position" for each in body.space.channels], joints, 0)
        action[forward] = -0.2
        places = [env.step(action)[0]["joints"][forward] for _ in range(20)]
        assert (places[-1] - places[-11]) == pytest.approx(-0.2, rel=0.1)
        action[forward] = 0
        places = [env.step(action)[0]["joints"][forward] for _ in range(10)]
        assert places[-1] == pytest.approx(places[-3], abs=0.002)


@pytest.mark.parametrize("kind", ["SyncVectorEnv", "AsyncVectorEnv"])
def test_vector_environments_keep_their_scenes_apart(kind):
    make = partial(pyrua.make_env, "xarm6", "brick-in-tray", cameras=["wrist"], width=32)
    options = {"context": "spawn"} if kind == "AsyncVectorEnv" else {}
    with closing(getattr(gymnasium.vector, kind)([make] * 2, **options)) as envs, closing(make()) as alone:
        seen, info = envs.reset(seed=3)
        assert info["seed"].tolist() == [3, 4]
        assert np.array_equal(seen["wrist"][1], alone.reset(seed=4)[0]["wrist"])
        assert not np.array_equal(*seen["wrist"])
        seen["joints"][1, 0] = 99
        assert [bool(each) for each in envs.step(seen["joints"])[-1]["refused"]] == [False, True]


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"fps": 30}, "use 1, 2, 5, 10, 25, 50"),
        ({"cameras": ["nose"]}, "wrist"),
        ({"force": 1e4}, "from 0 to the cell's"),
        ({"seed": 1}, "no argument"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pyrua.make_env("xarm6", "brick-in-tray", **arguments)


def test_depth_is_observed_on_request():
    with closing(pyrua.make_env("xarm6", "brick-in-tray", cameras=["left"], width=64, depth=True)) as env:
        seen = env.reset(seed=1)[0]
        assert seen in env.observation_space and seen["left_depth"].shape == (48, 64)
        assert 0.3 < np.median(seen["left_depth"]) < 2
    with pytest.raises(ValueError, match="none of the cameras observed has it"):
        pyrua.make_env("xarm6", "brick-in-tray", sensors="rgb", depth=True)


def test_environments_in_one_process_each_set_their_renderer_up_once(monkeypatch):
    make = partial(pyrua.make_env, "xarm6", "brick-in-tray", cameras=["left"], width=32)
    with closing(gymnasium.vector.SyncVectorEnv([make] * 3)) as envs:
        seen = envs.reset(seed=1)[0]
        monkeypatch.delattr("pyrua.sim.cameras.Renderer")
        after = envs.step(seen["joints"])[0]
    differences = np.abs(after["left"][:, None].astype(int) - seen["left"]).mean(axis=(2, 3, 4))
    assert differences.argmin(axis=1).tolist() == [0, 1, 2]

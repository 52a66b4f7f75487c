"""A server for RoboDojo's client, and a stand-in for that client's environment."""

import textwrap
from contextlib import ExitStack

import numpy as np
import pytest

from pyrua.bridge.host import Host
from pyrua.episodes.policy import Policy
from pyrua_robodojo.keys import ROBODOJO


class Ideal:
    """RoboDojo's `TASK_ENV` with arms that go exactly where they are told, and small pictures.

    Like RoboDojo's, its `success` starts as true, and its pictures lag by one observation. A picture is
    filled with the number of its step. An environment is solved when its left_joint1 passes `goal`.
    """

    def __init__(self, limit=100, count=1, goal=np.inf):
        self.step_lim, self.goal, self.take_action_cnt = limit, goal, [0] * count
        self.success, self.end_flag = [True] * count, [False] * count
        home = {key: np.zeros(6, np.float32) for key in ROBODOJO.joints}
        self.states = [home | {key: [1.0] for key in ROBODOJO.grippers}] * count
        self.taken, self._rendered = [[] for _ in range(count)], [255] * count

    def get_obs_batch(self, indices):
        observations = []
        for index in indices:
            color = np.full((24, 32, 3), self._rendered[index], np.uint8)
            self._rendered[index] = self.take_action_cnt[index] % 255
            vision = {key: {"color": color} for key in ROBODOJO.cameras}
            observations.append(
                {
                    "instruction": f"Task {index}.",
                    "env_idx": index,
                    "state": self.states[index],
                    "vision": vision,
                }
            )
        return observations

    def get_obs(self):
        return self.get_obs_batch([0])[0]

    def take_action_batch(self, actions, indices):
        for action, index in zip(actions, indices, strict=True):
            assert {key: len(value) for key, value in action.items()} == {
                key: len(value) for key, value in self.states[index].items()
            }
            self.states[index] = action
            self.taken[index].append(float(action["left_arm_joint_state"][0]))
            self.take_action_cnt[index] += 1
        self.is_episode_end()

    def take_action(self, action):
        self.take_action_batch([action], [0])

    def is_episode_end(self):
        for index in self.get_running_env_idx_list():
            solved = self.states[index]["left_arm_joint_state"][0] > self.goal
            if solved or not self.success[index] or self.take_action_cnt[index] >= self.step_lim:
                self.success[index], self.end_flag[index] = bool(solved), True
        return all(self.end_flag)

    def get_running_env_idx_list(self):
        return [index for index, ended in enumerate(self.end_flag) if not ended]


@pytest.fixture
def ideal():
    return Ideal


@pytest.fixture
def serve(tmp_path):
    """Starts a server whose policy is that body of `run(robo)`, or holds. `host.lines` is what it printed."""
    with ExitStack() as cleanup:

        def start(body=None, policy=None, variant=None):
            if body:
                (file := tmp_path / "controller.py").write_text(
                    "def run(robo):\n" + textwrap.indent(textwrap.dedent(body), "    ")
                )
                policy = Policy(controller=file)
            lines = []
            host = Host(ROBODOJO, variant, policy or Policy(hold=True), lines.append)
            host.lines, host.url = lines, cleanup.enter_context(host.serving())
            return host

        yield start

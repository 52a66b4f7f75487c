"""Episodes through deploy.py, the server, an evaluator and a controller."""

import json
import re
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from rates import assert_report_holds

from pyrua import EpisodeFinished, get_adapter
from pyrua.agents.job import Agent
from pyrua.agents.scripted import Call, Say, scripted_model
from pyrua.bridge import hosted, model
from pyrua.bridge.clients import Dropped, XPolicyLabClient
from pyrua.bridge.policy import deploy
from pyrua.capabilities import Brief
from pyrua.episodes.policy import Policy
from pyrua_robodojo.keys import ROBODOJO

TURN = 'robo.move_joints({"left_joint1": 0.6})'


def play(host, environment, client=None):
    with client or XPolicyLabClient(host.url) as client:
        deploy.eval_one_episode(environment, client)
    return host.results.get(timeout=120)


def stock_loop(environment, client):
    """As XPolicyLab's demo policy: it knows no "wait", and sends no step count."""
    client.call("reset")
    while not environment.is_episode_end():
        client.call("update_obs", environment.get_obs())
        for action in client.call("get_action"):
            environment.take_action(action)
    client.call("reset")


class Lossy(XPolicyLabClient):
    """Loses its link at every fifth request, before the server has it and after it has answered, in turn."""

    requests = losses = 0

    def _send(self, kind, payload, name):
        self.requests += kind != "hello"
        if kind == "hello" or self.requests % 5:
            return super()._send(kind, payload, name)
        self.losses += 1
        if self.losses % 2:
            super()._send(kind, payload, name)
        self.socket.close_socket()
        raise Dropped("lost")


@pytest.mark.parametrize("generation", [1, 2])
def test_a_link_dropped_in_mid_move_repeats_no_action(serve, ideal, generation):
    host, clean = serve(TURN), ideal()
    play(host, clean)
    assert clean.taken[0][-1] == pytest.approx(0.6) and len(clean.taken[0]) > 8

    lossy, client = ideal(), Lossy(host.url, generation=generation)
    assert play(host, lossy, client).steps == len(clean.taken[0])
    assert lossy.taken == clean.taken and client.losses > 2

    stock = ideal(limit=len(clean.taken[0]))
    with Lossy(host.url, generation=generation) as client:
        stock_loop(stock, client)
    assert stock.taken == clean.taken and client.losses > 2


def test_thinking_for_longer_than_the_clients_time_out_costs_no_step(serve, ideal, monkeypatch):
    monkeypatch.setattr(deploy, "WAIT_SECONDS", 0.2)
    host = serve(
        f"import time\n{TURN}\nseen = robo.status()\ntime.sleep(8)\nprint(seen == robo.status())\nrobo.home()"
    )
    environment = ideal()
    result = play(host, environment, XPolicyLabClient(host.url, seconds=6))
    assert host.lines == ["episode 1: True"] and result.error is None
    there, back = np.split(np.array(environment.taken[0]), 2)
    assert back == pytest.approx(0.6 - there, abs=1e-5)


def test_a_client_that_knows_no_wait_is_held_still_while_the_policy_thinks(serve, ideal, monkeypatch):
    monkeypatch.setattr(model, "HOLD_SECONDS", 0.3)
    host, environment = serve(f"import time\ntime.sleep(1)\n{TURN}"), ideal(limit=1000, goal=0.599)
    with XPolicyLabClient(host.url) as client:
        stock_loop(environment, client)
    assert environment.success == [True] and environment.taken[0][:2] == [0, 0]
    assert (np.diff(environment.taken[0]) >= 0).all()


def test_a_spent_budget_raises_episode_finished_after_the_last_step(serve, ideal):
    host = serve("""
        from pyrua import EpisodeFinished
        robo.move_joints({"left_joint1": 0.05})
        episode = robo.status().episode
        print(episode.steps + episode.steps_left)
        for _ in range(2):
            try:
                robo.move_joints({"left_joint1": 1.5})
            except EpisodeFinished as end:
                print(end)
    """)
    result = play(host, environment := ideal(limit=15))
    assert (result.steps, result.success, len(environment.taken[0])) == (15, False, 15)
    assert host.lines == [
        "episode 1: 15",
        *["episode 1: the episode is over: its budget of 15 steps is spent"] * 2,
    ]


@pytest.mark.parametrize("body", ["pass", "raise RuntimeError('a bug')"])
def test_returning_early_is_never_a_success(serve, ideal, body):
    result = play(serve(body), environment := ideal())
    assert (environment.success, environment.end_flag, result.success, result.steps) == (
        [False],
        [True],
        False,
        0,
    )
    assert (result.error is None) == (body == "pass")


def test_the_benchmarks_verdict_reaches_the_run_folder(serve, ideal):
    result = play(serve(TURN), ideal(goal=0.3))
    assert (result.success, result.error) == (True, None)
    assert json.loads(Path(result.run_dir, "episodes.jsonl").read_text())["verdict"]["success"] is True


def test_each_episode_has_a_fresh_workspace_and_pictures_of_its_present_step(serve, ideal):
    host = serve(f"""
        import json, os, cv2
        {TURN}
        shade = cv2.imread(robo.observe(["head"]).images[0])[0, 0, 0]
        absent = [name for name in ("done", "request_operator") if hasattr(robo, name)]
        print(json.dumps([os.listdir("skills"), os.listdir("notes"), open("TASK.md").read(), absent]))
        print(shade == robo.status().episode.steps)
        open("notes/lesson.md", "w").write("Remember this.")
    """)
    for number in 1, 2:
        host.lines.clear()
        result = play(host, ideal())
        found = json.dumps([["baseline"], ["README.md"], "# Task\n\nTask 0.\n", []])
        assert host.lines == [f"episode {number}: {line}" for line in (found, True)], result
        with tarfile.open(Path(result.run_dir, "workspace.tar.gz")) as archive:
            assert "workspace/notes/lesson.md" in archive.getnames()


@pytest.mark.parametrize("generation", [1, 2])
def test_a_batch_has_a_policy_for_each_environment(serve, ideal, generation):
    host = serve('robo.move_joints({"left_joint1": 0.1 if "0" in robo.instruction else 0.9})')
    with XPolicyLabClient(host.url, generation=generation) as client:
        deploy.eval_one_episode_batch(environment := ideal(count=2, goal=0.8), client)
    results = sorted((host.results.get(timeout=120) for _ in range(2)), key=lambda result: result.number)
    assert [result.error for result in results] == [None, None]
    assert environment.success == [result.success for result in results] == [False, True]
    assert [result.steps for result in results] == environment.take_action_cnt
    assert environment.taken[0][-1] == pytest.approx(0.1)


def test_a_move_waits_while_the_client_keeps_asking_and_ends_when_it_falls_silent(ideal, monkeypatch):
    """In a batch, the client asks again and again for as long as another environment's policy thinks."""
    monkeypatch.setattr(hosted, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(hosted, "PATIENCE", 0.05)
    now, adapter, observation = 0.0, get_adapter("robodojo"), ideal().get_obs()
    keys = ROBODOJO.translator(adapter.body, adapter.cameras)
    episode = hosted.HostedEpisode(keys, adapter.body, ROBODOJO.period, observation, Brief())
    with ThreadPoolExecutor(1) as pool:
        moving = pool.submit(episode.command, adapter.body.home)
        assert isinstance(episode.answer(60), dict)
        for _ in range(5):
            now += 0.04
            episode.offer(observation, 0)
            assert not episode.wait(0.06)
        now += 0.06
        with pytest.raises(EpisodeFinished, match="silent"):
            moving.result(60)


def test_an_agent_plays_an_episode(serve, ideal):
    with scripted_model([Call("python", {"code": TURN}), Say("Done.")]) as scripted:
        host = serve(policy=Policy(agent=Agent("openai", model="scripted", base_url=scripted.url)))
        result = play(host, ideal(goal=0.5))
        assert "Task 0." in str(scripted.requests[0])
    assert (result.success, result.error) == (True, None)


@pytest.mark.parametrize("face", ["cells", "mcp"])
def test_an_agent_is_told_the_steps_left_after_a_move(serve, ideal, face):
    move = Call("python", {"code": TURN})
    if face == "mcp":
        move = Call("move_joints", {"targets": {"left_joint1": 0.6}})
    with scripted_model([move, Say("Done.")]) as scripted:
        result = play(serve(policy=Policy(agent=Agent("openai", face, "scripted", scripted.url))), ideal())
        assert "Task 0." in str(scripted.requests[0])
        assert re.search(rf"steps_left\W+{100 - result.steps}\b", str(scripted.requests[1]))
    assert result.steps > 8 and result.error is None


def test_a_script_prints_the_steps_left(start):
    status, moved = start("robodojo", max_steps=90, sensors="ideal").script(
        "gripper", "--opening", 0.05, "--arm", "left"
    )
    assert status == 0 and 60 < moved["steps_left"] < 90


def test_the_reference_controller_stacks_blocks_over_the_wire(cli):
    done = cli("robodojo", "rehearse", "--seeds", "0", "--json")
    (result,) = json.loads(done.stdout)["results"]
    assert result["success"] and result["steps"] <= 550, done.stderr


@pytest.mark.acceptance
def test_the_published_rate_holds(cli):
    done = cli("robodojo", "rehearse", "--seeds", "3000-3029", "--json", timeout=7200)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert_report_holds(report, 27)
    assert report["successes"] >= 24

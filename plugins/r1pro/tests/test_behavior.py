"""The BEHAVIOR protocol: its layouts, its real client library, and episodes over our simulator."""

import json
import os
import random
import socket
import subprocess
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from isolated import isolated
from websockets import ConnectionClosed

from pyrua import EpisodeFinished, Refused, ToolError, get_adapter
from pyrua.bridge.clients import OpenpiClient
from pyrua.bridge.host import Host
from pyrua.bridge.scoring import scene_of
from pyrua.bridge.wire import as_openpi, pack, unpack
from pyrua.episodes.policy import Policy
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import to_matrix
from pyrua_r1pro import BEHAVIOR_START
from pyrua_r1pro.behavior import BEHAVIOR
from pyrua_r1pro.behavior_client import Simulation

HEAD = "robot_r1::robot_r1:zed_link:Camera:0::"
# Where each value of an action, after the base's three, is in the proprioception. A stock hand has two.
PLACES = {
    61: [*range(53, 57), *range(3, 10), [24, 25], *range(28, 35), [49, 50]],
    256: [*range(236, 240), *range(158, 165), [193, 194], *range(197, 204), [232, 233]],
    65: [*range(57, 61), *range(3, 11), 26, 27, *range(30, 38), 53, 54],
}


def variant(length):
    return None if length == 65 else "stock"


def translator(length):
    adapter = get_adapter("r1pro", variant(length))
    return BEHAVIOR.translator(adapter.body, adapter.cameras)


def at_home(length=61):
    proprio = np.zeros(length, np.float32)
    for place, value in zip(PLACES[length], get_adapter("r1pro", variant(length)).body.home[3:], strict=True):
        proprio[place] = value / np.size(place)
    return {
        "robot_r1::proprio": proprio,
        HEAD + "rgb": np.zeros((224, 224, 4), np.uint8),
        "task_id": np.zeros(1, int),
    }


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def holding():
    with Host(BEHAVIOR, "stock", Policy(hold=True)).serving() as url:
        yield url


@pytest.mark.parametrize("length", PLACES)
def test_each_layout_is_read_from_its_places(length):
    positions, _ = translator(length).state({"robot_r1::proprio": np.arange(length, dtype=np.float32)})
    assert list(positions[3:]) == [np.sum(place) for place in PLACES[length]]


def test_only_the_base_and_stock_grippers_are_scaled():
    values = np.linspace(0.1, 0.2, 23)
    values[[0, 1, 2, 14, 22]] = 0.75, -0.375, 0.5, 0.0, 0.1
    expected = values.copy()
    expected[[0, 1, 2, 14, 22]] = 1, -0.5, 0.5, -1, 1
    assert translator(61).action(tuple(values)) == pytest.approx(expected)
    forces = np.linspace(-20, 20, 27)
    assert translator(65).action(tuple(forces))[3:] == pytest.approx(forces[3:])


@pytest.mark.parametrize("measured", [(0.3, 0.0), (0.0, 0.3)], ids=["robot's frame", "world's frame"])
def test_odometry_does_not_depend_on_the_frame_of_the_bases_velocity(measured):
    keys, observation = translator(61), at_home()
    keys.state(observation)
    for command, velocity in [((0, 0, 1), (0, 0, np.pi / 2)), ((0.3, 0, 0), (*measured, 0))]:
        observation["robot_r1::proprio"][:3] = velocity
        for _ in range(30):
            keys.action((*command, *[0.0] * 20))
            positions, _ = keys.state(observation)
    assert positions[:3] == pytest.approx((0, 0.3, np.pi / 2), abs=1e-5)


def test_cameras_follow_the_first_observation():
    keys, observation = translator(61), at_home()
    positions, _ = keys.state(observation)
    (head,) = keys.cameras(observation, positions)
    assert (head.size, head.focal[0], head.depth) == ((224, 224), pytest.approx(95.2), False)

    # Turned 90 degrees about x, a camera that looks along -z looks along +y.
    observation["robot_r1::cam_rel_poses"] = np.array([0] * 14 + [0.1, 0, 1.5, 0.5**0.5, 0, 0, 0.5**0.5])
    observation[HEAD + "depth_linear"] = np.full((224, 224), np.inf, np.float32)
    (head,) = keys.cameras(observation, positions)
    kinematics = Kinematics(keys.body)
    pose = kinematics.link_poses(positions)[kinematics.links["zed_link"]] @ to_matrix(head.pose)
    assert pytest.approx(np.array([(0, 0, -1), (0, 1, 0), (0.1, 0, 1.5)])) == pose[:3, 1:].T
    assert head.depth and not keys.pictures(observation)["head"].depth.any()


def test_the_reply_mirrors_a_batch(holding):
    with OpenpiClient(holding, 60) as client:
        single = client.infer(at_home())["action"]
        client.reset()
        client.reset()
        batch = client.infer(
            {key: np.stack([each] * 3) for key, each in at_home().items()} | {"__action_chunk_size__": 4}
        )
    assert (single.shape, single.dtype, batch["action"].shape) == ((23,), np.float32, (3, 23))
    assert (batch["action"] == single).all() and not single[:3].any() and single[14] == 1


def test_the_other_robots_layout_is_refused_with_the_way_out(holding):
    with OpenpiClient(holding, 60) as client, pytest.raises(ToolError, match=r"27 values.*default variant"):
        client.infer(at_home(65))


def test_no_spoiled_frame_breaks_the_server(holding, caplog):
    rng, outcomes = random.Random(0), []
    junk = [
        None,
        3,
        "x",
        [1],
        {},
        np.zeros((0, 61)),
        np.zeros((99, 61)),
        np.full(61, np.nan),
        np.zeros(61, "U1"),
    ]
    junk += [
        np.zeros(21),
        np.zeros((2, 2, 2), np.uint8),
        {b"__ndarray__": True, b"dtype": "|O", b"data": b"x"},
    ]
    for _ in range(150):
        observation = at_home() | {HEAD + "rgb": np.zeros((2, 2, 4), np.uint8)}
        observation[rng.choice([*observation, "robot_r1::cam_rel_poses", HEAD + "depth_linear"])] = (
            rng.choice(junk)
        )
        data = bytearray(pack(observation, as_openpi))
        data[rng.randrange(len(data))] ^= rng.choice([0, rng.randrange(256)])
        with OpenpiClient(holding, 60) as client:
            client.reset()
            client.socket.send(bytes(data))
            reply = client.socket.recv(60)
            outcomes.append(isinstance(reply, str) or unpack(reply)["action"].shape)
            if isinstance(reply, str):
                with pytest.raises(ConnectionClosed, match="1011"):
                    client.socket.recv(60)
    assert set(outcomes) == {True, (23,)} and not caplog.records


REAL_CLIENT = """
import json, sys
import numpy as np
from openpi_client.websocket_client_policy import WebsocketClientPolicy

client = WebsocketClientPolicy("127.0.0.1", int(sys.argv[1]))
client._ws.send(bytes.fromhex("81a57265736574c3"))  # its own reset() sends nothing
proprio, observation = np.array(json.loads(sys.argv[2]), np.float32), {"task_id": np.zeros(1, np.int64)}
for link, side in ("zed_link", 720), ("left_realsense_link", 480), ("right_realsense_link", 480):
    observation[f"robot_r1::robot_r1:{link}:Camera:0::rgb"] = np.zeros((side, side, 4), np.uint8)
    observation[f"robot_r1::robot_r1:{link}:Camera:0::depth_linear"] = np.ones((side, side), np.float32)
for _ in range(40):
    action = client.infer({"robot_r1::proprio": proprio, **observation})["action"]
    assert isinstance(action, np.ndarray) and action.shape == (23,)
    proprio[53:57] = action[3:7]
client._ws.send(bytes.fromhex("81a57265736574c3"))
client._ws.close()
print(json.dumps(action.tolist()))
"""


@isolated
def test_the_real_openpi_client_is_driven_by_a_controller(tmp_path):
    python = os.environ.get("PYRUA_TEST_CLIENTS_PYTHON") or pytest.skip(
        "PYRUA_TEST_CLIENTS_PYTHON is not set"
    )
    (file := tmp_path / "turn.py").write_text('def run(robo):\n    robo.move_joints({"torso_joint4": 0.1})\n')
    host = Host(BEHAVIOR, "stock", Policy(controller=file))
    with host.serving() as url:
        with urllib.request.urlopen(url.replace("ws", "http", 1) + "/healthz") as health:
            assert (health.status, health.read()) == (200, b"OK\n")
        proprio = json.dumps(at_home()["robot_r1::proprio"].tolist())
        done = subprocess.run(
            [python, "-c", REAL_CLIENT, url.rpartition(":")[2], proprio], capture_output=True
        )
        assert done.returncode == 0, done.stderr
        assert host.results.get(timeout=120).error is None
    assert json.loads(done.stdout)[6] == pytest.approx(0.1)


def test_a_link_dropped_in_mid_move_repeats_no_action(tmp_path):
    (file := tmp_path / "turn.py").write_text('def run(robo):\n    robo.move_joints({"torso_joint4": 0.1})\n')
    host, runs = Host(BEHAVIOR, "stock", Policy(controller=file)), []
    with host.serving() as url:
        for drops in (), (3, 4, 9):
            observation, taken, client = at_home(), [], OpenpiClient(url, 120)
            for step in range(30):
                if step in drops:
                    client.infer(observation)  # the answer is lost
                    client.close()
                    client = OpenpiClient(url, 120)
                taken.append(client.infer(observation)["action"][6])
                observation["robot_r1::proprio"][56] = taken[-1]
            client.reset()
            client.close()
            runs.append((taken, host.results.get(timeout=120).steps))
    assert runs[0] == runs[1] and runs[0][0][-1] == pytest.approx(0.1)


@pytest.mark.parametrize(("length", "batched"), [(256, False), (65, True)])
def test_up_waits_for_the_client_and_then_drives_it(start, length, batched):
    port = free_port()
    workspace = start(
        "r1pro",
        variant(length),
        backend="behavior",
        options={"port": port, "instruction": "Back up."},
        live=False,
    )
    with pytest.raises(Refused, match=f"point it at ws://127.0.0.1:{port}"):
        workspace.robo.status()
    simulation = Simulation(scene_of("r1pro", variant(length), "brick-in-tray", 0, "ideal"), length, batched)

    def evaluate(client):
        reply = {"pyrua": "look"}
        while (reply := client.infer(simulation.observation(reply.get("pyrua") == "look"))).get(
            "pyrua"
        ) != "end":
            if "action" in reply:
                simulation.step(reply["action"])

    with ThreadPoolExecutor(1) as pool, OpenpiClient(f"ws://127.0.0.1:{port}", 300) as client:
        evaluating = pool.submit(evaluate, client)
        while workspace.operator("status")["awaiting"] and not evaluating.done():
            time.sleep(0.1)
        robo = workspace.robo
        assert robo.status().instruction == "Back up."
        brick = robo.locate(color="red").box
        assert robo.gripper(0.0, "left").width < 0.002
        joints = robo.control(set={"base_vx": -0.2, "base_yaw_rate": 0.1}, steps=20).joints
        robo.finish()
        evaluating.result(120)
        with pytest.raises(EpisodeFinished):
            robo.home()
    truth = next(state for name, state in simulation.simulator.world.states().items() if "brick" in name)
    assert brick.center == pytest.approx(truth.position, abs=0.005)
    odometry = [joints[name] for name in ("base_vx", "base_vy", "base_yaw_rate")]
    assert (
        odometry == pytest.approx(simulation.simulator.observe().positions[:3], abs=0.002)
        and odometry[0] < -0.1
    )
    simulation.close()


@pytest.mark.parametrize("name", ["stock", pytest.param("default", marks=pytest.mark.acceptance)])
def test_the_reference_controller_fetches_over_the_wire(cli, name):
    done = cli("behavior", "rehearse", "--variant", name, "--seeds", "0", "--json", timeout=1800)
    assert json.loads(done.stdout).get("successes") == 1, done.stderr


@pytest.mark.parametrize("length", [61, 65])
def test_the_gate_lets_the_robot_leave_behaviors_start_pose_and_return(tmp_path, length):
    body, observation = get_adapter("r1pro", variant(length)).body, at_home(length)
    start = {joint: 0.0 for arm in body.arms for joint in arm.joints} | BEHAVIOR_START
    places = [PLACES[length][index - 3] for index in body.space.indices(list(start))]
    (proprio := observation["robot_r1::proprio"])[places] = list(start.values())
    (file := tmp_path / "home.py").write_text(
        "def run(robo):\n"
        "    robo.control(set={'base_vx': 0.1}, steps=2)\n"
        "    print(robo.home().reached)\n"
        f"    print(robo.move_joints({start}).reached)\n"
    )
    host, visited = Host(BEHAVIOR, variant(length), Policy(controller=file), (lines := []).append), []
    with host.serving() as url, OpenpiClient(url, 300) as client:
        while (reply := client.infer(observation)).get("pyrua") != "end":
            if "action" in reply:
                proprio[places] = reply["action"][body.space.indices(list(start))]
                visited.append(reply["action"][3:7])
        client.reset()
        assert host.results.get(timeout=120).error is None
    assert lines == ["episode 1: True"] * 2
    assert np.abs(np.subtract(visited, body.home[3:7])).max(axis=1).min() < 1e-4
    assert visited[0] == pytest.approx(visited[-1], abs=1e-4)

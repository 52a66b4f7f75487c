"""XPolicyLab's protocol: recorded frames, an independent client, and frames that are wrong."""

import json
import os
import pickle
import random
import subprocess
import sys
import uuid

import cv2
import msgpack
import numpy as np
import pytest
from isolated import isolated
from websockets import InvalidStatus
from websockets.sync.client import connect

from pyrua import get_adapter
from pyrua.bridge.clients import XPolicyLabClient
from pyrua.bridge.pictures import picture
from pyrua.bridge.wire import as_xpolicylab, pack, unpack
from pyrua.episodes.policy import Policy
from pyrua.episodes.store import Trial
from pyrua_robodojo.keys import ROBODOJO

SIZES = {
    "left_arm_joint_state": 6,
    "left_ee_joint_state": 1,
    "right_arm_joint_state": 6,
    "right_ee_joint_state": 1,
}
ECHOED = ("message_type", "message_id", "evaluation_id", "action_case_id", "trial_id", "repeat_index", "step")


def frame(kind, payload=None, name=None, **fields):
    envelope = {"message_type": kind, "message_id": name or str(uuid.uuid4()), "evaluation_id": "run"}
    return pack(envelope | {"payload": {} if payload is None else payload} | fields, as_xpolicylab)


def ask(socket, data):
    socket.send(data)
    return unpack(socket.recv(120))


def outline(value):
    """A reply without its numbers, its texts and the length of its chunks."""
    if isinstance(value, dict):
        return {key: outline(each) for key, each in value.items()}
    if isinstance(value, list):
        return [outline(each) for each in (value[:1] if isinstance(value[0], dict) else value)]
    return (value.dtype.str, value.shape) if isinstance(value, np.ndarray) else type(value)


@pytest.mark.parametrize("generation", ["gen1-infer", "gen2-call"])
def test_recorded_frames_get_replies_like_the_stock_servers(serve, reference_data, generation):
    files = sorted((reference_data / "reference/wire/xpolicylab" / generation).glob("*.msgpack"))
    assert len(files) > 15
    with connect(serve().url, max_size=None) as socket:
        for file in files:
            if "c2s" in file.name:
                socket.send(file.read_bytes())
                continue
            ours, theirs = unpack(socket.recv(60)), unpack(file.read_bytes())
            assert {key: ours[key] for key in ECHOED} == {key: theirs[key] for key in ECHOED}, (
                file.name,
                ours,
            )
            assert ours["payload"].get("code") == theirs["payload"].get("code")
            assert outline({key: ours["payload"][key] for key in theirs["payload"]}) == outline(
                theirs["payload"]
            )
        if generation == "gen2-call":
            assert list(socket) == [] and socket.close_code == 1000


def test_recorded_jpegs_come_out_in_true_colours(reference_data):
    file = next((reference_data / "reference/wire/xpolicylab/gen2-call").glob("10-*"))
    adapter = get_adapter("robodojo", "rgbd")
    pictures = ROBODOJO.translator(adapter.body, adapter.cameras).pictures(
        unpack(file.read_bytes())["payload"]["obs"]
    )
    assert len(pictures) == 3
    for image in pictures.values():
        assert (image.rgb[12, 4].argmax(), image.rgb[12, 28].argmax(), image.depth) == (0, 2, None)


def test_a_marked_jpeg_is_not_swapped_and_a_huge_one_is_refused():
    jpeg = cv2.imencode(".jpg", np.full((8, 8, 3), (0, 0, 255), np.uint8))[1].tobytes()  # truly red
    assert picture("cam", jpeg).rgb[0, 0].argmax() == 2
    assert picture("cam", jpeg[:2] + b"\xff\xfe\x00\x0aXPL-RGB1" + jpeg[2:]).rgb[0, 0].argmax() == 0
    at = jpeg.index(b"\xff\xc0") + 5
    with pytest.raises(ValueError, match="up to 4096"):
        picture("cam", jpeg[:at] + b"\x70\x00\x70\x00" + jpeg[at + 4 :])


def test_arrays_are_spelled_as_msgpack_numpy_spells_them():
    vector = "85c4026e64c3c40474797065a33c6634c4046b696e64c400c40573686170659101c40464617461c4040000803f"
    assert pack(np.ones(1, np.float32), as_xpolicylab).hex() == vector


INDEPENDENT = """
import json, sys
import numpy as np
from inspect_robots import Observation, Scene
from inspect_robots_xpolicylab.policy import XPolicyLabPolicy

sizes, rows = json.loads(sys.argv[2]), []
cameras = {key: key for key in ("cam_head", "cam_left_wrist", "cam_right_wrist")}
policy = XPolicyLabPolicy(url=sys.argv[1], arms=2, arm_dim=6, cameras=cameras, connect_attempts=1,
                          state_map={key: key for key in sizes}, required_state_keys=list(sizes))
policy.reset(Scene(id="scene", instruction="Turn the left arm."))
row = np.array([0, 0, 0, 0, 0, 0, 1] * 2, float)
for _ in range(30):
    state = dict(zip(sizes, np.split(row, [6, 7, 13])))
    images = {key: np.zeros((480, 640, 3), np.uint8) for key in cameras}
    (action,) = policy.act(Observation(images=images, state=state)).actions
    rows.append((row := action.data).tolist())
policy.close()
print(json.dumps(rows))
"""


@isolated
def test_the_inspect_robots_client_is_driven_by_a_controller(serve):
    python = os.environ.get("PYRUA_TEST_CLIENTS_PYTHON") or pytest.skip(
        "PYRUA_TEST_CLIENTS_PYTHON is not set"
    )
    host = serve('print(robo.instruction)\nrobo.move_joints({"left_joint1": 0.3})')
    done = subprocess.run(
        [python, "-c", INDEPENDENT, host.url, json.dumps(SIZES)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    rows = np.array(json.loads(done.stdout))
    assert rows[-1] == pytest.approx([0.3, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1], abs=1e-5)
    assert 0 < rows[0, 0] < 0.05
    result = host.results.get(timeout=120)
    assert (result.steps, result.success, result.error) == (30, None, None)
    assert host.lines == ["episode 1: Turn the left arm."]


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_pickled_array_is_refused_unread(serve, tmp_path):
    pickled = {b"nd": True, b"type": [["", "|O"]], b"kind": b"O", b"shape": [1]}
    pickled[b"data"] = pickle.dumps(Touch(tmp_path / "unpickled"))
    with connect(serve().url) as socket:
        reply = ask(socket, frame("infer", {"observation": {"state": pickled}}, "first"))
        assert (reply["message_id"], reply["payload"]["code"]) == ("first", "invalid_frame")
        assert "pickle" in reply["payload"]["message"]
        assert ask(socket, frame("heartbeat"))["message_type"] == "heartbeat_ack"
    assert not (tmp_path / "unpickled").exists()


def test_errors_name_their_cause_and_leave_the_connection_open(serve, ideal):
    good = ideal().get_obs()
    short = good | {"state": good["state"] | {"left_arm_joint_state": np.zeros(7)}}
    nan = good | {"state": good["state"] | {"right_ee_joint_state": [float("nan")]}}
    cases = [
        (frame("hello_ack"), "unknown_message_type", "not a request"),
        (frame("dance"), "invalid_frame", "not a request"),
        (frame("hello", step=None), "invalid_frame", "step"),
        (frame("reset", name="used"), "invalid_frame", "already used"),
        (frame("call", {"func_name": "_bridge"}), "invalid_frame", "func_name"),
        (frame("call", {"func_name": "get_action"}), "invalid_frame", "no observation"),
        (frame("call", {"func_name": "update_obs_batch", "obs": [good] * 17}), "invalid_frame", "at most 16"),
        (frame("infer", {"observation": short}), "invalid_frame", "left_arm_joint_state must be 6"),
        (frame("infer", {"observation": nan}), "invalid_frame", "right_ee_joint_state must be 1 finite"),
        (frame("infer", {"observation": good}, evaluation_id="other"), "invalid_frame", "another evaluation"),
    ]
    with connect(serve().url) as socket:
        socket.send("text is ignored")
        socket.send(b"\xc1 and so is what is not msgpack")
        ask(socket, frame("hello", name="used"))
        for data, code, words in cases:
            payload = ask(socket, data)["payload"]
            assert payload["code"] == code and words in payload["message"], payload
        assert len(ask(socket, frame("infer", {"observation": good}))["payload"]["actions"]) == 1


def test_a_repeated_id_gets_the_same_reply_on_a_new_connection(serve, ideal):
    host, request = serve(), frame("infer", {"observation": ideal().get_obs()})
    replies = []
    for _ in range(3):
        with connect(host.url) as socket:
            socket.send(request)
            replies.append(socket.recv(60))
    assert replies[0] == replies[1] == replies[2]
    assert host.bridge.trial(0).steps == 0


def test_pings_and_heartbeats_are_answered_while_the_policy_thinks(serve, ideal):
    host = serve(policy=Policy())

    def think_until_the_end(episode, say):
        episode.wait()
        return Trial(None, None, "not judged")

    host._play = think_until_the_end
    with connect(host.url) as socket:
        socket.send(frame("infer", {"observation": ideal().get_obs()}, "slow"))
        assert socket.ping().wait(60)
        assert ask(socket, frame("heartbeat"))["message_type"] == "heartbeat_ack"


def test_a_web_page_cannot_connect(serve):
    with pytest.raises(InvalidStatus), connect(serve().url, origin="https://page.invalid"):
        pass


def test_serve_binds_to_loopback_and_holds(ideal):
    command = [sys.executable, "-m", "pyrua.cli", "robodojo", "serve", "--hold", "--port", "0", "--json"]
    with subprocess.Popen([*command, "--episodes", "1"], stdout=-1, stderr=-1, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert url.startswith("ws://127.0.0.1:")
            observation = ideal().get_obs()
            observation["state"] |= {"right_arm_joint_state": np.arange(6) / 8, "left_ee_joint_state": [0.5]}
            with XPolicyLabClient(url) as client:
                client.call("update_obs", observation)
                (action,) = client.call("get_action")
                client.call("trial_end", {"success": True})
            report = json.loads(server.communicate(timeout=120)[0])
        finally:
            server.kill()
    assert all(action[key] == pytest.approx(value) for key, value in observation["state"].items())
    assert (report["episodes"], report["successes"]) == (1, 1)


JUNK = [None, True, -1, 2**63, 1e308, float("nan"), "", "x" * 2000, b"\xff\xd8\xff", [], [[1], 2], {}, {1: 2}]
JUNK += [msgpack.ExtType(5, b"x"), np.zeros((0, 3)), np.zeros(6, "U2"), np.zeros((2, 2, 3)), np.array(True)]


def spoiled(value, rng):
    """A copy with one entry, at any depth, dropped or replaced."""
    value = as_xpolicylab(value) if isinstance(value, np.ndarray) and rng.random() < 0.5 else value
    if not isinstance(value, dict) or not value or rng.random() < 0.1:
        return rng.choice(JUNK)
    key = rng.choice([*value, *(key for key, each in value.items() if isinstance(each, dict))] * 2)
    rest = {other: each for other, each in value.items() if other != key}
    return rest if rng.random() < 0.1 else rest | {key: spoiled(value[key], rng)}


def test_no_spoiled_frame_breaks_the_server(serve, ideal, caplog):
    rng, observation = random.Random(0), ideal().get_obs()
    observation["additional_info"] = {"pyrua": {"step": 0, "limit": 9, "seconds": 0}}
    observation["vision"]["cam_head"] = observation["vision"]["cam_head"] | {
        "intrinsic_matrix": np.eye(3),
        "extrinsic_matrix": np.eye(4),
        "depth": np.ones((24, 32), np.float32),
    }
    codes = []
    with connect(serve(variant="rgbd").url) as socket:
        for _ in range(600):
            kind, payload = rng.choice(
                [
                    ("infer", {"observation": spoiled(observation, rng)}),
                    ("call", spoiled({"func_name": "update_obs", "obs": observation}, rng)),
                    (
                        "call",
                        {
                            "func_name": rng.choice(["get_action_batch", "update_obs_batch"]),
                            "obs": rng.choice([JUNK, JUNK[2:4], *JUNK]),
                        },
                    ),
                    ("trial_end", spoiled({"success": True, "score": 0.5, "env_idx": 0}, rng)),
                ]
            )
            data = bytearray(frame(kind, payload))
            if rng.random() < 0.2:
                data[rng.randrange(len(data))] = rng.randrange(256)
            socket.send(bytes(data[: rng.randrange(len(data))] if rng.random() < 0.05 else data))
            reply = ask(socket, frame("reset", name=(name := str(uuid.uuid4()))))
            if reply["message_id"] != name:
                codes.append(reply["payload"].get("code"))
                assert codes[-1] in (None, "invalid_frame"), reply["payload"]["message"]
                reply = unpack(socket.recv(60))
            assert reply["message_type"] == "reset_result"
    assert min(codes.count(None), codes.count("invalid_frame")) > 100
    assert not caplog.records


@pytest.mark.parametrize(
    "data",
    [
        b"\x91" * 100_000,
        b"\xdd\xff\xff\xff\xff",
        b"\x81\xa1a\xdc\x02\x00" + (b"\xdc\x02\x00" + b"\x90" * 512) * 512,
    ],
    ids=["deep", "long", "wide"],
)
def test_frames_past_the_limits_are_refused(data):
    with pytest.raises(ValueError, match="cannot be read"):
        unpack(data)

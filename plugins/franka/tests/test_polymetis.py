"""The Polymetis driver against a stand-in for the two HTTP bridges, whose arm settles short."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from hardware.cells import conforms, connected, doctor, passes_plugin_check, stream, write_cell

from pyrua import PyruaError, get_adapter
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import from_quat, rotation_vector, to_quat

BODY = get_adapter("franka").body
HAND_SECONDS = 0.2


class Bridges:
    """A target is reached by the least change of the joints, but for the `sag` of the shoulder."""

    def __init__(self):
        self.kinematics, self.q, self.sag = Kinematics(BODY), np.array(BODY.home[:7]), np.zeros(7)
        self.width, self.object, self.grasped, self.busy_until = 0.08, 0.0, False, 0.0
        self.posts, self.trouble, self.stale, self.killed, self.holds = [], None, False, False, 0

    def truth(self):
        return (*self.q.tolist(), self.width)

    def flange(self, q):
        q = np.concatenate([q, np.zeros((*q.shape[:-1], 1))], axis=-1)
        return self.kinematics.link_poses(q)[..., self.kinematics.links["fr3_link8"], :, :]

    def arm(self, route, body):
        if route == "/target":
            q, goal, turn = self.q - self.sag, body["position"], from_quat(body["quaternion"])
            for _ in range(3):
                poses = self.flange(q + 1e-6 * np.eye(8, 7, -1))
                errors = np.array([[*(goal - p[:3, 3]), *rotation_vector(turn @ p[:3, :3].T)] for p in poses])
                q = q + np.linalg.pinv((errors[0] - errors[1:]).T / 1e-6) @ errors[0]
            self.q = q + self.sag
        elif route == "/move_joints":
            holds, steps = self.holds, max(round(body["time_to_go"] / 0.02), 1)
            for row in np.linspace(self.q, body["positions"] + self.sag, steps + 1)[1:]:
                time.sleep(0.02)
                self.q = row if holds == self.holds else self.q
        elif route == "/hold":
            self.holds += 1
        pose = self.flange(self.q)
        return {
            "arm_pos": pose[:3, 3].tolist(),
            "arm_quat": to_quat(pose),
            "arm_joint_position": self.q.tolist(),
        }

    def hand(self, route, body):
        if body:
            self.killed |= time.monotonic() < self.busy_until or not 5 <= body["force"] <= 60
            self.width, self.grasped = max(body["width"], self.object), route == "/grasp"
            self.busy_until = time.monotonic() + HAND_SECONDS
        moving, stale = time.monotonic() < self.busy_until, self.stale or self.killed
        return {
            "width": self.width,
            "max_width": 0.08,
            "is_grasped": self.grasped,
            "is_moving": moving,
            "stale": stale,
        }


@contextmanager
def serving(bridges, answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self, body=None):
            trouble = bridges.trouble if body is not None or bridges.trouble == "link" else None
            if trouble != "link":
                status, reply = trouble or (200, answer(self.path, body))
                self.wfile.write(f"HTTP/1.0 {status} -\r\n\r\n{json.dumps(reply)}".encode())

        def do_POST(self):
            bridges.posts.append(self.path)
            self.do_GET(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def bridges(tmp_path):
    made = Bridges()
    with serving(made, made.arm) as arm, serving(made, made.hand) as hand:
        keys = {"driver": "polymetis", "arm": arm, "gripper": hand, "timeout": 10}
        made.cell = write_cell(tmp_path, "franka", hardware=keys)
        yield made


def test_it_passes_plugin_check(bridges):
    assert doctor(bridges.cell)["model"].status == "ok" and bridges.posts == []
    passes_plugin_check(bridges.cell)
    assert bridges.truth() == pytest.approx(BODY.home, abs=0.02) and not bridges.killed


@pytest.mark.acceptance
def test_it_is_where_it_says(bridges):
    conforms(bridges.cell, bridges.truth)


def test_an_arm_that_settles_short_is_corrected_but_only_so_far(bridges):
    with connected(bridges.cell) as backend:
        bridges.sag[1] = 0.012
        stream(backend, BODY.home, lambda seen: seen.positions[1] > BODY.home[1] + 0.005)
        stream(backend, BODY.home, lambda seen: abs(seen.positions[1] - BODY.home[1]) < 0.001)
        bridges.sag[1], posts = 0.1, len(bridges.posts)
        seen = stream(backend, BODY.home, lambda seen: len(bridges.posts) > posts + 25)
        assert seen.positions[1] - BODY.home[1] > 0.06


def test_the_elbow_goes_where_the_gate_checked_it(bridges):
    swung = np.add(BODY.home, [0.1, 0, -0.1, 0, -0.05, 0, 0, 0])
    with connected(bridges.cell) as backend:
        stream(backend, swung, lambda seen: np.abs(seen.positions - swung).max() < 0.005)
    assert "/move_joints" in bridges.posts and bridges.posts[-1] == "/hold"


def test_the_hand_takes_one_order_at_a_time_and_faults_are_named(bridges):
    arm, bridges.object = BODY.home[:7], 0.03
    with connected(bridges.cell) as backend:
        for opening in 0.08, 0.06, 0.05, 0.07:
            stream(backend, (*arm, opening), lambda seen: True)
        seen = stream(backend, (*arm, 0.0), lambda seen: seen.grasped["arm"])
        assert seen.positions[7] == 0.03 and not bridges.killed

        for trouble, cause in (
            ((409, {"error": "past a limit"}), "refused /target: .*past a limit"),
            ((500, {}), "failed on /target"),
            ((200, {"error": "the policy died"}), "the policy died"),
            ("link", "the link is cut"),
            (None, "start its Polymetis client again"),
        ):
            bridges.trouble, bridges.stale = trouble, trouble is None
            with pytest.raises(PyruaError, match=cause):
                stream(backend, (*arm, 0.0))
            bridges.trouble, bridges.stale = None, False
            backend.recover()
        assert stream(backend, (*arm, 0.03), lambda seen: True).grasped["arm"]

"""The real franky against franka-sim, with a model that is written from our own body."""

import json
import os
import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hardware.cells import connected, doctor, keep, passes_plugin_check, ramp, stream, write_cell
from isolated import isolated
from waiting import until

from pyrua import PyruaError, get_adapter
from pyrua.motion.transforms import to_matrix

PYTHON = os.environ.get("PYRUA_TEST_FRANKA_SIM_PYTHON")
pytestmark = pytest.mark.skipif(
    not PYTHON, reason="PYRUA_TEST_FRANKA_SIM_PYTHON names no Python with franka-sim"
)


def mjcf():
    """franka-sim takes the origin of link 7 for the flange."""
    body, text = get_adapter("franka").body, ""
    for joint in reversed([joint for joint in body.joints if joint.name in body.arm().joints]):
        flange = 0.107 * (joint.name == "fr3_joint7")
        (x, y, z, _), (i, j, k, w) = to_matrix(joint.origin) @ [0, 0, flange, 1], joint.origin.quat_xyzw
        text = (
            f'<body name="{joint.child}" pos="{x} {y} {z}" quat="{w} {i} {j} {k}">'
            f'<inertial pos="0 0 0" mass="1" diaginertia="0.01 0.01 0.01"/>'
            f'<joint name="{joint.name}" pos="0 0 {-flange}" armature="0.5" damping="1"/>{text}</body>'
        )
    return f'<mujoco><worldbody><body name="fr3_link0">{text}</body></worldbody></mujoco>'


@contextmanager
def simulated(folder):
    """Its cell file, and a function that makes a request and returns the true positions."""
    (model := folder / "fr3.xml").write_text(mjcf())
    command, pipe = [PYTHON, Path(__file__).with_name("simulated_fr3.py")], subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, text=True, env={"FR3_MJCF": str(model)}
    ) as server:

        def ask(request=""):
            print(request, file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        try:
            ask()
            keys = {"driver": "franky", "address": "127.0.0.1", "real_time": False, "payload": 0.1}
            yield write_cell(folder, "franka", hardware=keys), ask, server
        finally:
            server.kill()


@isolated
def test_it_passes_plugin_check(tmp_path):
    with simulated(tmp_path) as (cell, ask, _):
        before = ask()
        passes_plugin_check(cell)
        assert ask() == pytest.approx(before, abs=0.01)
        found = doctor(cell)
        assert (found["controller"].status, found["model"].status, found["kernel"].status) == (
            "ok",
            "ok",
            "warning",
        )
        reflex = found["collision detection"]
        assert (reflex.status, reflex.detail) == ("ok", "a reflex at 30 N or 20 N m")
        assert found["contact"].detail.endswith("max_force is 20 N")
        raised = tmp_path / "raised.toml"
        raised.write_text(cell.read_text() + "\nforce_threshold = 30.0\n[limits]\nmax_force = 60.0\n")
        assert doctor(raised)["collision detection"].detail.endswith("but max_force is 60 N")
        with pytest.raises(PyruaError, match="run a real-time kernel"), connected(cell, real_time=True):
            pass


@isolated
def test_a_grasp_a_reflex_an_emergency_stop_and_a_cut_link(tmp_path):
    with simulated(tmp_path) as (cell, ask, server), connected(cell) as backend:
        *arm, width = backend.observe().positions
        stream(backend, (*arm, width), lambda seen: True)
        stream(backend, (*arm, 0.0), lambda seen: seen.positions[7] < 0.001)
        assert backend.observe().grasped == {"arm": False}
        stream(backend, (*arm, 0.07), lambda seen: seen.positions[7] > 0.069)
        ask("object 0.03")
        seen = stream(backend, (*arm, 0.0), lambda seen: seen.grasped["arm"])
        assert seen.positions[7] == pytest.approx(0.03)

        ramp(backend, (*arm, 0.0), far := np.add((*arm, 0.0), np.eye(8)[0] * 0.08))
        ask("reflex")
        with pytest.raises(PyruaError, match="communication_constraints_violation"):
            stream(backend, far)
        backend.hold()
        with pytest.raises(PyruaError, match="reflex"):
            backend.enable()
        backend.recover()
        here = backend.observe().positions
        keep(backend, here, 0.5)
        assert ask() == pytest.approx(here, abs=0.01) and backend.observe().grasped["arm"]
        ramp(backend, here, there := np.add(here, np.eye(8)[1] * 0.05))
        stream(backend, there, lambda seen: abs(seen.positions[1] - there[1]) < 0.003)

        backend.hold()
        until(lambda: np.abs(backend.observe().velocities).max() < 0.005)
        backend.enable()
        ask("mode stopped")
        with pytest.raises(PyruaError, match="emergency stop"):
            stream(backend, there)
        server.kill()
        with pytest.raises(PyruaError, match="check the cable"):
            until(lambda: not backend.observe())


@isolated
def test_a_robot_of_another_protocol_is_named_with_the_cure(tmp_path):
    def refuse():
        with listener.accept()[0] as line:
            command, number, _ = struct.unpack_from("<3I", line.recv(64))
            line.sendall(struct.pack("<3IBH", command, number, 15, 1, 9))
            line.recv(1)

    cell = write_cell(
        tmp_path, "franka", hardware={"driver": "franky", "address": "127.0.0.1", "real_time": False}
    )
    with socket.create_server(("127.0.0.1", 1337)) as listener, ThreadPoolExecutor(1) as robot:
        listener.settimeout(120)
        robot.submit(refuse)
        with (
            pytest.raises(PyruaError, match=r"version: 9.*version: 10.*franky-control wheel"),
            connected(cell),
        ):
            pass

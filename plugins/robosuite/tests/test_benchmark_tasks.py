"""What works with no benchmark installed, and whole evaluations."""

import ast
import logging
import os
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from pyrua import BackendConfig, PyruaError, get_adapter
from pyrua.bridge import environment_server
from pyrua_robosuite.environments import REMOTE
from pyrua_robosuite.remote.start import libero_scene

PANDA = ("--robot", "franka", "--variant", "panda")


def make(backend, task, **settings):
    robot = get_adapter("franka", "panda")
    config = BackendConfig(robot.body, {}, robot.cameras, robot.cell, robot.task(task, backend), **settings)
    return robot.backend(backend)(config)


def test_each_variant_lists_its_own_tasks(monkeypatch):
    monkeypatch.delenv("PYRUA_LIBERO_PYTHON", raising=False)
    listed = {
        v: list(get_adapter("franka", v).backend_tasks("robosuite")) for v in ("panda-pair", "panda-wiper")
    }
    assert listed == {"panda-pair": ["two-arm-lift", "handover"], "panda-wiper": ["wipe"]}
    panda = get_adapter("franka", "panda")
    assert list(panda.backend_tasks("robosuite")) == ["lift", "stack", "restack", "nut"]
    assert len(panda.backend_tasks("libero")) == 130 + 160
    assert [task.name for task in panda.suite("libero_object", "libero")] == [
        f"libero_object/{n}" for n in range(10)
    ]
    assert "libero" not in get_adapter("franka").backends


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"fault": "frozen"}, "--fault"),
        ({"free_clock": True}, "--clock free"),
        ({"engine": "pybullet"}, "--engine"),
        ({"options": {"kp": 50}}, "choose from: size"),
        ({"options": {"size": "big"}}, "64 to 2048"),
        ({"seed": -1}, "negative"),
    ],
)
def test_what_cannot_be_honoured_is_refused(settings, named):
    with pytest.raises(ValueError, match=named):
        make("robosuite", "lift", **settings)


def test_a_missing_environment_is_answered_with_the_commands_that_make_one(cli, monkeypatch, tmp_path):
    monkeypatch.delenv("PYRUA_ROBOSUITE_PYTHON", raising=False)
    done = cli(
        "eval", *PANDA, "--backend", "robosuite", "--task", "lift", "--seeds", "0-3", "--out", tmp_path
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert (
        "PYRUA_ROBOSUITE_PYTHON is not set" in done.stderr and "pip install robosuite==1.5.2" in done.stderr
    )


def test_so_is_one_that_lacks_the_benchmark(monkeypatch):
    monkeypatch.setenv("PYRUA_LIBERO_PYTHON", sys.executable)
    with pytest.raises(PyruaError, match=r"(?s)No module named 'robosuite'.*git clone"):
        make("libero", "libero_object/0").connect()


@pytest.mark.parametrize(
    ("backend", "task", "other", "found"),
    [("libero", "libero_object/0", "robosuite", "1.5"), ("robosuite", "lift", "libero", "1.4")],
)
def test_so_is_the_other_benchmarks(needs, monkeypatch, backend, task, other, found):
    needs(other)
    monkeypatch.setenv(f"PYRUA_{backend.upper()}_PYTHON", os.environ[f"PYRUA_{other.upper()}_PYTHON"])
    with pytest.raises(PyruaError, match=f"(?s)and this is {found}.*pip install robosuite"):
        make(backend, task).connect()


@pytest.mark.parametrize("version", ["3.4.0", "3.17.0", "4.2.0"])
def test_libero_refuses_a_mujoco_that_spoils_its_initial_states(monkeypatch, version):
    monkeypatch.setitem(sys.modules, "robosuite", SimpleNamespace(__version__="1.4.0"))
    monkeypatch.setitem(sys.modules, "mujoco", SimpleNamespace(__version__=version))
    monkeypatch.setattr(logging, "disable", lambda level: None)
    with pytest.raises(ImportError, match=f"this is {version}; run .* pip install mujoco==3.3.0"):
        libero_scene("libero_spatial/5", 64)


def test_the_far_side_has_the_syntax_of_python_3_8():
    for file in [Path(environment_server.__file__), *REMOTE.glob("[!_]*.py")]:
        source = file.read_text()
        ast.parse(source, feature_version=(3, 8))
        assert "from __future__ import annotations" in source and "from pyrua" not in source


def test_the_tasks_of_a_suite_have_one_version(needs):
    """An evaluation refuses to mix simulators."""
    needs("libero")
    versions = set()
    for index in 0, 1:
        with closing(make("libero", f"libero_goal/{index}")) as backend:
            backend.connect()
            versions.add(backend.version())
    assert len(versions) == 1
    assert backend.brief().instruction == "put the bowl on the stove"

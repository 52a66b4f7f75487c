"""The example of docs/backends.md, installed and run as that page says."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from pyrua import BackendConfig, get_adapter
from pyrua.testing import check_backend

EXAMPLE = Path(__file__).parents[2] / "examples/own_backend"


@pytest.fixture(autouse=True)
def dials_python(monkeypatch):
    monkeypatch.setenv("DIALS_PYTHON", os.environ.get("PYRUA_TEST_CLIENTS_PYTHON", sys.executable))


def test_its_suite_is_scored(cli, tmp_path):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation"]
    subprocess.run([*install, "--target", site, EXAMPLE], check=True)
    words = "eval", "--robot", "franka", "--backend", "dials", "--task", "turn", "--seeds", "0-1", "--json"
    done = cli(*words, "--out", tmp_path / "results", env=os.environ | {"PYTHONPATH": str(site)})
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["successes"] == 4


def test_it_conforms(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    import pyrua_dials

    robot = get_adapter("franka")
    config = BackendConfig(robot.body, {}, (), robot.cell, pyrua_dials.tasks()[0])
    check_backend(pyrua_dials.make, config)

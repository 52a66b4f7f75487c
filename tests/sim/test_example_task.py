"""The example of docs/tasks.md, installed and run as that page says."""

import json
import os
import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples/own_task"


def test_its_controller_solves_it(cli, tmp_path):
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation"]
    subprocess.run([*install, "--target", tmp_path / "site", EXAMPLE], check=True)
    words = "eval", "--robot", "xarm6", "--task", "can-on-coaster", "--seeds", "0-1", "--sensors", "ideal"
    done = cli(*words, "--json", env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["successes"] == 2

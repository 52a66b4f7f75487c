"""The commands of the README and the quick start, run as they are written."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from pyrua.errors import NotRunning
from pyrua.evaluator.launch import down

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


@pytest.fixture
def shell(tmp_path):
    """Runs a script in a folder whose .venv is this environment."""
    (tmp_path / ".venv").symlink_to(sys.prefix)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(script):
        options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "text": True, "timeout": 900}
        return subprocess.run(["bash", "-ec", script], capture_output=True, **options)

    yield run
    with suppress(NotRunning):
        down(tmp_path / "xarm6-workspace")


def test_the_readme(shell):
    done = shell("".join(blocks("README.md", "sh")))
    assert done.returncode == 0, done.stderr
    assert '"found": true' in done.stdout and "Failure: " in done.stdout  # no agent was started


def test_the_quick_start(shell):
    (example,) = blocks("docs/quickstart.md", "console")
    command, answer = example.removeprefix("$ ").splitlines()
    *before, last = blocks("docs/quickstart.md", "sh")
    done = shell("".join([*before, f"{command} || true\n", last]))
    assert done.returncode == 0, done.stderr
    assert "Success: " in done.stdout and "2 of 2" in done.stdout and answer in done.stdout

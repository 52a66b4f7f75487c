"""Fixtures that reach pyrua as its users do: a workspace with its evaluator, and the command."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).parent / "tests"))  # for the shared helpers
pytest_plugins = ["fixtures.processes", "fixtures.ray_nodes", "fixtures.scripts"]


class Running:
    """A workspace whose evaluator is up."""

    def __init__(self, root, state, cleanup):
        self.root = root
        self.state = state
        self._cleanup = cleanup

    @cached_property
    def robo(self):
        from pyrua.api.robot import connect

        robo = connect(self.root)
        self._cleanup.callback(robo._session.close)
        return robo

    @cached_property
    def link(self):
        return self.connect("test")

    def connect(self, sender):
        from pyrua.client.link import Link

        self._cleanup.callback((link := Link(self.root, sender)).close)
        return link

    def operator(self, op, **arguments):
        from pyrua.evaluator.launch import operate

        return operate(self.root, op, **arguments)

    def command(self, tool, *words):
        folder = "robot_config" if tool == "control" else "tools"
        return [sys.executable, str(self.root / folder / f"{tool}.py"), *map(str, words)]

    def script(self, tool, *words):
        """A tool's exit status and what it printed."""
        done = subprocess.run(self.command(tool, *words), capture_output=True, text=True, timeout=300)
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)

    def log(self, name):
        lines = Path(self.state["run_dir"], f"{name}.jsonl").read_bytes().split(b"\n")[:-1]
        return [json.loads(line) for line in lines]

    def audit(self):
        return self.log("audit")


def _starter(folders):
    from pyrua.evaluator.launch import running
    from pyrua.evaluator.settings import Settings
    from pyrua.registry import get_adapter
    from pyrua.workspace.generator import create_workspace

    with ExitStack() as cleanup:

        def start(robot="xarm6", variant=None, task=None, **settings):
            root = create_workspace(folders.mktemp(robot), get_adapter(robot, variant), task, manual=False)
            settings = Settings(str(root), robot, variant, task=task, **settings)
            return Running(root, cleanup.enter_context(running(settings)), cleanup)

        yield start


@pytest.fixture(scope="session", autouse=True)
def pyrua_home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYRUA_HOME", str(folder := tmp_path_factory.mktemp("home")))
        yield folder


@pytest.fixture
def start(tmp_path_factory):
    """Makes a workspace and starts its evaluator, for one test. It takes the fields of `Settings`."""
    yield from _starter(tmp_path_factory)


@pytest.fixture(scope="module")
def start_shared(tmp_path_factory):
    """`start`, for all the tests of a file."""
    yield from _starter(tmp_path_factory)


@pytest.fixture(scope="session")
def cli():
    """Runs `pyrua`, and returns the finished process."""

    def run(*words, cwd=None, timeout=900, **options):
        command = [sys.executable, "-P", "-m", "pyrua.cli", *map(str, words)]
        return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=timeout, **options)

    return run


@pytest.fixture(scope="session")
def reference_data():
    """The folder of makers' models and recorded frames, which is not part of the repository."""
    if not os.environ.get("PYRUA_REFERENCE_DATA"):
        pytest.skip("PYRUA_REFERENCE_DATA does not name the folder of reference data")
    return Path(os.environ["PYRUA_REFERENCE_DATA"])

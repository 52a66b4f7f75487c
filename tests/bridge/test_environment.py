"""An object in another Python: what crosses, what is said when it fails, and that no process outlives it."""

import os
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest
from attrs import evolve
from waiting import until

from pyrua.bridge.environment import Environment, EnvironmentSpec
from pyrua.errors import PyruaError

SERVED = """
import fractions, os, subprocess, time
import numpy as np
from .neighbour import GREETING

class Served:
    def __init__(self, module="os"):
        __import__(module)
        print("noise on standard output")
    def echo(self, value):
        return value
    def about(self):
        return GREETING, np.__version__, np.float32(0.5), os.environ["TOY_COLOR"]
    def spawn(self):
        return subprocess.Popen(["sleep", "600"]).pid
    def hang(self, flag):
        open(flag, "w").close()
        time.sleep(600)
    def crash(self):
        os._exit(7)
    def fraction(self):
        return fractions.Fraction(1, 3)
"""
OWNER = """
import sys
from pathlib import Path
from pyrua.bridge.environment import Environment, EnvironmentSpec
toy = Environment(EnvironmentSpec("toy", "TOY_PYTHON", Path(sys.argv[1]), "Served", ""))
print(toy.process.pid, toy.call("spawn"), flush=True)
toy.call("hang", sys.argv[2])
"""


@pytest.fixture
def spec(tmp_path, monkeypatch):
    (tmp_path / "served.py").write_text(SERVED)
    (tmp_path / "neighbour.py").write_text("GREETING = 'hello'")
    monkeypatch.setenv("TOY_PYTHON", sys.executable)
    file = tmp_path / "served.py"
    return EnvironmentSpec("toy", "TOY_PYTHON", file, "Served", "pip install toy", {"TOY_COLOR": "red"})


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_arrays_cross_to_a_python_with_numpy_1_and_no_pyrua(spec, monkeypatch):
    if not (python := os.environ.get("PYRUA_TEST_CLIENTS_PYTHON")):
        pytest.skip("PYRUA_TEST_CLIENTS_PYTHON does not name a Python with NumPy 1")
    monkeypatch.setenv("TOY_PYTHON", python)
    flipped = np.arange(24, dtype=np.uint8).reshape(2, 4, 3)[::-1]
    with closing(Environment(spec)) as toy:
        greeting, numpy_version, scalar, color = toy.call("about")
        echoed = toy.call("echo", {"picture": flipped, "empty": np.zeros((0, 3)), "rest": (None, "é", b"x")})
    assert (greeting, numpy_version[:2], color) == ("hello", "1.", "red")
    assert type(scalar) is float and scalar == 0.5
    assert echoed["picture"].dtype == np.uint8 and (echoed["picture"] == flipped).all()
    assert echoed["empty"].shape == (0, 3) and echoed["rest"] == (None, "é", b"x")


def test_files_in_the_working_folder_hide_no_package(spec, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    with closing(Environment(spec)) as toy:
        assert toy.call("about")[1] == np.__version__


@pytest.mark.parametrize(
    ("python", "cause"),
    [("", "TOY_PYTHON is not set"), ("/no/python", "not the full path"), ("false", "ended with status")],
)
def test_a_missing_python_is_answered_with_the_commands_that_make_one(spec, monkeypatch, python, cause):
    monkeypatch.setenv("TOY_PYTHON", python)
    with pytest.raises(PyruaError, match=f"(?s){cause}.*pip install toy"):
        Environment(spec)


def test_so_is_a_missing_package(spec):
    with pytest.raises(PyruaError, match=r"(?s)No module named 'absent'.*TOY_PYTHON=.*pip install toy"):
        Environment(spec, "absent")


def test_an_error_in_a_call_leaves_it_running(spec):
    with closing(Environment(spec)) as toy:
        with pytest.raises(PyruaError, match="toy failed in `echo`: TypeError"):
            toy.call("echo")
        with pytest.raises(PyruaError, match="Fraction cannot cross"):
            toy.call("fraction")
        assert toy.call("echo", 1) == 1


def test_a_crash_is_reported_from_then_on_and_leaves_no_child(spec):
    with closing(Environment(spec)) as toy:
        child = toy.call("spawn")
        for call in ("crash",), ("echo", 1):
            with pytest.raises(PyruaError, match="`crash`: its process ended with status 7"):
                toy.call(*call)
        until(lambda: gone(child))


def test_one_that_hangs_is_killed(spec, tmp_path):
    with closing(Environment(spec)) as toy:
        toy.spec = evolve(spec, timeout=0.2)
        with pytest.raises(PyruaError, match=r"no answer within 0\.2 s"):
            toy.call("hang", str(tmp_path / "flag"))
        assert gone(toy.process.pid)


def test_killing_its_owner_in_mid_call_leaves_no_process(spec, tmp_path):
    flag = tmp_path / "flag"
    with subprocess.Popen([sys.executable, "-c", OWNER, spec.file, flag], stdout=subprocess.PIPE) as owner:
        pids = [int(pid) for pid in owner.stdout.readline().split()]
        until(flag.exists)
        owner.send_signal(signal.SIGKILL)
    assert len(pids) == 2
    until(lambda: all(map(gone, pids)))

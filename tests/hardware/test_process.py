"""An SDK in a process of its own may print, crash or hang, and its caller gets words."""

import os
import socket

import pytest
from hardware.unruly import Unruly

from pyrua import PyruaError
from pyrua.hardware.process import ChildProcess


@pytest.fixture
def child(tmp_path):
    yield (made := ChildProcess(Unruly(tmp_path / "closed")))
    made.close(0.1)


def test_prints_and_global_state_stay_there_and_it_closes_when_hung_up_on(capfd, tmp_path):
    child = ChildProcess(Unruly(tmp_path / "closed"))  # made here, so that it inherits this phase's capture
    assert child.call("connect", within=120) != os.getpid() and socket.getdefaulttimeout() is None
    with pytest.raises(PyruaError, match=r"the arm needs an SDK that does not load .*: install the SDK"):
        child.call("load", within=120)
    with pytest.raises(PyruaError, match="the arm failed in `divide`: ZeroDivisionError"):
        child.call("divide", within=120)
    child.close(120)
    assert (tmp_path / "closed").exists()
    assert "hello" in (printed := capfd.readouterr()).err and not printed.out


@pytest.mark.parametrize(
    ("method", "within", "message"), [("hang", 0.2, "did not answer"), ("crash", 120, "died")]
)
def test_one_that_hangs_or_crashes_takes_no_more_calls(child, method, within, message):
    for name in method, "connect":
        with pytest.raises(PyruaError, match=message):
            child.call(name, within=within)
    child.close(0.1)
    assert child.process.poll() is not None

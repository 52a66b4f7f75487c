"""Keeps outside programs (agent CLIs, Ray, vendor SDKs) away from this machine's network and settings.

A test marked `@isolated` runs again in a process with an emptied environment, a home folder of its own and
a network that has only loopback. Whatever it starts inherits all three. Its fixtures are made in both
processes, so it should start servers in its body.
"""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

INSIDE = "PYRUA_TEST_ISOLATED"
KEPT = ("PATH", "PYTHONPATH", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE", "PYRUA_REFERENCE_DATA")
KEPT += ("PYRUA_LIBERO_PYTHON", "PYRUA_ROBOSUITE_PYTHON")
QUIET = {"DO_NOT_TRACK": "1", "DISABLE_TELEMETRY": "1", "RAY_USAGE_STATS_ENABLED": "0"}
RAISE_LOOPBACK = (  # SIOCSIFFLAGS with IFF_UP
    "import fcntl, os, socket, struct, sys;"
    "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1));"
    "os.execvp(sys.argv[1], sys.argv[1:])"
)


def run_isolated(command, **options):
    """Runs a command to its end in that way. Variables named PYRUA_TEST_* are passed on."""
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    if sys.platform != "linux" or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("this machine cannot make a network namespace")
    kept = {name: text for name, text in os.environ.items() if name in KEPT or name.startswith("PYRUA_TEST_")}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = kept | QUIET | {"HOME": home, "LANG": "C.UTF-8", INSIDE: "1"}
        command = [*unshare, sys.executable, "-c", RAISE_LOOPBACK, *map(str, command)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, **options)


def isolated(test):
    if os.environ.get(INSIDE):
        return test

    @functools.wraps(test)
    def outside(*_, **__):
        node = os.environ["PYTEST_CURRENT_TEST"].removesuffix(" (call)")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            options = ["-q", "-m", "", "-p", "no:cacheprovider", f"--basetemp={scratch}/t"]
            done = run_isolated(
                [sys.executable, "-m", "pytest", *options, node], cwd=Path(__file__).parents[1]
            )
        assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-4000:]
        if "1 passed" not in done.stdout:
            pytest.skip(done.stdout[-400:])

    return outside

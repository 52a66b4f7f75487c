"""An object in another Python, for a simulator whose packages cannot be installed beside pyrua."""

import os
import pickle
import shutil
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from attrs import field, frozen

from pyrua.bridge import environment_server
from pyrua.bridge.environment_server import decode, encode
from pyrua.errors import PyruaError

# Neither the working folder nor the server's own may be on the import path: their files would hide packages.
LAUNCH = (
    "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
    "runpy.run_path(sys.argv.pop(1), run_name='__main__')"
)


@frozen
class EnvironmentSpec:
    """The class or function `name` in `file`, for the Python in the environment variable `variable`.

    That Python is 3.8 or later and has NumPy; it needs no pyrua. `label` names the simulator in messages.
    `install` holds the shell commands that make such a Python. `defaults` are environment variables for it,
    which the user's own override. A call may take `timeout` seconds.
    """

    label: str
    variable: str
    file: Path
    name: str
    install: str
    defaults: Mapping[str, str] = field(factory=dict)
    timeout: float = 300.0

    def python(self) -> str:
        """The interpreter's path. If there is none, the error says how to make one."""
        given = os.environ.get(self.variable, "").strip()
        if not given:
            raise self.setup_error(f"{self.variable} is not set")
        found = shutil.which(Path(given).expanduser())
        if found is None:
            raise self.setup_error(f"{self.variable} is {given}, which is not the full path of a program")
        return str(Path(found).absolute())

    def setup_error(self, cause: str) -> PyruaError:
        commands = "".join(f"\n    {line}" for line in self.install.strip().splitlines())
        return PyruaError(f"{cause}. {self.label} runs in a Python of its own; to make one:{commands}")


class Environment:
    """Starts that Python and makes the object from `arguments`.

    Arguments and results are numbers, text, bytes, lists, tuples, dicts and numeric arrays. What the object
    prints goes to standard error. Its process and that process's children are killed by `close`, or when this
    process ends in any way.
    """

    def __init__(self, spec: EnvironmentSpec, *arguments: Any) -> None:
        python = spec.python()
        self.spec = spec
        self._lost: str | None = None
        self._connection, connection = Pipe()
        lifeline, self._lifeline = Pipe(duplex=False)
        descriptors = [connection.fileno(), lifeline.fileno()]
        server = [environment_server.__file__, *map(str, descriptors), str(spec.file), spec.name]
        try:
            with connection, lifeline:
                self.process = subprocess.Popen(
                    [python, "-u", "-c", LAUNCH, *server],
                    stdin=subprocess.DEVNULL,
                    stdout=2,
                    env={**spec.defaults, **os.environ},
                    pass_fds=descriptors,
                    start_new_session=True,
                )
        except OSError as error:
            raise spec.setup_error(f"{python} does not run: {error.strerror}") from None
        try:
            self.call("__init__", *arguments)
        except PyruaError as error:
            self.close()
            raise spec.setup_error(f"{str(error).rstrip('.')} (with {spec.variable}={python})") from None

    def call(self, method: str, *arguments: Any) -> Any:
        """Calls a method. A process that dies or misses the timeout takes no more calls."""
        label = self.spec.label
        if self._lost:
            raise PyruaError(self._lost)
        action = "to start" if method == "__init__" else f"in `{method}`"
        try:
            self._connection.send_bytes(encode((method, arguments)))
            if not self._connection.poll(self.spec.timeout):
                raise self._lose(f"no answer within {self.spec.timeout:g} s", action)
            error, result = decode(self._connection.recv_bytes())
        except (EOFError, OSError):
            self.close()
            raise self._lose(f"its process ended with status {self.process.returncode}", action) from None
        except pickle.UnpicklingError as unreadable:
            error = str(unreadable)
        if error:
            raise PyruaError(f"{label} failed {action}: {error}")
        return result

    def close(self) -> None:
        """Kills the process. Call a method first if the object has anything to save."""
        self._lost = self._lost or f"{self.spec.label} is closed"
        if self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that has exited
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self._connection.close()
        self._lifeline.close()

    def _lose(self, cause: str, action: str) -> PyruaError:
        self._lost = f"{self.spec.label} failed {action}: {cause}"
        self.close()
        return PyruaError(self._lost)

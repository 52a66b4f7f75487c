"""The far side of `Environment`, which serves one object's methods to pyrua.

It runs as a script in Python 3.8 or later, so it imports only the standard library and NumPy.
"""

from __future__ import annotations

import importlib
import io
import os
import pickle
import signal
import sys
import threading
import traceback
import types
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

PACKAGE = "pyrua_environment"  # the served file's folder is imported under this name
PICKLE_PROTOCOL = 4


class _Pickler(pickle.Pickler):
    """Writes arrays as plain bytes, because NumPy 1 cannot read the pickles of NumPy 2."""

    def persistent_id(self, value: Any) -> tuple[str, tuple[int, ...] | None, bytes] | None:
        if not isinstance(value, (np.ndarray, np.generic)):
            return None
        shape = value.shape if isinstance(value, np.ndarray) else None
        return value.dtype.str, shape, value.tobytes()


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, saved: Any) -> Any:
        dtype, shape, data = saved
        values = np.frombuffer(data, dtype)
        return values.item() if shape is None else values.reshape(shape).copy()

    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(
            f"{module}.{name} cannot cross between Pythons; "
            "send numbers, text, bytes, lists, tuples, dicts or numeric arrays"
        )


def encode(value: Any) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer, PICKLE_PROTOCOL).dump(value)
    return buffer.getvalue()


def decode(data: bytes) -> Any:
    return _Unpickler(io.BytesIO(data)).load()


def _load_class(file: Path, name: str) -> Any:
    """Imports the file as part of a package, so that it can import its neighbours relatively."""
    package = types.ModuleType(PACKAGE)
    package.__path__ = [str(file.parent)]
    sys.modules[PACKAGE] = package
    return getattr(importlib.import_module(f"{PACKAGE}.{file.stem}"), name)


def _exit_with_parent(lifeline: int) -> None:
    """Ends this process and its children once pyrua has gone, even in the middle of a call."""
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


def serve(connection: Connection, file: Path, name: str) -> None:
    """Answers each `(method, arguments)` with `(error, result)`. The first call makes the object."""
    served = None
    while True:
        request = connection.recv_bytes()
        try:
            method, arguments = decode(request)
            if served is None:
                served = _load_class(file, name)(*arguments)
                reply = encode((None, None))
            else:
                reply = encode((None, getattr(served, method)(*arguments)))
        except Exception as error:
            traceback.print_exc()
            reply = encode((f"{type(error).__name__}: {error}", None))
        connection.send_bytes(reply)


def main(descriptor: str, lifeline: str, file: str, name: str) -> None:
    threading.Thread(target=_exit_with_parent, args=(int(lifeline),), daemon=True).start()
    try:
        serve(Connection(int(descriptor)), Path(file), name)
    except (EOFError, ConnectionError):
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Frames: msgpack maps with arrays in them. XPolicyLab and openpi each spell an array in their own way.

Nothing is unpickled: an array's type is checked before its bytes are looked at.
"""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from pyrua.motion.transforms import Array

MAX_BYTES = 2**28  # a batch of 16 RGB-D observations is half of this
MAX_ITEMS = 200_000  # values outside arrays
PLAIN_TYPE = re.compile(r"[<>|=]?(b1|[iu][1248]|f[248]|[SU][1-9]\d{0,4})")


class BadFrame(ValueError):
    """`rest` is what could be read of the frame, so that a refusal can name its request."""

    def __init__(self, message: str, rest: Any = None) -> None:
        super().__init__(message)
        self.rest = rest


def as_xpolicylab(array: NDArray[Any]) -> dict[bytes, Any]:
    kind = array.dtype.str
    shape = array.shape
    return {b"nd": True, b"type": kind, b"kind": b"", b"shape": shape, b"data": array.tobytes()}


def as_openpi(array: NDArray[Any]) -> dict[bytes, Any]:
    return {b"__ndarray__": True, b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}


def pack(value: Any, spell: Callable[[NDArray[Any]], dict[bytes, Any]]) -> bytes:
    def plain(each: Any) -> Any:
        if isinstance(each, Mapping):
            return dict(each)
        return each.item() if isinstance(each, np.generic) else spell(each)

    return bytes(msgpack.packb(value, default=plain))


def unpack(frame: bytes) -> dict[Any, Any]:
    """A frame of either protocol. Its arrays are read-only."""
    problems: list[str] = []
    items = 0

    def count(container: Any) -> Any:
        nonlocal items
        if (items := items + len(container)) > MAX_ITEMS:
            raise ValueError(f"it has over {MAX_ITEMS:,} values outside arrays")
        return container

    def convert(entry: dict[Any, Any]) -> Any:
        try:
            return _array(count(entry))
        except BadFrame as error:
            problems.append(str(error))
            return None

    limits = {"max_array_len": MAX_ITEMS, "max_map_len": MAX_ITEMS}
    try:
        value = msgpack.unpackb(frame, object_hook=convert, list_hook=count, strict_map_key=False, **limits)
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        raise BadFrame(f"the frame cannot be read as msgpack: {str(error) or type(error).__name__}") from None
    if not isinstance(value, dict):
        raise BadFrame("the frame is not a map")
    if problems:
        raise BadFrame(problems[0], value)
    return value


def _array(entry: dict[Any, Any]) -> Any:
    if not entry.keys() & {b"nd", b"__ndarray__", b"__npgeneric__"}:
        return entry
    kind = entry.get(b"type", entry.get(b"dtype"))
    data = entry.get(b"data")
    if entry.get(b"kind") or not (isinstance(kind, str) and PLAIN_TYPE.fullmatch(kind)):
        raise BadFrame("an array of objects (a pickle) or of records is refused; send plain numbers")
    if b"__npgeneric__" in entry:
        return data
    shape = entry.get(b"shape", [])
    if not (isinstance(shape, list) and len(shape) <= 8 and all(_is_length(each) for each in shape)):
        raise BadFrame("an array's shape must be a list of at most 8 lengths")
    if not isinstance(data, bytes) or len(data) != math.prod(shape) * np.dtype(kind).itemsize:
        raise BadFrame(f"an array's data does not fill its shape {shape} with {kind}")
    if math.prod(filter(None, shape)) > MAX_BYTES:
        raise BadFrame(f"an array's shape {shape} is too large")
    array = np.frombuffer(data, kind).reshape(shape)
    return array[()] if entry.get(b"nd") is False else array


def _is_length(value: Any) -> bool:
    return type(value) is int and 0 <= value <= MAX_BYTES


def find(tree: Any, *path: str) -> Any:
    """What is at a path of keys in nested maps, or None."""
    for key in path:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


def numbers(value: Any, name: str, *shape: int) -> Array:
    """An array or a list as finite numbers of that shape. Anything else is a ValueError that names it."""
    wanted = f"{name} must be {' x '.join(map(str, shape))} finite numbers"
    if value is None:
        raise ValueError(f"{wanted}, and is missing")
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(wanted) from None
    if array.shape != shape:
        raise ValueError(f"{wanted}, and has the shape {list(array.shape)}")
    if array.dtype.kind not in "iuf" or not (np.abs(array.astype(float)) < 1e9).all():
        raise ValueError(wanted)
    return array.astype(float)

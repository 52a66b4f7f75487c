"""Turns the text of `pyrua plugin new`'s options into `Choices`."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from pyrua.motion.transforms import vec3
from pyrua.specs import Area, Motor, Pose


def named(option: str, items: Iterable[str] | None, between: str = "=") -> dict[str, str]:
    """NAME=VALUE items, by name."""
    found = {}
    for item in items or ():
        name, _, value = item.partition(between)
        if not name or between not in item:
            raise ValueError(f"{option} takes NAME{between}VALUE, not {item!r}")
        found[name] = value
    return found


def names(text: str) -> tuple[str, ...]:
    """Names with commas between them. "none" is no names."""
    return () if text == "none" else tuple(name.strip() for name in text.split(","))


def numbers(option: str, text: str, *counts: int) -> list[float]:
    try:
        values = [float(word) for word in text.split(",")]
    except ValueError:
        values = []
    if len(values) not in counts or not all(map(math.isfinite, values)):
        wanted = "a number" if counts == (1,) else f"{' or '.join(map(str, counts))} numbers with commas"
        raise ValueError(f"{option} takes {wanted}, not {text!r}")
    return values


def pairs(option: str, items: Iterable[str] | None) -> dict[str, tuple[float, float]]:
    values = {name: numbers(option, text, 2) for name, text in named(option, items).items()}
    return {name: (first, second) for name, (first, second) in values.items()}


def pose(option: str, text: str) -> Pose:
    values = numbers(option, text, 3, 6)
    return Pose.from_rpy(vec3(values[:3]), vec3(values[3:] or (0, 0, 0)))


def poses(option: str, items: Iterable[str] | None) -> dict[str, Pose]:
    return {name: pose(option, text) for name, text in named(option, items).items()}


def motors(items: Iterable[str] | None) -> dict[str, Motor]:
    found = pairs("--motor", items)
    for name, (sign, _) in found.items():
        if abs(sign) != 1:
            raise ValueError(f"--motor {name}: the sign is 1 or -1, not {sign:g}")
    return {name: Motor(1 if sign > 0 else -1, offset) for name, (sign, offset) in found.items()}


def area(text: str) -> Area:
    *center, length, width = numbers("--work-area", text, 5)
    if min(length, width) <= 0:
        raise ValueError(f"--work-area needs a length and a width above 0, not {text!r}")
    return Area(vec3(center), (length, width))


def link_pairs(items: Sequence[str] | None) -> tuple[tuple[str, str], ...]:
    for item in items or ():
        if len(names(item)) != 2:
            raise ValueError(f"--ignore takes LINK,LINK, not {item!r}")
    return tuple((first, second) for first, second in map(names, items or ()))


def folders(items: Iterable[str] | None) -> dict[str, Path]:
    found = {name: Path(text).expanduser().resolve() for name, text in named("--package", items).items()}
    for name, folder in found.items():
        if not folder.is_dir():
            raise ValueError(f"--package {name}: {folder} is not a folder")
    return found

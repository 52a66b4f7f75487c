"""Turns the tool calls of an episode that was driven by hand into a first controller.

A value that an earlier call returned becomes a reference to that result, and a point over one that was seen
or planned becomes an offset from it. So the program follows the scene wherever the hand-made calls did.
"""

import keyword
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pyrua.evaluator.record.audit import ToolInvocation

LEFT_OUT = ("activate_skill", "finish", "request_operator", "request_trial", "save_test")
NAMED = ("sequence", "plan", "arm", "yaw")  # a lone value is taken from a result only under its own name
POINTS = ("position", "target", "near", "point", "to")
CHECKED = ("found", "reached", "done", "contact")
SAME = 6e-4  # results are often copied with three decimals
OVER = 0.015  # how far to the side of a known point another still counts as over it


def write_controller(calls: Sequence[ToolInvocation], episode: int) -> str:
    calls = [c for c in calls if not c.failed and c.tool not in LEFT_OUT and _is_name(c.tool, *c.arguments)]
    if not any(call.moved for call in calls):
        raise ValueError(f"no tool moved the robot in episode {episode}, so there is nothing to export")
    counts = Counter[str]()
    steps = list[tuple[str, ToolInvocation, str, set[str]]]()
    known: list[tuple[str, Any]] = []
    for call in calls:
        counts[call.tool] += 1
        name = f"{call.tool}_{counts[call.tool]}"
        uses = set[str]()
        given = ", ".join(
            f"{key}={_source(key, value, known, uses)}" for key, value in call.arguments.items()
        )
        steps.append((name, call, f"robo.{call.tool}({given})", uses))
        # Where the hand was says nothing of the scene, but a box that it moved to measure does.
        parts = _parts(name, call.result)
        known += [part for part in parts if not call.moved or part[0].split(".")[1] in ("arm", "box")]

    lines = list[str]()
    needed = set[str]()
    for name, call, text, uses in reversed(steps):
        if call.moved or name in needed:
            step = [f'with robo.stage("{name}"):', f"    {name} = {text}"]
            result = call.result if isinstance(call.result, dict) else {}
            why = f"{name}.note" if "note" in result else name
            step += [f"    assert {name}.{flag}, {why}" for flag in CHECKED if result.get(flag) is True]
            lines = [*step, *lines]
            needed = needed | uses
    title = f'"""Exported from episode {episode}. A constant fits only that scene: measure it."""'
    return "\n".join([title, "", "", "def run(robo):", *(f"    {line}" for line in lines), ""])


def _is_name(*words: str) -> bool:
    return all(word.isidentifier() and word[0] != "_" and not keyword.iskeyword(word) for word in words)


def _parts(path: str, value: Any, depth: int = 3) -> Iterator[tuple[str, Any]]:
    """A result's fields, each with the expression that reads it."""
    if isinstance(value, dict) and depth:
        for key, each in value.items():
            if _is_name(key) and key not in ("arms", "joints"):
                yield f"{path}.{key}", each
                yield from _parts(f"{path}.{key}", each, depth - 1)
    elif isinstance(value, list) and depth:
        for index, each in enumerate(value):
            if isinstance(each, dict):
                yield f"{path}[{index}]", each
                yield from _parts(f"{path}[{index}]", each, depth - 1)


def _source(key: str, value: Any, known: list[tuple[str, Any]], uses: set[str]) -> str:
    whole = isinstance(value, dict) or (isinstance(value, list) and len(value) > 2 and any(value))
    for path, earlier in reversed(known):
        if (whole or (key in NAMED and value and path.endswith(f".{key}"))) and _same(value, earlier):
            uses.add(path.partition(".")[0])
            return str(path)
    if key in POINTS and _is_point(value):
        for path, centre in reversed(known):
            anchor = path.endswith((".center", ".position")) and _is_point(centre)
            if anchor and math.dist(value[:2], centre[:2]) < OVER:
                uses.add(path.partition(".")[0])
                shifts = [round(a - b, 3) for a, b in zip(value, centre, strict=True)]
                terms = [
                    f"{path}[{i}]" + (f" {'+-'[s < 0]} {abs(s)}" if s else "") for i, s in enumerate(shifts)
                ]
                return f"({', '.join(terms)})"
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        return f"[{', '.join(_source(key, each, known, uses) for each in value)}]"
    return f"{value!r}"


def _is_point(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 3 and all(isinstance(v, int | float) for v in value)


def _same(given: Any, earlier: Any) -> bool:
    if isinstance(given, dict) and isinstance(earlier, dict):
        return bool(given) and all(
            key in earlier and _same(each, earlier[key]) for key, each in given.items()
        )
    if isinstance(given, list) and isinstance(earlier, list):
        return len(given) == len(earlier) and all(map(_same, given, earlier))
    if isinstance(given, int | float) and isinstance(earlier, int | float):
        return abs(given - earlier) <= SAME
    return bool(given == earlier)

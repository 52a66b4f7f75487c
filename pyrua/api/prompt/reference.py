"""The API reference of a prompt: close to Python, and short, since it is sent on every call."""

import dataclasses
import inspect
import re
from collections.abc import Iterable
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs

from pyrua.api.prompt.members import EMPTY, Member, hints, members
from pyrua.api.prompt.primitives import without_mentions
from pyrua.api.robot import RobotBase
from pyrua.client.toolbox import Toolbox
from pyrua.specs import Quat, Vec3
from pyrua.vision.colors import ColorName

ALIASES: dict[str, Any] = {"Vec3": Vec3, "Quat": Quat, "Color": ColorName}
TRAINING = ("stage", "request_trial", "save_test")
LEGEND = "Vec3 is (x, y, z), Quat is (x, y, z, w). Lists and arrays do for tuples. Color is one of: {}."


def reference(kind: type[RobotBase], toolbox: Toolbox, tools: Iterable[str]) -> str:
    """It says nothing of the toolbox's other tools, not even in a docstring."""
    results, shown = list[type](), members(kind, toolbox, tools)
    absent = sorted(toolbox.paths.keys() - {member.name for member in shown})
    entries = [_entry(member, results, absent) for member in shown if member.name not in TRAINING]
    if training := [_entry(member, results, absent) for member in shown if member.name in TRAINING]:
        entries += ["", "Only if you are asked to train a controller:", *training]
    records = [_record(result, results, absent) for result in results]  # it grows as records name others
    legend = LEGEND.format(", ".join(get_args(ColorName)))
    return "\n".join(["# robo", "", legend, "", *entries, "", "# Results (frozen)", "", *records])


def _entry(member: Member, results: list[type], absent: list[str]) -> str:
    explained = hasattr(RobotBase, member.name) and not member.is_tool  # their docstrings name what matters
    returns = _type(member.returns, [] if explained else results)
    if member.parameters is None:
        head = f"robo.{member.name}: {returns}"
    else:
        listed = ", ".join(_parameter(each, results) for each in member.parameters)
        head = f"robo.{member.name}({listed})" + (
            "" if returns in ("", "Iterator[None]") else f" -> {returns}"
        )
    return "\n  ".join([head, *_lines(member.doc, absent)])


def _parameter(parameter: inspect.Parameter, results: list[type]) -> str:
    kind, default = _type(parameter.annotation, results), parameter.default
    if default is None:
        kind = kind.removesuffix("|None")
    elif type(default) in (bool, int, float, str) and kind == type(default).__name__:
        kind = ""  # the default shows it
    name = str(parameter.replace(annotation=EMPTY, default=EMPTY))
    return name + (f": {kind}" if kind else "") + ("" if default is EMPTY else f"={default!r}")


def _record(result: type, results: list[type], absent: list[str]) -> str:
    types = hints(result)
    fields = attrs.fields(result) if attrs.has(result) else dataclasses.fields(result)
    listed = ", ".join(f"{each.name}: {_type(types.get(each.name, EMPTY), results)}" for each in fields)
    doc = inspect.cleandoc(result.__doc__ or "")
    return "\n  ".join(
        [
            f"{result.__name__}({listed})",
            *_lines("" if doc.startswith(f"{result.__name__}(") else doc, absent),
        ]
    )


def _lines(doc: str, absent: list[str]) -> list[str]:
    """A line for each paragraph and each argument. An example keeps its own lines."""
    prose, _, arguments = doc.partition("Args:")
    parts = [*prose.split("\n\n"), *re.split(r"\n(?=\w+: )", inspect.cleandoc(f"\n{arguments}"))]
    lines = [
        part.splitlines()
        if "```" in part or ">>>" in part
        else [without_mentions(" ".join(part.split()), absent)]
        for part in parts
    ]
    return [line for group in lines for line in group if line]


def _type(hint: Any, results: list[type]) -> str:
    """A type as text. The records that it names are added to `results`."""
    origin, arguments = get_origin(hint), get_args(hint)
    if alias := next((name for name, kind in ALIASES.items() if hint == kind), None):
        return alias
    if hint is EMPTY:
        return ""
    if isinstance(hint, str):
        return hint
    if origin is Literal:
        return "|".join(map(repr, arguments))
    parts = ["..." if each is ... else _type(each, results) for each in arguments]
    if origin in (Union, UnionType):
        return "|".join(parts)
    if origin is not None:
        return f"{origin.__name__}[{', '.join(parts)}]"
    if isinstance(hint, type) and (attrs.has(hint) or dataclasses.is_dataclass(hint)) and hint not in results:
        results.append(hint)
    return "None" if hint is NoneType else str(getattr(hint, "__name__", hint))

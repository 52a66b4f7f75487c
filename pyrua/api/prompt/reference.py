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
# The type that a name has in most tools, which the legend then gives once. Any other bare name is a float.
USUAL_TYPES = {
    "bool": ("done", "found", "holding", "reached"),
    "str": ("arm", "camera", "note"),
    "[str]": ("cameras", "images"),
    "int": ("id", "sequence"),
    "(float, float)": ("pixel",),
    "Vec3": ("position",),
    "Quat": ("quat_xyzw",),
    "Box": ("box",),
    "[Box]": ("obstacles",),
    "{str: float}": ("joints",),
}
TRAINING = ("stage", "request_trial", "save_test")


def reference(kind: type[RobotBase], toolbox: Toolbox, tools: Iterable[str]) -> str:
    """It says nothing of the toolbox's other tools, not even in a docstring."""
    shown = members(kind, toolbox, tools)
    absent = sorted(toolbox.paths.keys() - {member.name for member in shown})
    results: list[type] = []
    entries = [_entry(member, shown, results, absent) for member in shown if member.name not in TRAINING]
    if training := [f"robo.{member.name}" for member in shown if member.name in TRAINING]:
        entries += ["Only if you are asked to train a controller (see help):", *training]
    records = [_record(result, results, absent) for result in results]  # it grows as records name others
    return "\n".join(["# robo", "", _legend(), "", *entries, "", "# Results", "", *records])


def _legend() -> str:
    usual = "; ".join(f"{', '.join(names)}: {kind}" for kind, names in USUAL_TYPES.items())
    return (
        f"Vec3 is (x, y, z), Quat (x, y, z, w), [T] a sequence, and ? may be None. "
        f"Color: {', '.join(get_args(ColorName))}.\n"
        f"With no type or default shown, {usual}; else float."
    )


def _entry(member: Member, shown: list[Member], results: list[type], absent: list[str]) -> str:
    explained = hasattr(RobotBase, member.name) and not member.is_tool  # their docstrings name what matters
    returns = _type(member.returns, [] if explained else results)
    lines = _lines(member.doc, absent)
    if member.parameters is None:
        return "\n  ".join([f"robo.{member.name}: {returns}", *lines])
    listed = ", ".join(_parameter(each, results) for each in member.parameters)
    if twin := _twin(member, shown):
        listed = f"keywords as for {twin.name}"
        lines = [line for line in lines if line not in _lines(twin.doc, absent)]
    arrow = "" if returns in ("", "Iterator[None]") else f" -> {returns}"
    return "\n  ".join([f"robo.{member.name}({listed}){arrow}", *lines])


def _twin(member: Member, shown: list[Member]) -> Member | None:
    """An earlier member that takes the same long list of parameters."""
    mine = {each.name: each for each in member.parameters or ()}
    earlier = shown[: shown.index(member)] if len(mine) > 5 else []
    return next((other for other in earlier if {p.name: p for p in other.parameters or ()} == mine), None)


def _parameter(parameter: inspect.Parameter, results: list[type]) -> str:
    kind = _type(parameter.annotation, results)
    default = parameter.default
    name = str(parameter.replace(annotation=EMPTY, default=EMPTY))
    if default is EMPTY:
        return _typed(name, kind)
    if type(default) in (bool, int, float, str) and kind == type(default).__name__:
        return f"{name}={default!r}"
    if kind == "Vec3" and isinstance(default, tuple):
        return f"{name}=({', '.join(f'{each:g}' for each in default)})"
    return f"{_typed(name, kind.removesuffix('?') if default is None else kind)}={default!r}"


def _typed(name: str, kind: str) -> str:
    """A name with its type, unless the legend gives that."""
    usual = next((usual for usual, names in USUAL_TYPES.items() if name in names), "float")
    if kind in ("", usual, f"{usual}?"):
        return name + "?" * kind.endswith("?")
    return f"{name}: {kind}"


def _record(result: type, results: list[type], absent: list[str]) -> str:
    """Its fields, and the paragraphs of its docstring that name one in backquotes."""
    types = hints(result)
    fields = attrs.fields(result) if attrs.has(result) else dataclasses.fields(result)
    listed = ", ".join(_typed(each.name, _type(types.get(each.name, EMPTY), results)) for each in fields)
    on_fields = [line for line in _lines(inspect.cleandoc(result.__doc__ or ""), absent) if "`" in line]
    return "\n  ".join([f"{result.__name__}({listed})", *on_fields])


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
    origin = get_origin(hint)
    arguments = get_args(hint)
    if alias := next((name for name, kind in ALIASES.items() if hint == kind), None):
        return alias
    if hint is EMPTY:
        return ""
    if isinstance(hint, str):
        return "ndarray" if hint.startswith("NDArray") else hint
    if origin is Literal:
        return "|".join(map(repr, arguments))
    parts = ["..." if each is ... else _type(each, results) for each in arguments]
    if origin in (Union, UnionType):
        return "|".join(part for part in parts if part != "None") + "?" * ("None" in parts)
    if origin is list or (origin is tuple and parts[1:] == ["..."]):
        return f"[{parts[0]}]"
    if origin is tuple:
        return f"({', '.join(parts)})"
    if origin is dict:
        return f"{{{': '.join(parts)}}}"
    if origin is not None:
        return f"{origin.__name__}[{', '.join(parts)}]"
    if isinstance(hint, type) and (attrs.has(hint) or dataclasses.is_dataclass(hint)) and hint not in results:
        results.append(hint)
    return "None" if hint is NoneType else str(getattr(hint, "__name__", hint))

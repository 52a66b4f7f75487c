"""The members of `robo`, as read from tools' and the robot class's signatures and docstrings."""

import inspect
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import Any, get_args, get_origin, get_type_hints

from attrs import frozen

from pyrua.api.robot import RobotBase
from pyrua.client.toolbox import Toolbox
from pyrua.errors import ToolError

EMPTY = inspect.Parameter.empty


@frozen
class Member:
    """A property has no `parameters`. `is_tool` is false for the robot class's own members."""

    name: str
    parameters: tuple[inspect.Parameter, ...] | None
    returns: Any
    doc: str
    is_tool: bool


def members(kind: type[RobotBase], toolbox: Toolbox, tools: Iterable[str]) -> list[Member]:
    """The class's own, then the tools by name. A tool whose file is broken is left out."""
    found: dict[str, Member] = {}
    for name in sorted(tools):
        with suppress(ToolError):
            found[name] = _member(name, toolbox.tool(name).function, is_tool=True)
    own: dict[str, Member] = {}
    for name, value in (item for base in reversed(kind.__mro__) for item in vars(base).items()):
        function = value.fget if isinstance(value, property) else value
        if inspect.isfunction(function) and not name.startswith("_"):
            own[name] = _member(name, function, is_property=function is not value)
    everything = own | {name: member for name, member in found.items() if name not in own}
    return [member for name, member in everything.items() if name not in kind.ABSENT_MEMBERS]


def hints(annotated: Any) -> dict[str, Any]:
    """Annotations as types, or as they are written where one names something that is not imported."""
    try:
        return get_type_hints(annotated)
    except NameError:
        return dict(annotated.__annotations__)


def _member(
    name: str, function: Callable[..., Any], is_tool: bool = False, is_property: bool = False
) -> Member:
    types = hints(function)
    given = list(inspect.signature(function).parameters.values())[1:]
    parameters = tuple(each.replace(annotation=types.get(each.name, EMPTY)) for each in given)
    returns = types.get("return", EMPTY)
    if get_origin(returns) is Generator:
        returns = get_args(returns)[-1]
    return Member(name, None if is_property else parameters, returns, inspect.getdoc(function) or "", is_tool)

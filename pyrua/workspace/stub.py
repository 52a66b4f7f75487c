"""`robo.pyi`: the type of `robo`, for editors and type checkers."""

import inspect
import textwrap
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pyrua.api.prompt.members import EMPTY, Member, members
from pyrua.api.robot import robot_class
from pyrua.registry import RobotAdapter
from pyrua.workspace.prompt import installed_tools

STUB = '''\
"""The type of `robo`, for editors and type checkers. There is no such module at run time:

if TYPE_CHECKING:
    from robo import Robo

def run(robo: "Robo") -> None: ...
"""

{imports}

class Robo:
{members}
'''


def type_stub(adapter: RobotAdapter) -> str:
    """It imports every tool, which takes about a second."""
    modules = {"collections.abc", "typing"}
    with installed_tools(adapter) as toolbox:
        found = members(robot_class(adapter.name, adapter.variant), toolbox, toolbox.paths)
    lines = "\n".join(line for member in found for line in _definition(member, modules))
    imports = "\n".join(f"import {module}" for module in sorted(modules))
    return STUB.format(imports=imports, members=textwrap.indent(lines.rstrip(), "    "))


def _definition(member: Member, modules: set[str]) -> Iterator[str]:
    listed = ["self"]
    returns = _type(member.returns, modules, given=False)
    for each in member.parameters or ():
        if each.kind is each.KEYWORD_ONLY and not any(word.startswith("*") for word in listed):
            listed.append("*")
        name = each.replace(annotation=EMPTY, default=EMPTY)
        default = "" if each.default is EMPTY else " = ..."
        listed.append(f"{name}: {_type(each.annotation, modules, given=True)}{default}")
    if member.parameters is None:
        yield "@property"
    elif get_origin(member.returns) is Iterator and not member.is_tool:
        modules.add("contextlib")
        yield "@contextlib.contextmanager"
    yield f"def {member.name}({', '.join(listed)}) -> {returns}:"
    doc = inspect.cleandoc(member.doc).replace("\\", "\\\\").replace('"', '\\"')
    yield textwrap.indent(f'"""{doc}"""\n', "    ")


def _type(hint: Any, modules: set[str], given: bool) -> str:
    """A type by its full name. For an argument that is `given`, any sequence does for a tuple or a list."""
    origin = get_origin(hint)
    arguments = get_args(hint)
    if origin is Literal:
        return f"typing.Literal[{', '.join(map(repr, arguments))}]"
    parts = ["..." if each is ... else _type(each, modules, given) for each in arguments]
    if origin in (Union, UnionType):
        return " | ".join(parts)
    if given and origin in (tuple, list) and len({*parts} - {"..."}) == 1:
        return f"collections.abc.Iterable[{parts[0]}]"
    if origin is not None:
        return f"{_type(origin, modules, given)}[{', '.join(parts)}]"
    if hint is EMPTY or not isinstance(hint, type):
        return "typing.Any"
    if hint.__module__ == "builtins":
        return "None" if hint is NoneType else hint.__name__
    modules.add(module := "robot_config.control" if hint.__module__ == "tools.control" else hint.__module__)
    return f"{module}.{hint.__qualname__}"

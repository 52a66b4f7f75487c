"""What the API and MCP faces put in a workspace: each agent's MCP config, and the type stub of `robo`."""

import inspect
import json
import sys
import textwrap
from collections.abc import Iterator
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pyrua.api.members import EMPTY, Member, members
from pyrua.api.prompt import installed_tools
from pyrua.api.robot import robot_class
from pyrua.registry import RobotAdapter

SERVER = "pyrua"
CALL_SECONDS = 660  # an agent waits for a call a little longer than the call may take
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


def mcp_command(*arguments: str) -> list[str]:
    """-P keeps the workspace off the import path of a server that runs outside the agent's sandbox."""
    return [sys.executable, "-P", "-m", "pyrua.cli", "mcp", *arguments]


def workspace_files(adapter: RobotAdapter, stub: bool = True) -> dict[str, bytes]:
    """By path from the workspace's root. The `stub` imports every tool, which takes about a second."""
    command, *arguments = mcp_command()
    server = {"command": command, "args": arguments}
    waiting = {"timeout": CALL_SECONDS * 1000}
    configs = {
        ".mcp.json": {"mcpServers": {SERVER: server}},
        ".gemini/settings.json": {"mcpServers": {SERVER: server | waiting}},
        "opencode.json": {"mcp": {SERVER: {"type": "local", "command": mcp_command(), **waiting}}},
    }
    texts = {name: json.dumps(config, indent=2) + "\n" for name, config in configs.items()}
    settings = "".join(f"{key} = {value}\n" for key, value in codex_server(mcp_command()).items())
    texts[".codex/config.toml"] = f"[mcp_servers.{SERVER}]\n{settings}"
    if stub:
        texts["robo.pyi"] = _stub(adapter)
    return {name: text.encode() for name, text in texts.items()}


def codex_server(command: list[str]) -> dict[str, str]:
    """Codex's settings for an MCP server, with their values as TOML."""
    settings = {
        "command": command[0],
        "args": command[1:],
        "env_vars": ["PYRUA_HOME", "PYRUA_CONFINE", "PYRUA_READABLE", "PYTHONPATH"],
        "startup_timeout_sec": 60,
        "tool_timeout_sec": CALL_SECONDS,
    }
    return {key: json.dumps(value, ensure_ascii=False) for key, value in settings.items()}


def _stub(adapter: RobotAdapter) -> str:
    modules = {"collections.abc", "typing"}
    with installed_tools(adapter) as toolbox:
        found = members(robot_class(adapter.name, adapter.variant), toolbox, toolbox.paths)
    lines = "\n".join(line for member in found for line in _definition(member, modules))
    imports = "\n".join(f"import {module}" for module in sorted(modules))
    return STUB.format(imports=imports, members=textwrap.indent(lines.rstrip(), "    "))


def _definition(member: Member, modules: set[str]) -> Iterator[str]:
    listed, returns = ["self"], _type(member.returns, modules, given=False)
    for each in member.parameters or ():
        if each.kind is each.KEYWORD_ONLY and not any(word.startswith("*") for word in listed):
            listed.append("*")
        name, default = (
            each.replace(annotation=EMPTY, default=EMPTY),
            "" if each.default is EMPTY else " = ...",
        )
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
    origin, arguments = get_origin(hint), get_args(hint)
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

"""The agent's own tools and skills, and their entries in AGENTS.md and robo.pyi. Nothing is imported."""

import ast
import keyword
import re
import textwrap
from collections.abc import Collection
from contextlib import suppress

from attrs import frozen

from pyrua._util.folder import Folder
from pyrua.errors import ToolError
from pyrua.workspace.pages import tool_entry, tool_function

MAX_BYTES = 2**20  # of a tool's file
MAX_LISTED = 200  # tools, and skills
MAX_ENTRY = 400  # characters on one tool in AGENTS.md
GUIDE_START = "<!-- pyrua lists your own tools and skills from here -->"
GUIDE_END = "<!-- to here -->"
STUB_START = "    # pyrua lists your own tools from here"
STUB_END = "    # to here"
PLAIN_TYPES = {"bool", "int", "float", "str", "list", "tuple", "dict"}


@frozen
class Additions:
    tools: list[ast.FunctionDef]
    skills: list[str]


def find_additions(folder: Folder, generated: Collection[str]) -> Additions:
    """Those whose files are not among the `generated` paths. A file that is no valid tool is passed over."""
    tools = []
    for file in _names(folder, "tools"):
        name = file.removesuffix(".py")
        is_tool = name != file and name.isidentifier() and not name.startswith("_")
        if is_tool and not keyword.iskeyword(name) and f"tools/{file}" not in generated:
            with suppress(OSError, ToolError, SyntaxError, ValueError, RecursionError, MemoryError):
                if function := tool_function(name, folder.read(f"tools/{file}", MAX_BYTES)):
                    tools.append(function)
    skills = [
        name
        for name in _names(folder, "skills")
        if re.fullmatch(r"\w[\w.-]*", name) and f"skills/{name}/SKILL.md" not in generated
        if "SKILL.md" in _names(folder, f"skills/{name}")
    ]
    return Additions(tools[:MAX_LISTED], skills[:MAX_LISTED])


def with_additions(path: str, content: bytes, additions: Additions) -> bytes:
    """AGENTS.md or robo.pyi, with a list of the additions at its end, or in place of an earlier list."""
    if path == "AGENTS.md":
        return _replaced(content, GUIDE_START, GUIDE_END, _guide_section(additions))
    return _replaced(content, STUB_START, STUB_END, "".join(map(_stub_method, additions.tools)))


def _names(folder: Folder, path: str) -> list[str]:
    try:
        return sorted(folder.names(path))
    except (OSError, ToolError):
        return []


def _replaced(content: bytes, start: str, end: str, section: str) -> bytes:
    text = content.decode(errors="surrogateescape")
    block = f"\n{start}\n{section}{end}\n" if section else ""
    before, _, rest = text.partition(f"\n{start}\n")
    _, closed, after = rest.partition(f"\n{end}\n")
    text = before + block + after if closed else text + block
    return text.encode(errors="surrogateescape")


def _guide_section(additions: Additions) -> str:
    lines = [f"- {textwrap.shorten(tool_entry(each), MAX_ENTRY)}" for each in additions.tools]
    lines += [f"- The skill `{name}`: skills/{name}/SKILL.md" for name in additions.skills]
    text = "## Your own tools and skills\n\n" + "\n".join(lines) + "\n" if lines else ""
    return text.encode(errors="replace").decode()


def _stub_method(function: ast.FunctionDef) -> str:
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args][1:]
    required = len(positional) - len(arguments.defaults)
    listed = ["self", *(_parameter(each, index >= required) for index, each in enumerate(positional))]
    if arguments.kwonlyargs:
        defaults = [each is not None for each in arguments.kw_defaults]
        listed += ["*", *map(_parameter, arguments.kwonlyargs, defaults)]
    summary = " ".join((ast.get_docstring(function) or "").partition("Args:")[0].split())
    return f"    def {function.name}({', '.join(listed)}) -> typing.Any:\n        {summary!r}\n"


def _parameter(argument: ast.arg, optional: bool) -> str:
    """The stub does not have the tool's imports, so a type with any but built-in names becomes Any."""
    hint = "typing.Any"
    if argument.annotation:
        nodes = list(ast.walk(argument.annotation))
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        if names and names <= PLAIN_TYPES and not any(isinstance(node, ast.Call) for node in nodes):
            hint = ast.unparse(argument.annotation)
    return f"{argument.arg}: {hint}{' = ...' if optional else ''}"

"""The tool, command, Python and hook references, from signatures and docstrings."""

import ast
import inspect
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from typing import Any, get_args, get_type_hints

import attrs
import typer

import pyrua
from pyrua import hookspecs
from pyrua.cli import build
from pyrua.client.toolbox import Tool
from pyrua.public import PUBLIC

WIDTH = 88
TOOLS = """\
# Tools

A tool is one file. It is a script (`python3 tools/move_pose.py --position 0.3 0 0.2`), a method
(`robo.move_pose((0.3, 0, 0.2))`) and an MCP tool, with the same arguments in each. A robot that lacks what a
tool needs does not get it. Units are metres, radians and seconds, and poses are in the world frame."""
COMMANDS = """\
# Commands

A command that reports takes `--json`, and then prints one JSON value on stdout and all else on stderr.
The exit status is 0 when it is done, 1 if it failed or was refused, 2 for bad arguments and 3 once the
episode is over."""


def tools_page() -> str:
    tools = []
    for package in map(import_module, ("pyrua.tools", "pyrua_learned.tools")):
        for found in (each for each in pkgutil.iter_modules(package.__path__) if not each.ispkg):
            module = import_module(f"{package.__name__}.{found.name}")
            title = found.name + " (learned)" * (package.__name__ != "pyrua.tools")
            tools.append((title, Tool(found.name, module, getattr(module, found.name))))
    rows = [
        f"| [{title}](#tool-{re.sub(r'[^a-z]+', '-', title).strip('-')}) | {_first_line(tool.overview)} "
        f"| {', '.join(sorted(tool.needs))} |"
        for title, tool in tools
    ]
    table = "\n".join(["| Tool | Does | Needs |", "|---|---|---|", *rows])
    return "\n\n".join([TOOLS, table, *(part for each in tools for part in _tool(*each))])


def _tool(title: str, tool: Tool) -> Iterator[str]:
    yield f"(tool-{re.sub(r'[^a-z]+', '-', title).strip('-')})=\n## {title}"
    yield _python(_signature(_node(tool.function), skip=1).replace("def ", "robo.", 1))
    yield _prose(tool.summary)
    yield "\n".join(f"- `{name}`: {_prose(note)}" for name, note in tool.notes.items())
    yield _prose(tool.overview.partition("\n\n")[2])
    returned = get_type_hints(tool.function).get("return")
    for record in _records(get_args(returned)[-1] if tool.moves else returned):
        yield _python(_stub(record))
        yield _prose(ast.get_docstring(_node(record)))


def _records(hint: Any) -> list[type]:
    """The attrs classes that a type names, and those that their fields name."""
    own = [hint] if isinstance(hint, type) and attrs.has(hint) else []
    inner = get_type_hints(hint).values() if own else get_args(hint)
    return list(dict.fromkeys([*own, *(record for each in inner for record in _records(each))]))


def cli_page() -> str:
    def sections(command: Any, name: str, parent: Any) -> Iterator[str]:
        context = command.context_class(command, parent, name, terminal_width=WIDTH)
        if parent:
            yield f"{'#' * len(context.command_path.split())} {context.command_path}"
        if inner := getattr(command, "commands", None):
            yield _prose(command.help if parent else "")
            for word, each in inner.items():
                yield from sections(each, word, context)
        else:
            yield f"```text\n{command.get_help(context)}\n```"

    return "\n\n".join([COMMANDS, *sections(typer.main.get_command(build()), "pyrua", None)])


def api_page() -> str:
    parts = [
        "# Python API",
        "What plugins and programs may import; any other name is private. "
        "The methods of `robo` are the [tools](tools.md).",
    ]
    shown: set[int] = set()
    for title, modules in ({"The package": {"pyrua": " ".join(pyrua.__all__)}} | PUBLIC).items():
        parts.append(f"## {title}")
        for module, names in modules.items():
            parts += [f"### `{module}`", ", ".join(f"`{name}`" for name in names.split())]
            for name in names.split():
                member = getattr(import_module(module), name)
                ours = getattr(member, "__module__", "").startswith("pyrua")
                defined = ours and (inspect.isclass(member) or inspect.isfunction(member))
                if defined and id(member) not in shown and not get_args(member):
                    shown.add(id(member))
                    parts.append(_entry(member))
    return "\n\n".join(parts)


def hooks_page() -> str:
    hooks = [each for name, each in vars(hookspecs.Hooks).items() if name.startswith("pyrua_")]
    usage = (
        "Mark each implementation with `@pyrua.hookimpl`. [Add a robot](../add-a-robot.md) has an example."
    )
    parts = ["# Hooks", _prose(hookspecs.__doc__), _prose(hookspecs.Hooks.__doc__), usage]
    for hook in hooks:
        parts += [f"## {hook.__name__}", _python(_signature(_node(hook), skip=1)), _prose(hook.__doc__)]
    return "\n\n".join(parts)


def _entry(thing: Any) -> str:
    node = _node(thing)
    code = _stub(thing) if inspect.isclass(thing) else _signature(node)
    parts = [f"#### {thing.__name__}", _python(code), _prose(ast.get_docstring(node))]
    notes = [(each.name, ast.get_docstring(each)) for each in _methods(node)]
    listed = (f"- `{name}`: {' '.join(_prose(note).split())}" for name, note in notes if note)
    return "\n\n".join([*parts, "\n".join(listed)])


def _node(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _methods(node: ast.AST) -> list[ast.FunctionDef]:
    inner = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.FunctionDef))
    return [each for each in inner if not each.name.startswith("_") and isinstance(node, ast.ClassDef)]


def _stub(kind: type) -> str:
    """A class's fields, properties and methods, without their code."""
    node = _node(kind)
    lines = [ast.unparse(each) for each in node.body if isinstance(each, ast.AnnAssign)]
    for each in _methods(node):
        if any("property" in ast.unparse(decorator) for decorator in each.decorator_list):
            lines.append(f"{each.name}: {ast.unparse(each.returns)}  # read only")
        else:
            lines.append(_signature(each) + ": ...")
    bases = f"({', '.join(map(ast.unparse, node.bases))})" if node.bases else ""
    return f"class {node.name}{bases}:\n" + textwrap.indent("\n".join(lines) or "...", "    ")


def _signature(node: ast.FunctionDef, skip: int = 0) -> str:
    """On one line or, if that is too long, with a line for each parameter."""
    del node.args.args[:skip]
    listed = ast.unparse(node.args)
    returns = re.sub(r"^Motion\[(.*)\]$", r"\1", ast.unparse(node.returns))
    if len(node.name + listed + returns) > WIDTH - 14:
        listed = "\n    " + re.sub(r", (?=\*|\w+: )", ",\n    ", listed) + ",\n"
    return f"def {node.name}({listed}) -> {returns}"


def _python(code: str) -> str:
    return f"```python\n{code}\n```"


def _first_line(doc: str) -> str:
    return " ".join(_prose(doc.partition("\n\n")[0]).split()).replace("|", "\\|")


def _prose(doc: str | None) -> str:
    """A docstring as Markdown: outside its code spans, nothing is markup."""
    pieces = re.split(r"(`+[^`]*`+)", inspect.cleandoc(doc or ""))
    return "".join(each if each[:1] == "`" else re.sub(r"([<*\[\]])", r"\\\1", each) for each in pieces)

"""`pyrua/public.py`, the commands and the tools, as one fact a line. Run it to pin new facts."""

import inspect
import tempfile
from pathlib import Path
from typing import get_args, get_type_hints

import attrs
import msgspec
import typer

import pyrua
from pyrua.cli import build
from pyrua.client.toolbox import Toolbox
from pyrua.evaluator.service import Evaluator
from pyrua.hookspecs import Hooks
from pyrua.public import PUBLIC
from pyrua.registry import get_adapter
from pyrua.workspace.generator import create_workspace

ROOT = Path(__file__).parents[2]
PINNED = Path(__file__).with_name("surface.txt")
ROBOTS = "xarm6", "franka", "x5", "r1pro", "robodojo"


def facts():
    return {*python_facts(), *command_facts(typer.main.get_command(build()), "pyrua"), *robot_facts()}


def public_names():
    """(module, name) of all that the API reference lists."""
    listed = [item for section in PUBLIC.values() for item in section.items()]
    names = {(module, name) for module, names in listed for name in names.split()}
    return names | {("pyrua", name) for name in pyrua.__all__}


def python_facts():
    for module, name in public_names() | {("pyrua.hookspecs", "Hooks")}:
        thing = getattr(__import__(module, fromlist=[name]), name)
        yield f"python {module}.{name}"
        if inspect.isfunction(thing) or inspect.isclass(thing):
            yield from member_facts(thing)
    for op in Evaluator.OPERATIONS:
        yield from signature_facts(f"link {op}", getattr(Evaluator, op), skip=2)


def member_facts(thing):
    if inspect.isfunction(thing):
        yield from signature_facts(f"python {thing.__name__}", thing)
        return
    for name, member in vars(thing).items():
        function = getattr(member, "__func__", member)
        if inspect.isfunction(function) and function.__module__ == thing.__module__:
            if name == "__init__" or not name.startswith("_"):
                kind = "hook" if thing is Hooks else "python"
                yield from signature_facts(f"{kind} {thing.__name__}.{name}", function, skip=1)
        elif not name.startswith("_"):
            yield f"python {thing.__name__}.{name}"


def signature_facts(name, function, skip=0):
    """What a call must give, then the place of each argument that it may give."""
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    needed = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{name}({', '.join(needed)})"
    for index, each in enumerate(parameters):
        if each.name not in needed:
            yield f"{name} takes {each.name}{'' if each.kind is each.KEYWORD_ONLY else f' at {index}'}"


def command_facts(command, name):
    for word, inner in getattr(command, "commands", {}).items():
        yield from command_facts(inner, f"{name} {word}")
    yield f"command {name} ({' '.join(each.opts[0] for each in command.params if each.required)})"
    places = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        for flag in (
            [f"{each.name} at {places.index(each)}"] if each in places else each.opts + each.secondary_opts
        ):
            yield f"command {name} takes {flag}"


def robot_facts():
    for robot in ROBOTS:
        for variant in None, *get_adapter(robot).info.variants:
            body = get_adapter(robot, variant).body
            yield f"robot {robot} {variant or 'default'}: {' '.join(body.space.names)}"
    with tempfile.TemporaryDirectory() as scratch:
        toolbox = Toolbox(create_workspace(Path(scratch), get_adapter("r1pro"), manual=False))
        for tool in map(toolbox.tool, toolbox.paths):
            yield from signature_facts(f"tool {tool.name}", tool.function, skip=1)
            for name, schema in tool.schema["properties"].items():
                for choice in schema.get("anyOf", [schema]):
                    kind = {k: v for k, v in choice.items() if k not in ("description", "default", "enum")}
                    for value in choice.get("enum", [kind]):
                        yield f"tool {tool.name} {name} may be {msgspec.json.encode(value).decode()}"
            result = get_type_hints(tool.function)["return"]
            fields = attrs.fields(get_args(result)[-1] if tool.moves else result)
            yield from (f"tool {tool.name} returns {each.name}" for each in fields)


if __name__ == "__main__":
    kept = PINNED.read_text().splitlines() if PINNED.exists() else []
    PINNED.write_text("".join(f"{line}\n" for line in sorted({*kept, *facts()})))

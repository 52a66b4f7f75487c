"""A tool's command line: one JSON object, or flags that follow from its signature."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from pyrua._util.signatures import arguments_type
from pyrua.client.toolbox import Tool
from pyrua.errors import unknown


def parse(tool: Tool, words: Sequence[str]) -> dict[str, Any]:
    """The arguments as JSON values. Those that do not fit the signature are left for validation to name."""
    kinds = {field.name: field.type for field in msgspec.structs.fields(arguments_type(tool.function, 1))}
    if words and not words[0].startswith("--"):
        arguments = _value(" ".join(words))
        if not isinstance(arguments, dict):
            raise ValueError(f"give one JSON object, or flags; {words[0]!r} is neither. Usage: {usage(tool)}")
        return arguments
    groups: dict[str, list[str]] = {}
    for word in words:
        if word.startswith("--"):
            flag, equals, value = word[2:].partition("=")
            name = flag.replace("-", "_")
            if name.startswith("no_") and kinds.get(name[3:]) is bool:
                name, equals, value = name[3:], "=", "false"
            if name == "json":  # the output is JSON in any case
                continue
            if name not in kinds:
                raise unknown("flag", f"--{flag}", [f"--{each}" for each in kinds])
            current = groups.setdefault(name, [])
            current += [value] if equals else []
        elif groups:
            current.append(word)
        else:
            return parse(tool, words[1:])
    return {name: _fitted(name, group, kinds[name]) for name, group in groups.items()}


def usage(tool: Tool) -> str:
    fields = msgspec.structs.fields(arguments_type(tool.function, 1))
    flags = [f"--{field.name} ..." if field.required else f"[--{field.name} ...]" for field in fields]
    return " ".join([f"{tool.name}.py", *flags])


def described(tool: Tool) -> Iterator[str]:
    """A line on each flag: what it takes, its default, and its note."""
    schema = tool.schema
    for name, each in schema["properties"].items():
        default = (
            "" if each.get("default") in (None, [], (), "") else f" (default {json.dumps(each['default'])})"
        )
        note = f". {each['description']}" if "description" in each else ""
        yield f"--{name}: {_form(each, schema.get('$defs', {}))}{default}{note}"


def _form(schema: dict[str, Any], definitions: dict[str, Any]) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"{name} as JSON {{{', '.join(definitions[name].get('properties', ()))}}}"
    if "anyOf" in schema:
        return " or ".join(_form(each, definitions) for each in schema["anyOf"] if each.get("type") != "null")
    if "enum" in schema:
        return "|".join(map(str, schema["enum"]))
    if "prefixItems" in schema:
        return f"{len(schema['prefixItems'])} numbers"
    if schema.get("items"):
        return f"list of {_form(schema['items'], definitions)}"
    return {"object": "NAME=VALUE ..."}.get(kind := schema.get("type", "any"), kind)


def _fitted(name: str, words: list[str], kind: Any) -> Any:
    """The first reading of a flag's words that has its type."""
    if not words and kind is not bool:
        raise ValueError(f"--{name} needs a value")
    readings = list(_readings(words))
    for reading in readings:
        with suppress(msgspec.ValidationError):
            msgspec.convert(reading, kind)
            return reading
    return readings[0]


def _readings(words: list[str]) -> Iterator[Any]:
    if not words:
        yield True
        return
    whole = _value(text := " ".join(words))
    parts = text.replace(",", " ").split()
    pairs = [word.rpartition("=") for word in words]
    if all(name for name, _, _ in pairs) and isinstance(whole, str):
        if len(named := {name: _value(value.replace(",", " ").strip()) for name, _, value in pairs}) < len(
            pairs
        ):
            raise ValueError(f"a name is given twice in {text!r}")
        yield named
        yield {name: [_value(each) for each in value.split(",")] for name, _, value in pairs}
    if len(parts) == 1 or not isinstance(whole, str):
        yield whole
    yield (values := [_value(part) for part in parts])
    yield [_value(word) for word in words]
    yield words
    yield text
    yield [whole]
    yield [values[start : start + 3] for start in range(0, len(values), 3)]


def _value(word: str) -> Any:
    """A word as JSON or as a number, or else as it is."""
    with suppress(ValueError, RecursionError):
        return json.loads(word)
    with suppress(ValueError):
        return float(word)
    return {"True": True, "False": False, "None": None}.get(word, word)

"""A typed function's arguments as data: their JSON Schema, and their validation."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, get_type_hints

import msgspec


@cache
def arguments_type(function: Callable[..., Any], skip: int) -> type[msgspec.Struct]:
    """A struct with a field for each parameter but the first `skip`. One with no type takes anything."""
    hints = get_type_hints(function, include_extras=True)
    fields: list[Any] = []
    for name, parameter in list(inspect.signature(function).parameters.items())[skip:]:
        default = () if parameter.default is parameter.empty else (parameter.default,)
        fields.append((name, hints.get(name, Any), *default))
    return msgspec.defstruct(function.__name__, fields, kw_only=True, forbid_unknown_fields=True)


def validate(function: Callable[..., Any], skip: int, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """JSON values as the types that a function declares, with its defaults filled in."""
    kind = arguments_type(function, skip)
    try:
        return msgspec.structs.asdict(msgspec.convert(arguments, kind))
    except msgspec.ValidationError as error:
        names = ", ".join(kind.__struct_fields__) or "no arguments"
        raise ValueError(f"{str(error).replace('$.', '')}; {function.__name__} takes {names}") from None


def unquoted(function: Callable[..., Any], skip: int, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments as MCP clients send them, in their plain forms: "0.04", "[1, 2]", and 2.0 for an integer.

    A value that fits its type in no such way is left for `validate` to refuse.
    """
    kinds = {field.name: field.type for field in msgspec.structs.fields(arguments_type(function, skip))}
    return {name: _unquoted(value, kinds.get(name, Any)) for name, value in arguments.items()}


def _unquoted(value: Any, kind: Any) -> Any:
    with suppress(msgspec.ValidationError):
        msgspec.convert(value, kind)
        return value
    with suppress(ValueError, msgspec.DecodeError, RecursionError):
        if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
            converted = msgspec.json.decode(value, type=kind, strict=False)
        else:
            converted = msgspec.convert(value, kind, strict=False)
        return json.loads(json.dumps(msgspec.to_builtins(converted), allow_nan=False))  # "nan" is no number
    return value

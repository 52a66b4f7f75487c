"""A typed function's arguments as data: their JSON Schema, and their validation."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, get_type_hints

import msgspec


@cache
def arguments_type(function: Callable[..., Any], skip: int) -> type[msgspec.Struct]:
    """A struct with a field for each parameter but the first `skip`. One with no type takes anything."""
    hints, fields = get_type_hints(function, include_extras=True), list[Any]()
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

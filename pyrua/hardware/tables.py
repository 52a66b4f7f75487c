"""A table of the cell file, declared once: its types check what users write and fill the template."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from pyrua.errors import unknown

Metres = Annotated[float, Meta(ge=-10, le=10)]
Radians = Annotated[float, Meta(ge=-3.15, le=3.15)]
Position = tuple[Metres, Metres, Metres]
Rpy = tuple[Radians, Radians, Radians]
Port = Annotated[int, Meta(ge=1, le=65535)]
Address = Annotated[str, Meta(pattern=r"^((25[0-5]|2[0-4]\d|1?\d?\d)\.){3}(25[0-5]|2[0-4]\d|1?\d?\d)\Z")]


class Table(msgspec.Struct, kw_only=True):
    """Annotate each field with `about`. One without a default is required."""


T = TypeVar("T", bound=Table)


def about(text: str, example: Any = None, **limits: Any) -> Meta:
    """What a key means, with its unit. `limits` are those of `msgspec.Meta`, such as `le`."""
    return Meta(description=text, examples=[example], **limits)


def read_table(values: Mapping[str, Any], kind: type[T], where: str) -> T:
    """Raises ValueError with the key at fault, its value and its meaning."""
    notes = _notes(kind)
    for key in values:
        if key not in notes:
            raise unknown(f"key in {where}:", key, notes)
    for field in msgspec.structs.fields(kind):
        if field.required and field.name not in values:
            raise ValueError(f"{where} needs `{field.name}`. {notes[field.name].description}")
    try:
        return msgspec.convert(values, kind)
    except msgspec.ValidationError as error:
        if not (found := re.fullmatch(r"(.*) - at (?:`key` in )?`\$\.(\w+).*`", str(error), re.DOTALL)):
            raise ValueError(f"in {where}, {error}") from None
        problem = "it has the wrong form" if "regex" in found[1] else found[1].lower()
        key = found[2]
        raise ValueError(
            f"{key} = {values[key]!r:.80} in {where} is refused: {problem}. {notes[key].description}"
        ) from None


def commented(kind: type[Table], shown: Mapping[str, Any] | None = None) -> Iterator[str]:
    """Lines of TOML, all commented out: each key's meaning, then its value in `shown` or else its default."""
    notes = _notes(kind)
    for field in msgspec.structs.fields(kind):
        note = notes[field.name]
        default = (note.examples or [None])[0] if field.required or field.default is None else field.default
        text = f"{'Required. ' * field.required}{note.description}"
        yield from textwrap.wrap(text, 100, initial_indent="## ", subsequent_indent="## ")
        yield f"# {field.name} = {toml((shown or {}).get(field.name, default))}"


def toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{toml(key)} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(toml, value))}]"
    return msgspec.json.encode(round(value, 6) if isinstance(value, float) else value).decode()


def _notes(kind: type[Table]) -> dict[str, Meta]:
    hints = get_type_hints(kind, include_extras=True)
    notes = {field.name: hints[field.name] for field in msgspec.structs.fields(kind)}
    return {
        name: get_args(hint)[-1] if get_origin(hint) is Annotated else about("")
        for name, hint in notes.items()
    }

"""A workspace's tools as a model is offered them. This imports them, so only confined code calls it."""

from collections.abc import Iterable
from typing import Any

from pyrua.api.cells.answers import ToolSpec
from pyrua.client.toolbox import Tool, Toolbox

# They yield no command, and still change something. Another such tool sets READ_ONLY = False in its file.
CHANGING = (
    "hold",
    "finish",
    "request_operator",
    "activate_skill",
    "track_points",
    "request_trial",
    "save_test",
)
LONGEST_DESCRIPTION = 2000  # Claude Code cuts at 2 KB
DEEPEST = 12  # a type that refers to itself has no end


def offers(toolbox: Toolbox, names: Iterable[str]) -> list[ToolSpec]:
    """A file that is broken is offered with its error, where the agent will see it."""
    found = []
    for name in names:
        try:
            found.append(_offer(toolbox.tool(name)))
        except Exception as error:
            found.append(
                ToolSpec(name, f"Broken: {error}"[:LONGEST_DESCRIPTION], {"type": "object", "properties": {}})
            )
    return found


def _offer(tool: Tool) -> ToolSpec:
    read_only = getattr(tool.module, "READ_ONLY", not tool.moves and tool.name not in CHANGING)
    details = tool.overview.partition("\n\n")[2] if tool.summary else tool.overview
    whole = tool.schema
    schema = portable(
        {key: value for key, value in whole.items() if key != "description"}, whole.get("$defs", {})
    )
    return ToolSpec(
        tool.name, f"{tool.summary}\n\n{details}".strip()[:LONGEST_DESCRIPTION], schema, bool(read_only)
    )


def portable(schema: dict[str, Any], definitions: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    """A JSON Schema in the subset that every provider takes: no references, and `items` on every array.

    It may allow more than the original, as the tool checks its arguments again.
    """

    def inner(part: dict[str, Any]) -> dict[str, Any]:
        return portable(part, definitions, depth + 1) if depth < DEEPEST else {}

    schema = {key: value for key, value in schema.items() if key not in ("$defs", "title")}
    if reference := schema.pop("$ref", None):
        return inner(definitions[reference.rpartition("/")[2]] | schema)
    if parts := schema.pop("prefixItems", None):
        schema["items"] = parts[0] if all(part == parts[0] for part in parts) else {"anyOf": parts}
    if schema.get("type") == "array":
        schema["items"] = inner(schema.get("items") or {})
    if isinstance(schema.get("additionalProperties"), dict):
        schema["additionalProperties"] = inner(schema["additionalProperties"])
    if "properties" in schema:
        schema["properties"] = {name: inner(part) for name, part in schema["properties"].items()}
    if "anyOf" in schema:
        schema["anyOf"] = [inner(part) for part in schema["anyOf"]]
    if "enum" in schema and all(isinstance(choice, str) for choice in schema["enum"]):
        schema["type"] = "string"
    return schema

"""OpenAI's Responses API, which its reasoning models need for tools. Nothing is stored on the server."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from pyrua.agents.loop import NUDGE, Options, RetryableError, ToolCall, Turn, data_url
from pyrua.api.cells.answers import ToolSpec


def request(
    system: str, task: str, turns: Sequence[Turn], offers: Sequence[ToolSpec], options: Options
) -> dict[str, Any]:
    """Tools are not `strict`, which is the default here, and would make every argument required."""
    tools = [
        {
            "type": "function",
            "name": o.name,
            "description": o.description,
            "parameters": o.schema,
            "strict": False,
        }
        for o in offers
    ]
    return {
        "instructions": system,
        "input": [{"role": "user", "content": task}, *(item for turn in turns for item in _items(turn))],
        "tools": tools,
        "store": False,
        "include": ["reasoning.encrypted_content"],
        **({"max_output_tokens": options.max_tokens} if options.max_tokens else {}),
    }


def read(reply: dict[str, Any]) -> Turn:
    if reply.get("error") or "output" not in reply:
        raise RetryableError(f"the response failed: {str(reply.get('error') or reply)[:200]}")
    items = reply["output"]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    reason = (reply.get("incomplete_details") or {}).get("reason")
    calls = [
        ToolCall(item["call_id"], item["name"], item["arguments"], cut_off=bool(reason) and item is items[-1])
        for item in items
        if item["type"] == "function_call"
    ]
    usage = reply.get("usage") or {}
    cached = (usage.get("input_tokens_details") or {}).get("cached_tokens", 0)
    refusal = "".join(part.get("refusal", "") for part in parts)
    return Turn(
        "".join(part.get("text", "") for part in parts),
        calls,
        (usage.get("input_tokens", 0), usage.get("output_tokens", 0), cached),
        items,
        refusal=refusal or (reason if reason == "content_filter" else None),
    )


def _items(turn: Turn) -> Iterator[dict[str, Any]]:
    """A turn goes back whole, or as plain text and calls: reasoning is refused without what followed it."""
    whole = isinstance(turn.native, list) and all(call.parsed is not None for call in turn.calls)
    if whole and (turn.text or turn.calls):
        yield from turn.native
    else:
        if turn.text:
            yield {"role": "assistant", "content": turn.text}
        for call in turn.calls:
            arguments = json.dumps(call.parsed or {})
            yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}
    for call, answer in zip(turn.calls, turn.answers, strict=True):
        pictures = [{"type": "input_image", "image_url": data_url(each)} for each in answer.pictures]
        output = [{"type": "input_text", "text": answer.text}, *pictures]
        yield {"type": "function_call_output", "call_id": call.id, "output": output}
    if not turn.calls:
        yield {"role": "user", "content": NUDGE}

"""Four wire formats: Anthropic's messages, OpenAI's chat completions and responses, and Gemini's.

Each gives a reply whole, and as a stream of events. Every reply costs the same tokens.
"""

import json
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from pyrua.agents.scripted.steps import Call, Say, Seen

INPUT_TOKENS = 1000
OUTPUT_TOKENS = 10
Json = dict[str, Any]
Rendered = tuple[Json, list[Json]]


def messages(step: Call | Say, number: str) -> Rendered:
    if isinstance(step, Call):
        empty: Json = {"type": "tool_use", "id": f"toolu_{number}", "name": step.name, "input": {}}
        block = empty | {"input": step.arguments}
        delta = {"type": "input_json_delta", "partial_json": _text(step)}
    else:
        empty = {"type": "text", "text": ""}
        block = empty | {"text": step.text}
        delta = {"type": "text_delta", "text": step.text}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    ending = {"stop_reason": "tool_use" if isinstance(step, Call) else "end_turn", "stop_sequence": None}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    return message | ending | {"content": [block], "usage": usage}, [
        {
            "type": "message_start",
            "message": message | {"content": [], "usage": usage | {"output_tokens": 1}},
        },
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}},
        {"type": "message_stop"},
    ]


def chat(step: Call | Say, number: str) -> Rendered:
    message: Json = {"role": "assistant", "content": step.text if isinstance(step, Say) else None}
    if isinstance(step, Call):
        function = {"name": step.name, "arguments": _text(step)}
        message["tool_calls"] = [
            {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        ]
    usage = {
        "prompt_tokens": INPUT_TOKENS,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    reply = {"id": f"chatcmpl-{number}", "created": 0, "model": "scripted", "usage": usage}
    choice = {"index": 0, "finish_reason": "tool_calls" if isinstance(step, Call) else "stop"}
    chunk = reply | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return reply | {"object": "chat.completion", "choices": [choice | {"message": message}]}, [chunk]


def responses(step: Call | Say, number: str) -> Rendered:
    if isinstance(step, Call):
        namespace, _, name = step.name.rpartition(".")
        item: Json = {
            "type": "function_call",
            "call_id": f"call_{number}",
            "name": name,
            "arguments": _text(step),
        }
        item |= {"id": f"fc_{number}"} | ({"namespace": namespace} if namespace else {})
    else:
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    reply = {
        "id": f"resp_{number}",
        "object": "response",
        "status": "completed",
        "output": [item],
        "usage": usage,
    }
    return reply, [
        {"type": "response.created", "response": {"id": reply["id"]}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": reply},
    ]


def gemini(step: Call | Say, number: str) -> Rendered:
    part = (
        {"text": step.text}
        if isinstance(step, Say)
        else {"functionCall": {"name": step.name, "args": step.arguments}}
    )
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP", "index": 0}
    usage = {
        "promptTokenCount": INPUT_TOKENS,
        "candidatesTokenCount": OUTPUT_TOKENS,
        "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    reply = {"responseId": number, "candidates": [candidate], "usageMetadata": usage}
    return reply, [reply]


DIALECTS = {
    "/messages": messages,
    "/chat/completions": chat,
    "/responses": responses,
    "enerateContent": gemini,
}


def stream(events: list[Json], done: bool) -> bytes:
    lines = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
    return "".join([*lines, "data: [DONE]\n\n" if done else ""]).encode()


def tool_names(tools: list[Json]) -> list[str]:
    """A tool in a namespace is NAMESPACE.NAME."""
    names = []
    for tool in tools:
        if "tools" in tool:
            names += [f"{tool['name']}.{name}" for name in tool_names(tool["tools"])]
        else:
            names += [
                each.get("name", "")
                for each in tool.get("functionDeclarations") or [tool.get("function", tool)]
            ]
    return names


def seen(request: Json) -> Seen:
    def from_the_agent(item: Json) -> bool:
        return item.get("role") not in ("assistant", "model") and item.get("type") != "function_call"

    history = request.get("messages") or request.get("input") or request.get("contents") or []
    parts = list(_parts(list(takewhile(from_the_agent, reversed(history)))[::-1]))
    return Seen("\n".join(part for part in parts if part is not None), parts.count(None))


def _parts(value: Any) -> Iterator[str | None]:
    """The texts, and None for each picture."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _parts(each)
    elif isinstance(value, dict):
        if "image" in value.get("type", "") or "inlineData" in value:
            yield None
        for key in "content", "text", "output", "error", "parts", "functionResponse", "response":
            yield from _parts(value.get(key))


def _text(step: Call) -> str:
    return step.arguments if isinstance(step.arguments, str) else json.dumps(step.arguments)

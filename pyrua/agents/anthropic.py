"""Any server that speaks Anthropic's Messages API, through the official SDK."""

import base64
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pyrua.agents.job import Job, Runtime
from pyrua.agents.loop import (
    API_FACES,
    NUDGE,
    RetryableError,
    ToolCall,
    Turn,
    check_api,
    converse,
    read_options,
    trouble,
)
from pyrua.api.cells.answers import Answer, ToolSpec

MAX_TOKENS = 16_000
CACHED = {"cache_control": {"type": "ephemeral"}}
CUT_OFF = ("max_tokens", "model_context_window_exceeded", "schema_enforcement_failed")  # stop reasons
DELTAS = ("text", "thinking", "signature", "partial_json")


class Messages:
    def __init__(self, job: Job) -> None:
        import anthropic

        agent = job.agent
        options = read_options(agent)
        key = os.environ.get("ANTHROPIC_API_KEY") or "none"
        self._client = anthropic.Anthropic(api_key=key, base_url=agent.base_url, max_retries=0)
        limit = options.max_tokens or MAX_TOKENS
        self._settings: dict[str, Any] = {
            "model": agent.model,
            "max_tokens": limit,
            "extra_body": options.extra,
        }

    def reply(self, system: str, task: str, turns: Sequence[Turn], offers: Sequence[ToolSpec]) -> Turn:
        import anthropic
        import httpx2

        messages: list[Any] = [{"role": "user", "content": [_text(task)]}]
        messages += [message for turn in turns for message in _messages(turn)]
        messages[-1]["content"][-1] |= CACHED
        tools = [{"name": o.name, "description": o.description, "input_schema": o.schema} for o in offers]
        request: dict[str, Any] = {"system": [_text(system) | CACHED], "messages": messages, "tools": tools}
        try:
            with self._client.messages.create(stream=True, **request, **self._settings) as events:
                return _gathered(event.to_dict(warnings=False) for event in events)
        except (anthropic.APIError, httpx2.TransportError) as error:
            raise trouble(error) from None


def _gathered(events: Iterable[dict[str, Any]]) -> Turn:
    """The SDK's own helper would complete arguments that were cut short, and half a call could be run."""
    blocks: dict[int, dict[str, Any]] = {}
    usage: dict[str, Any] = {}
    whole = False
    reason = None
    for event in events:
        usage |= {k: v for k, v in (event.get("message", event).get("usage") or {}).items() if v is not None}
        whole |= event["type"] == "message_stop"
        if event["type"] == "message_delta":
            reason = event["delta"].get("stop_reason") or reason
        elif event["type"] == "content_block_start":
            blocks[event["index"]] = event["content_block"]
        elif event["type"] == "content_block_delta":
            block = blocks[event["index"]]
            block |= {
                key: block.get(key, "") + event["delta"][key] for key in DELTAS if key in event["delta"]
            }
    if not whole:
        raise RetryableError("the reply broke off")
    uses = [block for block in blocks.values() if block["type"] == "tool_use"]
    unfinished = blocks[max(blocks)] if blocks and reason in CUT_OFF else None
    calls = [ToolCall(use["id"], use["name"], use.get("partial_json", ""), use is unfinished) for use in uses]
    cached = usage.get("cache_read_input_tokens", 0)
    given = usage.get("input_tokens", 0) + usage.get("cache_creation_input_tokens", 0) + cached
    text = "".join(block["text"] for block in blocks.values() if block["type"] == "text")
    refusal = (text or "it gave no reason") if reason == "refusal" else None
    tokens = given, usage.get("output_tokens", 0), cached
    return Turn(text, calls, tokens, list(blocks.values()), refusal=refusal)


def _messages(turn: Turn) -> Iterator[dict[str, Any]]:
    uses = {
        c.id: {"type": "tool_use", "id": c.id, "name": c.name, "input": c.parsed or {}} for c in turn.calls
    }
    blocks: list[dict[str, Any]] = [
        uses.get(block.get("id", ""), block) for block in turn.native or [_text(turn.text), *uses.values()]
    ]
    said = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    yield {"role": "assistant", "content": said or [_text("(nothing)")]}
    results = [_result(call, answer) for call, answer in zip(turn.calls, turn.answers, strict=True)]
    yield {"role": "user", "content": results or [_text(NUDGE)]}


def _result(call: ToolCall, answer: Answer) -> dict[str, Any]:
    content = [_text(answer.text)]
    for picture in answer.pictures:
        source = {
            "type": "base64",
            "media_type": picture.media_type,
            "data": base64.b64encode(picture.content).decode(),
        }
        content.append({"type": "image", "source": source})
    failed = answer.failed and not answer.pictures  # the API takes only text in an error
    return {"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": failed}


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


RUNTIME = Runtime(lambda job: converse(job, Messages(job)), API_FACES, check_api, sandboxed=False)

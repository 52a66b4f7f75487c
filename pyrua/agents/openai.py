"""Any server that speaks OpenAI's chat completions, through the official SDK."""

import base64
import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from pyrua.agents.job import Job, Runtime
from pyrua.agents.loop import (
    API_FACES,
    NUDGE,
    Busy,
    ToolCall,
    Turn,
    check_api,
    converse,
    read_options,
    trouble,
)
from pyrua.api.cells.answers import ToolSpec


class Chat:
    def __init__(self, job: Job) -> None:
        import openai

        agent, options = job.agent, read_options(job.agent)
        key = os.environ.get("OPENAI_API_KEY") or "none"
        self._client = openai.OpenAI(api_key=key, base_url=agent.base_url, max_retries=0)
        self._settings: dict[str, Any] = {"model": agent.model, "extra_body": options.extra}
        if options.max_tokens:
            self._settings["max_completion_tokens"] = options.max_tokens

    def reply(self, system: str, task: str, turns: Sequence[Turn], offers: Sequence[ToolSpec]) -> Turn:
        import openai

        messages: list[Any] = [{"role": "system", "content": system}, {"role": "user", "content": task}]
        messages += [message for turn in turns for message in _messages(turn)]
        functions = [{"name": o.name, "description": o.description, "parameters": o.schema} for o in offers]
        tools: list[Any] = [{"type": "function", "function": function} for function in functions]
        try:
            reply = self._client.chat.completions.create(messages=messages, tools=tools, **self._settings)
        except (openai.APIError, json.JSONDecodeError) as error:
            raise trouble(error) from None
        if not getattr(reply, "choices", None):
            raise Busy(f"the reply is no chat completion: {str(reply)[:200]}")
        message, usage = reply.choices[0].message.to_dict(warnings=False), reply.usage
        calls = [
            _call(call, f"call_{len(turns)}_{n}") for n, call in enumerate(message.get("tool_calls") or ())
        ]
        cached = usage and usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens
        tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0, cached or 0) if usage else (0, 0, 0)
        return Turn(message.get("content") or "", calls, tokens, message)


def _call(call: dict[str, Any], spare_id: str) -> ToolCall:
    function = call.get("function") or {}
    arguments = function.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(call.get("id") or spare_id, function.get("name") or "unnamed", text)


def _messages(turn: Turn) -> Iterator[dict[str, Any]]:
    """Arguments go back as valid JSON, or many servers refuse every later request."""
    native = turn.native or {}
    said = {key: value for key, value in native.items() if key.startswith("reasoning") and value}
    calls = [
        {**given, "id": call.id, "type": "function"}
        | {"function": {"name": call.name, "arguments": json.dumps(call.parsed or {})}}
        for call, given in zip(turn.calls, native.get("tool_calls") or [{}] * len(turn.calls), strict=True)
    ]
    yield {"role": "assistant", "content": turn.text, **said, **({"tool_calls": calls} if calls else {})}
    for call, answer in zip(turn.calls, turn.answers, strict=True):
        yield {"role": "tool", "tool_call_id": call.id, "content": answer.text}
    pictures = [picture for answer in turn.answers for picture in answer.pictures]
    if pictures:  # a tool's message cannot hold them
        urls = [
            f"data:{each.media_type};base64,{base64.b64encode(each.content).decode()}" for each in pictures
        ]
        yield {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}} for url in urls]}
    if not calls:
        yield {"role": "user", "content": NUDGE}


RUNTIME = Runtime(lambda job: converse(job, Chat(job)), API_FACES, check_api, sandboxed=False)

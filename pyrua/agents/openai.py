"""OpenAI's own server by its Responses API, and any other by chat completions, through the official SDK."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

from pyrua.agents import openai_responses
from pyrua.agents.job import Job, Runtime
from pyrua.agents.loop import (
    API_FACES,
    NUDGE,
    RetryableError,
    ToolCall,
    Turn,
    check_api,
    converse,
    data_url,
    read_options,
    trouble,
)
from pyrua.api.cells.answers import ToolSpec

OWN_HOST = "api.openai.com"


class OpenAi:
    def __init__(self, job: Job) -> None:
        import openai

        agent = job.agent
        key = os.environ.get("OPENAI_API_KEY") or "none"
        self._options = read_options(agent)
        self._client = openai.OpenAI(api_key=key, base_url=agent.base_url, max_retries=0)
        self._settings: dict[str, Any] = {"model": agent.model, "extra_body": self._options.extra}
        self._responses = f".{self._client.base_url.host}".endswith(f".{OWN_HOST}")

    def reply(self, system: str, task: str, turns: Sequence[Turn], offers: Sequence[ToolSpec]) -> Turn:
        import openai

        try:
            if not self._responses:
                return self._complete(system, task, turns, offers)
            request = openai_responses.request(system, task, turns, offers, self._options)
            reply = self._client.responses.with_raw_response.create(**request, **self._settings)
            return openai_responses.read(json.loads(reply.text))
        except openai.BadRequestError as error:
            if self._responses or "/v1/responses" not in str(error):
                raise trouble(error) from None
            self._responses = True  # a gateway passes on OpenAI's own refusal, which names that API
            raise RetryableError("this model takes tools only through the Responses API", 0) from None
        except (openai.APIError, json.JSONDecodeError) as error:
            raise trouble(error) from None

    def _complete(self, system: str, task: str, turns: Sequence[Turn], offers: Sequence[ToolSpec]) -> Turn:
        messages: list[Any] = [{"role": "system", "content": system}, {"role": "user", "content": task}]
        messages += [message for turn in turns for message in _messages(turn)]
        functions = [{"name": o.name, "description": o.description, "parameters": o.schema} for o in offers]
        tools: list[Any] = [{"type": "function", "function": function} for function in functions]
        limit: dict[str, Any] = (
            {"max_completion_tokens": self._options.max_tokens} if self._options.max_tokens else {}
        )
        reply = self._client.chat.completions.create(messages=messages, tools=tools, **self._settings | limit)
        if not getattr(reply, "choices", None):
            raise RetryableError(f"the reply is no chat completion: {str(reply)[:200]}")
        message: dict[str, Any] = reply.choices[0].message.to_dict(warnings=False)
        reason = reply.choices[0].finish_reason
        given = message.get("tool_calls") or []
        calls = [
            _call(call, f"call_{len(turns)}_{number}", reason == "length" and call is given[-1])
            for number, call in enumerate(given)
        ]
        usage = reply.usage
        cached = usage and usage.prompt_tokens_details and usage.prompt_tokens_details.cached_tokens
        tokens = (usage.prompt_tokens or 0, usage.completion_tokens or 0, cached or 0) if usage else (0, 0, 0)
        refusal = message.get("refusal") or (reason if reason == "content_filter" else None)
        return Turn(message.get("content") or "", calls, tokens, message, refusal=refusal)


def _call(call: dict[str, Any], spare_id: str, cut_off: bool) -> ToolCall:
    function = call.get("function") or {}
    arguments = function.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(call.get("id") or spare_id, function.get("name") or "unnamed", text, cut_off)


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
        urls = map(data_url, pictures)
        yield {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}} for url in urls]}
    if not calls:
        yield {"role": "user", "content": NUDGE}


RUNTIME = Runtime(lambda job: converse(job, OpenAi(job)), API_FACES, check_api, sandboxed=False)

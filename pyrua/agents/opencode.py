"""opencode, by `opencode run`. It has no sandbox, so it keeps its own tools only with --unconfined."""

import json
from typing import Any

from pyrua.agents.command import Event, environment, require, run_command, working_folder
from pyrua.agents.job import Agent, Job, Runtime
from pyrua.api.mcp.config import CALL_SECONDS, SERVER
from pyrua.errors import PyruaError

PROVIDER = "compatible"


def check(agent: Agent) -> None:
    require(agent, "opencode-ai")
    if agent.face == "workspace" and not agent.unconfined:
        raise PyruaError(
            "opencode has no sandbox for its shell; use --face mcp or cells, or pass --unconfined"
        )
    if agent.base_url and not agent.model:
        raise ValueError("with --base-url, opencode needs --model")


def run(job: Job) -> None:
    agent = job.agent
    model = f"{PROVIDER}/{agent.model}" if agent.base_url else agent.model
    command = [
        "opencode",
        "run",
        "--format",
        "json",
        "--title",
        "pyrua",
        *(["--model", model] if model else []),
    ]
    variables = environment(r"OPENCODE_\w+|\w+_API_KEY") | {
        "OPENCODE_CONFIG_CONTENT": json.dumps(_config(job))
    }
    with working_folder(job) as folder:
        run_command(
            job, command, variables, folder, f"{job.system}\n\n{job.task}", lambda event: _read(job, event)
        )


def _config(job: Job) -> dict[str, Any]:
    agent = job.agent
    server = {"type": "local", "command": job.mcp_command(), "timeout": CALL_SECONDS * 1000}
    own_tools = "allow" if agent.unconfined and agent.face != "cells" else "deny"
    config = {
        "mcp": {SERVER: server | {"enabled": agent.face != "workspace"}},
        "permission": {"*": own_tools, f"{SERVER}_*": "allow"},
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
    }
    if agent.base_url:
        models = {agent.model: {"modalities": {"input": ["text", "image"], "output": ["text"]}}}
        options = {"baseURL": agent.base_url, "apiKey": "{env:OPENAI_API_KEY}"}
        config["provider"] = {
            PROVIDER: {"npm": "@ai-sdk/openai-compatible", "options": options, "models": models}
        }
    return config


def _read(job: Job, event: Event) -> str | None:
    job.record("raw", event=event)
    part = event.get("part", {})
    match event["type"]:
        case "text":
            job.record("text", part["text"])
        case "tool_use":
            job.record("call", f"{part['tool']} {json.dumps(part['state']['input'])}")
            job.record("result", part["state"].get("output") or part["state"].get("error", ""))
        case "step_finish":
            tokens = part["tokens"]
            cache = part["tokens"]["cache"]
            job.count(
                1,
                tokens["input"] + cache["read"] + cache["write"],
                tokens["output"] + tokens["reasoning"],
                cache["read"],
            )
        case "error":
            return json.dumps(event["error"])
    return None


RUNTIME = Runtime(run, ("mcp", "cells", "workspace"), check)

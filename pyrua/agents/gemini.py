"""Gemini CLI, headless, with its sandbox for tools turned on."""

import json
import tempfile
from pathlib import Path
from typing import Any

from pyrua.agents.command import Event, Tail, environment, require, run_command, working_folder
from pyrua.agents.job import Job, Runtime
from pyrua.api.files import CALL_SECONDS, SERVER

TURN_LIMIT = "FatalTurnLimitedError"


def run(job: Job) -> None:
    agent, variables = job.agent, environment(r"GEMINI_\w+|GOOGLE_\w+")
    command = ["gemini", "--output-format", "stream-json", "--approval-mode", "yolo", "--skip-trust"]
    command += ["--allowed-mcp-server-names", "none" if agent.face == "workspace" else SERVER]
    command += ["--model", agent.model] if agent.model else []
    if agent.base_url:
        variables = {"GEMINI_API_KEY": "none", **variables, "GOOGLE_GEMINI_BASE_URL": agent.base_url}
    # Its events give usage only at the very end. Its record of the chat has it after each call.
    chat, counted = Tail(Path(variables.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini/tmp"), set[str]()

    def count() -> None:
        for entry in chat:
            if (tokens := entry.get("tokens")) and entry["id"] not in counted:
                counted.add(entry["id"])
                job.count(
                    1, tokens["input"], tokens["output"] + tokens.get("thoughts", 0), tokens.get("cached", 0)
                )

    with working_folder(job) as folder, tempfile.NamedTemporaryFile("w", suffix=".json") as settings:
        json.dump(_settings(job, keyed="GEMINI_API_KEY" in variables), settings)
        settings.flush()
        variables["GEMINI_CLI_SYSTEM_SETTINGS_PATH"] = settings.name
        prompt = f"{job.system}\n\n{job.task}"
        run_command(job, command, variables, folder, prompt, lambda event: _read(job, chat, event), count)


def _settings(job: Job, keyed: bool) -> dict[str, Any]:
    program, *arguments = job.mcp_command()
    server = {"command": program, "args": arguments, "timeout": CALL_SECONDS * 1000, "trust": True}
    security = {"toolSandboxing": not job.agent.unconfined, "environmentVariableRedaction": {"enabled": True}}
    tools = {"exclude": ["web_fetch", "google_web_search"]}
    return {
        "mcpServers": {SERVER: server},
        "security": security | ({"auth": {"selectedType": "gemini-api-key"}} if keyed else {}),
        "tools": {"core": []} if job.agent.face == "cells" else tools,
        "model": {"maxSessionTurns": job.budgets.calls},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
    }


def _read(job: Job, chat: Tail, event: Event) -> str | None:
    job.record("raw", event=event)
    match event["type"]:
        case "init":
            chat.pattern = f"*/chats/session-*-{event['session_id'][:8]}.jsonl"
        case "message" if event["role"] == "assistant":
            job.record("text", event["content"])
        case "tool_use":
            job.record("call", f"{event['tool_name']} {json.dumps(event['parameters'])}")
        case "tool_result":
            job.record("result", event.get("output") or str(event.get("error", "")))
        case "error":
            return str(event["message"])
        case "result" if event.get("error"):
            if event["error"]["type"] == TURN_LIMIT:
                job.spend("calls")
            return str(event["error"]["message"])
    return None


RUNTIME = Runtime(run, check=lambda agent: require(agent, "@google/gemini-cli"))

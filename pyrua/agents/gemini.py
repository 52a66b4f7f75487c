"""Gemini CLI, headless, with its sandbox for tools turned on."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pyrua.agents.command import Event, Tail, environment, require, run_command, working_folder
from pyrua.agents.job import Job, Runtime
from pyrua.api.mcp.config import CALL_SECONDS

SERVER = "pyrua-robot"  # not the name in the workspace's own settings, which would win
LOGIN = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
TURN_LIMIT = "FatalTurnLimitedError"


def run(job: Job) -> None:
    agent = job.agent
    variables = environment(r"GEMINI_\w+|GOOGLE_\w+")
    command = ["gemini", "--output-format", "stream-json", "--approval-mode", "yolo", "--skip-trust"]
    command += ["--allowed-mcp-server-names", "none" if agent.face == "workspace" else SERVER]
    command += ["--model", agent.model] if agent.model else []
    if agent.base_url:
        variables = {"GEMINI_API_KEY": "none", **variables, "GOOGLE_GEMINI_BASE_URL": agent.base_url}
    # Its events give usage only at the very end. Its record of the chat has it after each call.
    counted = set[str]()

    def count() -> None:
        for entry in chat:
            if (tokens := entry.get("tokens")) and entry["id"] not in counted:
                counted.add(entry["id"])
                job.count(
                    1, tokens["input"], tokens["output"] + tokens.get("thoughts", 0), tokens.get("cached", 0)
                )

    with working_folder(job) as folder, _own_home(job, variables) as home:
        variables["GEMINI_CLI_HOME"] = str(home)
        chat = Tail(home / ".gemini/tmp")
        prompt = f"{job.system}\n\n{job.task}"
        run_command(job, command, variables, folder, prompt, lambda event: _read(job, chat, event), count)


@contextmanager
def _own_home(job: Job, variables: dict[str, str]) -> Iterator[Path]:
    """A home folder with our settings and links to the user's login, since no flag gives settings."""
    usual = Path(variables.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    with tempfile.TemporaryDirectory(prefix="pyrua-", ignore_cleanup_errors=True) as home:
        (folder := Path(home, ".gemini")).mkdir()
        for name in LOGIN:
            if (usual / name).exists():
                (folder / name).symlink_to(usual / name)
        login = "gemini-api-key" if job.agent.base_url else _login(usual, variables)
        (folder / "settings.json").write_text(json.dumps(_settings(job, login)))
        yield Path(home)


def _login(usual: Path, variables: dict[str, str]) -> str:
    """The authentication type, as the CLI chooses it: from the user's setting, else from variables."""
    with suppress(FileNotFoundError):  # its settings may have comments, so they are no JSON
        settings = (usual / "settings.json").read_text(encoding="utf-8-sig")
        if chosen := re.search(r'(?m)^(?!\s*//).*?"selected(?:Auth)?Type"\s*:\s*"([\w-]+)"', settings):
            return chosen[1]
    if variables.get("GOOGLE_GENAI_USE_GCA") == "true":
        return "oauth-personal"
    if variables.get("GOOGLE_GENAI_USE_VERTEXAI") == "true":
        return "vertex-ai"
    return "gemini-api-key" if variables.get("GEMINI_API_KEY") else "oauth-personal"


def _settings(job: Job, login: str) -> dict[str, Any]:
    program, *arguments = job.mcp_command()
    server = {"command": program, "args": arguments, "timeout": CALL_SECONDS * 1000, "trust": True}
    security = {"toolSandboxing": not job.agent.unconfined, "environmentVariableRedaction": {"enabled": True}}
    tools = {"exclude": ["web_fetch", "google_web_search"], "shell": {"inactivityTimeout": CALL_SECONDS}}
    cells = {"core": [f"mcp_{SERVER}_{name}" for name in ("python", "finish")]}  # it denies all the rest
    return {
        "mcpServers": {SERVER: server},
        "security": security | {"auth": {"selectedType": login}},
        "tools": cells if job.agent.face == "cells" else tools,
        "model": {"maxSessionTurns": job.budgets.calls, "disableLoopDetection": True},  # nudges repeat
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

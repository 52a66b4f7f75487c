"""Claude Code, headless. Its sandbox is off by default, and is turned on here."""

import json
import os
import re
from pathlib import Path
from typing import Any

from pyrua._util.paths import home
from pyrua.agents.command import Event, environment, require, run_command, text_of, working_folder
from pyrua.agents.job import Job, Runtime
from pyrua.api.mcp.config import CALL_SECONDS, SERVER
from pyrua.api.sandbox.policy import guarded, hidden_sources

TOOLS = "Bash,Read,Write,Edit,Glob,Grep,Skill"
OWN = r"ANTHROPIC_\w+|CLAUDE_CONFIG_DIR|CLAUDE_CODE_(OAUTH_TOKEN|USE_\w+|SKIP_\w+_AUTH)"
KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
AWS = r"AWS_\w+"
GOOGLE = r"CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_\w+|GCLOUD_PROJECT|CLOUDSDK_\w+"
# The variables that each of its switches, CLAUDE_CODE_USE_*, makes it read.
CLOUDS = {
    "BEDROCK": AWS,
    "MANTLE": AWS,
    "ANTHROPIC_AWS": AWS,
    "VERTEX": GOOGLE,
    "ANTHROPIC_GOOGLE_CLOUD": GOOGLE,
    "FOUNDRY": r"AZURE_\w+",
}
CREDENTIAL_FILES = (
    "GOOGLE_APPLICATION_CREDENTIALS",
    "AWS_SHARED_CREDENTIALS_FILE",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
)


def run(job: Job) -> None:
    agent = job.agent
    program, *arguments = job.mcp_command()
    servers = {} if agent.face == "workspace" else {SERVER: {"command": program, "args": arguments}}
    command = [
        "claude",
        "--print",
        "--output-format",
        "stream-json",
        "--verbose",
        "--include-partial-messages",
    ]
    command += ["--mcp-config", json.dumps({"mcpServers": servers}), "--strict-mcp-config"]
    command += ["--permission-mode", "dontAsk", "--settings", json.dumps(_settings(job))]
    command += ["--tools", "" if agent.face == "cells" else TOOLS, "--no-session-persistence"]
    command += ["--system-prompt" if agent.face == "cells" else "--append-system-prompt", job.system]
    command += ["--max-turns", str(job.budgets.calls), *(["--model", agent.model] if agent.model else [])]
    patience = str(CALL_SECONDS * 1000)
    variables = (
        environment(OWN)
        | _cloud_variables()
        | {
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # a second motion would arrive during the first
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            "BASH_DEFAULT_TIMEOUT_MS": patience,
            "BASH_MAX_TIMEOUT_MS": patience,
            "MCP_TIMEOUT": "120000",
        }
    )
    if agent.base_url:
        variables["ANTHROPIC_BASE_URL"] = agent.base_url
        if "ANTHROPIC_AUTH_TOKEN" not in variables:
            variables.setdefault("ANTHROPIC_API_KEY", "none")
    with working_folder(job) as folder:
        run_command(job, command, variables, folder, job.task, lambda event: _read(job, event))


def _cloud_variables() -> dict[str, str]:
    """The environment variables of the cloud provider that Claude Code is set to use."""
    patterns = [
        pattern
        for switch, pattern in CLOUDS.items()
        if os.environ.get(f"CLAUDE_CODE_USE_{switch}", "").strip().lower() in ("1", "true", "yes", "on")
    ]
    return {name: text for name, text in os.environ.items() if any(re.fullmatch(p, name) for p in patterns)}


def _settings(job: Job) -> dict[str, Any]:
    cloud = _cloud_variables()
    credentials = [Path(cloud[name]).resolve() for name in CREDENTIAL_FILES if cloud.get(name)]
    hidden = [str(path) for path in (home(), *hidden_sources(), *credentials)]
    protected = [str(path) for path in guarded(job.root)]
    rules = {"Read": hidden, "Edit": protected}
    denied = [f"{tool}(/{path}{end})" for tool in rules for path in rules[tool] for end in ("", "/**")]
    allowed = [f"mcp__{SERVER}", "Bash", "Skill", f"Edit(/{job.root}/**)"]
    keys = {*KEYS, *cloud, *(name for name in os.environ if re.fullmatch(r"ANTHROPIC_\w*(KEY|TOKEN)", name))}
    sandbox = {
        "enabled": job.agent.face != "cells" and not job.agent.unconfined,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        "filesystem": {"denyRead": hidden, "denyWrite": protected},
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in sorted(keys)]},
    }
    return {"permissions": {"allow": allowed, "deny": denied}, "sandbox": sandbox}


def _read(job: Job, event: Event) -> str | None:
    if event["type"] == "stream_event":  # only these have each call's true usage
        inner = event["event"]
        if inner["type"] == "message_start":
            usage = inner["message"]["usage"]
            cached = usage.get("cache_read_input_tokens") or 0
            job.count(
                1, usage["input_tokens"] + (usage.get("cache_creation_input_tokens") or 0) + cached, 0, cached
            )
        elif inner["type"] == "message_delta":
            job.count(0, output=inner["usage"]["output_tokens"])
        return None
    job.record("raw", event=event)
    for block in event["message"]["content"] if event["type"] in ("assistant", "user") else ():
        if block["type"] == "text" and event["type"] == "assistant":
            job.record("text", block["text"])
        elif block["type"] == "tool_use":
            job.record("call", f"{block['name']} {json.dumps(block['input'])}")
        elif block["type"] == "tool_result":
            job.record("result", text_of(block["content"]))
    if event.get("subtype") == "error_max_turns":
        job.spend("calls")
    elif event["type"] == "result" and event["is_error"]:
        return str(event.get("result") or event.get("errors"))
    return None


RUNTIME = Runtime(run, check=lambda agent: require(agent, "@anthropic-ai/claude-code"))

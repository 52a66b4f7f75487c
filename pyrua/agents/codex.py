"""Codex, by `codex exec`, in its workspace sandbox."""

import json
import os
from pathlib import Path

from pyrua._util.paths import home
from pyrua.agents.command import Event, Tail, environment, require, run_command, text_of, working_folder
from pyrua.agents.job import Job, Runtime
from pyrua.api.mcp.config import SERVER, codex_server
from pyrua.api.sandbox.policy import guarded, hidden_sources


def run(job: Job) -> None:
    command = [
        "codex",
        "exec",
        "--json",
        "--skip-git-repo-check",
        *(["-m", job.agent.model] if job.agent.model else []),
    ]
    command += [word for key, value in _settings(job).items() for word in ("-c", f"{key}={value}")]
    variables = environment(r"OPENAI_\w+|CODEX_(HOME|API_KEY)")
    if key := variables.get("OPENAI_API_KEY"):
        variables.setdefault("CODEX_API_KEY", key)
    # Its events give usage only at the very end. Its record of the session has it after each call.
    session = Tail(Path(variables.get("CODEX_HOME") or Path.home() / ".codex") / "sessions")

    def count() -> None:
        for entry in session:
            if entry["type"] == "event_msg" and (
                total := (entry["payload"].get("info") or {}).get("total_token_usage")
            ):
                usage = job.usage
                given = total["input_tokens"] - usage.input_tokens
                made = total["output_tokens"] - usage.output_tokens
                if given > 0:
                    job.count(1, given, made, total["cached_input_tokens"] - usage.cached_tokens)

    with working_folder(job) as folder:
        prompt = f"{job.system}\n\n{job.task}"
        run_command(job, command, variables, folder, prompt, lambda event: _read(job, session, event), count)


def _settings(job: Job) -> dict[str, str]:
    """Codex's settings, with TOML values. A workspace's own file would load only once it is trusted."""
    agent = job.agent
    server = codex_server(job.mcp_command())
    server |= {
        "default_tools_approval_mode": '"approve"',
        "enabled": "false" if agent.face == "workspace" else "true",
    }
    settings = {
        f"mcp_servers.{SERVER}.{key}": value for key, value in (server | {"required": "true"}).items()
    }
    access = dict.fromkeys([home(), *hidden_sources()], "deny") | {
        p: "read" for p in guarded(job.root) if p.exists()
    }
    rules = ", ".join(
        f'{json.dumps(str(path), ensure_ascii=False)} = "{rule}"' for path, rule in access.items()
    )
    settings |= {
        "permissions.pyrua": f'{{extends = ":workspace", filesystem = {{{rules}}}}}',
        "default_permissions": '":danger-full-access"'
        if agent.unconfined and agent.face != "cells"
        else '"pyrua"',
        "shell_environment_policy.exclude": '["*KEY*", "*TOKEN*", "*SECRET*"]',
        "features.shell_snapshot": "false",  # it writes the environment, with the key, to a file
        "features.shell_tool": "false" if agent.face == "cells" else "true",
        "features.multi_agent": "false",
        "features.goals": "false",
        "web_search": '"disabled"',
        "analytics.enabled": "false",
    }
    if agent.base_url:
        key = ', env_key = "OPENAI_API_KEY"' if os.environ.get("OPENAI_API_KEY") else ""
        settings["model_providers.pyrua"] = (
            f'{{name = "pyrua", base_url = {json.dumps(agent.base_url)}{key}}}'
        )
        settings["model_provider"] = '"pyrua"'
    return settings


def _read(job: Job, session: Tail, event: Event) -> str | None:
    job.record("raw", event=event)
    if event["type"] == "thread.started":
        session.pattern = f"*/*/*/rollout-*{event['thread_id']}.jsonl"
    elif event["type"] == "error":
        return str(event["message"])
    item = event.get("item", {})
    match event["type"], item.get("type"):
        case "item.completed", "agent_message":
            job.record("text", item["text"])
        case "item.started", "command_execution":
            job.record("call", f"shell {item['command']}")
        case "item.completed", "command_execution":
            job.record("result", item["aggregated_output"])
        case "item.started", "mcp_tool_call":
            job.record("call", f"{item['tool']} {json.dumps(item['arguments'])}")
        case "item.completed", "mcp_tool_call":
            job.record("result", text_of(item["result"]["content"]) if item["result"] else str(item["error"]))
        case "item.completed", "file_change":
            job.record("call", f"edit {' '.join(change['path'] for change in item['changes'])}")
    return None


RUNTIME = Runtime(run, check=lambda agent: require(agent, "@openai/codex"))

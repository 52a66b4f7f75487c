"""How each coding agent is told to start the MCP server."""

import json
import sys

SERVER = "pyrua"
CALL_SECONDS = 660  # an agent waits for a call a little longer than the call may take


def mcp_command(*arguments: str) -> list[str]:
    """-P keeps the workspace off the import path of a server that runs outside the agent's sandbox."""
    return [sys.executable, "-P", "-m", "pyrua.cli", "mcp", *arguments]


def agent_configs() -> dict[str, bytes]:
    """By path from the workspace's root."""
    command, *arguments = mcp_command()
    server = {"command": command, "args": arguments}
    waiting = {"timeout": CALL_SECONDS * 1000}
    configs = {
        ".mcp.json": {"mcpServers": {SERVER: server}},
        ".gemini/settings.json": {"mcpServers": {SERVER: server | waiting}},
        "opencode.json": {"mcp": {SERVER: {"type": "local", "command": mcp_command(), **waiting}}},
    }
    texts = {name: json.dumps(config, indent=2) + "\n" for name, config in configs.items()}
    settings = "".join(f"{key} = {value}\n" for key, value in codex_server(mcp_command()).items())
    texts[".codex/config.toml"] = f"[mcp_servers.{SERVER}]\n{settings}"
    return {name: text.encode() for name, text in texts.items()}


def codex_server(command: list[str]) -> dict[str, str]:
    """Codex's settings for an MCP server, with their values as TOML."""
    settings = {
        "command": command[0],
        "args": command[1:],
        "env_vars": ["PYRUA_HOME", "PYRUA_CONFINE", "PYRUA_READABLE", "PYTHONPATH"],
        "startup_timeout_sec": 60,
        "tool_timeout_sec": CALL_SECONDS,
    }
    return {key: json.dumps(value, ensure_ascii=False) for key, value in settings.items()}

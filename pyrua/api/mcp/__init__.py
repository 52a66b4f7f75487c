"""The MCP server, and the client settings that start it."""

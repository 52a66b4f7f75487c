"""The API face: `robo`, its prompt, cells and MCP."""

"""Runs an agent's code cells and tool calls in a sandboxed worker process."""

"""Runs an agent's code in a process that the operating system confines."""

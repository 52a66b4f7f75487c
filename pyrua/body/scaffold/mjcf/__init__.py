"""Converts MJCF to a URDF with MuJoCo's own parser, which runs in a child process with limits."""

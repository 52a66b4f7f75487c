"""The operator's 3-D view of a live or a recorded run, on viser."""

"""Writes episodes as a dataset in LeRobot's format v3.0, without needing LeRobot."""

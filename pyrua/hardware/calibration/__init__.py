"""Measures where the cameras are, from pictures of a printed board."""

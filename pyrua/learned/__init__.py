"""Learned primitives."""

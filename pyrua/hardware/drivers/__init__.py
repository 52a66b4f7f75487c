"""Drivers that suit any robot."""

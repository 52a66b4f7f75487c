"""A stand-in for a model's server, on loopback, which follows a script. It proves wiring, never skill."""

from pyrua.agents.scripted.server import ScriptedModel, scripted_model
from pyrua.agents.scripted.steps import Call, Fail, Say, Seen, Shell

__all__ = ["Call", "Fail", "Say", "ScriptedModel", "Seen", "Shell", "scripted_model"]

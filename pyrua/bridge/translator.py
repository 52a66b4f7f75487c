"""Between a benchmark's observations and actions, and ours."""

from collections.abc import Mapping
from typing import Any, Protocol

from pyrua.contract import Image, Values
from pyrua.specs import Camera

Raw = Mapping[str, Any]  # an observation, as the client sent it


class Translator(Protocol):
    """Converts one episode's observations and actions. What it cannot read is a ValueError."""

    def state(self, raw: Raw) -> tuple[Values, Values | None]:
        """Each channel's position and, if the client sends them, velocities. It is called once a step."""

    def pictures(self, raw: Raw) -> dict[str, Image]:
        """The observation's pictures, by our cameras' names."""

    def cameras(self, raw: Raw, positions: Values) -> tuple[Camera, ...]:
        """The cameras, as the episode's first observation shows them."""

    def action(self, values: Values) -> Any:
        """A joint command, as the client takes it."""

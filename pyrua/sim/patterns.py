"""Made-up textures."""

from attrs import frozen


@frozen
class Pattern:
    kind: str

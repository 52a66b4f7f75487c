"""What the author decides, and the account of what was decided for them."""

from collections.abc import Sequence
from pathlib import Path

from attrs import define, field, frozen

from pyrua.errors import unknown
from pyrua.specs import Area, Motor, Pose

BASES = ("none", "differential", "holonomic")


@frozen
class Choices:
    """Each field takes the place of a guess. None, or nothing, leaves it to be guessed."""

    xacro: dict[str, str] = field(factory=dict)
    packages: dict[str, Path] = field(factory=dict)
    mesh_scale: float | None = None
    limits: dict[str, tuple[float, float]] = field(factory=dict)
    ratings: dict[str, tuple[float, float]] = field(factory=dict)
    arms: dict[str, tuple[str, ...]] = field(factory=dict)
    torso: tuple[str, ...] | None = None
    base: str | None = None
    grippers: tuple[str, ...] | None = None
    tools: dict[str, Pose] = field(factory=dict)
    shapes: int = 5
    ignore: tuple[tuple[str, str], ...] = ()
    table_z: float | None = None
    work_area: Area | None = None
    home: dict[str, float] = field(factory=dict)
    cameras: dict[str, str] = field(factory=dict)
    motors: dict[str, Motor] = field(factory=dict)

    def __attrs_post_init__(self) -> None:
        if self.base is not None and self.base not in BASES:
            raise unknown("base", self.base, BASES)
        if self.mesh_scale is not None and not 1e-6 <= self.mesh_scale <= 1e6:
            raise ValueError(f"the mesh scale, {self.mesh_scale:g}, must be from 1e-6 to 1e6")
        for joint, (low, high) in self.limits.items():
            if low >= high:
                raise ValueError(f"the limits of {joint} must rise, and are {low:g} and {high:g}")
        for joint, rating in self.ratings.items():
            if min(rating) <= 0:
                raise ValueError(f"the speed and the effort of {joint} must be above 0")


@define
class ImportReport:
    """Sentences for the author. `estimates` bear on safety, and go into the body for the operator."""

    guessed: list[str] = field(factory=list)
    repaired: list[str] = field(factory=list)
    warnings: list[str] = field(factory=list)
    estimates: list[str] = field(factory=list)


def some(names: Sequence[str], most: int = 8) -> str:
    """A list of names that stays short."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def rounded(values: Sequence[float]) -> str:
    return "(" + ", ".join(f"{round(value, 3) + 0.0:g}" for value in values) + ")"

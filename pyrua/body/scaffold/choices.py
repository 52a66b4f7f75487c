"""What the author decides, and the account of what was decided for them."""

from collections.abc import Container, Sequence
from itertools import count
from pathlib import Path

from attrs import define, field, frozen

from pyrua.errors import unknown
from pyrua.specs import Area, Motor, Pose

BASES = ("none", "differential", "holonomic")
MAX_HAND_OFFSET = 0.5


@frozen
class Choices:
    """Each field takes the place of a guess. None, or nothing, leaves it to be guessed."""

    xacro: dict[str, str] = field(factory=dict)
    hand: Path | None = None
    hand_xacro: dict[str, str] = field(factory=dict)
    hand_offset: Pose | None = None
    keyframe: str | None = None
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
        if self.hand is None and (self.hand_xacro or self.hand_offset):
            raise ValueError("--hand-arg and --hand-offset need --hand FILE")
        if self.hand_offset and max(map(abs, self.hand_offset.position)) > MAX_HAND_OFFSET:
            raise ValueError(f"--hand-offset is in metres, and at most {MAX_HAND_OFFSET:g} along each axis")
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

    def extend(self, other: "ImportReport") -> None:
        self.guessed += other.guessed
        self.repaired += other.repaired
        self.warnings += other.warnings
        self.estimates += other.estimates


def unused_name(wanted: str, taken: Container[str]) -> str:
    """The name or, if that is taken, the name with the first number that is free."""
    numbered = (f"{wanted}_{number}" for number in count(2))
    return wanted if wanted not in taken else next(name for name in numbered if name not in taken)


def some(names: Sequence[str], most: int = 8) -> str:
    """A list of names that stays short."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def rounded(values: Sequence[float]) -> str:
    return "(" + ", ".join(f"{round(value, 3) + 0.0:g}" for value in values) + ")"

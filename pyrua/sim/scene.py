"""What a simulated scene holds, as plain data, and what a judge is told about it."""

from typing import Literal

import numpy as np
from attrs import field, frozen

from pyrua.body.meshes import triangles
from pyrua.motion.transforms import Array, apply
from pyrua.specs import Pose, Vec3, Visual


@frozen
class Mount:
    """A slide or a hinge at an item's origin, with `axis` in the item's frame.

    It moves from 0 to `travel` (m or rad) against `friction` (N or N m), and stays where it is left.
    """

    kind: Literal["revolute", "prismatic"]
    axis: Vec3
    travel: float
    friction: float


@frozen
class Item:
    """One rigid thing. With no `mass` (kg) it is fixed; a moving one has its centre of mass at its origin.

    `solids` are drawn and collide, and `trim` is only drawn. With a `stiffness` (N/m at each point of
    contact) its surface gives. `depth_valid` is the share of it that a realistic depth camera measures.
    """

    name: str
    solids: tuple[Visual, ...]
    pose: Pose = field(factory=Pose)
    mass: float = 0.0
    friction: float = 0.7
    stiffness: float | None = None
    mount: Mount | None = None
    trim: tuple[Visual, ...] = ()
    depth_valid: float = 1.0

    @property
    def vertices(self) -> Array:
        """The corners (n, 3) of its solids, in its own frame."""
        return np.vstack([triangles(solid.geometry)[0] for solid in self.solids])


@frozen
class Latch:
    """Joins two toy bricks for good, with `upper` at `height` over `lower`, either way round.

    That takes a push of `force` (N), longer than an impact, while they are within `offset` (m) and
    `angle` (rad) of being in line.
    """

    upper: str
    lower: str
    height: float
    force: float = 10.0
    offset: float = 0.002
    angle: float = float(np.radians(3))


@frozen
class Scene:
    """Everything but the robot. Items have names of their own."""

    items: tuple[Item, ...]
    latches: tuple[Latch, ...] = ()


@frozen(eq=False)
class ItemState:
    """An item as it is now, with `pose` (4, 4) in the world and `travel` along its mount.

    `touches` names the items that it presses on, and `touched` is whether the robot does. `handed` is
    whether it has passed from one hand to another without touching anything else.
    """

    item: Item
    pose: Array
    travel: float = 0.0
    moving: bool = False
    touches: frozenset[str] = frozenset()
    touched: bool = False
    handed: bool = False
    latched: bool = False

    @property
    def position(self) -> Array:
        return self.pose[:3, 3]

    @property
    def vertices(self) -> Array:
        """The corners (n, 3) of its solids, in the world."""
        return apply(self.pose, self.item.vertices)

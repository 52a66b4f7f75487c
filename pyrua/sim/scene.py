"""What a simulated scene holds, as plain data, and what a judge is told about it."""

from typing import Literal

import numpy as np
from attrs import field, frozen

from pyrua.body.meshes import Geometry, triangles
from pyrua.motion.transforms import Array, apply, to_matrix
from pyrua.sim.patterns import Pattern
from pyrua.specs import Pose, Vec3, Visual


@frozen
class Solid:
    """A `Visual` that may be a `Lathe`, or have a `pattern` in place of its one colour.

    A mesh with no `color` has the colours and textures of its file.
    """

    geometry: Geometry
    color: Vec3 | None = None
    pattern: Pattern | None = None


@frozen
class Mount:
    """A slide or a hinge at an item's origin, with `axis` in the item's frame.

    It starts at 0, moves from `lower` to `travel` (m or rad) against `friction` (N or N m), and stays where
    it is left. It is fixed to the item `parent`, which comes earlier in the scene, or else to the world.
    """

    kind: Literal["revolute", "prismatic"]
    axis: Vec3
    travel: float
    friction: float
    lower: float = 0.0
    parent: str | None = None


@frozen
class Item:
    """One rigid body. With no `mass` (kg) it is fixed; otherwise its solids share the mass by volume.

    `solids` collide, and are drawn unless `solids_drawn` is false; `trim` is only drawn. `inertial` gives
    a centre of mass and principal moments (kg m^2) in place of those of the solids. A contact has the lower
    `friction` of its two items. With a `stiffness` (N/m at each point of contact) the surface is soft.
    `depth_valid` is the share of it that a realistic depth camera measures. With a `decor`, realistic
    cameras see it as a table or a floor whose look the seed chooses.
    """

    name: str
    solids: tuple[Visual | Solid, ...]
    pose: Pose = field(factory=Pose)
    mass: float = 0.0
    friction: float = 0.7
    stiffness: float | None = None
    mount: Mount | None = None
    trim: tuple[Visual | Solid, ...] = ()
    depth_valid: float = 1.0
    solids_drawn: bool = True
    inertial: tuple[Pose, Vec3] | None = None
    decor: Literal["table", "floor"] | None = None

    @property
    def vertices(self) -> Array:
        """The corners (n, 3) of its solids, or of its trim if it has none, in its own frame."""
        return np.vstack([triangles(solid.geometry)[0] for solid in self.solids or self.trim])

    @property
    def placed_vertices(self) -> Array:
        """`vertices` at its `pose`."""
        return apply(to_matrix(self.pose), self.vertices)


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
    """Everything but the robot. Items have names of their own. The robot's base passes through "floor"."""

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
    def center(self) -> Array:
        """The middle of its bounding box, in the world."""
        corners = self.item.vertices
        return apply(self.pose, (corners.min(axis=0) + corners.max(axis=0)) / 2)

    @property
    def vertices(self) -> Array:
        """The corners (n, 3) of its solids, in the world."""
        return apply(self.pose, self.item.vertices)

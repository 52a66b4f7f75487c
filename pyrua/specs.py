"""Plain data that describes a robot and its cell. Plugins write these, and the evaluator publishes them."""

import math
from pathlib import Path
from typing import Literal

from attrs import field, frozen

from pyrua.contract import CommandSpace, Values
from pyrua.errors import unknown

Vec3 = tuple[float, float, float]
Quat = tuple[float, float, float, float]


@frozen
class Pose:
    """A position in metres and a rotation."""

    position: Vec3 = (0.0, 0.0, 0.0)
    quat_xyzw: Quat = (0.0, 0.0, 0.0, 1.0)

    @classmethod
    def from_rpy(cls, position: Vec3, rpy: Vec3) -> "Pose":
        """From roll, pitch and yaw about fixed axes, as in a URDF."""
        cr, cp, cy = (math.cos(angle / 2) for angle in rpy)
        sr, sp, sy = (math.sin(angle / 2) for angle in rpy)
        x, y = sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy
        return cls(position, (x, y, cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy))

    @classmethod
    def looking_at(cls, position: Vec3, target: Vec3) -> "Pose":
        """The pose of an upright camera at `position` that faces `target`."""
        x, y, z = (b - a for a, b in zip(position, target, strict=True))
        pitch, yaw = math.atan2(z, math.hypot(x, y)), math.atan2(y, x)
        return cls.from_rpy(position, (pitch - math.pi / 2, 0.0, yaw - math.pi / 2))


@frozen
class Shape:
    """A convex solid centred on `pose`.

    `size` is a box's full extent, or (diameter, diameter, length along z) of a cylinder or capsule.
    A capsule's length leaves out its caps, so a sphere is a capsule of length 0.
    """

    kind: Literal["box", "cylinder", "capsule"]
    size: Vec3
    pose: Pose = Pose()


@frozen
class Mesh:
    """A mesh file, scaled and then placed at `pose`."""

    path: str
    scale: Vec3 = (1.0, 1.0, 1.0)
    pose: Pose = Pose()


@frozen
class Visual:
    """Something to draw, with red, green and blue from 0 to 1."""

    geometry: Shape | Mesh
    color: Vec3


@frozen
class Link:
    """A rigid part. `inertia` is the diagonal in the frame `center_of_mass`; `shapes` enclose the part."""

    name: str
    shapes: tuple[Shape, ...] = ()
    mass: float = 0.0
    center_of_mass: Pose = Pose()
    inertia: Vec3 = (0.0, 0.0, 0.0)


@frozen
class Mimic:
    """A joint's position is `multiplier` times that of `joint`, plus `offset`."""

    joint: str
    multiplier: float = 1.0
    offset: float = 0.0


@frozen
class Joint:
    """A URDF joint. A limit that is absent or unknown is None."""

    name: str
    kind: Literal["fixed", "revolute", "prismatic"]
    parent: str
    child: str
    origin: Pose = Pose()
    axis: Vec3 = (0.0, 0.0, 1.0)
    lower: float | None = None
    upper: float | None = None
    velocity: float | None = None
    effort: float | None = None
    mimic: Mimic | None = None


@frozen
class Hand:
    """A gripper. `joints` gives each of its joints' position at each of the rising `openings` (metres).

    With one channel, that channel is the opening, and the first joint drives the others. With two,
    each is the force on one finger (positive opens), in the order of `joints`. `fingers` are the links
    that grip, `force` is the most that one finger exerts (N), and `speed` that of the opening (m/s).
    """

    channels: tuple[str, ...]
    openings: Values
    joints: dict[str, Values]
    fingers: tuple[str, ...]
    force: float = 40.0
    speed: float = 0.1


@frozen
class Arm:
    """A chain of joints. Its tool frame, `tool` in `tool_link`: z along the approach, y along the jaws.

    `digits` are the joints of a many-fingered hand. Each is a channel, and may press on what it holds.
    """

    name: str
    joints: tuple[str, ...]
    tool_link: str
    tool: Pose = Pose()
    hand: Hand | None = None
    digits: tuple[str, ...] = ()


@frozen
class Base:
    """A mobile base: its channels forward, left and turning left, and their limits (m/s, m/s, rad/s).

    `footprint` is where its wheels touch the floor, as (x, y) in the root link. By default those points are
    found from the lowest collision shapes.
    """

    channels: tuple[str, str, str] = ("base_vx", "base_vy", "base_yaw_rate")
    limits: Vec3 = (0.5, 0.5, 1.0)
    footprint: tuple[tuple[float, float], ...] = ()


@frozen
class CoupledLimit:
    """A lower limit of `joint` that depends on `other`.

    `lower` has pairs of a position of `other`, rising, and the limit there. Between them it is linear.
    """

    joint: str
    other: str
    lower: tuple[tuple[float, float], ...]


@frozen
class Margin:
    """Lets the shapes of two links, being fatter than the parts, overlap by `depth`. None is any depth.

    Where just two joints lie between the links, a `limit` can say exactly when the parts meet. It is then
    checked in place of the shapes.
    """

    links: tuple[str, str]
    depth: float | None = None
    limit: CoupledLimit | None = None


@frozen
class Motor:
    """How a backend counts a channel: the URDF's position is `sign` times the motor's, plus `offset`."""

    sign: Literal[-1, 1] = 1
    offset: float = 0.0


@frozen
class BodySpec:
    """What a plugin says about its body beside the URDF.

    `layout` orders the channels; by default base, torso, then each arm with its hand. `home` gives
    positions by channel name; those left out are 0, and hands are open. `prefixes` are put before
    the names of a maker's links when a body has several copies of them. `motors`, by channel, apply to
    every backend but the simulator. `estimates` name what was guessed and bears on safety. `mounts` take
    the place of the origins of the URDF's fixed joints, by name.
    """

    urdf: Path
    arms: tuple[Arm, ...]
    home: dict[str, float] = field(factory=dict)
    torso: tuple[str, ...] = ()
    base: Base | None = None
    layout: tuple[str, ...] | None = None
    margins: tuple[Margin, ...] = ()
    prefixes: tuple[str, ...] = ()
    motors: dict[str, Motor] = field(factory=dict)
    estimates: tuple[str, ...] = ()
    mounts: dict[str, Pose] = field(factory=dict)


@frozen
class Body:
    """A robot's compiled model. `links[0]` is the root, and `joints[i]` carries `links[i + 1]`.

    A parent comes before its children. A joint that no channel or hand drives follows its `mimic`, or else
    stays at 0. Hardware does not arm until the operator has accepted the `estimates`.
    """

    name: str
    variant: str | None
    space: CommandSpace
    links: tuple[Link, ...]
    joints: tuple[Joint, ...]
    arms: tuple[Arm, ...]
    home: Values
    torso: tuple[str, ...] = ()
    base: Base | None = None
    margins: tuple[Margin, ...] = ()
    estimates: tuple[str, ...] = ()

    @property
    def followers(self) -> dict[str, Mimic]:
        """The joints, outside hands, that mimic a channel's joint."""
        held = {joint for arm in self.arms if arm.hand for joint in arm.hand.joints}
        free = set(self.space.names) - held
        return {
            j.name: j.mimic for j in self.joints if j.mimic and j.mimic.joint in free and j.name not in held
        }

    def arm(self, name: str | None = None) -> Arm:
        """The arm of that name, which a robot with one arm does not need."""
        names = [arm.name for arm in self.arms]
        if name is None and len(names) > 1:
            raise ValueError(f"this robot has several arms; give arm as one of: {', '.join(names)}")
        if name is not None and name not in names:
            raise unknown("arm", name, names)
        return self.arms[0 if name is None else names.index(name)]


@frozen
class Camera:
    """A pinhole camera with OpenCV axes, at `pose` in `link`, or in the world when that is None.

    `focal` is (fx, fy) and `center` is (cx, cy), in pixels, whose centres are whole numbers. `hides`
    names links that the lens sits inside of.
    """

    name: str
    link: str | None
    pose: Pose
    size: tuple[int, int] = (640, 480)
    focal: tuple[float, float] = (600.0, 600.0)
    center: tuple[float, float] = (319.5, 239.5)
    depth: bool = True
    hides: tuple[str, ...] = ()


@frozen
class Area:
    """A level rectangle: its centre, and its extent along x and y."""

    center: Vec3
    size: tuple[float, float]


@frozen
class Cell:
    """The robot's surroundings and limits, which the gate enforces.

    The tool centre stays in the box, which rides on a mobile base. Nothing but fingers reaches the
    plane z = `table_z`, which for a mobile robot is the floor. `keep_outs` are in the world frame.
    `work_area` is the part of the work surface that arms and cameras cover; tasks are laid out on it.
    `work_surface` is a table top above a mobile robot's floor, in the world frame, that only fingers touch.

    `base_speed` (m/s) and `base_turn_speed` (rad/s) default to the base's own limits. `payload` is the most
    that each hand of a mobile robot carries (kg), by default a fiftieth of the robot's mass. `max_force` is
    the most contact that a run may declare (N).
    """

    box_min: Vec3
    box_max: Vec3
    work_area: Area
    table_z: float = 0.0
    keep_outs: tuple[Shape, ...] = ()
    joint_speed: float = 1.2
    joint_acceleration: float = 6.0
    tool_speed: float = 0.25
    base_acceleration: float = 1.0
    base_speed: float | None = None
    base_turn_speed: float | None = None
    payload: float | None = None
    work_surface: Area | None = None
    max_force: float = 60.0

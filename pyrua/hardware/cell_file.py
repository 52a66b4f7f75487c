"""The cell file: one lab's robot, cameras, surroundings and limits, in TOML."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import numpy as np
from attrs import evolve
from msgspec import Meta

from pyrua._util.settings_file import read_settings_file
from pyrua.errors import PyruaError, unknown
from pyrua.hardware.calibration.file import calibrated, read_calibration
from pyrua.hardware.tables import Position, Rpy, Table, about, read_table
from pyrua.hookspecs import BackendConfig
from pyrua.motion.balance import default_payload
from pyrua.motion.transforms import to_matrix, to_pose, vec3
from pyrua.specs import Area, Body, Camera, Cell, Margin, Pose, Shape, Visual

if TYPE_CHECKING:
    from pyrua.registry import RobotAdapter

FORMAT = 1
MOST_SHAPES, MOST_CAMERAS = 100, 16
SLOW = {
    "joint_speed": 0.4,
    "joint_acceleration": 2.0,
    "tool_speed": 0.02,  # so that an FR3 which meets a hard table peaks under 140 N
    "base_acceleration": 0.3,
    "base_speed": 0.15,
    "base_turn_speed": 0.3,
}
CALIBRATION = "calibration.json"
LONGEST_ATTACHMENT, FARTHEST_MOUNT = 1.0, 2.0
GREY = (0.45, 0.45, 0.48)

Length = Annotated[float, Meta(gt=0, le=5)]
Offset = Annotated[float, Meta(ge=-0.5, le=0.5)]
Pixels = Annotated[int, Meta(ge=16, le=4096)]
Tables = Annotated[list[dict[str, Any]], Meta(max_length=MOST_SHAPES)]


class LimitsTable(Table):
    table_z: Annotated[
        Annotated[float, Meta(ge=-2, le=2)] | None,
        about(
            "The height of the table in metres; of the floor, for a mobile robot. Only fingers may touch it."
        ),
    ] = None
    box_min: Annotated[Position | None, about("The low corner of the tool centre's box, in metres.")] = None
    box_max: Annotated[Position | None, about("The high corner of that box, in metres.")] = None
    work_center: Annotated[
        Position | None,
        about("The middle of the work surface, in metres. Only a mobile robot's fingers may then touch it."),
    ] = None
    work_size: Annotated[tuple[Length, Length] | None, about("Its extent along x and y, in metres.")] = None
    joint_speed: Annotated[
        Annotated[float, Meta(ge=0.01, le=3.2)] | None, about("The top joint speed, in radians a second.")
    ] = None
    joint_acceleration: Annotated[
        Annotated[float, Meta(ge=0.05, le=20)] | None, about("The top joint acceleration, in rad/s^2.")
    ] = None
    tool_speed: Annotated[
        Annotated[float, Meta(ge=0.005, le=1)] | None,
        about("The tool's top speed, in metres a second. At 0.1, a hard impact is several hundred N."),
    ] = None
    base_acceleration: Annotated[
        Annotated[float, Meta(ge=0.05, le=3)] | None, about("A mobile base's top acceleration, in m/s^2.")
    ] = None
    base_speed: Annotated[
        Annotated[float, Meta(ge=0.01, le=2)] | None, about("A mobile base's top speed, in metres a second.")
    ] = None
    base_turn_speed: Annotated[
        Annotated[float, Meta(ge=0.02, le=3.2)] | None, about("How fast it may turn, in radians a second.")
    ] = None
    max_force: Annotated[
        Annotated[float, Meta(ge=10, le=500)] | None,
        about("The most force that a run may declare, in newtons. Any other run ends at 15 N."),
    ] = None
    payload: Annotated[
        Annotated[float, Meta(ge=0, le=50)] | None,
        about("The most that each hand of a mobile robot carries, in kg. Default: 2% of the robot's mass."),
    ] = None


class SolidTable(Table):
    """A keep-out in the world, or an attachment on a link."""

    box: Annotated[
        tuple[Length, Length, Length] | None, about("A box: its sides in metres.", (0.05, 0.05, 0.05))
    ] = None
    cylinder: Annotated[
        tuple[Length, Length] | None,
        about("Or a cylinder: diameter and length along z, in metres.", (0.05, 0.1)),
    ] = None
    position: Annotated[Position, about("Its centre, in metres.")] = (0.0, 0.0, 0.0)
    rpy: Annotated[Rpy, about("Its roll, pitch and yaw, in radians.")] = (0.0, 0.0, 0.0)


class Attachment(SolidTable, kw_only=True):
    link: Annotated[str, about("The link that carries it, in whose frame its position is.")]


class ToolTable(Table):
    offset: Annotated[
        tuple[Offset, Offset, Offset],
        about("From the robot's own tool frame to yours, in metres: z is along the approach."),
    ] = (0.0, 0.0, 0.0)
    rpy: Annotated[Rpy, about("Its roll, pitch and yaw in that frame, in radians.")] = (0.0, 0.0, 0.0)


class MountTable(Table, kw_only=True):
    """Where a part is bolted on: the origin of one of the URDF's fixed joints."""

    position: Annotated[Position, about("Its position in the link that carries it, in metres.")]
    rpy: Annotated[Rpy, about("Its roll, pitch and yaw there, in radians.", (0.0, 0.0, 0.0))]


class Placement(Table):
    """What any camera takes. Its other keys are its driver's."""

    link: Annotated[str | None, about('The link that carries it, or "world" for one on a stand.')] = None
    position: Annotated[Position | None, about("Roughly where it is, in metres, until calibrated.")] = None
    rpy: Annotated[Rpy | None, about("Its roll, pitch and yaw in radians: x right, y down, z ahead.")] = None
    looks_at: Annotated[Position | None, about("Or the point that it faces, upright, in metres.")] = None
    size: Annotated[tuple[Pixels, Pixels] | None, about("Width and height, in pixels.")] = None


class CellFile(Table, kw_only=True):
    format: int
    robot: Annotated[str, about("The robot's name, from `pyrua robots list`.")]
    variant: str | None = None
    calibration: Annotated[str, about("A file name.", pattern=r"^[^\x00]{1,255}\Z")] = CALIBRATION
    hardware: dict[str, Any] = msgspec.field(default_factory=dict)
    limits: dict[str, Any] = msgspec.field(default_factory=dict)
    tools: dict[str, dict[str, Any]] = msgspec.field(default_factory=dict)
    mounts: dict[str, dict[str, Any]] = msgspec.field(default_factory=dict)
    cameras: Annotated[
        dict[Annotated[str, Meta(pattern=r"^[A-Za-z][\w-]{0,39}\Z")], dict[str, Any]],
        about("Each is a table [cameras.NAME], named with letters, digits and _.", max_length=MOST_CAMERAS),
    ] = msgspec.field(default_factory=dict)
    keep_out: Annotated[Tables, about("Each is a table [[keep_out]].")] = msgspec.field(default_factory=list)
    attachment: Annotated[Tables, about("Each is a table [[attachment]].")] = msgspec.field(
        default_factory=list
    )


def load_cell(path: Path, adapter: "RobotAdapter") -> BackendConfig:
    """A robot in its cell. `options` are the keys of [hardware] and, under "cameras", each camera's own."""
    spec = read_cell(path)
    with _blaming(path):
        if (spec.robot, spec.variant) != (adapter.name, adapter.variant):
            raise ValueError(
                f"it is for robot {spec.robot!r} with variant {spec.variant!r}, not for "
                f"{adapter.name!r} with variant {adapter.variant!r}"
            )
        if "cameras" in spec.hardware:
            raise ValueError("cameras go in tables of their own, [cameras.NAME], not under [hardware]")
        body, visuals = _equipped(spec, adapter)
        cameras = tuple(_camera(name, values, adapter) for name, values in spec.cameras.items())
        cameras = _calibrated(cameras, path.parent / spec.calibration, spec.calibration, adapter)
        shared = Placement.__struct_fields__
        own = {
            name: {k: v for k, v in each.items() if k not in shared} for name, each in spec.cameras.items()
        }
        options = spec.hardware | ({"cameras": own} if own else {})
        return BackendConfig(body, visuals, cameras, _cell(spec, adapter), options=options)


def read_cell(path: Path) -> CellFile:
    with _blaming(path):
        if not path.is_file():
            raise ValueError("there is no such file; `pyrua cell template` writes one to fill in")
        values = read_settings_file(path, FORMAT)
        return read_table(values, CellFile, "the top level")


def calibration_path(path: Path) -> Path:
    """Where a cell file's calibration is, or is to be written."""
    return path.parent / read_cell(path).calibration


def slow(cell: Cell) -> Cell:
    """A cell with the speeds that hold until a cell file raises them."""
    speeds: dict[str, Any] = {name: min(most, getattr(cell, name) or most) for name, most in SLOW.items()}
    return evolve(cell, **speeds)


def starting_cell(adapter: "RobotAdapter", driver: str) -> Cell:
    """What is in force where a cell file says nothing."""
    cell = slow(adapter.cell)
    payload = round(default_payload(adapter.body), 2) if cell.payload is None else cell.payload
    cautious = adapter.drivers[driver].default_max_force if driver in adapter.drivers else math.inf
    return evolve(cell, payload=payload, max_force=min(cell.max_force, cautious))


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise PyruaError(f"cannot use the cell file {path}: its values are nested too deeply") from None
    except (OSError, ValueError) as error:
        raise PyruaError(f"cannot use the cell file {path}: {error}") from None


def _calibrated(
    cameras: tuple[Camera, ...], saved: Path, named: str, adapter: "RobotAdapter"
) -> tuple[Camera, ...]:
    """Only the default file may be absent, as it is until the first calibration."""
    if named == CALIBRATION and not (saved.exists() or saved.is_symlink()):
        return cameras
    if not saved.exists():
        raise ValueError(
            f"its calibration {saved} does not exist. Correct the name. To make the file, leave the key "
            f"`calibration` out until `pyrua calibrate --out {saved}` has written it"
        )
    calibration = read_calibration(saved)
    if calibration.robot != adapter.name:
        raise ValueError(f"{saved} is a calibration of {calibration.robot}, not of {adapter.name}")
    # An entry may be for a camera that is unplugged, but not while another may have been meant by it.
    listed = {camera.name for camera in cameras}
    lacking = sorted(listed - calibration.cameras.keys())
    spare = {camera.name for camera in adapter.cameras} - {name.lower() for name in lacking}
    if lacking and (unused := sorted(calibration.cameras.keys() - listed - spare)):
        raise ValueError(
            f"{saved} has a camera {unused[0]!r}, which the cell file does not list, and has none for "
            f"{', '.join(map(repr, lacking))}. Make the names agree, or delete that entry"
        )
    return calibrated(cameras, calibration)


def _cell(spec: CellFile, adapter: "RobotAdapter") -> Cell:
    limits = read_table(spec.limits, LimitsTable, "[limits]")
    cell = starting_cell(adapter, str(spec.hardware.get("driver")))
    table_z = cell.table_z if limits.table_z is None else limits.table_z
    rise = np.array([0, 0, table_z - cell.table_z])  # the box's floor and the work area follow the table
    low, high = limits.box_min or vec3(cell.box_min + rise), limits.box_max or cell.box_max
    if not np.less(low, high).all():
        raise ValueError(f"in [limits], box_min {list(low)} must be below box_max {list(high)} on every axis")
    area = Area(
        limits.work_center or vec3(cell.work_area.center + rise), limits.work_size or cell.work_area.size
    )
    keep_outs = [
        _shape(
            read_table(values, SolidTable, f"[[keep_out]] number {number}"), f"[[keep_out]] number {number}"
        )
        for number, values in enumerate(spec.keep_out, 1)
    ]
    speeds = {name: getattr(limits, name) or getattr(cell, name) for name in SLOW}
    raised = adapter.body.base and limits.work_center and area.center[2] > table_z
    return Cell(
        low,
        high,
        area,
        table_z,
        (*cell.keep_outs, *keep_outs),
        payload=cell.payload if limits.payload is None else limits.payload,
        work_surface=area if raised else cell.work_surface,
        max_force=limits.max_force or cell.max_force,
        **speeds,
    )


def _shape(solid: SolidTable, where: str) -> Shape:
    pose = Pose.from_rpy(solid.position, solid.rpy)
    if solid.box and not solid.cylinder:
        return Shape("box", solid.box, pose)
    if solid.cylinder and not solid.box:
        return Shape("cylinder", (solid.cylinder[0], *solid.cylinder), pose)
    raise ValueError(f"{where} needs exactly one of: box, cylinder")


def _equipped(spec: CellFile, adapter: "RobotAdapter") -> tuple[Body, dict[str, tuple[Visual, ...]]]:
    """The body with its attachments, tool offsets and mounts, and how it then looks."""
    body, visuals = adapter.body, dict(adapter.visuals)
    links, arms = {link.name: link for link in body.links}, {arm.name: arm for arm in body.arms}
    margins = body.margins
    for number, values in enumerate(spec.attachment, 1):
        attached = read_table(values, Attachment, where := f"[[attachment]] number {number}")
        if (name := attached.link) not in links:
            raise unknown(f"link in {where}:", name, links)
        shape = _shape(attached, where)
        if np.abs([*shape.size, *attached.position]).max() > LONGEST_ATTACHMENT:
            raise ValueError(
                f"{where} has a size or position over {LONGEST_ATTACHMENT:g} m; give them in metres"
            )
        links[name] = evolve(links[name], shapes=(*links[name].shapes, shape))
        # A coupled limit knows only the bare links, so with an attachment their shapes are checked again.
        margins = tuple(
            Margin(each.links, each.depth or 0.0) if each.limit and name in each.links else each
            for each in margins
        )
        visuals[name] = (*visuals.get(name, ()), Visual(shape, GREY))
    for name, values in spec.tools.items():
        if name not in arms:
            raise unknown("arm in [tools]:", name, arms)
        tool = read_table(values, ToolTable, f"[tools.{name}]")
        moved = to_matrix(arms[name].tool) @ to_matrix(Pose.from_rpy(tool.offset, tool.rpy))
        arms[name] = evolve(arms[name], tool=to_pose(moved))
    fixed = {joint.name: joint.origin for joint in body.joints if joint.kind == "fixed"}
    for name, values in spec.mounts.items():
        if name not in fixed:
            raise unknown("fixed joint in [mounts]:", name, fixed)
        mount = read_table(values, MountTable, f"[mounts.{name}]")
        if math.dist(mount.position, fixed[name].position) > FARTHEST_MOUNT:
            raise ValueError(f"[mounts.{name}] moves it by over {FARTHEST_MOUNT:g} m; give it in metres")
        fixed[name] = Pose.from_rpy(mount.position, mount.rpy)
    joints = tuple(evolve(joint, origin=fixed.get(joint.name, joint.origin)) for joint in body.joints)
    body = evolve(body, links=tuple(links.values()), joints=joints, arms=tuple(arms.values()))
    return evolve(body, margins=margins), visuals


def _camera(name: str, values: dict[str, Any], adapter: "RobotAdapter") -> Camera:
    """One of the robot's own cameras, as far as the file does not say otherwise, or a new one."""
    where, known = f"[cameras.{name}]", {camera.name: camera for camera in adapter.cameras}
    given = read_table(
        {k: v for k, v in values.items() if k in Placement.__struct_fields__}, Placement, where
    )
    if name in ("joints", "tracks", "observations"):
        raise ValueError(f"{where}: that name is taken by a folder of perception/; choose another")
    links = ["world", *(link.name for link in adapter.body.links)]
    if given.link is not None and given.link not in links:
        raise unknown(f"link in {where}:", given.link, links)
    camera = known.get(name, Camera(name, None, Pose()))
    link = camera.link if given.link is None else None if given.link == "world" else given.link
    if given.position and given.rpy and not given.looks_at:
        camera = evolve(camera, link=link, pose=Pose.from_rpy(given.position, given.rpy))
    elif given.position and given.looks_at and not given.rpy:
        camera = evolve(camera, link=link, pose=Pose.looking_at(given.position, given.looks_at))
    elif given.position or given.rpy or given.looks_at or name not in known or link != camera.link:
        raise ValueError(
            f"{where} needs a position with one of rpy and looks_at. These cameras have a pose already, "
            f"where the robot's plugin puts them: {', '.join(known) or '(none)'}"
        )
    if given.size is None:
        return camera
    (width, height), scale = given.size, given.size[0] / camera.size[0]
    focal = camera.focal[0] * scale, camera.focal[1] * scale
    return evolve(camera, size=given.size, focal=focal, center=((width - 1) / 2, (height - 1) / 2))

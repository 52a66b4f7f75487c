"""Reads one maker's file, in any format, with its meshes."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve, field, frozen

from pyrua.body.scaffold.choices import Choices, ImportReport, some
from pyrua.body.scaffold.mjcf.read import read_mjcf
from pyrua.body.scaffold.source import load
from pyrua.body.scaffold.surfaces import LinkGeometry, load_surfaces
from pyrua.body.scaffold.tree import Tree
from pyrua.body.urdf import UrdfError, parse_xml, read_text
from pyrua.specs import Camera


@frozen(eq=False)
class MakerModel:
    """A repaired tree and its links' `surfaces`. Only MJCF has `cameras` and `keyframes`."""

    tree: Tree
    surfaces: dict[str, LinkGeometry]
    cameras: tuple[Camera, ...] = ()
    keyframes: dict[str, dict[str, float]] = field(factory=dict)


def robot_file(urdfs: Sequence[Path], mjcfs: Sequence[Path]) -> Path:
    """The one file that `--urdf` and `--mjcf` name, if it is of that format."""
    if len(urdfs) + len(mjcfs) != 1:
        raise ValueError(
            "give the robot's one file as --urdf or --mjcf, and a separate gripper's as --hand FILE"
        )
    (path,) = *urdfs, *mjcfs
    if is_mjcf(path) != bool(mjcfs):
        kind, option = ("has no <mujoco> at its root", "--urdf") if mjcfs else ("is MJCF", "--mjcf")
        raise UrdfError(f"{path} {kind}; give it as {option}")
    return path


def is_mjcf(path: Path) -> bool:
    """By its root element, whatever the file is called."""
    try:
        return parse_xml(read_text(path)).tag == "mujoco"
    except UrdfError as error:
        raise UrdfError(f"cannot read {path}: {error}") from error


def read_model(path: Path, choices: Choices, report: ImportReport) -> MakerModel:
    if not is_mjcf(path):
        tree = Tree(load(path, choices, report))
        return MakerModel(tree, load_surfaces(tree, path.parent, choices, report))
    if choices.xacro:
        raise ValueError(f"{path} is no xacro file, so it takes no {some(list(choices.xacro))}")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            converted = read_mjcf(path, Path(scratch))
        except UrdfError as error:
            raise UrdfError(f"cannot read {path}: {error}") from error
        report.extend(converted.report)
        tree = Tree(load(Path(converted.urdf), choices, report, shown=path))
        surfaces = load_surfaces(
            tree, path.parent, evolve(choices, mesh_scale=choices.mesh_scale or 1.0), report
        )
    return MakerModel(tree, surfaces, converted.cameras, converted.keyframes)

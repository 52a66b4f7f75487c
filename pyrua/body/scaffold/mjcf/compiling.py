"""Compiles an MJCF file, with stand-ins for its textures and for meshes that are missing."""

import re
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from pyrua.body.scaffold.choices import ImportReport, some
from pyrua.body.scaffold.surfaces import MAX_MESH_BYTES
from pyrua.body.search import MeshSearch
from pyrua.body.urdf import UrdfError, read_text

LEAST_MASS = 1e-6  # given to bodies that have none, so that they compile
LEAST_INERTIA = 1e-12
TETRAHEDRON = 0.001 * np.vstack([np.zeros(3), np.eye(3)]).ravel()
MOST_RADIANS = 7.0  # no joint's range in radians goes further, and no robot's ranges in degrees all end here


def compile_model(path: Path, report: ImportReport) -> tuple[Any, dict[int, str]]:
    """The `MjModel`, and the file of each mesh that is missing, by id. Run it in the file's folder."""
    mujoco.set_mju_user_warning(lambda _: None)  # or MuJoCo writes a log beside the maker's files
    spec = mujoco.MjSpec.from_string(read_text(path))
    _relax(spec)
    _use_radians(spec, report)
    for mesh in spec.meshes:
        file = Path(spec.meshdir, mesh.file)
        if mesh.file and file.exists() and not (file.is_file() and file.stat().st_size <= MAX_MESH_BYTES):
            raise UrdfError(f"the mesh {file} is no file of at most {MAX_MESH_BYTES:,} bytes")
    search = MeshSearch(path.parent)
    missing: dict[int, str] = {}
    moved = []
    while True:
        try:
            model = spec.compile()
            break
        except ValueError as error:
            lost = _unopened(spec, str(error))
            if not lost and not _made_shell(spec, str(error)):
                raise
        for index in lost:
            mesh = spec.meshes[index]
            mesh.name = mesh.name or Path(mesh.file).stem
            found = search.find(mesh.file).path
            if found and str(found) != mesh.file:
                moved.append(f"{mesh.file} as {found}")
                mesh.file = str(found)
            else:
                missing[index] = mesh.file
                mesh.file = ""
                mesh.uservert = TETRAHEDRON
                mesh.scale = (1, 1, 1)
    if moved:
        report.repaired.append(f"found {len(moved)} meshes by the ends of their paths: {some(moved, 2)}")
    return model, missing


def _unopened(spec: Any, error: str) -> list[int]:
    """The meshes whose file an error says could not be opened."""
    if not (named := re.search(r"Error opening file '(.*?)'(?::|$)", error, re.MULTILINE)):
        return []
    name = Path(named[1]).name
    alike = {i: mesh.file for i, mesh in enumerate(spec.meshes) if mesh.file and Path(mesh.file).name == name}
    return [index for index, file in alike.items() if named[1].endswith(file)] or list(alike)


def _made_shell(spec: Any, error: str) -> bool:
    """Treats a mesh that an error says has no volume as a shell, as older MuJoCo did by itself."""
    shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
    named = re.search(r"mesh volume is (?:too small|negative).*?, id (\d+)", error, re.DOTALL)
    if not named or spec.meshes[int(named[1])].inertia == shell:
        return False
    spec.meshes[int(named[1])].inertia = shell
    return True


def _relax(spec: Any) -> None:
    """Keeps every body and visual, and spends no time or memory on what is not converted."""
    spec.memory = 64 << 20
    spec.compiler.fusestatic = False
    spec.compiler.discardvisual = False
    spec.compiler.usethread = False
    spec.compiler.balanceinertia = True
    spec.compiler.boundmass = max(spec.compiler.boundmass, LEAST_MASS)
    spec.compiler.boundinertia = max(spec.compiler.boundinertia, LEAST_INERTIA)
    for geom in (each for each in spec.geoms if each.meshname):  # older MuJoCo let a mesh geom be a shell
        geom.typeinertia = mujoco.mjtGeomInertia.mjINERTIA_VOLUME
    for texture in spec.textures:
        texture.name = texture.name or Path(texture.file).stem
        texture.file = ""
        texture.cubefiles = [""] * 6
        texture.builtin = mujoco.mjtBuiltin.mjBUILTIN_FLAT
        texture.nchannel = 3
        texture.width = texture.height = 1


def _use_radians(spec: Any, report: ImportReport) -> None:
    """A part that is meant for a world in radians, as robosuite's are, often states no unit itself."""
    hinges = [joint for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_HINGE]
    widest = max((np.abs(joint.range).max() for joint in hinges), default=0)
    if spec.compiler.degree and 0 < widest < MOST_RADIANS:
        spec.compiler.degree = False
        report.estimates.append(
            f"angles are taken as radians: in degrees, MJCF's default, no joint would pass {widest:g}°"
        )

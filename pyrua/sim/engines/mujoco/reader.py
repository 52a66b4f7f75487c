"""Reads an object from MJCF, through MuJoCo's own compiler, as the tree that a URDF would give."""

import hashlib
import uuid
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from pyrua._util.paths import home
from pyrua.body.meshes import triangles
from pyrua.body.urdf import Urdf, read_text
from pyrua.motion.transforms import Array, inverse, to_matrix, to_pose, transform, vec3
from pyrua.specs import Joint, Link, Mesh, Pose, Shape, Visual

GEOM = mujoco.mjtGeom
JOINT = mujoco.mjtJoint
SHOWN_GROUPS = 3  # MuJoCo's viewer shows the geom groups below this
DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)


def read_mjcf(path: Path) -> Urdf:
    """Every body and geom but planes. A free joint is left out, as the scene says what is fixed."""
    read_text(path)  # for its limit on size
    try:
        model = mujoco.MjModel.from_xml_path(str(path))
    except ValueError as error:
        raise ValueError(f"MuJoCo cannot read {path}: {' '.join(str(error).split())}") from None
    links = []
    joints = []
    visuals = {}
    meshes = {}
    # A URDF's link has its origin at its joint. These are the bodies' frames in their links'.
    frames = [transform()] * model.nbody
    for index in range(model.nbody):
        body = model.body(index)
        if index:
            parent = int(body.parentid[0])
            between, frames[index] = _joints(model, body, frames[parent])
            links += [Link(joint.child) for joint in between[:-1]]
            joints += between
        geoms = [model.geom(geom) for geom in np.flatnonzero(model.geom_bodyid == index)]
        geoms = [geom for geom in geoms if geom.type[0] != GEOM.mjGEOM_PLANE]
        solids = [_geometry(model, g, frames[index]) for g in geoms if g.contype[0] or g.conaffinity[0]]
        shown = [geom for geom in geoms if geom.group[0] < SHOWN_GROUPS and _rgba(model, geom)[3] > 0]
        name = str(index)
        visuals[name] = tuple(
            Visual(_geometry(model, g, frames[index]), vec3(_rgba(model, g)[:3])) for g in shown
        )
        meshes[name] = tuple(solid for solid in solids if isinstance(solid, Mesh))
        shapes = tuple(solid for solid in solids if isinstance(solid, Shape))
        center = to_pose(frames[index] @ _matrix(body.ipos, body.iquat))
        links.append(Link(name, shapes, float(body.mass[0]), center, vec3(body.inertia)))
    if not any(visuals.values()) and not any(link.shapes or meshes.get(link.name) for link in links):
        raise ValueError(f"{path} has no geom")
    return Urdf(path.stem, tuple(links), tuple(joints), visuals, meshes)


def _matrix(position: Array, quat_wxyz: Array) -> Array:
    w, x, y, z = quat_wxyz.tolist()
    return to_matrix(Pose(vec3(position), (x, y, z, w)))


def _joints(model: Any, body: Any, parent_frame: Array) -> tuple[list[Joint], Array]:
    """The chain of joints from a body's parent to it, and the body's frame in the last link's."""
    frame = parent_frame @ _matrix(body.pos, body.quat)
    above = str(body.parentid[0])
    own = [model.joint(index) for index in np.flatnonzero(model.jnt_bodyid == body.id)]
    own = [joint for joint in own if joint.type[0] != JOINT.mjJNT_FREE]
    if not own:
        return [Joint(f"({body.id})", "fixed", above, str(body.id), to_pose(frame))], transform()
    chain = []
    for joint in own:
        name = joint.name or f"joint{joint.id}"
        if joint.type[0] == JOINT.mjJNT_BALL:
            raise ValueError(f"its joint {name!r} is a ball joint; only hinges and slides are simulated")
        child = str(body.id) if joint is own[-1] else f"after {name}"
        lower, upper = (joint.range - joint.qpos0).tolist() if joint.limited[0] else (None, None)
        origin = to_pose(frame @ transform(joint.pos))
        kind: Any = "revolute" if joint.type[0] == JOINT.mjJNT_HINGE else "prismatic"
        chain.append(Joint(name, kind, above, child, origin, vec3(joint.axis), lower, upper))
        frame = inverse(transform(joint.pos))
        above = child
    return chain, frame


def _rgba(model: Any, geom: Any) -> Array:
    painted = geom.matid[0] >= 0 and np.allclose(geom.rgba, DEFAULT_RGBA)
    return np.asarray(model.mat_rgba[geom.matid[0]] if painted else geom.rgba)


def _geometry(model: Any, geom: Any, frame: Array) -> Shape | Mesh:
    pose = to_pose(frame @ _matrix(geom.pos, geom.quat))
    x, y, z = (2 * geom.size).tolist()
    match GEOM(geom.type[0]):
        case GEOM.mjGEOM_BOX:
            return Shape("box", (x, y, z), pose)
        case GEOM.mjGEOM_SPHERE:
            return Shape("capsule", (x, x, 0.0), pose)
        case GEOM.mjGEOM_CAPSULE:
            return Shape("capsule", (x, x, y), pose)
        case GEOM.mjGEOM_CYLINDER:
            return Shape("cylinder", (x, x, y), pose)
        case GEOM.mjGEOM_ELLIPSOID:
            return Mesh(_stored(*triangles(Shape("capsule", (1.0, 1.0, 0.0)))), (x, y, z), pose)
        case GEOM.mjGEOM_MESH:
            return Mesh(_mesh_file(model, geom), pose=pose)
    raise ValueError(f"its geom {geom.name or geom.id!r} is a height field or an SDF, which is not simulated")


def _mesh_file(model: Any, geom: Any) -> str:
    mesh = geom.dataid[0]
    rows = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
    vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    faces = model.mesh_face[rows]
    texture = (
        model.mat_texid[geom.matid[0], mujoco.mjtTextureRole.mjTEXROLE_RGB] if geom.matid[0] >= 0 else -1
    )
    if texture < 0 or model.mesh_texcoordadr[mesh] < 0:
        return _stored(vertices, faces)
    shape = model.tex_height[texture], model.tex_width[texture], model.tex_nchannel[texture]
    image = model.tex_data[model.tex_adr[texture] :][: np.prod(shape)].reshape(shape)
    uv = model.mesh_texcoord[model.mesh_texcoordadr[mesh] :][model.mesh_facetexcoord[rows].ravel()]
    corners = vertices[faces].reshape(-1, 3)
    return _stored(corners, np.arange(len(corners)).reshape(-1, 3), uv * (1, -1) + (0, 1), image.squeeze())


def _stored(vertices: Array, faces: Any, uv: Array | None = None, image: Any = None) -> str:
    """The path of a GLB file in the cache."""
    import trimesh
    from PIL import Image

    mesh: Any = trimesh.Trimesh(vertices, faces, process=False)
    if uv is not None:
        look: Any = trimesh.visual.TextureVisuals
        mesh.visual = look(uv=uv, image=Image.fromarray(image))
    content = mesh.export(file_type="glb")
    path = home() / "cache" / "meshes" / f"{hashlib.sha256(content).hexdigest()[:24]}.glb"
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(uuid.uuid4().hex)
        draft.write_bytes(content)
        draft.replace(path)
    return str(path)

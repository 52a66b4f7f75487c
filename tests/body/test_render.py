import numpy as np
import pytest
import trimesh

from pyrua import Camera, Mesh, Pose, PyruaError, Shape
from pyrua.body.meshes import triangles
from pyrua.body.render import Light, Part, render
from pyrua.motion.transforms import rotation, to_matrix, transform

CAMERA = Camera("test", None, Pose())
VIEW = to_matrix(Pose.looking_at((0.8, -0.3, 0.6), (0.0, 0.0, 0.0)))


def part(shape, color=(0.5, 0.5, 0.5), pose=None):
    return Part(*triangles(shape), color, np.eye(4) if pose is None else pose)


def volume(vertices, faces):
    return np.linalg.det(vertices[faces]).sum() / 6


def clutter(seed):
    rng = np.random.default_rng(seed)
    parts = [part(Shape("box", (3, 3, 0.1), Pose((0, 0, -0.05))))]
    for kind in ["box", "cylinder", "capsule"] * 8:
        size = tuple(rng.uniform(0.02, 0.12, 3).tolist())
        pose = transform(rng.uniform((-0.3, -0.3, 0), 0.3), rotation(rng.normal(size=3)))
        parts.append(part(Shape(kind, size), tuple(rng.uniform(0, 1, 3)), pose))
    return parts


@pytest.mark.parametrize(
    ("shape", "exact"),
    [
        (Shape("box", (1, 2, 3), Pose((4, 5, 6))), 6),
        (Shape("cylinder", (2, 2, 3)), 3 * np.pi),
        (Shape("capsule", (2, 2, 3)), 3 * np.pi + 4 / 3 * np.pi),
        (Shape("capsule", (2, 2, 0)), 4 / 3 * np.pi),
    ],
)
def test_a_shape_is_closed_and_faces_outwards(shape, exact):
    vertices, faces = triangles(shape)
    assert trimesh.Trimesh(vertices, faces, process=False).is_watertight
    assert volume(vertices, faces) == pytest.approx(exact, rel=0.04)
    assert (vertices.min(0) + vertices.max(0)) / 2 == pytest.approx(shape.pose.position)


def test_a_mesh_is_scaled_then_placed_and_a_mirror_keeps_it_outwards(tmp_path):
    trimesh.creation.box((1, 1, 1)).export(tmp_path / "cube.stl")
    vertices, faces = triangles(Mesh(str(tmp_path / "cube.stl"), (1, -2, 3), Pose((10, 0, 0))))
    assert vertices.max(0) == pytest.approx((10.5, 1, 1.5))
    assert volume(vertices, faces) == pytest.approx(6)


def test_collada_units_are_applied(tmp_path):
    text = trimesh.exchange.dae.export_collada(trimesh.creation.box((100, 100, 100))).decode()
    (tmp_path / "cube.dae").write_text(text.replace("<up_axis>", '<unit name="mm" meter="0.001"/><up_axis>'))
    assert triangles(Mesh(str(tmp_path / "cube.dae")))[0].max() == pytest.approx(0.05)


@pytest.mark.parametrize("content", [None, "", "not a mesh"])
def test_a_bad_mesh_file_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "bad.stl").write_text(content)
    with pytest.raises(PyruaError, match=r"bad\.stl"):
        triangles(Mesh(str(tmp_path / "bad.stl")))


def test_depth_is_that_of_the_plane():
    camera = Camera("odd", None, Pose(), (321, 243), (300.0, 310.0), (150.0, 125.5))
    picture = render([part(Shape("box", (40, 40, 1), Pose((0, 0, -0.5))))], camera, VIEW)
    pixels = np.moveaxis(np.mgrid[:243, :321][::-1], 0, -1)
    rays = (pixels - camera.center) / camera.focal @ VIEW[:3, :2].T + VIEW[:3, 2]
    assert picture.depth == pytest.approx(-VIEW[2, 3] / rays[..., 2], rel=1e-5)


def test_a_ball_shows_where_it_projects_and_the_rest_is_background():
    ball = part(Shape("capsule", (0.02, 0.02, 0), Pose((0.1, -0.05, 1.0))), (1.0, 0.0, 0.0))
    picture = render([ball], CAMERA, np.eye(4), Light(background=(0.0, 0.0, 1.0)))
    assert np.argwhere(picture.part == 0).mean(0) == pytest.approx((239.5 - 30, 319.5 + 60), abs=0.2)
    assert (picture.rgb[picture.part == 0][:, 0] > 100).all()
    assert (picture.rgb[picture.part == -1] == (0, 0, 255)).all()
    assert ((picture.depth == 0) == (picture.part == -1)).all()


@pytest.mark.parametrize("seed", range(3))
def test_skipping_rays_changes_almost_no_pixel(seed):
    quick, full = (render(clutter(seed), CAMERA, VIEW, stride=stride) for stride in (4, 1))
    assert (np.abs(quick.depth - full.depth) > 1e-4).sum() <= 5
    assert (quick.part != full.part).sum() <= 5


def test_nothing_to_draw_is_background():
    assert (render([], CAMERA, VIEW).part == -1).all()

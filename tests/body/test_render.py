import numpy as np
import pytest
import trimesh

from pyrua import Camera, Mesh, Pose, PyruaError, Shape
from pyrua.body.meshes import triangles
from pyrua.body.render import Light, Part, Renderer, render
from pyrua.body.textures import corner_normals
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


def test_saving_rays_on_smooth_surfaces_errs_by_less_than_a_sensor_does():
    ball = trimesh.creation.icosphere(5, 0.15)
    parts = [*clutter(0), Part(np.array(ball.vertices), np.array(ball.faces, np.int32), (1, 0, 0))]
    poses = np.array([each.pose for each in parts])
    exact, quick = (Renderer(parts, Light(), flag).render(poses, CAMERA, VIEW) for flag in (True, False))
    errors = np.abs(exact.depth - quick.depth)
    assert (exact.part != quick.part).mean() < 3e-4
    assert 0 < np.quantile(errors, 0.999) < 1e-3


def test_a_cylinder_s_side_is_shaded_smoothly_and_its_rim_stays_sharp():
    vertices, faces = triangles(Shape("cylinder", (2, 2, 1)))
    corners = vertices[faces]
    side = np.ptp(corners[..., 2], axis=1) > 0
    normals = corner_normals(vertices, faces)
    assert normals[side] == pytest.approx(corners[side] * (1, 1, 0), abs=0.05)
    assert np.abs(normals[~side][..., 2]) == pytest.approx(1)


def test_a_shadow_falls_away_from_the_lamp():
    parts = [part(Shape("box", (3, 3, 0.1), Pose((0, 0, -0.05)))), part(Shape("box", (0.1, 0.1, 0.4)))]
    above = transform((0, 0, 1), rotation((np.pi, 0, 0)))
    rgb = render(parts, CAMERA, above, Light((1, 0, 1), shadow=0.3)).rgb[240, :, 0]
    assert rgb[320 - 100] / rgb[320 + 100] == pytest.approx(0.7, abs=0.02)

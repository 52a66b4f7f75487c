"""What a scene file can hold beyond plain shapes, and each kind of goal."""

import math
from io import BytesIO

import numpy as np
import pytest
import trimesh
from attrs import evolve
from PIL import Image

from pyrua import PyruaError
from pyrua.motion.transforms import rotation, transform
from pyrua.sim.scene_file import load_scene

CABINET_URDF = """<robot name="cabinet">
  <link name="case">
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.1 0.1 0.1"/></geometry></collision>
  </link>
  <link name="lid">
    <visual><origin xyz="0.05 0 0"/><geometry><box size="0.1 0.1 0.004"/></geometry></visual></link>
  <joint name="hinge" type="revolute"><parent link="case"/><child link="lid"/>
    <origin xyz="-0.05 0 0.102" rpy="0 -0.5 0"/><axis xyz="0 1 0"/><limit lower="-1" upper="0.5"/></joint>
</robot>"""
CABINET_MJCF = """<mujoco><compiler angle="radian"/><worldbody><geom type="plane" size="1 1 1"/>
  <body><freejoint/><geom type="box" pos="0 0 0.05" size="0.05 0.05 0.05"/>
    <body pos="-0.00612 0 0.12597" euler="0 -0.5 0">
      <joint name="hinge" pos="-0.05 0 0" axis="0 1 0" range="-1 0.5"/>
      <geom type="box" size="0.05 0.05 0.002"/></body></body>
</worldbody></mujoco>"""


@pytest.fixture
def scene(tmp_path, puppet):
    """Starts a scene whose objects and goals are inline tables."""

    def start(objects, goals="", more="", **settings):
        text = f"format = 1\nobject = [{objects}]\ngoal = [{goals}]\n{more}"
        (tmp_path / "scene.toml").write_text(text)
        return puppet(task=load_scene(tmp_path / "scene.toml"), sensors="ideal", **settings)

    return start


def judged(robot, name, **changes):
    return robot.sim.config.task.judge(robot.sim.world.states() | {name: evolve(robot[name], **changes)})


def test_a_verdict_lists_every_goal_that_is_not_met(scene):
    robot = scene(
        '{name = "can", cylinder = [0.05, 0.1], rpy = [0, 1.5708, 0], position = [0.4, 0]}',
        '{object = "can", upright = true, on = "table"}, '
        '{object = "can", region = {center = [0.4, 0.15], size = [0.1, 0.1]}}',
    )
    reason = "the can is 90 degrees from upright; the can is 100 mm outside its region"
    assert robot.sim.verdict().reason == reason
    for angle in -math.pi / 2, math.pi / 2:
        assert judged(robot, "can", pose=transform((0.44, 0.11, 0.05), rotation((0, angle, 0)))).success


def test_a_box_is_pushed_on_to_a_mark_that_does_not_collide(scene):
    robot = scene(
        '{name = "box", box = [0.1, 0.1, 0.05], position = [0.42, -0.08], friction = 0.3}, '
        '{name = "mark", box = [0.1, 0.1, 0.0005], position = [0.42, 0.04], collides = false}',
        '{object = "box", on = "mark", within = 0.02}',
    )
    assert robot.sim.verdict().reason == "the box is 120 mm from the middle of the mark"
    robot.open(0.0)
    robot.move((0.42, -0.18, 0.1), 0)
    robot.shift(0, 0, -0.075)
    while robot["box"].position[1] < 0.035:
        robot.shift(0, 0.005, 0, speed=0.05)
    robot.shift(0, -0.02, 0)
    assert robot.sim.verdict().success


@pytest.mark.parametrize("engine", ["mujoco", "pybullet"])
def test_a_peg_goes_through_a_hole_in_a_mesh(scene, tmp_path, engine):
    trimesh.creation.annulus(0.0115, 0.04, 0.03).export(tmp_path / "ring.stl")
    robot = scene(
        '{name = "ring", mesh = "ring.stl", fixed = true, position = [0.42, 0.1]}, '
        '{name = "peg", cylinder = [0.02, 0.08], position = [0.42, -0.1]}',
        '{object = "peg", through = "ring", depth = 0.025}',
        engine=engine,
    )
    assert robot.sim.verdict().reason == "the peg is 0 mm into the ring, of 25 mm"
    assert not judged(robot, "peg", pose=transform((0.42, 0.151, 0.04))).success
    robot.pick("peg")
    robot.carry("peg", np.array([0.42, 0.1, 0.041]))
    robot.release()
    assert robot.sim.verdict().success


def test_a_knob_on_a_box_that_the_seed_places_is_turned(scene):
    objects = (
        '{name = "panel", box = [0.1, 0.1, 0.04], fixed = true, yaw = 0,'
        " region = {center = [0.4, 0.05], size = [0.1, 0.1]}}, "
        '{name = "knob", box = [0.05, 0.016, 0.03], parent = "panel", position = [0.01, 0, 0.04],'
        " hinge = {axis = [0, 0, 1], range = [-2, 2]}}"
    )
    robots = [
        scene(objects, '{object = "knob", joint_position = [0.9, 1.1]}', seed=seed) for seed in range(5)
    ]
    places = np.array([robot["panel"].position[:2] for robot in robots])
    assert (np.abs(places - (0.4, 0.05)) <= 0.05).all() and np.ptp(places, axis=0).min() > 0.02
    robot = robots[0]
    assert robot["knob"].center - robot["panel"].center == pytest.approx((0.01, 0, 0.035))
    assert robot.sim.verdict().reason == "the knob is at 0.000 rad, and must be from 0.9 to 1.1"
    above = robot["knob"].center + np.array([0, 0, 0.005])
    robot.open(0.04)
    robot.move(np.add(above, (0, 0, 0.06)), 0)
    robot.move(above)
    robot.open(0.0)
    robot.move(above, 1.0, speed=0.05)
    robot.release()
    assert robot.sim.verdict().success


@pytest.mark.parametrize(
    ("kind", "text"), [("urdf", CABINET_URDF), ("mjcf", CABINET_MJCF)], ids=["urdf", "mjcf"]
)
@pytest.mark.parametrize("fixed", ["true", "false"])
def test_a_model_keeps_its_joints(scene, tmp_path, kind, text, fixed):
    (tmp_path / "cabinet.xml").write_text(text)
    entry = f'name = "cabinet", {kind} = "cabinet.xml", position = [0.4, 0], fixed = {fixed}'
    goal = '{object = "cabinet", joint = "hinge", joint_position = [0.45, 0.55]}'
    assert "cabinet hinge is at 0.000 rad" in scene(f"{{{entry}}}", goal).sim.verdict().reason
    robot = scene(f"{{{entry}, joint_friction = 0}}", goal)
    assert robot.sim.verdict().success
    assert robot["cabinet hinge"].vertices[:, 2].max() == pytest.approx(0.104, abs=0.001)
    with pytest.raises(PyruaError, match=r"joint 'door'.*hinge"):
        scene(f"{{{entry}}}", goal.replace('"hinge"', '"door"'))


def two_sided_tile(folder, suffix):
    """A tile whose top is red towards +y and green towards -y, beside a plain blue one."""
    tile = trimesh.creation.box((0.1, 0.1, 0.01))
    image = Image.fromarray(np.repeat(np.uint8([[[255, 0, 0]] * 8, [[0, 255, 0]] * 8]), 4, axis=0))
    material = trimesh.visual.material.SimpleMaterial(image, diffuse=(255, 255, 255))
    tile.visual = trimesh.visual.TextureVisuals(uv=tile.vertices[:, :2] * 10 + 0.5, material=material)
    plain = trimesh.creation.cylinder(0.02, 0.01).apply_translation((0.08, 0, 0))
    plain.visual = trimesh.visual.TextureVisuals(
        material=trimesh.visual.material.SimpleMaterial(diffuse=(0, 0, 255))
    )
    if suffix == "dae":
        image.save(folder / "tile.png")
        (folder / "tile.dae").write_text(collada_of(tile))
    else:
        trimesh.Scene([plain, tile] if suffix != "xml" else [tile]).export(
            folder / f"tile.{suffix.replace('xml', 'obj')}"
        )
    if suffix == "xml":
        image.save(folder / "tile.png")
        (folder / "tile.xml").write_text(
            '<mujoco><asset><mesh file="tile.obj"/><texture type="2d" file="tile.png"/>'
            '<material name="print" texture="tile"/></asset>'
            '<worldbody><body><geom type="mesh" mesh="tile" material="print"/></body></worldbody></mujoco>'
        )


def collada_of(tile):
    from collada import Collada, geometry, material, scene, source

    file = Collada()
    image = material.CImage("image", "tile.png")
    surface = material.Surface("surface", image)
    sampler = material.Sampler2D("sampler", surface)
    effect = material.Effect("effect", [surface, sampler], "lambert", diffuse=material.Map(sampler, "UV"))
    paint = material.Material("paint", "paint", effect)
    sources = [source.FloatSource("xyz", np.array(tile.vertices).ravel(), tuple("XYZ"))]
    sources.append(source.FloatSource("uv", np.array(tile.visual.uv).ravel(), tuple("ST")))
    shape = geometry.Geometry(file, "tile", "tile", sources)
    inputs = source.InputList()
    inputs.addInput(0, "VERTEX", "#xyz")
    inputs.addInput(0, "TEXCOORD", "#uv", set="0")
    shape.primitives.append(shape.createTriangleSet(np.array(tile.faces).ravel(), inputs, "paint"))
    node = scene.Node("tile", [scene.GeometryNode(shape, [scene.MaterialNode("paint", paint, [])])])
    file.scene = scene.Scene("scene", [node])
    for library, entry in zip(
        (file.images, file.effects, file.materials, file.geometries, file.scenes),
        (image, effect, paint, shape, file.scene),
        strict=True,
    ):
        library.append(entry)
    file.write(text := BytesIO())
    return text.getvalue().decode()


@pytest.mark.parametrize("suffix", ["obj", "glb", "dae", "xml"])
def test_a_camera_of_the_scene_sees_a_file_s_textures(scene, tmp_path, suffix):
    two_sided_tile(tmp_path, suffix)
    key = "mjcf" if suffix == "xml" else "mesh"
    camera = (
        '[[camera]]\nname = "top"\nposition = [0.6, 0.3, 0.25]\nlook_at = [0.601, 0.3, 0]\nsize = [200, 200]'
    )
    robot = scene(
        f'{{name = "tile", {key} = "tile.{suffix}", position = [0.6, 0.3], fixed = true}}', more=camera
    )
    assert [each.name for each in robot.sim.brief().cameras] == ["left", "right", "wrist", "top"]
    image = robot.sim.observe(["top"]).images["top"]
    assert image.depth[100, 100] == pytest.approx(0.24, abs=0.001)
    assert (image.rgb[110, 75].argmax(), image.rgb[110, 125].argmax()) == (0, 1)
    assert image.rgb[110, 75].min() < 20 < 150 < image.rgb[110, 75].max()
    if suffix in ("obj", "glb"):
        assert image.rgb[57, 100].tolist()[:2] == [0, 0] and image.rgb[57, 100, 2] > 150


CUBE = '{name = "cube", box = [0.04, 0.04, 0.04], position = [0.4, 0]}'


@pytest.mark.parametrize(
    ("body", "success", "reason"),
    [
        ('return Verdict(states["cube"].position[0] > 0.3, "far out")', True, "far out"),
        ('return Verdict(False, "")', False, "the judge is not satisfied"),
        ('return states["cub"]', False, "the judge raised KeyError: 'cub' (judge.py, line 3)"),
        ("return True", False, "the judge returned True, and must return a Verdict"),
    ],
)
def test_a_judge_in_python(scene, tmp_path, body, success, reason):
    (tmp_path / "judge.py").write_text(f"from pyrua import Verdict\ndef judge(states):\n    {body}\n")
    verdict = scene(CUBE, more='judge = "judge.py"').sim.verdict()
    assert (verdict.success, verdict.reason) == (success, reason)


def test_a_judge_that_the_agent_could_edit_is_not_run(scene, tmp_path, cli):
    assert cli("workspace", "create", tmp_path / "work", "--robot", "xarm6").returncode == 0
    (tmp_path / "work/judge.py").write_text("raise SystemExit")
    with pytest.raises(PyruaError, match="where the agent can edit it"):
        scene(CUBE, more='judge = "work/judge.py"')


def test_the_reference_scenes_load_and_stay_at_rest(puppet, reference_data):
    for path in sorted((reference_data / "faults/objects").glob("*.toml")):
        robot = puppet(task=load_scene(path))
        before = np.array([pose.position for pose in robot.sim.world.poses()])
        robot.wait(2)
        assert [pose.position for pose in robot.sim.world.poses()] == pytest.approx(before, abs=1e-4), (
            path.name
        )

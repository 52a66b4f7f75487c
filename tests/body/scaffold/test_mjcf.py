"""MJCF models: what is taken from them, that their links are where MuJoCo has them, and what is refused."""

import os
import subprocess
from pathlib import Path

import mujoco
import numpy as np
import pytest
import trimesh

from pyrua.body.scaffold.choices import Choices, ImportReport
from pyrua.body.scaffold.model import read_model
from pyrua.errors import PyruaError
from pyrua.motion.kinematics import Kinematics
from pyrua.testing import plugin as checks

HERE = Path(__file__).parent
ARM = (HERE / "arm.xml").read_text()
LINKAGE = (HERE / "linkage.xml").read_text()


def read(path, **choices):
    report = ImportReport()
    return read_model(path, Choices(**choices), report), report


def worst_miss(body, path):
    """The largest difference of any link's pose from that of MuJoCo's body, in random configurations."""
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    kinematics = Kinematics(body)
    joints = {model.joint(index).name for index in range(model.njnt)}
    bodies = {model.body(index).name for index in range(model.nbody)} & kinematics.links.keys()
    assert len(bodies) > 5
    misses = []
    for q in checks.random_poses(kinematics, 20):
        for joint, value in zip(body.joints, kinematics.joint_values(q), strict=True):
            if joint.name in joints:
                data.joint(joint.name).qpos = value
        mujoco.mj_kinematics(model, data)
        poses = kinematics.link_poses(q)
        for name in bodies:
            theirs = np.column_stack([data.body(name).xmat.reshape(3, 3), data.body(name).xpos])
            misses.append(np.abs(poses[kinematics.links[name], :3] - theirs).max())
    return max(misses)


def test_an_arm_keeps_its_poses_ranges_home_and_cameras(toy):
    made = toy.make(ARM)
    body = made.body
    joints = {joint.name: joint for joint in body.joints}
    assert worst_miss(body, HERE / "arm.xml") < 1e-8
    assert body.space.names == ("pan", "shoulder", "elbow", "twist", "bend", "roll")
    assert (joints["pan"].lower, joints["pan"].upper) == (-2, 2.5)
    assert joints["elbow"].upper == pytest.approx(np.radians(150))
    assert (joints["pan"].effort, joints["roll"].effort) == (40, 6)
    assert body.home == (0, 0.1, 1.6, 0, 1.44, 0)
    assert "ball" not in {link.name for link in body.links} and "keep-out: ball" in body.estimates[0]
    cameras = {camera.name: camera for camera in made.robot.cameras}
    assert cameras.keys() == {"left", "right", "wrist", "over_head"}
    assert cameras["over_head"].focal[1] == pytest.approx(240 / np.tan(np.pi / 6), abs=0.01)
    assert np.abs(cameras["over_head"].pose.quat_xyzw) == pytest.approx((1, 0, 0, 0))
    checks.hooks(made.robot)
    checks.model(made.robot)


def test_a_keyframe_that_the_gate_refuses_is_not_the_home(toy):
    made = toy.make(ARM.replace('"home"', '"other"').replace('"sunk"', '"home"'))
    assert any("keyframe home is not the home" in line for line in made.report.warnings)
    checks.model(made.robot)
    with pytest.raises(PyruaError, match=r"sunk cannot be the home: .*table"):
        toy.make(ARM, keyframe="sunk")


def test_a_closed_linkage_becomes_mimics_that_keep_it_closed():
    tree = read(HERE / "linkage.xml")[0].tree
    assert tree.independent(tree.moving) == ["left_crank"] and tree.moving["left_crank"].effort == 2
    poses = tree.poses({"left_crank": -0.7})
    for side in "left", "right":
        ends = poses[f"{side}_rocker"] @ (0, 0, 0.05, 1), poses[f"{side}_pad"] @ (0, -0.015, 0, 1)
        assert ends[0] == pytest.approx(ends[1], abs=1e-5)
        assert poses[f"{side}_pad"][2, 2] == pytest.approx(1)


def test_the_actuated_joint_of_an_equality_leads_and_a_curve_is_an_estimate(toy):
    equality = '<equality><joint joint1="roll" joint2="twist" polycoef="0.1 0.5 {}"/></equality></mujoco>'
    text = ARM.replace('<position joint="twist"/>', "").replace("</mujoco>", equality)
    model, report = read(toy.save(text.format("0 0 0")))
    mimic = model.tree.moving["twist"].mimic
    assert (mimic.joint, mimic.multiplier, mimic.offset) == ("roll", pytest.approx(2), pytest.approx(-0.2))
    assert not any("curved" in line for line in report.estimates)
    assert any("curved" in line for line in read(toy.save(text.format("0.1 0 0")))[1].estimates)


def test_includes_are_followed_and_missing_meshes_and_textures_stop_nothing(toy):
    assets = """<mujoco><compiler meshdir="assets"/><asset><texture type="2d" file="gone.png"/>
        <mesh file="cube.stl" scale="0.1 0.1 0.1"/><mesh file="gone.stl"/></asset></mujoco>"""
    text = ARM.replace("<asset>", '<include file="parts/assets.xml"/><asset>')
    text = text.replace('mesh="wedge"', 'mesh="cube" pos="0 0 0.05"')
    path = toy.save(text.replace('<geom size="0.02"/>\n', '<geom type="mesh" mesh="gone"/>'))
    for folder in "parts", "assets":
        (path.parent / folder).mkdir()
    (path.parent / "parts/assets.xml").write_text(assets)
    trimesh.creation.box((1, 2, 1)).export(path.parent / "assets/cube.stl")
    before = sorted(path.parent.rglob("*"))
    model, report = read(path)
    assert model.surfaces["base"].whole.max(axis=(0, 1)) == pytest.approx((0.05, 0.1, 0.1))
    assert "gone.stl; looked in" in report.warnings[0] and model.surfaces["wrist"].shapes
    assert sorted(path.parent.rglob("*")) == before


def test_a_joint_that_only_a_spring_holds_is_no_channel(toy):
    text = ARM.replace('<position joint="twist"/>', "").replace('name="twist"', 'name="twist" stiffness="1"')
    model, report = read(toy.save(text))
    assert "twist" not in model.tree.moving and "bend" in model.tree.moving
    assert any("twist have only a spring" in line for line in report.estimates)


def test_a_flat_mesh_is_drawn(toy):
    sheet = '<mesh name="sheet" vertex="0 0 0  1 0 0  0 1 0  1 1 0" face="0 1 2  1 3 2" scale=".1 .1 .1"/>'
    text = ARM.replace("</asset>", f"{sheet}</asset>")
    text = text.replace(
        'mesh="wedge"/>', 'mesh="wedge"/><geom type="mesh" mesh="sheet" contype="0" conaffinity="0"/>'
    )
    drawn = read(toy.save(text))[0].surfaces["base"].as_drawn().whole
    assert np.ptp(drawn, axis=(0, 1)) == pytest.approx((0.1, 0.1, 0), abs=1e-6)


def test_radians_with_no_unit_and_other_encodings_are_read_the_same(toy):
    plain = read(HERE / "linkage.xml")[0].tree.moving
    model, report = read(toy.save(LINKAGE.replace('<compiler angle="radian"/>', "").encode("utf-16")))
    assert model.tree.moving == plain and "taken as radians" in report.estimates[0]


ENTITY = "<!DOCTYPE mujoco [<!ENTITY e 'x'>]><mujoco model='&e;'/>"
COPIES = '<replicate count="1000"><replicate count="1000"><body/></replicate></replicate><camera'
FAULTS = {
    "XML is broken": ARM[:700],
    "XML entity": ENTITY,
    "included file .*entity.xml: .*XML entity": '<mujoco><include file="entity.xml"/></mujoco>',
    "included file .*gone.xml: it is not a file": '<mujoco><include file="gone.xml"/></mujoco>',
    "includes itself": '<mujoco><include file="toy.urdf"/></mujoco>',
    "bodies, and the limit is 500": ARM.replace("<camera", COPIES, 1),
    "MuJoCo failed: .*'colour'": ARM.replace('<geom size="0.02"/>', '<geom colour="red"/>'),
    "is not a number": ARM.replace('pos="0 0 0.12"', 'pos="0 0 nan"'),
    "no hinge or slide joint": "<mujoco/>",
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_refusal_names_its_cause(toy, cause):
    (toy.save().parent / "entity.xml").write_text(ENTITY)
    with pytest.raises(PyruaError, match=f"cannot read .*toy.urdf: .*{cause}"):
        toy.make(FAULTS[cause])
    assert not list(toy.folder.glob("plugin*"))


def test_the_wrong_option_for_a_format_names_the_right_one(toy, cli):
    for option, path, right in ("--urdf", HERE / "arm.xml", "--mjcf"), ("--mjcf", toy.save(), "--urdf"):
        done = cli("plugin", "new", "toy", option, path, cwd=toy.folder)
        assert done.returncode == 1 and f"give it as {right}" in done.stderr


@pytest.mark.parametrize(
    ("robot", "arms"), [("ur5e", 1), pytest.param("baxter", 2, marks=pytest.mark.acceptance)]
)
def test_robosuites_models_import_with_a_hand(toy, robot, arms):
    if not (python := os.environ.get("PYRUA_ROBOSUITE_PYTHON")):
        pytest.skip("PYRUA_ROBOSUITE_PYTHON names no Python that has robosuite")
    find = "import importlib.util as u; print(u.find_spec('robosuite').origin)"
    assets = Path(subprocess.check_output([python, "-c", find], text=True).strip()).parent / "models/assets"
    made = toy.make_from(assets / f"robots/{robot}/robot.xml", hand=assets / "grippers/panda_gripper.xml")
    assert [arm.hand.openings[-1] for arm in made.body.arms] == pytest.approx([0.08] * arms, abs=0.003)
    assert worst_miss(made.body, assets / f"robots/{robot}/robot.xml") < 1e-5
    checks.model(made.robot)

"""Descriptions as makers ship them. Each case is a fault that users of other importers have reported."""

import numpy as np
import pytest
import trimesh

from pyrua import BackendConfig
from pyrua.body.meshes import triangles
from pyrua.errors import PyruaError
from pyrua.testing import check_backend

ARM = (0.05, 0.05, 0.32)  # the size of the toy's upper arm
XACRO = '<robot name="toy" xmlns:xacro="http://www.ros.org/wiki/xacro">'


def size(read, link="upper_arm"):
    return np.ptp(read.surfaces[link].corners, axis=(0, 1))


def said(lines, *words):
    return any(all(word in line for word in words) for line in lines)


@pytest.mark.parametrize(
    ("written", "file"),
    [
        ("package://toy_description/meshes/arm.stl", "toy_description/meshes/arm.stl"),
        ("package://parts/meshes/arm.stl", "parts/meshes/arm.stl"),
        ("model://toy_description/meshes/arm.obj", "toy_description/meshes/arm.obj"),
        ("../meshes/arm.ply", "toy_description/meshes/arm.ply"),
        ("package://toy_description\\meshes\\arm.stl", "toy_description/meshes/arm.stl"),
        ("../my meshes/upper arm.STL", "toy_description/my meshes/upper arm.STL"),
        ("../my%20meshes/upper%20arm.stl", "toy_description/my meshes/upper arm.stl"),
        ("package://toy_description/网格/Übung.stl", "toy_description/网格/Übung.stl"),
    ],
)
def test_a_mesh_is_found_where_the_file_says(toy, written, file):
    toy.mesh("upper_arm", written, file)
    read = toy.read()
    assert size(read) == pytest.approx(ARM)
    assert not (read.report.warnings or read.report.repaired or read.report.estimates)


@pytest.mark.parametrize("how", ["ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH", "option"])
def test_a_package_is_found_on_ros_paths_or_by_the_option(toy, monkeypatch, how):
    toy.mesh("upper_arm", "package://parts/arm.stl", "far/share/parts/arm.stl")
    monkeypatch.setenv(how, str(toy.folder / ("far/share" if how == "ROS_PACKAGE_PATH" else "far")))
    packages = {"parts": toy.folder / "far/share/parts"} if how == "option" else {}
    read = toy.read(packages=packages)
    assert size(read) == pytest.approx(ARM) and not read.report.warnings


@pytest.mark.parametrize(
    "written",
    [
        "file:///root/ws/install/share/toy_description/meshes/collision/arm.stl",
        "file:///C:/Users/Zoë/robot/meshes/collision/ARM.STL",
        "C:\\Users\\me\\robot\\meshes\\collision\\arm.stl",
        "package://old_name/meshes/collision/arm.stl",
    ],
)
def test_a_moved_mesh_is_matched_by_the_end_of_its_path(toy, written):
    toy.mesh("upper_arm", written, "toy_description/meshes/collision/v2/arm.stl")
    (decoy := toy.folder / "toy_description/meshes/visual/arm.stl").parent.mkdir()
    trimesh.creation.box((0.1, 0.1, 0.1)).export(decoy)
    read = toy.read()
    assert size(read) == pytest.approx(ARM)
    assert said(read.report.repaired, "ends of their paths", "collision/v2/arm.stl")


@pytest.mark.parametrize("content", [None, b"", b"version https://git-lfs\n", b"\xff" * 500])
@pytest.mark.parametrize("suffix", ["stl", "dae"])
def test_a_missing_or_broken_visual_is_only_a_warning(toy, content, suffix):
    toy.mesh("upper_arm", f"arm.{suffix}", tags=["visual"])
    if content is not None:
        toy.save().with_name(f"arm.{suffix}").write_bytes(content)
    read = toy.read()
    assert said(read.report.warnings, f"arm.{suffix}") and not read.report.estimates
    assert content is not None or said(read.report.warnings, "looked in", "toy_description")
    assert read.surfaces["upper_arm"].looks


@pytest.mark.parametrize(
    ("tags", "source"), [(["collision"], "visuals"), (["visual", "collision"], "where their joints are")]
)
def test_missing_collision_geometry_is_estimated_and_flagged(toy, tags, source):
    toy.mesh("upper_arm", "gone.stl", tags=tags)
    body = toy.make().body
    assert said(body.estimates, "upper_arm", source)
    assert max(max(shape.size) for shape in body.links[2].shapes) == pytest.approx(0.32, abs=0.05)


@pytest.mark.parametrize(
    ("scale", "repaired"), [("0.001 0.001 0.001", False), ("0.001", False), ("1 1 1", True)]
)
def test_millimetres(toy, scale, repaired):
    solid = trimesh.creation.box(np.multiply(ARM, 1000))
    toy.mesh("upper_arm", "../arm.stl", "toy_description/arm.stl", solid, scale=scale)
    read = toy.read()
    assert size(read) == pytest.approx(ARM) and said(read.report.repaired, "scaled", "0.001") == repaired


@pytest.mark.parametrize(("unit", "factor", "scale"), [(0.01, 100, 1), (0.001, 500, 2), (0.001, 1000, 0.001)])
def test_a_collada_files_unit_and_the_urdfs_scale_both_apply_unless_that_is_absurd(toy, unit, factor, scale):
    solid = trimesh.creation.box(np.multiply(ARM, factor))
    toy.mesh("upper_arm", "../arm.dae", "toy_description/arm.dae", solid, scale=f"{scale} {scale} {scale}")
    path = toy.folder / "toy_description/arm.dae"
    path.write_text(path.read_text().replace("</asset>", f'<unit name="x" meter="{unit}"/></asset>'))
    assert size(toy.read()) == pytest.approx(ARM)


def test_a_dense_mesh_is_thinned_and_still_enclosed(toy):
    ball = trimesh.creation.icosphere(7, 0.04)
    assert len(ball.faces) > 200_000
    toy.mesh("forearm", "../ball.stl", "toy_description/ball.stl", ball)
    robot = toy.make().robot
    assert sum(len(triangles(each.geometry)[1]) for each in robot.visuals["forearm"]) <= 8000
    corners = np.vstack([triangles(shape)[0] for shape in robot.body.links[3].shapes])
    assert (np.ptp(corners, axis=0) > 0.079).all()


def test_xacro_takes_arguments_and_includes_from_its_package(toy):
    parts = toy.text.replace('<robot name="toy">', XACRO).replace('"0 0 0.32"', '"0 0 ${2 * half}"')
    toy.save().with_name("parts.xacro").write_text(parts)
    entry = f"""{XACRO}<xacro:property name="half" value="$(arg half)"/>
        <xacro:include filename="$(find toy_description)/urdf/parts.xacro"/></robot>"""
    assert toy.read(entry, xacro={"half": "0.2"}).joints["elbow"].origin.position == (0, 0, 0.4)
    with pytest.raises(PyruaError, match="name:=value, are half"):
        toy.read(entry)
    with pytest.raises(PyruaError, match="give --package elsewhere=FOLDER"):
        toy.read(entry.replace("toy_description", "elsewhere"), xacro={"half": "0.2"})


def test_a_xacro_of_macros_alone_is_refused_with_the_files_that_call_them(toy):
    toy.save().with_name("whole.urdf.xacro").write_text(f"{XACRO}<xacro:arm/></robot>")
    with pytest.raises(PyruaError, match=r"only defines macros \(arm\).*whole.urdf.xacro"):
        toy.read(f'{XACRO}<xacro:macro name="arm"><link name="base"/></xacro:macro></robot>')


def test_a_continuous_joint_has_no_limits_but_keeps_its_speed(toy):
    toy["roll"].set("type", "continuous")
    toy["roll"].find("limit").attrib.update(lower="0", upper="0")
    body = toy.make().body
    assert (body.space.channels[5].min, body.space.channels[5].max, body.joints[5].velocity) == (
        None,
        None,
        2,
    )
    assert not body.estimates


def test_mimics_get_no_channel_even_continuous_ones_or_in_a_chain(toy):
    for name, leader in ("gear", "pan"), ("idler", "gear"):
        toy.add(f"""<link name="{name}"/><joint name="{name}" type="continuous"><parent link="base"/>
            <child link="{name}"/><mimic joint="{leader}" multiplier="-2" offset="0.1"/></joint>""")
    body = toy.make().body
    assert body.space.names == ("pan", "shoulder", "elbow", "twist", "bend", "roll", "gripper")
    mimic = body.followers["idler"]
    assert (mimic.joint, mimic.multiplier, mimic.offset) == ("pan", 4, pytest.approx(-0.1))


def test_a_mimic_follows_its_leader_past_limits_of_its_own(toy):
    toy["right_slide"].find("axis").set("xyz", "0 1 0")
    toy["right_slide"].find("mimic").set("multiplier", "-1")
    robot = toy.make().robot
    check_backend(robot.backends["sim"], BackendConfig(robot.body, robot.visuals, (), robot.cell))


def test_zero_effort_and_velocity_are_unknown_until_given(toy):
    toy["elbow"].find("limit").attrib.update(effort="0", velocity="0")
    made = toy.make()
    assert (made.body.joints[2].velocity, made.body.joints[2].effort) == (None, None)
    assert said(made.body.estimates, "no speed", "elbow") and said(made.report.estimates, "no speed", "elbow")
    rated = toy.make(ratings={"elbow": (1.5, 30.0)}).body
    assert (rated.joints[2].velocity, rated.estimates) == (1.5, ())


def test_only_missing_and_impossible_inertias_are_replaced(toy):
    inertias = {"upper_arm": (1e-2, 1e-2, 1e-3), "forearm": (1e-4, 1e-4, 1e-2), "cuff": (50, 50, 50)}
    text = toy.text
    for link, (x, y, z) in inertias.items():
        inertial = f'<inertial><mass value="0.7"/><inertia ixx="{x}" iyy="{y}" izz="{z}"/></inertial>'
        text = text.replace(f'<link name="{link}">', f'<link name="{link}">{inertial}')
    made = toy.make(text)
    links = {link.name: link for link in made.body.links}
    assert sorted(links["upper_arm"].inertia) == [1e-3, 1e-2, 1e-2]
    assert links["forearm"].mass == links["cuff"].mass == 0.7
    assert said(made.report.repaired, "inertia", "forearm, cuff") and not said(
        made.report.repaired, "upper_arm"
    )
    for link in links.values():
        least, middle, most = sorted(link.inertia)
        assert link.mass > 0 and 0 < most <= least + middle < 0.1

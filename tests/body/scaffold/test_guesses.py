"""What is inferred for each kind of robot, and the options that take the place of a guess."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

from pyrua import BackendConfig, JointCommand, Motor, Observation
from pyrua.body.motors import with_motors
from pyrua.body.scaffold.fitting import fit, sample, volume
from pyrua.body.scaffold.thinning import thinned
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.solids import Solids
from pyrua.sim.layout import Layout
from pyrua.specs import Area
from pyrua.testing import plugin as checks

JOINTS = ("pan", "shoulder", "elbow", "twist", "bend", "roll")
FINGERS = ("left_finger", "right_finger", "left_slide", "right_slide")


def part(name, parent, at, size, middle, axis=None, limits=(-1, 1), kind="revolute", extra=""):
    """A box, and the joint `<name>_joint` that carries it."""
    solid = f'<origin xyz="{middle}"/><geometry><box size="{size}"/></geometry>'
    return f"""<link name="{name}"><visual>{solid}</visual><collision>{solid}</collision></link>
        <joint name="{name}_joint" type="{kind if axis else "fixed"}"><parent link="{parent}"/>
        <child link="{name}"/><origin xyz="{at}"/><axis xyz="{axis}"/>{extra}
        <limit lower="{limits[0]}" upper="{limits[1]}" effort="5" velocity="2"/></joint>"""


def chain(name, parent, at, count, step, axis="0 1 0"):
    """Links in a row along z."""
    size, middle = f"{abs(step) / 3} {abs(step) / 3} {abs(step)}", f"0 0 {step / 2}"
    ends = [(parent, at), *((f"{name}{i}", f"0 0 {step}") for i in range(count - 1))]
    return "".join(part(f"{name}{i}", *end, size, middle, axis, (-0.5, 0.5)) for i, end in enumerate(ends))


def gap(body, opening):
    """The least distance between the shapes of the two fingers, near their tips."""
    kinematics, (arm,) = Kinematics(body), body.arms
    q = kinematics.with_values(body.home, {"gripper": opening})
    poses = np.linalg.inv(kinematics.tool_pose(q, arm)) @ kinematics.link_poses(q)
    solids = [
        Solids.of(body.links[i].shapes).moved(poses[i]) for i in map(kinematics.links.get, arm.hand.fingers)
    ]
    line = np.linspace((0, -0.1, -0.011), (0, 0.1, -0.011), 401)
    inside = [line[each[:, None].distance(line).min(axis=0) < 1e-4, 1] for each in solids]
    return np.abs(inside[0][:, None] - inside[1]).min()


def test_sliding_fingers_and_a_home_that_points_down_over_the_area(plain):
    body, (arm,), area = plain.body, plain.body.arms, plain.robot.cell.work_area
    assert body.space.names == (*JOINTS, "gripper") and not body.estimates
    assert arm.hand.openings == (0, 0.08) and arm.tool.position == pytest.approx((0, 0, 0.09), abs=1e-3)
    assert gap(body, 0.05) == pytest.approx(0.05, abs=1e-3)
    tool = Kinematics(body).tool_pose(body.home, arm)
    assert tool[2, 2] == pytest.approx(-1, abs=1e-3) and 0.1 < tool[2, 3] < 0.4
    assert (np.abs(tool[:2, 3] - area.center[:2]) <= np.divide(area.size, 2) + 0.01).all()
    assert [(each.name, each.link) for each in plain.robot.cameras] == [
        ("left", None),
        ("right", None),
        ("wrist", "palm"),
    ]


def test_two_fingers_without_a_mimic_are_geared(toy, plain):
    toy["right_slide"].remove(toy["right_slide"].find("mimic"))
    made = toy.make()
    assert made.body.arms == plain.body.arms and "right_slide now mimics left_slide" in made.report.repaired


def test_a_linkage(toy):
    toy.remove(*FINGERS)
    for side, sign in ("left", 1), ("right", -1):
        axis, follows = f"{-sign} 0 0", '<mimic joint="left_knuckle_joint" multiplier="{}"/>'
        knuckle = f"{side}_knuckle", "palm", f"0 {0.005 * sign} 0.03", "0.01 0.006 0.05", "0 0 0.025"
        toy.add(part(*knuckle, axis, (0, 0.8), extra=follows.format(1) * (sign < 0)))
        pad = f"{side}_pad", knuckle[0], "0 0 0.05", "0.02 0.01 0.04", "0 0 0.02"
        toy.add(part(*pad, axis, kind="continuous", extra=follows.format(-1)))
    made = toy.make()
    assert "a linkage" in made.report.guessed[1] and made.body.space.names == (*JOINTS, "gripper")
    assert made.body.arms[0].hand.openings[-1] == pytest.approx(0.1 * np.sin(0.8), abs=1e-3)
    assert gap(made.body, 0.03) == pytest.approx(0.03, abs=1e-3)


def test_hinged_jaws_that_ride_on_the_slider_that_drives_them(toy):
    toy.remove(*FINGERS)
    toy.add(part("slider", "palm", "0 0 0.03", "0.01 0.01 0.01", "0 0 0", "0 0 1", (0, 0.01), "prismatic"))
    for side, sign in ("left", 1), ("right", -1):
        jaw = side, "slider", f"0 {0.005 * sign} 0", "0.02 0.01 0.08", "0 0 0.04", f"{-sign} 0 0"
        toy.add(part(*jaw, extra='<mimic joint="slider_joint" multiplier="50"/>'))
    body = toy.make().body
    assert body.space.names == (*JOINTS, "gripper") and gap(body, 0.03) == pytest.approx(0.03, abs=3e-3)


@pytest.mark.parametrize("swing", [0.7, 1.57])
def test_one_hinged_jaw_on_five_joints(toy, swing):
    toy.remove(*FINGERS)
    toy["twist"].set("type", "fixed")
    toy.add(part("thumb", "palm", "0 -0.005 0.03", "0.02 0.01 0.08", "0 0 0.04"))
    toy.add(part("mover", "palm", "0 0.005 0.03", "0.02 0.01 0.08", "0 0 0.04", "-1 0 0", (0, swing)))
    made = toy.make()
    assert "one hinged jaw" in made.report.guessed[1] and "has 5 joints" in made.report.warnings[0]
    assert made.body.arms[0].hand.joints["mover_joint"][0] == pytest.approx(0, abs=0.02)
    assert gap(made.body, 0.02) == pytest.approx(0.02, abs=2e-3)
    assert "arm solved" in checks.inverse_kinematics(made.robot)


@pytest.mark.parametrize("behind", [False, True])
def test_with_no_gripper_the_tool_points_out_of_the_flange(toy, behind):
    toy.remove(*FINGERS, "palm")
    toy.add(
        '<link name="palm"/>' + part("disc", "palm", "0 0 0", "0.04 0.04 0.04", f"0 0 {0.02 - 0.04 * behind}")
    )
    (arm,) = toy.make().body.arms
    assert arm.hand is None and arm.tool.quat_xyzw == pytest.approx((0, 0, 0, 1))
    assert arm.tool.position == pytest.approx((0, 0, 0.04 * (not behind)), abs=1e-3)


def test_fingers_of_many_joints_are_a_hand_and_no_arms(toy):
    toy.remove(*FINGERS)
    for name, y in ("a", -0.04), ("b", 0), ("c", 0.04):
        toy.add(chain(name, "palm", f"0 {y} 0.03", 7, 0.012))
    body = toy.make().body
    assert [arm.joints for arm in body.arms] == [JOINTS]
    assert len(body.arms[0].digits) == 21 and set(body.arms[0].digits) < set(body.space.names)


@pytest.mark.parametrize("legs", [False, True])
def test_two_arms_a_torso_a_head_and_wheels_or_legs(toy, legs):
    arm, toy.robot = toy.text, ElementTree.fromstring('<robot name="twin"><link name="root"/></robot>')
    toy.add(part("hips", "root", "0 0 0", "0.3 0.3 0.1", "0 0 0.15"))
    toy.add(part("chest", "hips", "0 0 0.2", "0.15 0.5 0.4", "0 0 0.2", "0 0 1"))
    toy.add(chain("head", "chest", "0 0 0.4", 3, 0.06))
    for side, y in ("left", 0.2), ("right", -0.2):
        for element in (copy := ElementTree.fromstring(arm)).iter():
            for key in {"name", "link", "joint"} & element.attrib.keys():
                element.set(key, f"{side}_{element.get(key)}")
        toy.robot.extend(copy)
        toy.add(f"""<joint name="{side}" type="fixed"><parent link="chest"/><child link="{side}_base"/>
            <origin xyz="0 {y} 0.4"/></joint>""")
        wheel = part(
            f"{side}_wheel", "hips", f"0 {y} 0.1", "0.2 0.04 0.2", "0 0 0", "0 1 0", kind="continuous"
        )
        toy.add(chain(f"{side}_leg", "hips", f"0 {y / 2} 0.1", 4, -0.15) if legs else wheel)
    made = toy.make()
    body, names = made.body, made.body.space.names
    assert [(arm.name, arm.joints[0], arm.hand.channels[0]) for arm in body.arms] == [
        ("left", "left_pan", "left_gripper"),
        ("right", "right_pan", "right_gripper"),
    ]
    assert body.torso == ("chest_joint",) and "head2_joint" in names
    assert (body.base is None, "left_leg3_joint" in names, "left_wheel_joint" in names) == (legs, legs, False)
    assert "a home that the gate passes" in checks.model(made.robot)


def test_a_lift_starts_half_way_and_a_raised_table_keeps_clear_of_a_robot_that_faces_backward(toy):
    toy.add(part("column", "base", "0 0 0", "0.1 0.1 0.8", "0 0 -0.4"))
    toy.add(part("carriage", "column", "0 0 0", "0.1 0.1 0.04", "0 0 0", "0 0 1", (0, 0.1), "prismatic"))
    toy["pan"].find("parent").set("link", "carriage")
    robot = toy.make(torso=("carriage_joint",), work_area=Area((-0.35, 0, -0.1), (0.3, 0.4))).robot
    assert robot.body.home[robot.body.space.names.index("carriage_joint")] == 0.05
    corners = Layout(np.random.default_rng(0), robot.body, robot.cell).table_corners
    assert corners[:, 0] == pytest.approx([-0.7, -0.14])


def test_a_camera_is_put_where_the_robot_does_not_hide_the_work_area(toy, plain):
    left, right, _ = plain.robot.cameras
    board = np.add(left.pose.position, plain.robot.cell.work_area.center) / 2
    toy.add(
        part("board", "base", " ".join(map(str, np.add(board, (0.08, 0.1, 0.15)))), "0.2 0.2 0.02", "0 0 0")
    )
    cameras = toy.make(work_area=plain.robot.cell.work_area).robot.cameras
    assert cameras[0].pose != left.pose and cameras[1].pose == right.pose


def test_options_take_the_place_of_guesses(toy, cli):
    options = """--arm main=shoulder,roll --torso pan --gripper none --tool palm=0,0,0.2 --home elbow=1.5
        --limits bend=-1,1.9 --rating roll=1,7 --motor pan=-1,0.5 --ignore base,cuff --camera eye=wrist
        --table-z -0.05 --work-area 0.4,0,-0.05,0.2,0.3 --base none --shapes 2 --mesh-scale 1 --json"""
    done = cli("plugin", "new", "my-toy", "--urdf", toy.save(), *options.split(), cwd=toy.folder)
    assert json.loads(done.stdout)["path"] == str(toy.folder / "pyrua-my-toy"), done.stderr
    robot = toy.load(toy.folder / "pyrua-my-toy")
    body, (arm,) = robot.body, robot.body.arms
    assert (arm.name, arm.joints, arm.hand, arm.tool.position) == ("main", JOINTS[1:], None, (0, 0, 0.2))
    assert (body.torso, body.space.names[-1], body.home[2]) == (("pan",), "left_slide", 1.5)
    assert (body.space.channels[4].max, body.joints[5].effort) == (1.9, 7)
    assert (body.margins[0].links, body.margins[0].depth) == (("base", "cuff"), None)
    assert (robot.cell.table_z, robot.cell.work_area.size) == (-0.05, (0.2, 0.3))
    assert [each.name for each in robot.cameras] == ["eye"] and robot.spec.motors == {"pan": Motor(-1, 0.5)}


def test_a_motors_sign_and_zero_are_mapped_both_ways(plain):
    class Motors:
        def command(self, command):
            self.values = command.values

        def observe(self, cameras):
            return Observation(0.0, self.values, (1.0,) * 7)

    config = BackendConfig(plain.body, {}, (), plain.robot.cell)
    backend = with_motors(lambda _: Motors(), {"pan": Motor(-1, 0.5), "elbow": Motor(1, -1.0)})(config)
    backend.command(JointCommand((0.25,) * 6 + (0.0,)))
    assert backend.backend.values == (0.25, 0.25, 1.25, 0.25, 0.25, 0.25, 0.0)
    backend.command(JointCommand((0.125,) * 7))
    seen = backend.observe()
    assert backend.backend.values[0] == 0.375
    assert (seen.positions, seen.velocities[:3]) == ((0.125,) * 7, (-1.0, 1.0, 1.0))


@pytest.mark.parametrize("seed", range(4))
def test_shapes_enclose_a_mesh_and_hug_it(seed):
    chance = np.random.default_rng(seed)
    corners = chance.uniform(-0.2, 0.2, (3, 3))
    rods = [trimesh.creation.cylinder(0.02, segment=corners[i : i + 2]) for i in range(2)]
    triangles = np.concatenate([rod.triangles for rod in rods])
    shapes = fit([triangles], 5)
    points = np.vstack([sample(triangles), triangles.reshape(-1, 3)])
    assert Solids.of(shapes)[:, None].distance(points).min(axis=0).max() < 1e-6
    assert sum(map(volume, shapes)) < 3.5 * sum(rod.volume for rod in rods)


def test_thinning_loses_no_loose_sheet():
    sheet = np.array([[(0, 0, 0), (0.3, 0, 0), (0.3, 0.03, 0)], [(0, 0, 0), (0.3, 0.03, 0), (0, 0.03, 0)]])
    thin = thinned(np.concatenate([trimesh.creation.icosphere(4, 0.05).triangles, sheet]), 500)
    assert len(thin) <= 550 and thin[..., 0].max() == pytest.approx(0.3)

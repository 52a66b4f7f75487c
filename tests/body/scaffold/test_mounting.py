"""A hand from a file of its own, and hands that are given wrongly or not understood."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from pyrua.errors import PyruaError
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.solids import Solids
from pyrua.specs import Pose
from pyrua.testing import plugin as checks

LINKAGE = Path(__file__).parent / "linkage.xml"
FINGERS = ("left_finger", "right_finger", "left_slide", "right_slide")


def split(toy, extra=""):
    """Takes the fingers off the toy, and returns a file that has them on a palm of their own."""
    parts = "".join(ElementTree.tostring(toy[name], "unicode") for name in ("palm", *FINGERS))
    (path := toy.folder / "hand.urdf").write_text(f"<robot>{parts}{extra}</robot>")
    toy.remove(*FINGERS)
    return path


def dexterous(folder):
    box = '<collision><origin xyz="0 0 0.015"/><geometry><box size="{0} {0} 0.03"/></geometry></collision>'
    parts = [f'<link name="palm">{box.format(0.08)}</link>']
    for finger, index in np.ndindex(4, 4):
        parent, y = (f"f{finger}{index - 1}", 0) if index else ("palm", 0.02 * finger - 0.03)
        parts.append(f"""<link name="f{finger}{index}">{box.format(0.015)}</link>
            <joint name="j{finger}{index}" type="revolute"><parent link="{parent}"/>
            <child link="f{finger}{index}"/><origin xyz="0 {y} 0.03"/><axis xyz="0 1 0"/>
            <limit lower="0" upper="1" effort="1" velocity="1"/></joint>""")
    (path := folder / "dexterous.urdf").write_text(f"<robot>{''.join(parts)}</robot>")
    return path


def test_a_hand_sits_on_its_adapter_with_clashing_names_changed(toy):
    limits = {"hand_left_slide": (0, 0.03)}
    made = toy.make(hand=split(toy), hand_offset=Pose((0, 0, 0.02)), limits=limits)
    (arm,) = made.body.arms
    assert set(arm.hand.fingers) == {"hand_left_finger", "hand_right_finger"}
    assert arm.hand.openings == (0, 0.06)
    assert arm.tool.position == pytest.approx((0, 0, 0.03 + 0.02 + 0.09), abs=1e-3)
    flange = next(link for link in made.body.links if link.name == "palm")
    assert Solids.of(flange.shapes).distance(np.array((0, 0, 0.04))).min() <= 0
    assert not made.body.estimates
    checks.model(made.robot)


def test_a_hand_that_lies_along_x_in_its_file_is_turned_to_point_outward(toy):
    lying = """<link name="world"/><joint name="stand" type="fixed"><parent link="world"/><child link="palm"/>
        <origin xyz="0 0 0.1" rpy="0 1.5707963 0"/></joint>"""
    made = toy.make(hand=split(toy, lying))
    assert made.body.arms[0].tool.position == pytest.approx((0, 0, 0.12), abs=1e-3)
    assert any("--hand-offset" in line for line in made.body.estimates)


def test_each_of_two_arms_that_face_each_other_gets_a_linkage_and_its_camera(toy):
    split(toy)
    arm = toy.text
    toy.robot = ElementTree.fromstring('<robot name="pair"><link name="world"/></robot>')
    for side, x, yaw in ("a", -0.4, 0), ("b", 0.4, np.pi):
        for element in (copy := ElementTree.fromstring(arm)).iter():
            for key in {"name", "link"} & element.attrib.keys():
                element.set(key, f"{side}_{element.get(key)}")
        toy.robot.extend(copy)
        toy.add(f"""<joint name="{side}" type="fixed"><parent link="world"/><child link="{side}_base"/>
            <origin xyz="{x} 0 0" rpy="0 0 {yaw}"/></joint>""")
    robot = toy.make(hand=LINKAGE).robot
    assert [next(iter(arm.hand.joints)) for arm in robot.body.arms] == ["left_left_crank", "right_left_crank"]
    assert [(each.link, each.size) for each in robot.cameras[2:]] == [
        ("left_base", (640, 360)),
        ("right_base", (640, 360)),
    ]
    assert np.abs(robot.cell.work_area.center).max() < 0.06
    kinematics = Kinematics(robot.body)
    assert all(abs(kinematics.tool_pose(robot.body.home, arm)[0, 3]) < 0.4 for arm in robot.body.arms)
    checks.model(robot)


def test_a_hand_alone_is_refused_and_a_dexterous_one_is_never_arms(toy):
    hand = dexterous(toy.folder)
    for path in split(toy), LINKAGE, hand:
        with pytest.raises(PyruaError, match=r"a hand with no arm.*--hand"):
            toy.make_from(path)
    assert not toy.make_from(hand, grippers=()).body.arms
    made = toy.make(hand=hand)
    (arm,) = made.body.arms
    assert (len(arm.joints), len(arm.digits), arm.hand) == (6, 16, None)
    assert any("cannot pick" in line for line in made.report.warnings)


def test_a_second_hand_or_an_arm_as_the_hand_is_refused(toy):
    with pytest.raises(PyruaError, match="already has a hand"):
        toy.make(hand=LINKAGE)
    with pytest.raises(PyruaError, match="has an arm of"):
        toy.make_from(LINKAGE.with_name("arm.xml"), hand=toy.save())


def test_fingers_on_fixed_joints_and_an_elbow_with_no_limits_are_said(toy):
    for joint in "left_slide", "right_slide":
        toy[joint].set("type", "fixed")
    toy["elbow"].set("type", "continuous")
    made = toy.make()
    assert any("fixed joints (left_slide, right_slide)" in line for line in made.report.warnings)
    assert any("fingers of arm" in line for line in made.body.estimates)
    assert any("no limits in the file, elbow" in line for line in made.body.estimates)

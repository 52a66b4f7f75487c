"""A workspace's robot.urdf, read by urchin, against poses that Pinocchio computed from the makers' files."""

import json

import numpy as np
import pytest
import urchin

from pyrua.body.meshes import triangles
from pyrua.errors import PyruaError
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import angle_between, from_quat, transform
from pyrua.registry import get_adapter
from pyrua.specs import Mesh
from pyrua.workspace.generator import create_workspace

REFERENCES = [
    ("xarm6", None, "xarm6/fk_reference.json", [""]),
    ("xarm6", "standard-gripper", "xarm6/fk_reference_standard_gripper.json", [""]),
    ("franka", None, "fr3/fk_reference.json", [""]),
    ("x5", None, "x5/fk_reference.json", ["left_", "right_"]),
    ("x5", "single", "x5/fk_reference.json", [""]),
    ("r1pro", None, "r1pro/fk_reference.json", [""]),
    ("r1pro", "stock", "r1pro/fk_reference.json", [""]),
]


def workspace_urdf(folder, robot, variant=None):
    root = create_workspace(folder, get_adapter(robot, variant))
    return urchin.URDF.load(str(root / "robot_config/robot.urdf"), lazy_load_meshes=True)


@pytest.mark.parametrize(("robot", "variant", "file", "prefixes"), REFERENCES)
def test_it_matches_the_makers_kinematics(tmp_path, reference_data, robot, variant, file, prefixes):
    reference = json.loads((reference_data / "robots" / file).read_bytes())
    urdf = workspace_urdf(tmp_path, robot, variant)
    for joint in urdf.joints:  # the reference moves each finger by itself
        if any(joint.name == prefix + name for prefix in prefixes for name in reference["joint_names"]):
            joint.mimic = None
    columns = np.array([sample["q"] for sample in reference["samples"]]).T
    for prefix in prefixes:
        values = dict(zip((prefix + name for name in reference["joint_names"]), columns, strict=True))
        poses = {link.name: each for link, each in urdf.link_fk_batch(values).items()}
        back = np.linalg.inv(poses[prefix + reference["base_frame"]])
        for frame in reference["frames"]:
            stored = [sample["poses"][frame] for sample in reference["samples"]]
            wanted = np.array([transform(each["xyz"], from_quat(each["quat_xyzw"])) for each in stored])
            found = back @ poses[prefix + frame]
            assert np.linalg.norm((found - wanted)[:, :3, 3], axis=1).max() < 1e-5, frame
            assert angle_between(found, wanted).max() < 1e-5, frame


@pytest.mark.parametrize("robot", ["xarm6", "franka", "x5", "r1pro"])
def test_it_is_the_model_that_tools_plan_with(tmp_path, robot):
    urdf, kinematics = workspace_urdf(tmp_path, robot), Kinematics(get_adapter(robot).body)
    body = kinematics.body
    low, high = np.nan_to_num([kinematics.lower, kinematics.upper], posinf=0, neginf=0)
    for q in np.random.default_rng(0).uniform(low, high, (5, body.space.size)):
        values = dict(zip((joint.name for joint in body.joints), kinematics.joint_values(q), strict=True))
        theirs = urdf.link_fk({name: values[name] for name in urdf.actuated_joint_names}, use_names=True)
        assert np.allclose([theirs[link.name] for link in body.links], kinematics.link_poses(q), atol=1e-9)
    meshes = [each.geometry.mesh.filename for link in urdf.links for each in link.visuals]
    assert meshes and all((tmp_path / "robot_config" / mesh).is_file() for mesh in meshes)


def faces(visuals):
    return sum(len(triangles(each.geometry)[1]) for each in visuals)


@pytest.mark.parametrize(
    ("robot", "folder", "link"),
    [("xarm6", "xarm6", "link3"), ("franka", "fr3", "fr3_link3"), ("r1pro", "r1pro", "left_arm_link3")],
)
def test_the_makers_meshes_replace_ours_in_place(reference_data, robot, folder, link):
    ours, theirs = get_adapter(robot), get_adapter(robot, None, reference_data / "robots" / folder / "vendor")
    replaced = [name for name in ours.visuals if theirs.visuals[name] != ours.visuals[name]]
    assert link in replaced and len(replaced) >= 0.8 * sum(map(bool, ours.visuals.values()))
    assert "base_link" not in replaced or robot != "r1pro"  # the maker's chassis is a placeholder
    assert theirs.body == ours.body
    for name in replaced:
        (visual,), own = theirs.visuals[name], [triangles(v.geometry)[0] for v in ours.visuals[name]]
        assert isinstance(visual.geometry, Mesh)
        middles = [
            (p.min(axis=0) + p.max(axis=0)) / 2 for p in (triangles(visual.geometry)[0], np.vstack(own))
        ]
        assert np.linalg.norm(np.subtract(*middles)) < 0.03, name


def test_the_meshes_option_reaches_the_workspace(tmp_path, cli, reference_data):
    vendor = reference_data / "robots/xarm6/vendor"
    done = cli("workspace", "create", tmp_path, "--robot", "xarm6", "--meshes", vendor)
    assert done.returncode == 0, done.stderr
    (written,) = tmp_path.glob("robot_config/meshes/link3.*")
    assert len(triangles(Mesh(str(written)))[1]) == faces(get_adapter("xarm6", None, vendor).visuals["link3"])


def test_a_folder_without_fitting_meshes_is_refused(tmp_path):
    with pytest.raises(PyruaError, match=r"no mesh in .* fits this robot.*link1"):
        _ = get_adapter("xarm6", None, tmp_path).visuals

"""Picking and placing things that are not boxes, through a real evaluator with realistic sensors."""

import json
import math

import cv2
import numpy as np
import pytest
from rates import assert_rate_holds

from pyrua.errors import ToolError
from pyrua.motion.transforms import from_quat

SCENE = """
format = 1
object = [
    {name = "carton", box = [0.12, 0.05, 0.035], position = [0.45, -0.1], yaw = 0, color = "red"},
    {name = "can", cylinder = [0.11, 0.1], position = [0.42, 0.16], color = "green"},
]
"""
SCAN = """
format = 1
object = [{{name = "tool", mesh = {mesh}, mass = {mass}}}]
"""


@pytest.fixture(scope="module")
def xarm(start_shared, tmp_path_factory):
    (scene := tmp_path_factory.mktemp("scene") / "carton.toml").write_text(SCENE)
    return start_shared("xarm6", scene=str(scene), sensors="realistic")


@pytest.fixture
def robo(xarm):
    xarm.operator("reset", seed=0)
    return xarm.robo


def test_a_carton_is_gripped_at_a_point_and_stood_on_its_end(robo):
    picked = robo.pick(point=(0.41, -0.1, 0.035))
    assert picked.holding and math.dist(picked.position[:2], (0.41, -0.1)) < 0.01
    assert robo.place((0.55, -0.1, 0.0), up=(-1, 0, 0)).done
    robo.home()
    carton = robo.locate(color="red").box
    assert carton.size[2] == pytest.approx(0.12, abs=0.008)
    assert math.dist(carton.center[:2], (0.55, -0.1)) < 0.012


def test_the_hand_keeps_to_the_approach_given(robo):
    approach = np.array([0.6, 0.0, -0.8])
    x, y, z, w = robo.plan_grasp(robo.locate(color="red").box, approach=approach).quat_xyzw
    assert np.allclose(
        (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)), approach, atol=0.01
    )


def test_refusals_say_why_and_move_nothing(xarm, robo):
    with pytest.raises(ToolError, match=r"0\.1\d\d m wide, and the hand opens to 0\.084; no rim"):
        robo.pick(robo.locate(color="green").box)
    assert "is not on the object" in robo.plan_grasp(point=(0.3, -0.3, 0.2)).note
    with pytest.raises(ValueError, match="points nowhere"):
        robo.pick(point=(0.45, -0.1, 0.03), approach=(0, 0, 0))
    assert xarm.operator("status")["steps"] == 0


def gripped_at_the_pixel(w, seed):
    """Whether a tool is lifted with a random pixel on it within 15 mm of the line between the fingers."""
    w.operator("reset", seed=seed)
    seen = w.robo.locate()
    tool = max([seen.box, *seen.others], key=lambda box: box.size[0])
    camera = max(seen.cameras, key=lambda name: w.robo.mask(tool, name).sum())
    inside = cv2.distanceTransform(w.robo.mask(tool, camera).astype(np.uint8), cv2.DIST_L2, 3)
    for v, u in np.random.default_rng(seed).permutation(np.argwhere(inside >= min(3, inside.max()))):
        if point := w.robo.pixel_to_position(camera, (u, v), seen.sequence).position:
            break
    planned = w.robo.plan_grasp(camera=camera, pixel=(u, v), sequence=seen.sequence)
    if not (planned.found and (picked := w.robo.execute_plan(planned.plan)).holding):
        print(seed, "not lifted:", planned.note)
        return False
    across, along, _ = np.subtract(point, planned.position) @ from_quat(planned.quat_xyzw)
    off = math.hypot(across, max(abs(along) - picked.width / 2, 0))
    print(seed, f"{off:.3f} m from the grip, and {math.hypot(across, along):.3f} from the tool's axis")
    return off < 0.015


@pytest.mark.acceptance
@pytest.mark.parametrize(("name", "published"), [("scissors", 27), ("hammer", 30), ("flat_screwdriver", 30)])
def test_tools_are_gripped_at_the_pixel_given(start, reference_data, tmp_path, name, published):
    mass = json.loads((reference_data / "objects/objects.json").read_text())[name]["mass_kg"]
    mesh = json.dumps(str(reference_data / "objects" / name / "model.obj"))
    (scene := tmp_path / "tool.toml").write_text(SCAN.format(mesh=mesh, mass=mass))
    w = start("xarm6", scene=str(scene), live=False)
    gripped = sum(gripped_at_the_pixel(w, seed) for seed in range(2000, 2030))
    assert_rate_holds(gripped, 30, (published, 30))
    assert gripped >= 27

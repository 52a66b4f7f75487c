"""The variant `wuji`: its body, its tool in the simulator, and its driver against a fake of the SDK."""

import ast
import json
import os
import runpy
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pytest
from hardware.cells import connected, doctor, keep, passes_plugin_check, stream, write_cell
from isolated import isolated

from pyrua import PyruaError, get_adapter
from pyrua.hardware.cell_file import read_cell
from pyrua.hardware.emulation.rig import rehearsal
from pyrua.motion.kinematics import Kinematics
from pyrua_xarm6.tools.hand_pose import SHAPES

WUJI = get_adapter("xarm6", "wuji")
FAKE = Path(__file__).parent / "fakes" / "wuji_sdk.py"
SCENE = """format = 1
object = [
    {name = "block", box = [0.04, 0.04, 0.05], position = [0.48, 0.0], yaw = 0.88, color = "red"},
    {name = "tray", tray = [0.14, 0.14, 0.02], position = [0.5, 0.2], yaw = 0.0},
]
goal = [{object = "block", inside = "tray"}]
"""


def test_the_fingertips_are_where_the_makers_model_puts_them(reference_data):
    reference = json.loads((reference_data / "robots/wuji_hand2/fk_reference.json").read_text())
    assert WUJI.body.space.names[6:] == tuple(reference["joint_names"])
    kinematics = Kinematics(WUJI.body)
    for sample in reference["samples"]:
        poses = kinematics.link_poses([*WUJI.body.home[:6], *sample["q"]])
        poses = np.linalg.inv(poses[kinematics.links["r_mount"]]) @ poses
        for frame in reference["frames"]:
            assert poses[kinematics.links[frame], :3, 3] == pytest.approx(
                sample["poses"][frame]["xyz"], abs=1e-6
            )


def test_the_tripod_shuts_on_the_tool_centre_along_its_y():
    kinematics, arm = Kinematics(WUJI.body), WUJI.body.arm()
    for hand, gap in zip(SHAPES["tripod"], (0.07, 0.0), strict=True):
        q = [*WUJI.body.home[:6], *np.ravel(hand)]
        poses = np.linalg.inv(kinematics.tool_pose(q, arm)) @ kinematics.link_poses(q)
        tips = poses[
            [kinematics.links[f"r_{name}_tip"] for name in ("thumb", "index_finger", "middle_finger")]
        ]
        thumb, *fingers = (tips @ [0, 0, 0.01, 1])[:, :3]
        assert thumb == pytest.approx([0, gap / 2 + 0.0105, 0], abs=0.002)
        assert np.mean(fingers, axis=0) == pytest.approx([0, -gap / 2 - 0.009, 0], abs=0.002)


def test_the_hand_carries_a_block_by_friction_and_keeps_it_through_a_stop(start, tmp_path):
    (scene := tmp_path / "scene.toml").write_text(SCENE)
    robo = (w := start("xarm6", "wuji", scene=str(scene), sensors="ideal")).robo
    assert all(robo.hand_pose(shape).reached for shape in SHAPES)
    with pytest.raises(ValueError, match="closure"):
        robo.hand_pose("tripod", 70)
    robo.hand_pose("tripod", 0)
    assert robo.move_pose((0.48, 0.0, 0.15)).reached and robo.move_pose((0.48, 0.0, 0.03)).reached
    assert robo.hand_pose("tripod").blocked == ("thumb", "index", "middle")
    assert robo.move_pose((0.48, 0.0, 0.15)).reached
    robo.hold()
    assert robo.move_pose((0.5, 0.2, 0.15)).reached and robo.move_pose((0.5, 0.2, 0.04)).reached
    assert not w.operator("verdict")["success"]
    robo.hand_pose("tripod", 0)
    robo.move_pose((0.5, 0.2, 0.15))
    assert (verdict := w.operator("verdict"))["success"], verdict


def members(path):
    """Each public (class, member) of a file, with a method's arguments and what it returns."""
    found = {}
    for kind in ast.parse(Path(path).read_text()).body:
        if isinstance(kind, ast.ClassDef) and not kind.name.startswith("_"):
            found[kind.name, None] = None
            for node in kind.body:
                if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
                    names = [each.arg for each in node.args.args], {each.arg for each in node.args.kwonlyargs}
                    found[kind.name, node.name] = (
                        *names,
                        node.returns and ast.unparse(node.returns).strip("'"),
                    )
                elif isinstance(node, ast.AnnAssign | ast.Assign):
                    found[kind.name, ast.unparse(getattr(node, "target", None) or node.targets[0])] = None
    return found


def test_the_fake_has_nothing_that_the_wheels_stubs_lack():
    stubs, fake = members(distribution("wuji-sdk").locate_file("wuji_sdk/__init__.pyi")), members(FAKE)
    assert len(fake) > 50 and fake.keys() <= stubs.keys()
    for key, (positional, named, returns) in ((key, method) for key, method in fake.items() if method):
        assert positional == stubs[key][0] and named <= stubs[key][1] and returns in (None, stubs[key][2]), (
            key
        )


def fake_hand(rig, folder, monkeypatch):
    """A cell of the rig's arm and a fake hand, and that hand's joints."""
    joints = np.memmap(folder / "hand", runpy.run_path(FAKE)["JOINT"], "w+", shape=20)
    joints["q"], joints["stop"], joints["mode"] = np.linspace(0.1, 0.3, 20), 9, 1
    monkeypatch.setenv("FAKE_WUJI_HAND", str(folder / "hand"))
    monkeypatch.setenv("PYTHONPATH", str(FAKE.parent), prepend=os.pathsep)
    monkeypatch.syspath_prepend(FAKE.parent)
    keys = read_cell(rig.cell).hardware | {"hand_address": "127.0.0.1"}
    return write_cell(folder, "xarm6", "wuji", hardware=keys), joints


@isolated
def test_the_driver_passes_plugin_check_and_names_each_fault(tmp_path, monkeypatch):
    with rehearsal(get_adapter("xarm6"), cameras=[], body=WUJI.body) as rig:
        cell, joints = fake_hand(rig, tmp_path, monkeypatch)
        limp = joints["q"].copy()
        assert doctor(cell)["hand"].status == "ok" and not joints["on"].any()
        passes_plugin_check(cell)
        assert joints["q"] == pytest.approx(limp, abs=0.01) and (joints["limit"] == 0.2).all()

        joints["target"][4], joints["stop"][4] = 1.0, 0.5  # a grip, from before the connection
        with connected(cell) as backend:
            here = stream(backend, backend.observe().positions, lambda seen: True).positions
            assert here[10] == 0.5 and joints["target"][4] == 1.0 and joints["on"].all()
            joints["error"][5] = 1  # a warning
            keep(backend, here, 0.1)
            for field, where, value, cause in (
                ("error", 6, 2, "r_index_finger_pip has error 0x0002: stall"),
                ("heat", 0, 70, "r_thumb_cmc_flex is at 70 C"),
                ("on", 19, 0, "r_pinky_dip is not enabled"),
                ("gone", 8, 1, "r_middle_finger_mcp_flex: that joint is offline"),
                ("gone", slice(None), 1, "link is cut"),
            ):
                joints[field][where] = value
                with pytest.raises(PyruaError, match=cause):
                    stream(backend, here)
                joints["heat"] = joints["gone"] = 0
                backend.recover()
                stream(backend, here, lambda seen: True)
        monkeypatch.setenv("FAKE_WUJI_SIDE", "left")
        with pytest.raises(PyruaError, match="not a right Wuji"), connected(cell):
            pass

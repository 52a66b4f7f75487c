"""Nothing in a calibration file is dropped in silence."""

import json

import pytest

from pyrua import PyruaError, get_adapter
from pyrua.hardware.cell_file import load_cell

POSE = {"position": [0.7, 0.3, 0.5], "quat_xyzw": [0, 0.6, 0, 0.8]}
MOUNT = {"link": None, "pose": POSE}
RIGHT = json.dumps({"format": 1, "robot": "xarm6", "cameras": {"left": MOUNT}}, indent=1)


def cameras(folder, text, line="", listed=("left",), encoding="utf-8"):
    (folder / "calibration.json").write_text(text, encoding=encoding)
    tables = "".join(f"[cameras.{name}]\n" for name in listed)
    (folder / "cell.toml").write_text(f'format = 1\nrobot = "xarm6"\n{line}\n{tables}')
    return load_cell(folder / "cell.toml", get_adapter("xarm6")).cameras


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_calibration_replaces_the_rough_pose(tmp_path, encoding):
    assert cameras(tmp_path, RIGHT, encoding=encoding)[0].pose.position == (0.7, 0.3, 0.5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("quat_xyzw", "quat_wxyz", "unknown key in the pose of 'left': 'quat_wxyz'.*quat_xyzw"),
        ("position", "translation", "unknown key in the pose of 'left': 'translation'"),
        ('"link"', '"bias": 0.1, "link"', "unknown key in the camera 'left': 'bias'"),
        ('"robot"', '"units": "mm", "robot"', "unknown key in the top level: 'units'"),
        ('"pose": {', '"pose": {"position": [0, 0, 1],', "'position' is given twice"),
        ('"left"', '"Left"', "has a camera 'Left'.*none for 'left'"),
        ("0.7", "NaN", "position of 'left'"),
        ("0.6", "NaN", "quat_xyzw of 'left'"),
    ],
)
def test_a_slip_is_named(tmp_path, old, new, message):
    with pytest.raises(PyruaError, match=message):
        cameras(tmp_path, RIGHT.replace(old, new))


def test_a_pose_needs_both_of_its_parts(tmp_path):
    mounts = {"left": {"link": None, "pose": {"position": POSE["position"]}}}
    with pytest.raises(PyruaError, match="needs quat_xyzw"):
        cameras(tmp_path, json.dumps(json.loads(RIGHT) | {"cameras": mounts}))


def test_a_file_that_the_cell_names_must_exist(tmp_path):
    with pytest.raises(PyruaError, match=r"calibraton\.json does not exist"):
        cameras(tmp_path, RIGHT, 'calibration = "calibraton.json"')


def test_cameras_may_be_unplugged_or_not_yet_calibrated(tmp_path):
    text = json.dumps(json.loads(RIGHT) | {"cameras": {"left": MOUNT, "right": MOUNT}})
    assert [camera.name for camera in cameras(tmp_path, text, listed=("left", "wrist"))] == ["left", "wrist"]

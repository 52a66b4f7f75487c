"""The backend that shows recorded frames."""

import json
import math

import cv2
import numpy as np
import pytest

from pyrua import BackendConfig, get_adapter
from pyrua.errors import PyruaError
from pyrua.motion.transforms import to_matrix
from pyrua.specs import Pose

WIDTH, HEIGHT, FOCAL = 320, 240, 300.0
POSE = to_matrix(Pose.looking_at((0, 0, 0.5), (0.5, 0, 0)))
RADIUS = 0.04


def write_frame(folder, ball=(0.5, 0.0), posed=True):
    """A red ball on a grey table."""
    folder.mkdir(parents=True)
    v, u = np.mgrid[:HEIGHT, :WIDTH]
    rays = np.dstack([(u - 159.5) / FOCAL, (v - 119.5) / FOCAL, np.ones(u.shape)]) @ POSE[:3, :3].T
    offset = np.subtract((*ball, RADIUS), POSE[:3, 3])
    a, b = (rays**2).sum(axis=2), rays @ offset
    squares = b**2 - a * (offset @ offset - RADIUS**2)
    depth = np.where(squares > 0, (b - np.sqrt(np.abs(squares))) / a, -POSE[2, 3] / rays[..., 2])
    cv2.imwrite(str(folder / "depth.png"), np.rint(depth * 1000).astype(np.uint16))
    cv2.imwrite(
        str(folder / "rgb.png"), np.where(squares[..., None] > 0, (20, 20, 200), 140).astype(np.uint8)
    )
    lens = {"width": WIDTH, "height": HEIGHT, "fx": FOCAL, "fy": FOCAL, "cx": 159.5, "cy": 119.5}
    (folder / "camera.json").write_text(
        json.dumps(lens | ({"pose_over_table": POSE.tolist()} if posed else {}))
    )
    return folder


def connected(folder, seed=0, robot="xarm6"):
    adapter = get_adapter(robot)
    model = adapter.body, adapter.visuals, adapter.cameras, adapter.cell
    backend = adapter.backend("frames")(BackendConfig(*model, seed=seed, options={"folder": str(folder)}))
    backend.connect()
    return backend


@pytest.mark.parametrize("robot", ["xarm6", "r1pro"])
def test_episodes_go_through_the_frames_in_order_with_or_without_a_pose(start, tmp_path, robot):
    places = {"shot2": (0.5, 0.1), "shot10": (0.6, -0.1)}
    for name, place in places.items():
        write_frame(tmp_path / name, place, posed=name == "shot2")
    w = start(robot, backend="frames", options={"folder": str(tmp_path)})
    for number, place in enumerate(places.values()):
        if number:
            w.operator("reset")
        found = w.robo.locate()
        assert found.cameras == ("camera",) and found.colors == ("red",)
        assert math.dist(found.box.center, (*place, RADIUS)) < 0.004
        assert found.box.size == pytest.approx([2 * RADIUS] * 3, abs=0.004)
    with pytest.raises((ValueError, PyruaError), match="give a seed from 0 to 1"):
        w.operator("reset")
    w.operator("reset", seed=0)
    assert math.dist(w.robo.locate().box.center, (0.5, 0.1, RADIUS)) < 0.004


def test_a_frame_with_no_depth_is_measured_by_its_outline(start, tmp_path):
    (write_frame(tmp_path / "only") / "depth.png").unlink()
    found = start(backend="frames", options={"folder": str(tmp_path / "only")}).robo.locate()
    assert math.dist(found.box.center, (0.5, 0, RADIUS)) < 0.01 and "no depth" in found.note


def test_a_runs_frames_give_what_the_run_saw(start):
    live = start(task="brick-in-tray", seed=1, sensors="realistic")
    before = live.robo.locate("red")
    again = start(backend="frames", options={"folder": live.state["run_dir"]}).robo
    after = again.locate("red")
    assert math.dist(before.box.center, after.box.center) < 0.001 and set(before.cameras) == set(
        after.cameras
    )
    assert again.plan_grasp(after.box).found
    with pytest.raises(ValueError, match="--robot xarm6"):
        connected(live.state["run_dir"], robot="x5")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_camera_file_may_be_saved_as_windows_does(tmp_path, encoding):
    path = write_frame(tmp_path / "a frame") / "camera.json"
    path.write_text(json.dumps(json.loads(path.read_text()), indent=1), encoding, newline="\r\n")
    assert connected(tmp_path).brief().cameras[0].focal == (FOCAL, FOCAL)


def edited(**changes):
    def edit(folder):
        path = folder / "camera.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


def without_depth_or_pose(folder):
    edited(pose_over_table=None)(folder)
    cv2.imwrite(str(folder / "depth.png"), np.zeros((HEIGHT, WIDTH), np.uint16))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: (folder / "rgb.png").write_text("text"), "rgb.png is missing, or is not a picture"),
        (lambda folder: (folder / "camera.json").unlink(), "camera.json cannot be read"),
        (lambda folder: cv2.imwrite(str(folder / "depth.png"), np.ones((240, 320), np.uint8)), "16-bit"),
        (edited(width=640), "is 320 x 240, and its camera is 640 x 240"),
        (edited(fx=0), "fx"),
        (edited(cx=math.nan), "cx"),
        (edited(depth_unit="m"), "depth_unit"),
        (edited(pose_over_table=POSE.T.tolist()), "must be rigid"),
        (without_depth_or_pose, "too little depth"),
    ],
)
def test_a_bad_frame_is_named(tmp_path, spoil, message):
    spoil(write_frame(tmp_path / "frame"))
    with pytest.raises(ValueError, match=message):
        connected(tmp_path)


def test_a_folder_without_frames_is_named(tmp_path):
    for folder, message in (tmp_path, "holds no frames"), (tmp_path / "absent", "is not a folder"):
        with pytest.raises(ValueError, match=message):
            connected(folder)

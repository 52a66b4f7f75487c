"""Calibration from rendered boards: on a bench whose true cameras are known, and through the command."""

import json
import math
import xml.etree.ElementTree as ET
from itertools import product

import cv2
import numpy as np
import pytest
import typer
from attrs import evolve

from pyrua import get_adapter
from pyrua.cli.calibrate import _conclude
from pyrua.errors import PyruaError
from pyrua.hardware.calibration.board import CELLS, Board, pattern
from pyrua.hardware.calibration.collect import Collector
from pyrua.hardware.calibration.file import (
    FORMAT,
    Calibration,
    CameraMount,
    calibrated,
    read_calibration,
    write_calibration,
)
from pyrua.hardware.calibration.report import assess
from pyrua.hardware.calibration.solve import solve
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import (
    angle_between,
    inverse,
    planar,
    rotation,
    to_matrix,
    to_pose,
    transform,
    unit,
)
from pyrua.sim import sensors
from pyrua.specs import Pose
from pyrua.vision.frame import Frame

FACE_UP = transform(turn=rotation((math.pi, 0, 0)))
PLACES = [(0, 0, 1.4), (0.04, 0.1, 0.5), (-0.04, -0.1, 2.2), (0.06, -0.08, 2.9)]
JOINT_ERROR = math.radians(0.005)
FINE = 3


class Bench:
    """A robot whose cameras are 20 mm and 3 degrees from where it thinks, and see nothing but the board.

    Pictures are blurred, unevenly lit, grainy and compressed. Depth has the simulator's noise and holes.
    """

    def __init__(self, robot, seed, square=0.038, cameras=None, bias=None):
        adapter, self.rng = get_adapter(robot), np.random.default_rng(seed)
        self.collider, self.board = Collider(Kinematics(adapter.body), adapter.cell), Board(square)
        self.cameras = [each for each in adapter.cameras if cameras is None or each.name in cameras]
        self.q, self.bias, self.hand, self.true = np.array(adapter.body.home), bias or {}, None, {}
        for camera in self.cameras:
            shift, turn = unit(self.rng.normal(size=(2, 3)))
            self.true[camera.name] = to_matrix(camera.pose) @ transform(
                0.02 * shift, rotation(math.radians(3) * turn)
            )

    def lay(self, place):
        middle = transform(self.collider.cell.work_area.center) @ planar(place)
        self.place = middle @ FACE_UP @ transform(-self.board.size / 2)

    def follow(self, path, arm):
        assert np.allclose(path[0], self.q) and self.collider.first_contact(path) is None
        self.q = path[-1]

    def look(self):
        kinematics = self.collider.kinematics
        links = kinematics.link_poses(self.q + self.rng.normal(0, JOINT_ERROR, len(self.q)))
        place = links[kinematics.links[self.hand]] @ self.place if self.hand else self.place
        frames = []
        for camera in self.cameras:
            link = links[kinematics.links[camera.link]] if camera.link else np.eye(4)
            rgb, depth = self.photograph(camera, inverse(link @ self.true[camera.name]) @ place)
            frames.append(Frame(camera, 0, 0.0, link @ to_matrix(camera.pose), self.q, rgb, depth))
        return frames

    def photograph(self, camera, pose):
        (fx, fy), (cx, cy), (width, height) = camera.focal, camera.center, camera.size
        sheet = np.pad(np.where(pattern(), 210, 35).astype(np.uint8), 2, constant_values=210)
        cell, middle = self.board.square / CELLS, (FINE - 1) / 2
        on_board = np.array([[cell, 0, -1.5 * cell], [0, cell, -1.5 * cell], [0, 0, 1]])
        lens = np.array([[FINE * fx, 0, FINE * cx + middle], [0, FINE * fy, FINE * cy + middle], [0, 0, 1]])
        warp = lens @ pose[:3, [0, 1, 3]] @ on_board
        size = FINE * width, FINE * height
        fine = cv2.warpPerspective(sheet, warp, size, flags=cv2.INTER_NEAREST, borderValue=130)
        grey = cv2.GaussianBlur(cv2.resize(fine, camera.size, interpolation=cv2.INTER_AREA), (0, 0), 0.6)
        grey = grey * np.linspace(0.8, 1.1, width) + 3 * self.rng.standard_normal(grey.shape, np.float32)
        rgb = cv2.imdecode(cv2.imencode(".jpg", grey.clip(0, 255).astype(np.uint8))[1], cv2.IMREAD_COLOR_RGB)

        x, y, z = pose[:3, 2] / (pose[:3, 2] @ pose[:3, 3])
        nearness = x * (np.arange(width) - cx) / fx + y * (np.arange(height)[:, None] - cy) / fy + z
        depth = (1 / np.maximum(nearness, 0.1) + self.bias.get(camera.name, 0)).astype(np.float32)
        return rgb, sensors.STRUCTURED_LIGHT.measure(depth, np.full_like(depth, 0.9), self.rng)

    def visited(self, places=PLACES, board=None):
        collector = Collector(self, board or self.board)
        for number, place in enumerate(places):
            self.lay(place)
            collector.visit(number)
        assert np.allclose(self.q, self.collider.kinematics.body.home)
        return collector.sightings

    def check(self, solution):
        errors = {name: miss(solution.mounts[name], true) for name, true in self.true.items()}
        print({name: (round(1000 * far, 2), round(turn, 3)) for name, (far, turn) in errors.items()})
        assert all(far < 0.001 and turn < 0.2 for far, turn in errors.values()), errors


def miss(a, b):
    return math.dist(a[:3, 3], b[:3, 3]), math.degrees(angle_between(a, b))


def test_every_camera_is_recovered_and_biased_depth_is_flagged():
    bench = Bench("xarm6", 0, bias={"right": 0.02})
    solution = solve(bench.board, sightings := bench.visited())
    bench.check(solution)
    report = assess(bench.board, sightings, solution)
    assert {name for name, each in report.cameras.items() if each.biased} == {"right"}
    assert report.cameras["right"].depth_bias == pytest.approx(0.02, abs=0.002)
    assert all(each.held_out is not None for each in report.cameras.values())
    assert len(report.cross_camera) == 3 and 0 < report.worst < 0.002
    assert report.square == pytest.approx(0.038, rel=0.002)

    knocked = transform((0.015, 0, 0))
    moved = [
        evolve(s, pose=knocked @ s.pose) if (s.camera.name, s.place) == ("left", 3) else s for s in sightings
    ]
    report = assess(bench.board, moved, solution)
    assert report.cameras["left"].held_out > 0.012 > 4 * report.cameras["right"].held_out


@pytest.mark.acceptance
@pytest.mark.parametrize("seed", range(1000, 1005))
@pytest.mark.parametrize(
    ("robot", "square"), [("xarm6", 0.038), ("franka", 0.038), ("x5", 0.038), ("r1pro", 0.056)]
)
def test_every_robots_cameras_are_recovered(robot, square, seed):
    bench = Bench(robot, seed, square)
    bench.check(solve(bench.board, bench.visited()))


def test_a_fixed_camera_alone_needs_the_board_in_a_hand():
    bench = Bench("xarm6", 1, cameras=["left"])
    with pytest.raises(PyruaError, match="--held-by"):
        bench.visited()
    kinematics, arm = bench.collider.kinematics, bench.collider.kinematics.body.arm()
    bench.q = kinematics.with_values(bench.q, {"joint2": 0.0, "joint3": -0.85, "joint5": 0.85})
    tool = kinematics.tool_pose(bench.q, arm)
    facing = to_matrix(Pose.looking_at(bench.cameras[0].pose.position, (0.42, 0, 0.2)))[:3, :3]
    held = transform(tool[:3, 3] + (0.08, 0, 0), facing) @ transform(-bench.board.size / 2)
    bench.hand, bench.place = arm.tool_link, inverse(tool) @ held
    (collector := Collector(bench, bench.board, arm)).visit(0)
    bench.check(solve(bench.board, collector.sightings))


def test_a_board_printed_too_small_is_measured():
    bench = Bench("xarm6", 2, square=0.0365, cameras=["wrist"])
    sightings = bench.visited(PLACES[:1], Board())
    assert assess(Board(), sightings, solve(Board(), sightings)).square == pytest.approx(0.0365, abs=1e-4)


def misstated(collector, name, factor):
    """What a collector would have, had the camera's focal length been stated `factor` times the true one."""

    def told(sighting):
        if sighting.camera.name != name:
            return sighting
        camera = evolve(sighting.camera, focal=tuple(factor * each for each in sighting.camera.focal))
        pose = collector.board.pose(sighting.corners, camera)
        return evolve(sighting, camera=camera, pose=pose, depth_bias=None)

    pictures = {key: (rgb, told(sighting)) for key, (rgb, sighting) in collector.pictures.items()}
    return evolve(collector, sightings=list(map(told, collector.sightings)), pictures=pictures)


@pytest.mark.parametrize(
    ("robot", "seed", "factors"),
    [
        ("xarm6", 5, (1.006, 1.02, 0.95, 1.1)),
        *(
            pytest.param(robot, seed, (1, 0.9, 0.95, 0.98, 1.02, 1.05, 1.1), marks=pytest.mark.acceptance)
            for seed, robot in enumerate(("xarm6", "franka", "x5", "r1pro"), 2000)
        ),
    ],
)
def test_a_misstated_focal_length_is_never_saved_and_the_error_does_not_flatter(
    robot, seed, factors, tmp_path
):
    bench = Bench(robot, seed, 0.056 if robot == "r1pro" else 0.038)
    collector = Collector(bench, bench.board)
    for number, place in enumerate(PLACES):
        bench.lay(place)
        collector.visit(number)
    one_place = evolve(collector, sightings=[each for each in collector.sightings if each.place == 0])
    fixed = next(camera.name for camera in bench.cameras if "wrist" not in camera.name)
    wrist = next(camera.name for camera in bench.cameras if "wrist" in camera.name)
    for factor, (name, given) in product(
        factors, [(wrist, collector), (fixed, collector), (fixed, one_place)]
    ):
        (path := tmp_path / "calibration.json").unlink(missing_ok=True)
        with pytest.raises(typer.Exit):
            _conclude(
                misstated(given, name, factor), [name], Calibration(FORMAT, robot, {}), path, 0.01, False
            )
        saved = read_calibration(path).cameras.get(name) if path.exists() else None
        if abs(factor - 1) > 0.01:
            assert saved is None, (name, factor)
        elif given is collector:  # one place may or may not vouch for a true lens
            far = miss(to_matrix(saved.pose), bench.true[name])[0]
            assert far < (0.002 if factor == 1 else saved.error + 0.002)


def scene_with_board(folder):
    """A scene file in which the board lies in the middle of the work area."""
    cell, lines = Board().square / CELLS, []
    for n, (row, column) in enumerate(np.argwhere(pattern() == 0)):
        corners = np.add([(0, 0), (0, 1), (1, 1), (1, 0)], (column, row)) * (cell, -cell)
        lines += [f"v {x} {y} 0" for x, y in corners]
        lines.append("f " + " ".join(str(4 * n + corner) for corner in (1, 2, 3, 4)))
    (folder / "ink.obj").write_text("\n".join(lines))
    (folder / "board.toml").write_text(
        "format = 1\nobject = [\n"
        '{name = "sheet", box = [0.297, 0.21, 0.003], position = [0.42, 0], yaw = 1.4, fixed = true},\n'
        '{name = "ink", mesh = "ink.obj", position = [0.42, 0, 0.00305], yaw = 1.4, fixed = true, '
        'color = "black"}]'
    )
    return str(folder / "board.toml")


def test_the_command_moves_through_the_gate_saves_and_keeps_the_file_before(start, cli, tmp_path):
    w = start(scene=scene_with_board(tmp_path), sensors="realistic", fault="depth-offset:right")
    path, home = tmp_path / "calibration.json", w.robo.status().joints
    write_calibration(path, before := Calibration(FORMAT, "xarm6", {"top": CameraMount(None, Pose())}))
    done = cli("calibrate", w.root, "--out", path, "--places", 2, "--json", input="\n")
    assert done.returncode == 0, done.stderr + done.stdout
    result, saved = json.loads(done.stdout), read_calibration(path)
    assert result["cameras"]["wrist"]["held_out"] < 0.002
    assert result["cameras"]["left"]["held_out"] is None  # nobody moved the board, so it proves nothing
    assert [name for name, each in result["cameras"].items() if each["biased"]] == ["right"]
    assert cv2.imread(result["picture"]).shape == (480, 1920, 3)
    assert read_calibration(tmp_path / result["previous"]) == before and "top" in saved.cameras
    assert w.robo.status().joints == pytest.approx(home, abs=0.002)
    assert sum(entry.get("op") == "run" and entry["sender"] == "calibrate" for entry in w.audit()) > 15

    # The simulator puts each camera 2 mm and half a degree from its nominal pose.
    assert "right" not in saved.cameras  # neither one place nor biased depth vouches for its lens
    for camera in (each for each in get_adapter("xarm6").cameras if each.name != "right"):
        far, turn = miss(to_matrix(saved.cameras[camera.name].pose), to_matrix(camera.pose))
        assert far < 0.008 and 0.2 < turn < 0.8


def test_the_command_moves_nothing_without_a_board_or_a_place_to_write(start, cli, tmp_path):
    w = start(sensors="ideal")
    for words, status, message in [
        (["--out", tmp_path / "c.json"], 1, "no camera sees the board"),
        ([], 2, "--cell FILE or --out FILE"),
        (["--out", tmp_path / "no/c.json"], 2, "no folder"),
        (["--out", tmp_path / "c.json", "--square", 38], 2, "in metres"),
    ]:
        done = cli("calibrate", w.root, *words)
        assert done.returncode == status and message in done.stderr
    assert w.operator("status")["time"] == 0 and not list(tmp_path.iterdir())


def test_the_page_is_the_pattern_at_its_true_size(cli, tmp_path):
    assert cli("calibrate", "--print", tmp_path / "board.svg").returncode == 0
    page = ET.parse(tmp_path / "board.svg").getroot()
    assert (page.get("width"), page.get("height")) == ("266mm", "190mm")
    drawn = np.full_like(pattern(), 255)
    for run in page[-1].get("d").split("M")[1:]:
        start, row, end = map(int, run.partition("v")[0].replace("H", " ").split())
        drawn[row, start:end] = 0
    printed = np.pad(drawn, 3, constant_values=255).repeat(9, axis=0).repeat(9, axis=1)
    assert len(Board().find(np.dstack([printed] * 3)).ids) == 24


def test_a_file_is_read_as_an_editor_saves_it_and_a_bad_one_is_named(tmp_path):
    path, cameras = tmp_path / "calibration.json", get_adapter("xarm6").cameras
    pose = to_pose(transform((0.5, 0.1, 0.7)))
    write_calibration(path, Calibration(FORMAT, "xarm6", {"left": CameraMount(None, pose)}))
    text = path.read_text()
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert calibrated(cameras, read_calibration(path)) == (evolve(cameras[0], pose=pose), *cameras[1:])
    for old, new, message in [
        ('"format": 1', '"format": 2', "reads format 1"),
        ("0.5", "500", "in metres"),
        ("1.0", "2.0", "length 1"),
        ('"link": null', '"link": "link6"', "calibrated on link6"),
        ("{", "[", "cannot read"),
    ]:
        path.write_text(text.replace(old, new))
        with pytest.raises(PyruaError, match=message):
            calibrated(cameras, read_calibration(path))

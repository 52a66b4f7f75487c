"""How good a calibration is, judged on sightings that it was not fitted to."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product
from typing import Literal

import cv2
import numpy as np
from attrs import frozen

from pyrua.hardware.calibration.board import Board
from pyrua.hardware.calibration.solve import BoardSighting, CalibrationFit, solve, turning
from pyrua.motion.transforms import Array, apply
from pyrua.specs import Camera
from pyrua.vision.drawing import MARK, label
from pyrua.vision.frame import Pixels

EVERY = 4  # one view in so many is held out
BIASED, BIASED_SHARE = 0.005, 0.015  # depth is biased when it is off by more than both
MOVED = 0.03  # a place is a new one when the corners have moved this far
WRONG_FOCAL = 0.01  # a focal length that measures further than this share from the stated one is wrong
DOUBTED_FOCAL = 0.019  # one that may be this far off is not vouched for
SIGMAS = 3
TILE = (640, 480)


@frozen
class CameraAccuracy:
    """Of one camera, in metres. `held_out` is None where nothing but the fit itself could check it.

    `focal` is as measured, in pixels, where the views tell it. `lens_shift` is then how far the camera moves
    if its lens is fitted too, which held-out views do not show, since they share the stated lens.
    """

    views: int
    held_out: float | None
    depth_bias: float | None
    biased: bool
    lens: Literal["right", "wrong", "unknown"]
    focal: tuple[float, float] | None
    lens_shift: float | None

    @property
    def error(self) -> float | None:
        return None if self.held_out is None else max(self.held_out, self.lens_shift or 0.0)


@frozen
class CalibrationReport:
    """`cross_camera` is, by pair, how far apart two cameras put the board. `square` is as measured."""

    cameras: dict[str, CameraAccuracy]
    cross_camera: dict[str, float]
    square: float

    @property
    def worst(self) -> float:
        own = [max(each.held_out or 0.0, each.lens_shift or 0.0) for each in self.cameras.values()]
        return max([*own, *self.cross_camera.values()])


def assess(board: Board, sightings: Sequence[BoardSighting], solution: CalibrationFit) -> CalibrationReport:
    """Fits again without some views, and without the board's last place, and then measures those."""
    anchors = turning(sightings)
    last = max(solution.places)
    sightings = [s for s in sightings if s.camera.name in solution.mounts and s.place in solution.places]
    *earlier, final = (apply(solution.places[place], board.points) for place in sorted(solution.places))
    fresh = min((_rms([final - each]) or 0 for each in earlier), default=0) > MOVED
    held = [each for each in sightings if each.place == last and fresh]
    for name in anchors:
        held += [each for each in sightings if each.camera.name == name and each not in held][2::EVERY]
    trial = solve(board, [each for each in sightings if each not in held])
    placed = {s: apply(trial.board_seen(s), board.points) for s in held if s.camera.name in trial.mounts}

    truth = {place: apply(pose, board.points) for place, pose in trial.places.items()}
    if near := [points for s, points in placed.items() if s.place == last and s.camera.name in anchors]:
        truth.setdefault(last, np.mean(near, axis=0))
    free = solve(board, sightings, free=True)
    findings = {}
    for name in solution.mounts:
        own = [each for each in sightings if each.camera.name == name]
        error = _rms(placed[s] - truth[s.place] for s in own if s in placed and s.place in truth)
        biases = [each.depth_bias for each in own if each.depth_bias is not None]
        bias = float(np.median(biases)) if biases else None
        away = np.median([apply(each.pose, board.size / 2)[2] for each in own])
        biased = bool(abs(bias or 0) > max(BIASED, BIASED_SHARE * away))
        lens = _judge_lens(own[0].camera, solution, free, None if bias is None else bias / away)
        findings[name] = CameraAccuracy(len(own), error, bias, biased, *lens)

    cross = {}
    for names in combinations(solution.mounts, 2):
        pairs = product(*([s for s in placed if s.camera.name == name] for name in names))
        if (error := _rms(placed[a] - placed[b] for a, b in pairs if a.place == b.place)) is not None:
            cross[" and ".join(names)] = error
    return CalibrationReport(findings, cross, float(board.square * free.scale))


def _judge_lens(
    camera: Camera, stated: CalibrationFit, free: CalibrationFit, depth_share: float | None
) -> tuple[Literal["right", "wrong", "unknown"], tuple[float, float] | None, float | None]:
    """Where the views do not tell a focal length, depth that agrees with the board's distance vouches."""
    name = camera.name
    off = float(free.lenses[name][0])
    doubt = SIGMAS * free.focal_spreads[name]
    wrong = abs(off) > max(WRONG_FOCAL, doubt)
    if not wrong and abs(off) + doubt > DOUBTED_FOCAL:
        return (
            "right" if depth_share is not None and abs(depth_share) < WRONG_FOCAL else "unknown",
            None,
            None,
        )
    shift = float(np.linalg.norm((free.mounts[name] - stated.mounts[name])[:3, 3]))
    return "wrong" if wrong else "right", (camera.focal[0] * (1 + off), camera.focal[1] * (1 + off)), shift


def describe(name: str, finding: CameraAccuracy) -> str:
    held_out = "not checked" if finding.held_out is None else f"{1000 * finding.held_out:.1f} mm held out"
    depth = "" if finding.depth_bias is None else f", depth {1000 * finding.depth_bias:+.1f} mm"
    lens = (
        f"lens {finding.lens}" if finding.lens_shift is None else f"lens {1000 * finding.lens_shift:.1f} mm"
    )
    return f"{name}: {finding.views} views, {held_out}, {lens}{depth}{' BIASED' if finding.biased else ''}"


def draw(
    board: Board,
    pictures: Mapping[str, tuple[Pixels, BoardSighting]],
    solution: CalibrationFit,
    report: CalibrationReport,
) -> Pixels:
    """Each camera's picture, with a dot on each corner found and a ring where the calibration puts it."""
    tiles = []
    for name, finding in report.cameras.items():
        rgb, sighting = pictures[name]
        scale = min(np.divide(TILE, rgb.shape[1::-1]))
        tile = np.zeros((*TILE[::-1], 3), np.uint8)
        small = cv2.resize(rgb, None, fx=scale, fy=scale)
        tile[: len(small), : small.shape[1]] = small
        rings = (
            solution.pixels(sighting, board.points) if sighting.place in solution.places else np.zeros((0, 2))
        )
        for pixels, radius, color, line in (rings, 5, MARK, 1), (sighting.corners.pixels, 2, (0, 255, 0), -1):
            for center in np.round(16 * ((pixels + 0.5) * scale - 0.5)).clip(-1e6, 1e6).astype(int).tolist():
                cv2.circle(tile, center, 16 * radius, color, line, cv2.LINE_AA, shift=4)
        label(tile, describe(name, finding), (6, 16))
        label(tile, "green: corners found; magenta: where the calibration puts them", (6, TILE[1] - 8))
        tiles.append(tile)
    return np.hstack(tiles)


def _rms(misses: Iterable[Array]) -> float | None:
    squares = [(each**2).sum(axis=1).mean() for each in misses]
    return float(np.sqrt(np.mean(squares))) if squares else None

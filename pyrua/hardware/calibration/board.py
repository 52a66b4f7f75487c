"""The ChArUco board: a page to print, and its corners in a picture.

Its frame is at the top left of the pattern, with x to the right, y down the page and z into it.
"""

from functools import cache

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.motion.transforms import Array, rotation, transform
from pyrua.specs import Camera
from pyrua.vision.frame import Pixels

SQUARES = (7, 5)
CELLS = 8  # a square is this many of a marker's cells across, and the marker six
SQUARE = 0.038  # the most that fits both A4 and US Letter
SMALLEST = 0.01
LARGEST = 0.2
LEAST_CORNERS = 8
MISFIT = 1.5  # pixels by which a corner may be off the pose that the others give


@frozen(eq=False)
class Corners:
    """The numbers (n,) and pixels (n, 2) of the corners that a picture shows."""

    ids: NDArray[np.intp]
    pixels: Array


@frozen
class Board:
    """`square` is the side of a square, in metres."""

    square: float = SQUARE

    def __attrs_post_init__(self) -> None:
        if not SMALLEST <= self.square <= LARGEST:
            raise ValueError(f"a square of {self.square:g} must be in metres, from {SMALLEST} to {LARGEST}")

    @property
    def size(self) -> Array:
        return np.asarray(np.array([*SQUARES, 0]) * self.square)

    @property
    def points(self) -> Array:
        """The inner corners (n, 3), in the order of their numbers."""
        return np.asarray(
            self.square * np.reshape(_detector().getBoard().getChessboardCorners(), (-1, 3)), float
        )

    def page(self) -> str:
        """An SVG drawing that prints at its true size."""
        dark = np.pad(pattern() == 0, ((0, 0), (1, 1)))
        runs = np.argwhere(np.diff(dark)).reshape(-1, 4)
        path = "".join(f"M{start} {row}H{end}v1H{start}z" for row, start, _, end in runs)
        width, height = np.multiply(SQUARES, CELLS)
        wide, high = 1000 * self.size[:2]
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{wide:g}mm" height="{high:g}mm" '
            f'viewBox="0 0 {width} {height}"><style>@page {{ size: landscape; margin: 5mm }}</style>'
            f'<rect width="{width}" height="{height}" fill="white"/><path d="{path}"/></svg>\n'
        )

    def pose(self, corners: Corners, camera: Camera) -> Array:
        """The board in the frame of the camera that saw those corners."""
        points = self.points[corners.ids]
        matrix = _matrix(camera)
        _, turn, shift = cv2.solvePnP(points, corners.pixels, matrix, None, flags=cv2.SOLVEPNP_SQPNP)
        turn, shift = cv2.solvePnPRefineLM(points, corners.pixels, matrix, np.zeros(4), turn, shift)
        return transform(shift.ravel(), rotation(turn.ravel()))

    def find(self, rgb: Pixels) -> Corners | None:
        """None unless enough corners show, off one line. Those that do not fit the rest are left out."""
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        zoom = 2 if max(grey.shape) < 1000 else 1  # far markers are read better from a larger picture
        larger = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        found, numbers = _detector().detectBoard(larger)[:2]
        if numbers is None or len(numbers) < LEAST_CORNERS:
            return None
        ids = numbers.ravel().astype(np.intp)
        rough = found.reshape(-1, 2)
        spacing = np.sort(np.linalg.norm(rough[:, None] - rough, axis=2), axis=1)[:, 1].min()
        window = max(int(spacing / 7), 3)
        until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 30, 1e-3)
        fine = cv2.cornerSubPix(larger, rough.copy(), (window, window), (-1, -1), until)
        pixels = (np.asarray(fine, float).reshape(-1, 2) + 0.5) / zoom - 0.5
        flat = self.points[ids, :2]
        homography, fits = cv2.findHomography(flat, pixels, cv2.RANSAC, MISFIT)
        if homography is None or (kept := fits.ravel() > 0).sum() < LEAST_CORNERS:
            return None
        return Corners(ids[kept], pixels[kept])


def pattern() -> Pixels:
    """The board with a pixel for each cell: 0 is black and 255 white."""
    fine = _detector().getBoard().generateImage((SQUARES[0] * CELLS * 10, SQUARES[1] * CELLS * 10))
    return np.asarray(fine[5::10, 5::10], np.uint8)


@cache
def _detector() -> cv2.aruco.CharucoDetector:
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoDetector(cv2.aruco.CharucoBoard(SQUARES, 1.0, 6 / CELLS, markers))


def _matrix(camera: Camera) -> Array:
    fx, fy = camera.focal
    cx, cy = camera.center
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

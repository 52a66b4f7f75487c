"""Finds the cameras' mounts and the board's places together, by least squares on the corners' pixels.

Poses are in the frame of whatever holds the board: the world, or the link of a hand. So a camera that moves
over a board and a board that moves before a camera are one problem.
"""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, field, frozen

from pyrua.errors import PyruaError
from pyrua.hardware.calibration.board import Board, Corners
from pyrua.motion.transforms import Array, apply, inverse, rotation, rotation_vector, to_matrix, transform
from pyrua.specs import Camera

LEAST_TURN = 0.08  # radians, as a deviation, about each of two axes
OUTLIER = 1.0  # pixels past which a miss counts for less
STEP = 1e-6
LENS_TERMS = 4


@frozen(eq=False)
class BoardSighting:
    """What a camera on a link at `link` (4, 4) saw of the board's `place`. `pose` is the board in the camera.

    `depth_bias` is by how much the camera's depth read longer than that pose implies.
    """

    camera: Camera
    place: int
    link: Array
    corners: Corners
    pose: Array
    depth_bias: float | None = None


@frozen(eq=False)
class CalibrationFit:
    """Each camera in its link, the board at each place, and its size as a share of what was assumed.

    `lenses` are corrections to the stated lenses: to the focal length, as a share of it; to the centre's x
    and y, in focal lengths; and the radial distortion k1. `focal_spreads` are the first's standard deviation.
    """

    mounts: dict[str, Array]
    places: dict[int, Array]
    scale: float = 1.0
    lenses: dict[str, Array] = field(factory=dict)
    focal_spreads: dict[str, float] = field(factory=dict)

    def board_seen(self, sighting: BoardSighting) -> Array:
        """Where one sighting alone puts the board."""
        return np.asarray(sighting.link @ self.mounts[sighting.camera.name] @ sighting.pose)

    def pixels(self, sighting: BoardSighting, points: Array) -> Array:
        """Where a sighting should show points (n, 3) of the board."""
        camera = sighting.camera
        pose = inverse(sighting.link @ self.mounts[camera.name]) @ self.places[sighting.place]
        seen = apply(pose, points * self.scale)
        rays = seen[:, :2] / seen[:, 2:]
        if (lens := self.lenses.get(camera.name)) is not None:
            rays = (
                rays * (1 + lens[0]) * (1 + lens[3] * np.square(rays).sum(axis=1, keepdims=True)) + lens[1:3]
            )
        return np.asarray(rays * camera.focal + camera.center)


def turning(sightings: Sequence[BoardSighting]) -> set[str]:
    """The cameras that turned about two axes against one place of the board, which ties them to the robot."""
    turns: dict[tuple[str, int], list[Array]] = {}
    for each in sightings:
        turns.setdefault((each.camera.name, each.place), []).append(each.link[:3, :3])
    return {
        name
        for (name, _), links in turns.items()
        if len(links) > 3
        and np.linalg.eigvalsh(np.cov([rotation_vector(links[0].T @ each) for each in links], rowvar=False))[
            1
        ]
        > LEAST_TURN**2
    }


def solve(board: Board, sightings: Sequence[BoardSighting], free: bool = False) -> CalibrationFit:
    """With `free`, the board's size and the lenses are measured too, against the robot's own motion.

    A camera that saw the board in one plane only has just its focal length measured.
    """
    solution = _first_guess(sightings)
    sightings = [s for s in sightings if s.camera.name in solution.mounts and s.place in solution.places]
    names = list(solution.mounts)
    places = list(solution.places)
    points = board.points

    # The unknowns: a shift and a turn for each pose, then the scale, then each camera's lens.
    scale_at = 6 * (len(names) + len(places))
    anchors = turning(sightings)
    lens_terms = [[True] + [name in anchors] * (LENS_TERMS - 1) for name in names]
    unknown = np.concatenate([np.ones(scale_at, bool), [free], np.ravel(lens_terms) & free])
    solution = evolve(solution, lenses={name: np.zeros(LENS_TERMS) for name in names if free})

    def nudged(step: Array) -> CalibrationFit:
        shifts, turns = step[:scale_at].reshape(-1, 2, 3).swapaxes(0, 1)
        poses = np.array([*solution.mounts.values(), *solution.places.values()])
        poses = poses @ transform(shifts, rotation(turns))
        changes = dict(zip(names, step[scale_at + 1 :].reshape(-1, LENS_TERMS), strict=True))
        return CalibrationFit(
            dict(zip(names, poses, strict=False)),
            dict(zip(places, poses[len(names) :], strict=True)),
            solution.scale + step[scale_at],
            {name: lens + changes[name] for name, lens in solution.lenses.items()},
        )

    def misses(trial: CalibrationFit) -> Array:
        return np.vstack([trial.pixels(s, points[s.corners.ids]) - s.corners.pixels for s in sightings])

    axes = np.eye(len(unknown))[unknown]
    for _ in range(40):
        now = misses(solution)
        sizes = np.linalg.norm(now, axis=1)
        weights = (1 + (sizes / max(OUTLIER, 2 * np.median(sizes))) ** 2).repeat(2) ** -0.5
        slopes = np.array([(misses(nudged(STEP * axis)) - now).ravel() / STEP * weights for axis in axes]).T
        step = np.linalg.lstsq(slopes, -now.ravel() * weights)[0] @ axes
        solution = nudged(step * min(1.0, 0.2 / (np.abs(step).max() + 1e-12)))
        if np.abs(step).max() < 1e-5:
            break
    variances = np.diag(np.linalg.inv(slopes.T @ slopes + 1e-6 * np.eye(len(axes)))) @ axes
    spreads = np.sqrt(np.abs(variances) * np.mean((now.ravel() * weights) ** 2))[scale_at + 1 :: LENS_TERMS]
    return evolve(solution, focal_spreads=dict(zip(solution.lenses, spreads.tolist(), strict=False)))


def _first_guess(sightings: Sequence[BoardSighting]) -> CalibrationFit:
    """Cameras that turned start where they are thought to be, and the others where the board puts them."""
    anchors = turning(sightings)
    if not anchors:
        raise PyruaError(
            "no camera saw the board from enough directions; check the light and the focus, and that the "
            "cell file has each camera within about 5 cm and 10 degrees of where it is"
        )
    mounts = {s.camera.name: to_matrix(s.camera.pose) for s in sightings if s.camera.name in anchors}
    places: dict[int, Array] = {}
    for each in [*sightings] * 2:
        if each.camera.name in mounts:
            places.setdefault(each.place, each.link @ mounts[each.camera.name] @ each.pose)
        elif each.place in places:
            mounts[each.camera.name] = inverse(each.link) @ places[each.place] @ inverse(each.pose)
    return CalibrationFit(mounts, places)

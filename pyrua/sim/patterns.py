"""Made-up textures, each drawn from a few numbers."""

import string
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from attrs import field, frozen

from pyrua.body.textures import Pixels
from pyrua.errors import unknown
from pyrua.motion.transforms import Array
from pyrua.specs import Vec3

SIZE = 512
Mixer = Callable[[np.random.Generator], Array]


def _noise(rng: np.random.Generator, rows: int, columns: int) -> Array:
    """Smooth noise (SIZE, SIZE) about 0, with that many bumps down and across."""
    import cv2

    coarse = rng.standard_normal((rows, columns), np.float32)
    return np.asarray(cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC))


def _waves(count: np.integer) -> Array:
    return np.sin(np.linspace(0, 2 * np.pi * count, SIZE, dtype=np.float32))


def _wood(rng: np.random.Generator) -> Array:
    rings = np.sin(np.linspace(0, rng.uniform(90, 200), SIZE)[:, None] + 3 * _noise(rng, 9, 4))
    return np.asarray(0.4 + 0.2 * rings + 0.12 * _noise(rng, 256, 12) + 0.12 * _noise(rng, 12, 2))


def _cloth(rng: np.random.Generator) -> Array:
    return 0.3 + 0.09 * (_noise(rng, 256, 24) + _noise(rng, 24, 256)) + 0.06 * _noise(rng, 8, 8)


def _mottled(rng: np.random.Generator) -> Array:
    return 0.15 + 0.06 * (_noise(rng, 6, 6) + _noise(rng, 128, 128))


def _checks(rng: np.random.Generator) -> Array:
    stripes = np.clip(0.5 + 4 * _waves(rng.integers(10, 26)), 0, 1)
    return (stripes + stripes[:, None]) / 2


def _stripes(rng: np.random.Generator) -> Array:
    return np.tile(np.clip(4 * _waves(rng.integers(6, 24)) - rng.uniform(0, 2), 0, 1), (SIZE, 1))


def _blotches(rng: np.random.Generator) -> Array:
    bumps = int(rng.integers(12, 40))
    return np.clip(6 * (_noise(rng, bumps, bumps) - 0.7), 0, 1)


# Each gives the share of the second colour at every pixel.
MIXERS: dict[str, Mixer] = {
    "wood": _wood,
    "cloth": _cloth,
    "mottled": _mottled,
    "checks": _checks,
    "stripes": _stripes,
    "blotches": _blotches,
}
PATTERNS = (*MIXERS, "label")


@frozen
class Pattern:
    """A texture in two `colors`, of one `kind` in `PATTERNS`. A "label" is printed as a package is."""

    kind: str = field()
    colors: tuple[Vec3, Vec3]
    seed: int = 0

    @kind.validator
    def _check(self, _: object, kind: str) -> None:
        if kind not in PATTERNS:
            raise unknown("pattern", kind, PATTERNS)


@lru_cache(maxsize=32)
def draw(pattern: Pattern) -> Pixels:
    rng = np.random.default_rng(pattern.seed)
    first, second = 255 * np.array(pattern.colors, np.float32)
    if pattern.kind == "label":
        return _label(rng, first, second)
    ramp = np.linspace(first, second, 256).astype(np.uint8)
    return ramp.take((255 * np.clip(MIXERS[pattern.kind](rng), 0, 1)).astype(np.uint8), axis=0)


def _label(rng: np.random.Generator, ground: Array, ink: Array) -> Pixels:
    """Bands, a picture, words that mean nothing, and a bar code."""
    import cv2

    image = np.full((SIZE, SIZE, 3), ground, np.uint8)
    inks = [ink.tolist(), [240, 238, 230], [25, 25, 30], rng.uniform(30, 240, 3).tolist()]
    for color in inks[:2]:
        top = rng.integers(20, SIZE - 140)
        image[top : top + rng.integers(40, 120)] = color
    for color in inks[3], inks[0], inks[3]:
        center = rng.integers(90, SIZE - 90, 2).tolist()
        cv2.ellipse(image, center, rng.integers(25, 80, 2).tolist(), 0, 0, 360, color, -1, cv2.LINE_AA)
    for line in range(90, SIZE - 60, 70):
        word = "".join(rng.choice(list(string.ascii_uppercase), rng.integers(4, 12)))
        corner = int(rng.integers(10, 200)), line
        color = inks[rng.integers(3)]
        cv2.putText(image, word, corner, cv2.FONT_HERSHEY_DUPLEX, rng.uniform(0.7, 2), color, 3, cv2.LINE_AA)
    left = rng.integers(20, SIZE - 110)
    image[-90:-30, left : left + 90] = np.repeat(rng.choice((20, 240), 30), 3)[:, None]
    return image

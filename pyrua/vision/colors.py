"""Named colours, wide enough for an object's lit and shaded sides, and histograms that compare objects."""

from typing import Literal

import cv2
import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from pyrua.errors import unknown
from pyrua.vision.frame import Pixels

ColorName = Literal[
    "red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "white", "grey", "black"
]
VIVID, PALE = 105, 55  # the least saturation of a hue, and of one that is known to be on an object
BLACK = 40  # the greatest brightness of black
BINS = 18, 18, 6  # of a histogram: by share of red, share of blue, and the logarithm of brightness


@frozen
class HsvRange:
    """Inclusive ranges: `hue` in degrees, which may wrap past 0, and the others from 0 to 255."""

    hue: tuple[int, int] = (0, 359)
    saturation: tuple[int, int] = (0, 255)
    brightness: tuple[int, int] = (0, 255)

    def mask(self, hsv: Pixels) -> NDArray[np.bool_]:
        """Where a picture from `to_hsv` has this colour."""
        first, last = (degrees // 2 for degrees in self.hue)
        mask = np.zeros(hsv.shape[:2], bool)
        for hues in [(first, last)] if first <= last else [(first, 180), (0, last)]:
            low, high = np.column_stack([hues, self.saturation, self.brightness])
            mask |= np.asarray(cv2.inRange(hsv, low, high)) > 0
        return mask


HUES = {
    "red": (342, 15),
    "orange": (16, 41),
    "yellow": (42, 73),
    "green": (74, 161),
    "cyan": (162, 197),
    "blue": (198, 255),
    "purple": (256, 309),
    "pink": (310, 341),
}
COLORS = {name: HsvRange(hue, (VIVID, 255), (BLACK, 255)) for name, hue in HUES.items()} | {
    "white": HsvRange(saturation=(0, 50), brightness=(100, 255)),
    "grey": HsvRange(saturation=(0, 50), brightness=(50, 190)),
    "black": HsvRange(brightness=(0, BLACK)),
}


def to_hsv(rgb: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV), np.uint8)


def color_range(name: str, pale: bool = False) -> HsvRange:
    """With `pale`, a hue's range takes in its washed-out shades."""
    if name not in COLORS:
        raise unknown("color", name, COLORS)
    return evolve(COLORS[name], saturation=(PALE, 255)) if pale and name in HUES else COLORS[name]


def color_shares(colors: Pixels) -> dict[str, float]:
    """The share of some pixels (n, 3) that has each named colour. White and grey overlap."""
    hsv = to_hsv(colors[None])
    return {name: float(color_range(name, pale=True).mask(hsv).mean()) for name in COLORS}


def main_color(colors: Pixels) -> str | None:
    """The name that fits most of some pixels (n, 3), unless none fits a third of them."""
    shares = color_shares(colors)
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 1 / 3 else None


def histogram(colors: Pixels) -> NDArray[np.float64]:
    """The appearance of some pixels (n, 3). The dot product of two is their Bhattacharyya coefficient."""
    counts = np.bincount(color_bins(colors), minlength=np.prod(BINS)).reshape(BINS).astype(np.float32)
    blurred = cv2.blur(cv2.GaussianBlur(counts, (3, 3), 0.5).reshape(-1, BINS[2]), (3, 1)).ravel()
    return np.asarray(np.sqrt(blurred / blurred.sum()), float)


def color_bins(colors: Pixels) -> NDArray[np.intp]:
    """The place of each pixel (n, 3) in a histogram. Shading changes it little."""
    shifted = colors + 8.0  # so that the noise of dark pixels has no hue
    total = shifted.sum(axis=1)
    place = np.column_stack([BINS[0] * shifted[:, [0, 2]] / total[:, None], 1.6 * np.log(total / 24)])
    return np.asarray(np.ravel_multi_index(tuple(place.astype(int).T), BINS))

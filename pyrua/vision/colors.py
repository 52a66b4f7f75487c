"""Named colours, as ranges wide enough for an object's lit and shaded sides."""

from typing import Literal

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pyrua.errors import unknown
from pyrua.vision.frame import Pixels

ColorName = Literal[
    "red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "white", "grey", "black"
]
VIVID = 105  # the least saturation of a hue that has a name
BLACK = 40  # the greatest brightness of black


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


def color_range(name: str) -> HsvRange:
    if name not in COLORS:
        raise unknown("color", name, COLORS)
    return COLORS[name]


def color_shares(colors: Pixels) -> dict[str, float]:
    """The share of some pixels (n, 3) that has each named colour. White and grey overlap."""
    hsv = to_hsv(colors[None])
    return {name: float(each.mask(hsv).mean()) for name, each in COLORS.items()}


def main_color(colors: Pixels) -> str | None:
    """The name that fits most of some pixels (n, 3), unless none fits a third of them."""
    shares = color_shares(colors)
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 1 / 3 else None

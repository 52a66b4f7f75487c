"""Colours as ranges of hue, saturation and brightness, wide enough for a thing's lit and shaded sides."""

from typing import Literal

import cv2
import numpy as np
from attrs import frozen

from pyrua.errors import unknown
from pyrua.vision.frame import Frame, Pixels

ColorName = Literal[
    "red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "white", "grey", "black"
]
VIVID, DARK = 90, 50


@frozen
class Paint:
    """Inclusive ranges: `hue` in degrees, which may wrap past 0, and the others from 0 to 255."""

    hue: tuple[int, int] = (0, 359)
    saturation: tuple[int, int] = (0, 255)
    brightness: tuple[int, int] = (0, 255)

    @property
    def plain(self) -> bool:
        """Whether a table may have this colour, so that only its height sets a thing apart."""
        return self.saturation[0] < VIVID // 2 and self.brightness[1] > DARK

    def mask(self, rgb: Pixels) -> Pixels:
        """255 where a picture has this colour, and 0 elsewhere."""
        first, last = (degrees // 2 for degrees in self.hue)
        hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
        mask = np.zeros(rgb.shape[:2], np.uint8)
        for hues in [(first, last)] if first <= last else [(first, 180), (0, last)]:
            low, high = np.column_stack([hues, self.saturation, self.brightness])
            mask |= np.asarray(cv2.inRange(hsv, low, high), np.uint8)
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
PAINTS = {name: Paint(hue, (VIVID + 15, 255), (DARK - 10, 255)) for name, hue in HUES.items()} | {
    "white": Paint(saturation=(0, 50), brightness=(100, 255)),
    "grey": Paint(saturation=(0, 50), brightness=(DARK, 190)),
    "black": Paint(brightness=(0, DARK - 10)),
}


def named(color: str) -> Paint:
    if color not in PAINTS:
        raise unknown("color", color, PAINTS)
    return PAINTS[color]


def name_of(colors: Pixels) -> str | None:
    """The name that fits most of some pixels (n, 3), unless none fits half of them."""
    shares = {name: (paint.mask(colors[None]) > 0).mean() for name, paint in PAINTS.items()}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.5 else None


def by_hue(rgb: Pixels, mask: Pixels) -> list[Pixels]:
    """A mask split into its part of each named hue, and the dull rest without the others' blurred rims."""
    hue, saturation, brightness = cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV))
    vivid = mask * ((saturation > VIVID) & (brightness > DARK - 10))
    starts = np.sort([first for first, _ in HUES.values()])
    names = cv2.LUT(
        hue, (np.searchsorted(starts, 2 * np.arange(256), "right") % len(starts)).astype(np.uint8)
    )
    dull = np.asarray(cv2.morphologyEx(mask & ~vivid, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)), np.uint8)
    return [dull, *(vivid * (names == name) for name in np.unique(names[vivid > 0]))]


def paint_at(frame: Frame, pixel: tuple[float, float]) -> Paint:
    """The colour of the surface at a pixel."""
    u, v = frame.index(pixel)
    window = frame.rgb[max(v - 1, 0) : v + 2, max(u - 1, 0) : u + 2].reshape(-1, 3)
    rgb = np.median(window, axis=0).astype(np.uint8)
    half, saturation, brightness = cv2.cvtColor(rgb[None, None], cv2.COLOR_RGB2HSV)[0, 0].tolist()
    if brightness <= DARK - 10:
        return PAINTS["black"]
    lit = (max(brightness * 2 // 5, DARK - 10), min(brightness * 5 // 2, 255))
    if saturation >= VIVID:
        return Paint(((2 * half - 16) % 360, (2 * half + 16) % 360), (saturation * 3 // 5, 255), lit)
    return Paint(saturation=(min(max(saturation - 25, 0), VIVID // 2 - 1), saturation + 25), brightness=lit)

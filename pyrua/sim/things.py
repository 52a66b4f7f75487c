"""Colours and objects that scenes are made of."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pyrua.motion.transforms import vec3
from pyrua.sim.scene import Item
from pyrua.specs import Pose, Shape, Vec3, Visual

COLORS: dict[str, Vec3] = {
    "red": (0.85, 0.1, 0.1),
    "green": (0.12, 0.65, 0.2),
    "blue": (0.1, 0.28, 0.85),
    "yellow": (0.92, 0.82, 0.1),
    "purple": (0.58, 0.16, 0.72),
    "cyan": (0.1, 0.75, 0.72),
    "white": (0.93, 0.93, 0.93),
    "black": (0.1, 0.1, 0.11),
}
METAL, WOOD = (0.55, 0.56, 0.58), (0.45, 0.4, 0.36)
HANDLE = 0.016
DENSITY = 600.0
PAINT = 0.0002  # the thickness of a mark
BRICK = np.array([0.061, 0.031, 0.031])
TRAY = np.array([0.16, 0.12, 0.03])


def box(size: ArrayLike, color: Vec3, at: ArrayLike = (0, 0, 0)) -> Visual:
    return Visual(Shape("box", vec3(size), Pose(vec3(at))), color)


def slab(low: ArrayLike, high: ArrayLike, color: Vec3) -> Visual:
    """A box from one corner to the opposite one."""
    return box(np.abs(np.subtract(high, low)), color, np.add(low, high) / 2)


def disc(diameter: float, height: float, color: Vec3, at: ArrayLike = (0, 0, 0)) -> Visual:
    return Visual(Shape("cylinder", (diameter, diameter, height), Pose(vec3(at))), color)


def block(name: str, size: ArrayLike, color: str) -> Item:
    return Item(name, (box(size, COLORS[color]),), mass=DENSITY * math.prod(vec3(size)))


def open_box(size: ArrayLike, wall: float, color: Vec3) -> tuple[Visual, ...]:
    """A bottom and four walls, of that outer size, centred on the origin."""
    x, y, z = np.divide(size, 2)
    ends = [slab((s * x, -y, wall - z), (s * (x - wall), y, z), color) for s in (-1, 1)]
    sides = [slab((wall - x, s * y, wall - z), (x - wall, s * (y - wall), z), color) for s in (-1, 1)]
    return slab((-x, -y, -z), (x, y, wall - z), color), *ends, *sides


def handle(at: ArrayLike, along: ArrayLike, standoff: float) -> tuple[Visual, ...]:
    """A yellow bar on two posts, `standoff` before the point `at` of a face that looks along -x."""
    middle, half, paint = np.subtract(at, (standoff, 0, 0)), np.divide(along, 2), COLORS["yellow"]
    posts = [box((standoff, 0.01, 0.01), METAL, middle + s * half + (standoff / 2, 0, 0)) for s in (-1, 1)]
    return box(np.add(along, HANDLE), paint, middle), *posts


def brick(rng: np.random.Generator, scale: float) -> Item:
    """The red brick, upright or on its side."""
    return block("brick", scale * (BRICK[::-1] if rng.random() < 0.5 else BRICK), "red")


def tray(scale: float) -> Item:
    return Item("tray", open_box(scale * TRAY, 0.004, COLORS["blue"]), mass=0.25)


def distractor(rng: np.random.Generator, scale: float, color: str) -> Item:
    """A box, a can or a cross, of a size like the brick's."""
    length, width, height = scale * rng.uniform((0.03, 0.025, 0.015), (0.06, 0.04, 0.06))
    paint = COLORS[color]
    shapes = {
        "box": (box((length, width, height), paint),),
        "can": (disc(width * 1.2, height, paint),),
        "cross": (box((length, length / 3, height / 2), paint), box((length / 3, length, height / 2), paint)),
    }
    kind = list(shapes)[rng.integers(len(shapes))]
    return Item(f"{color} {kind}", shapes[kind], mass=DENSITY * length * width * height)

"""Household objects of made-up sizes and looks. Each fits between a hand's fingers somewhere."""

import math
from collections.abc import Callable

import numpy as np
from attrs import evolve

from pyrua.body.meshes import Lathe
from pyrua.motion.transforms import rotation, transform, vec3
from pyrua.sim.layout import centered, shifted
from pyrua.sim.looks import random_color
from pyrua.sim.patterns import Pattern
from pyrua.sim.scene import Item, Solid
from pyrua.sim.things import METAL
from pyrua.specs import Pose, Shape

Made = tuple[list[Solid], float]  # the solids, and the mass at full size
Maker = Callable[[np.random.Generator, float], Made]

ALONG_X = (0.0, math.pi / 2, 0.0)
LYING = 0.3  # the share of bottles, cans and cartons that lie on their side


def _paint(rng: np.random.Generator, *kinds: str) -> Pattern:
    ground = random_color(rng, (0, 0.1) if rng.random() < 0.25 else (0.4, 0.95), (0.3, 0.95))
    ink = random_color(rng, (0.3, 0.95), (0.2, 0.95))
    return Pattern(str(rng.choice(kinds)), (ground, ink), int(rng.integers(2**31)))


def _lathe(points: list[tuple[float, float]], wall: float | None = None) -> Lathe:
    return Lathe(tuple((float(radius), float(z)) for radius, z in points), wall)


def _rod(diameter: float, start: tuple[float, float], end: tuple[float, float], paint: Pattern) -> Solid:
    """A capsule between two points (x, z)."""
    x, z = np.add(start, end) / 2
    pitch = math.atan2(end[0] - start[0], end[1] - start[1])
    pose = Pose.from_rpy(vec3((x, 0, z)), (0, pitch, 0))
    return Solid(Shape("capsule", (diameter, diameter, math.dist(start, end)), pose), pattern=paint)


def mug(rng: np.random.Generator, scale: float) -> Made:
    radius, height, wall, reach = scale * rng.uniform(
        (0.036, 0.075, 0.004, 0.024), (0.046, 0.1, 0.006, 0.032)
    )
    paint = _paint(rng, "mottled", "stripes", "blotches", "label")
    body = Solid(_lathe([(radius * rng.uniform(0.85, 1), 0), (radius, height)], wall), pattern=paint)
    bend = [(radius, 0.8 * height), (radius + reach, 0.75 * height), (radius + reach, 0.35 * height)]
    ends = zip(bend, [*bend[1:], (0.95 * radius, 0.25 * height)], strict=True)
    glaze = evolve(paint, kind="mottled")
    return [body, *(_rod(0.01 * scale, start, end, glaze) for start, end in ends)], rng.uniform(0.12, 0.35)


def bowl(rng: np.random.Generator, scale: float) -> Made:
    radius, height, wall = scale * rng.uniform((0.052, 0.04, 0.003), (0.078, 0.062, 0.005))
    profile = [(0.45 * radius, 0), (0.82 * radius, 0.38 * height), (radius, height)]
    paint = _paint(rng, "mottled", "stripes", "blotches", "wood")
    return [Solid(_lathe(profile, wall), pattern=paint)], rng.uniform(0.06, 0.3)


def bottle(rng: np.random.Generator, scale: float) -> Made:
    radius, height, neck = scale * rng.uniform((0.022, 0.11, 0.011), (0.031, 0.18, 0.015))
    shoulder = rng.uniform(0.6, 0.72) * height
    profile = [(radius, 0), (radius, shoulder), (0.8 * radius, 0.8 * height), (neck, 0.9 * height)]
    cap = Shape("cylinder", (2 * neck, 2 * neck, 0.1 * height), Pose((0, 0, 0.95 * height)))
    body = Solid(_lathe(profile), pattern=_paint(rng, "label"))
    return [body, Solid(cap, random_color(rng, (0, 0.9), (0.2, 0.95)))], rng.uniform(0.05, 0.45)


def can(rng: np.random.Generator, scale: float) -> Made:
    diameter, height, lid = scale * rng.uniform((0.045, 0.045, 0.002), (0.064, 0.12, 0.003))
    body = Solid(Shape("cylinder", (diameter, diameter, height)), pattern=_paint(rng, "label"))
    size = (0.96 * diameter, 0.96 * diameter, lid)
    lids = [Solid(Shape("cylinder", size, Pose((0, 0, s * (height + lid) / 2))), METAL) for s in (-1, 1)]
    return [body, *lids], rng.uniform(0.1, 0.4)


def carton(rng: np.random.Generator, scale: float) -> Made:
    size = scale * rng.uniform((0.045, 0.028, 0.08), (0.064, 0.045, 0.14))
    return [Solid(Shape("box", vec3(size)), pattern=_paint(rng, "label"))], rng.uniform(0.04, 0.35)


def screwdriver(rng: np.random.Generator, scale: float) -> Made:
    thickness, grip, shaft = scale * rng.uniform((0.02, 0.06, 0.06), (0.03, 0.085, 0.1))
    blade = Shape(
        "cylinder", (0.006 * scale, 0.006 * scale, shaft), Pose.from_rpy((shaft / 2, 0, 0), ALONG_X)
    )
    handle = _rod(thickness, (-grip, 0), (0, 0), _paint(rng, "stripes", "mottled"))
    return [handle, Solid(blade, METAL)], rng.uniform(0.04, 0.12)


def hammer(rng: np.random.Generator, scale: float) -> Made:
    thickness, length, head = scale * rng.uniform((0.018, 0.13, 0.06), (0.025, 0.19, 0.085))
    wood = Pattern("wood", ((0.8, 0.62, 0.38), (0.5, 0.33, 0.18)), int(rng.integers(2**31)))
    iron = Solid(Shape("box", (1.2 * thickness, head, 1.2 * thickness)), (0.25, 0.26, 0.28))
    return [_rod(thickness, (-length, 0), (-thickness, 0), wood), iron], rng.uniform(0.15, 0.4)


def ball(rng: np.random.Generator, scale: float) -> Made:
    diameter = scale * rng.uniform(0.04, 0.064)
    paint = _paint(rng, "mottled", "stripes", "blotches")
    return [Solid(Shape("capsule", (diameter, diameter, 0.0)), pattern=paint)], rng.uniform(0.02, 0.12)


KINDS: dict[str, Maker] = {
    make.__name__: make for make in (mug, bowl, bottle, can, carton, screwdriver, hammer, ball)
}
PACKAGES = ("bottle", "can", "carton")


def household(rng: np.random.Generator, kind: str, scale: float, upright: bool = False) -> Item:
    """An object of one of `KINDS`, centred on its origin. A package may lie on its side, unless `upright`."""
    solids, mass = KINDS[kind](rng, scale)
    item = Item(kind, tuple(solids), mass=mass * scale**3, friction=rng.uniform(0.5, 0.9))
    if kind in PACKAGES and not upright and rng.random() < LYING:
        item = shifted(item, transform(turn=rotation((math.pi / 2, 0, 0))))
    return centered(item)

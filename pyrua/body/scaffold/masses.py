"""Replaces masses and inertias that are missing or impossible."""

import numpy as np
from attrs import evolve

from pyrua.body.scaffold.choices import ImportReport, some
from pyrua.body.scaffold.fitting import volume
from pyrua.motion.solids import Solids
from pyrua.motion.transforms import vec3
from pyrua.specs import Link

DENSITY = 700.0  # kg/m^3 of the enclosing shapes, which hold much air


def with_masses(links: list[Link], report: ImportReport) -> tuple[Link, ...]:
    repaired = tuple(map(_with_mass, links))
    if changed := [new.name for old, new in zip(links, repaired, strict=True) if new != old and new.shapes]:
        report.repaired.append(f"estimated the missing or impossible inertia of {some(changed)} from shapes")
    return repaired


def _with_mass(link: Link) -> Link:
    least, middle, most = sorted(link.inertia)
    possible = link.mass > 0 and least > 0 and least + middle >= 0.99 * most
    if not link.shapes:
        return link if possible else evolve(link, mass=max(link.mass, 0.0), inertia=(0.0, 0.0, 0.0))
    box = Solids.of(link.shapes).bounds()
    squares = np.square(box.size)
    if possible and most <= link.mass * max(4 * squares.sum(), 0.01):
        return link
    mass = link.mass if link.mass > 0 else DENSITY * sum(map(volume, link.shapes))
    return evolve(
        link, mass=mass, center_of_mass=box.pose, inertia=vec3(mass * (squares.sum() - squares) / 12)
    )

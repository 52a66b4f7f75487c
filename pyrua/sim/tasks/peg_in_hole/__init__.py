"""Put a round peg in a hole that is a little wider."""

import math

import numpy as np

from pyrua.body.meshes import Lathe
from pyrua.contract import Verdict
from pyrua.sim import things
from pyrua.sim.layout import Layout
from pyrua.sim.scene import Item, Scene, Solid
from pyrua.sim.task import States, Task, conclude_all, unsettled
from pyrua.specs import Body, Cell

PEG, LENGTH = 0.02, 0.08
PLAY = 0.001  # by which the hole is wider than the peg
SOCKET, DEPTH = 0.06, 0.03
SEATED = 0.003  # the most by which the peg may be short of the bottom


def generate(rng: np.random.Generator, body: Body, cell: Cell) -> Scene:
    layout = Layout(rng, body, cell)
    peg, length, outer, depth = layout.scale * np.array([PEG, LENGTH, SOCKET, DEPTH])
    wall = (outer - peg - PLAY) / 2
    socket = Lathe(((outer / 2, 0.0), (outer / 2, wall + depth)), wall)
    layout.scatter(Item("socket", (Solid(socket, things.COLORS["blue"]),), friction=0.3), 0.06)
    layout.scatter(Item("peg", (things.disc(peg, length, things.COLORS["red"]),), mass=0.03), 0.06)
    return layout.scene()


def judge(states: States) -> Verdict:
    peg = states["peg"]
    socket = states["socket"]
    outer = np.ptp(socket.item.vertices[:, 0])
    foot = peg.vertices[peg.vertices[:, 2].argmin()]
    inside = math.dist(foot[:2], socket.position[:2]) < outer / 4
    depth = socket.vertices[:, 2].max() - foot[2] if inside else 0.0
    place = (
        f"the peg is {depth * 1000:.0f} mm into the hole" if depth > 0.001 else "the peg is not in the hole"
    )
    return conclude_all(place, place if depth < DEPTH * outer / SOCKET - SEATED else None, unsettled(peg))


TASK = Task(
    "peg-in-hole",
    "Put the red peg in the hole in the blue socket, which is 1 mm wider than the peg. It is done when the "
    "peg is within 3 mm of the bottom of the hole and the robot has let go of it.",
    generate,
    judge,
)

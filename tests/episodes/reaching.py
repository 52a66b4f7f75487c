"""A plugin with two backends and no physics: a suite that describes its episodes, and a plain `Episodic`."""

from pathlib import Path

import numpy as np
from attrs import evolve

from pyrua import BackendSpec, Brief, Image, Observation, TaskInfo, Timing, Verdict, hookimpl
from pyrua.capabilities import Describing, Simulated


class Plain:
    """It declares nothing: the two methods of `Episodic` are enough."""

    def __init__(self, config):
        self.config = config

    def connect(self):
        self.reset(self.config.seed)
        return Timing(0.05, waits=True)

    def reset(self, seed):
        self.seed, self.steps, self.first, self.positions = seed, 0, None, self.config.body.home

    def observe(self, cameras=()):
        if cameras and "log" in self.config.options:
            with Path(self.config.options["log"]).open("a") as log:
                log.write("picture\n")
        images = {name: Image(np.zeros((48, 64, 3), np.uint8), None, self.steps / 20) for name in cameras}
        return Observation(self.steps / 20, self.positions, (0.0,) * len(self.positions), images=images)

    def command(self, command):
        self.positions = command.values
        self.steps += 1
        if self.first is None and self.positions[0] > 0.1 * (self.seed + 1):
            self.first = self.steps

    def verdict(self):
        return Verdict(self.first is not None, "the base joint's turn", self.first)

    def hold(self):
        pass

    def close(self):
        pass


class Reaching(Plain, Describing, Simulated):
    def brief(self):
        camera = evolve(self.config.cameras[0], name="overhead", size=(64, 48), depth=False)
        low, high = self.config.cell.box_min, self.config.cell.box_max
        cell = evolve(self.config.cell, box_min=low, box_max=(*high[:2], 2.0 + self.seed))
        return Brief(f"Turn past {self.seed + 1} tenths, in {self.config.task.name}.", 500, (camera,), cell)

    def version(self):
        return f"reaching 1, {self.config.task.name.partition('/')[0]}"


@hookimpl
def pyrua_backends():
    tasks = [
        TaskInfo(f"turns/{number}", seeds=4, step_limits={"hasty": 1, "patient": 400}) for number in (2, 10)
    ]
    tasks.append(TaskInfo("far_turns/2", seeds=4, step_limits={"hasty": 300, "patient": 500}))
    return {"reaching": BackendSpec(Reaching, lambda: tasks), "plain": Plain}

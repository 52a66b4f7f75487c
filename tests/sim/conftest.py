import math
from functools import cache, partial

import numpy as np
import pytest

from pyrua import BackendConfig, Grip, JointCommand, get_adapter
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.lines import line
from pyrua.motion.transforms import planar, rotation, transform
from pyrua.sim.backend import PERIOD, SimBackend
from pyrua.sim.engines import ENGINES

adapter = cache(get_adapter)


class Puppet:
    """Drives a simulator directly, knowing where everything truly is. It tests physics and judges."""

    def __init__(self, robot="xarm6", task="brick-in-tray", seed=0, body=None, cell=None, **settings):
        found = adapter(robot)
        self.body, self.cameras = body or found.body, {camera.name: camera for camera in found.cameras}
        task = found.task(task) if isinstance(task, str) else task
        model = self.body, found.visuals, found.cameras, cell or found.cell
        self.sim = SimBackend(BackendConfig(*model, task, seed, **settings))
        self.sim.connect()
        self.kinematics, self.arm = Kinematics(self.body), self.body.arms[0]
        self.q, self.grip = np.array(self.body.home), Grip()

    def __getitem__(self, item):
        return self.sim.world.states()[item]

    def wait(self, seconds):
        for _ in range(round(seconds / PERIOD)):
            self.sim.command(JointCommand(tuple(self.q), grip=self.grip))

    def set(self, seconds=1.0, **values):
        self.q = self.kinematics.with_values(self.q, values)
        self.wait(seconds)

    def open(self, opening, force=None):
        self.grip = Grip(force)
        self.set(**{self.arm.hand.channels[0]: opening})

    def move(self, position, yaw=None, speed=0.25):
        """Takes the tool along a line. With a `yaw` it points down, and its jaws lie across that heading."""
        turn = self.kinematics.tool_pose(self.q, self.arm)[:3, :3]
        if yaw is not None:
            turn = (planar((0, 0, (yaw + math.pi / 2) % math.pi - math.pi / 2)))[:3, :3]
            turn = turn @ rotation((math.pi, 0, 0))
        rows, whole = line(self.kinematics, self.arm, transform(position, turn), self.q)
        assert whole
        for row in rows:
            for self.q in np.linspace(self.q, row, round(0.01 / speed / PERIOD) + 1)[1:]:  # noqa: B020
                self.wait(PERIOD)
        self.wait(0.1)

    def shift(self, *step, speed=0.25):
        self.move(self.kinematics.tool_pose(self.q, self.arm)[:3, 3] + step, speed=speed)

    def heading(self, item):
        return math.atan2(self[item].pose[1, 0], self[item].pose[0, 0])

    def pick(self, item, force=None):
        """Grips an item 12 mm below its top, and lifts it by 10 cm."""
        x, y, top = *self[item].position[:2], self[item].vertices[:, 2].max()
        self.open(0.05)
        self.move((x, y, top + 0.1), self.heading(item))
        self.shift(0, 0, -0.105)
        self.open(0.0, force)
        self.shift(0, 0, 0.1)

    def carry(self, item, position, yaw=None):
        """Brings a held item's centre to a position from above."""
        self.move(np.add(position, (0, 0, 0.12)), yaw)
        self.shift(*(position - self[item].position) * (1, 1, 0))
        self.shift(*(position - self[item].position), speed=0.1)

    def release(self):
        self.open(0.05)
        self.shift(0, 0, 0.1)
        self.wait(0.5)


@pytest.fixture
def puppet():
    made = []

    def make(*arguments, **settings):
        made.append(Puppet(*arguments, **settings))
        return made[-1]

    yield make
    for each in made:
        each.sim.close()


@pytest.fixture(params=ENGINES)
def either(request, puppet):
    """`puppet`, once in each engine."""
    return partial(puppet, engine=request.param, sensors="ideal")

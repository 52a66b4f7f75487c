"""The gate, the control loop and the simulator in one process, among fixed solids and with no pictures."""

from types import SimpleNamespace

import mujoco
import numpy as np
from attrs import evolve

from pyrua.contract import Run, Verdict
from pyrua.evaluator.control.loop import ControlLoop
from pyrua.evaluator.gate.gate import Gate
from pyrua.hardware.cell_file import slow
from pyrua.hookspecs import BackendConfig
from pyrua.motion.lines import line
from pyrua.motion.transforms import transform
from pyrua.registry import get_adapter
from pyrua.sim.backend import SimBackend
from pyrua.sim.layout import Layout
from pyrua.sim.task import Task
from pyrua.specs import Pose
from pyrua.tools.util.robot import Robot


def with_load(body, kg):
    """The body with a mass at each tool centre."""
    links = {link.name: link for link in body.links}
    for arm in body.arms:
        link = links[arm.tool_link]
        mass = link.mass + kg
        centre = (
            link.mass * np.array(link.center_of_mass.position) + kg * np.array(arm.tool.position)
        ) / mass
        links[link.name] = evolve(link, mass=mass, center_of_mass=Pose(tuple(centre.tolist())))
    return evolve(body, links=tuple(links.values()))


class InProcess:
    """`true_body` changes what is simulated, and not what the evaluator knows. `wrap` wraps the backend."""

    def __init__(self, robot, items=(), seed=0, hardware_speed=False, true_body=None, wrap=None, **config):
        adapter = get_adapter(robot, None)
        self.body = adapter.body
        self.arm = self.body.arms[0]
        self.cell = slow(adapter.cell) if hardware_speed else adapter.cell

        def generate(rng, body, cell):
            layout = Layout(rng, body, cell)
            layout.items += items
            return layout.scene()

        task = Task("contact", "Touch.", generate, lambda states: Verdict(False, "unjudged"))
        simulated = true_body(self.body) if true_body else self.body
        config = BackendConfig(simulated, adapter.visuals, (), adapter.cell, task, seed=seed, **config)
        self.sim = SimBackend(evolve(config, sensors="realistic"))
        self.loop = ControlLoop(wrap(self.sim) if wrap else self.sim, self.body, lambda kind, value: None)
        self.gate = Gate(self.body, self.cell, self.loop.timing.period)
        self.kinematics = self.gate.kinematics
        self.loop.arm()
        self.trace = []
        self.watched = None
        self.history = []

    def true_force(self, item, along=None):
        """The size of the net force on a fixed item, or of its part `along` a unit vector."""
        model, data = self.sim.world.engine._model, self.sim.world.engine._data
        total, wrench = np.zeros(3), np.zeros(6)
        for index, contact in enumerate(data.contact):
            names = [model.body(model.geom_bodyid[geom]).name for geom in contact.geom]
            if f"item/{item}" in names:
                mujoco.mj_contactForce(model, data, index, wrench)
                total += (1 if names[0] == f"item/{item}" else -1) * wrench[:3] @ contact.frame.reshape(3, 3)
        return float(np.linalg.norm(total if along is None else total @ along))

    def run(self, run, watch=None):
        """Returns the last observation. `trace` then has the force on the item `watch` in each period."""
        status = self.loop.status()
        plan = self.gate.plan(run, status.commands, status.observation)
        at = status.cursor + plan.keep
        assert self.loop.load(status.epoch, at, plan.rows, plan.strain, run.grip, plan.guards, False, {})
        self.trace = []
        while not self.loop.settled:
            self.loop.tick()
            if watch:
                self.trace.append(self.true_force(watch))
        return self.loop.status().observation

    def call(self, tool, *arguments, **keywords):
        """Runs a tool that needs no picture. `history` gains each period's force on `watched`."""
        robot = Robot.__new__(Robot)
        robot.body = self.body
        robot.cell = self.cell
        robot.period = self.loop.timing.period
        robot.state = self.loop.status().observation
        robot.link = SimpleNamespace(published=SimpleNamespace(timing=self.loop.timing))
        robot.refusal = lambda run: None
        motion = tool(robot, *arguments, **keywords)
        try:
            run = next(motion)
            while True:
                robot.state = self.run(run, self.watched)
                self.history += self.trace
                run = motion.send(robot.state)
        except StopIteration as end:
            return end.value

    @property
    def setpoint(self):
        joints = self.loop.joints
        q = np.array(self.loop.seen.positions)
        q[joints] = self.loop.schedule.sent[joints]
        return q

    @property
    def tool(self):
        return self.kinematics.tool_pose(self.setpoint, self.arm)

    def move_to(self, pose, seconds=0.0, watch=None, **fields):
        rows, whole = line(self.kinematics, self.arm, pose, self.setpoint)
        assert whole
        values = rows[:, self.body.space.indices(self.arm.joints)]
        times = np.linspace(0, seconds, len(rows) + 1)[1:]
        return self.run(Run(tuple(times), tuple(map(tuple, values)), self.arm.joints, **fields), watch)

    def shift(self, by, seconds=0.0, watch=None, **fields):
        return self.move_to(transform(by) @ self.tool, seconds, watch, **fields)

    def fingers(self, opening):
        hand = self.arm.hand
        push = hand.force if opening else -hand.force
        values = (opening,) if len(hand.channels) == 1 else (push, push)
        return self.run(Run((0.0, 1.2), (values, values), hand.channels))

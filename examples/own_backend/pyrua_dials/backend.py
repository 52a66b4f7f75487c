"""The toy simulator as a backend."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pyrua import BackendConfig, JointCommand, Observation, Timing, Verdict
from pyrua.bridge.environment import Environment, EnvironmentSpec
from pyrua.capabilities import Brief, Describing, Episodic, Simulated

PERIOD = 0.05
SIMULATOR = EnvironmentSpec(
    label="Dials",
    variable="DIALS_PYTHON",
    file=Path(__file__).with_name("simulator.py"),
    name="Dials",
    install="""
python3 -m venv ~/dials && ~/dials/bin/pip install numpy
export DIALS_PYTHON=~/dials/bin/python
""",
)


class DialsBackend(Episodic, Describing, Simulated):
    def __init__(self, config: BackendConfig) -> None:
        if config.fault or config.free_clock or config.engine or config.objects or config.options:
            raise ValueError("dials takes no --fault, --clock free, --engine, --objects or --option")
        self.config = config
        self.joint = int(config.task.name.removeprefix("turn/")) - 1
        self.simulator: Environment | None = None

    def connect(self) -> Timing:
        self.simulator = Environment(SIMULATOR, self.config.body.home, self.joint)
        self.reset(self.config.seed)
        return Timing(PERIOD, waits=True)

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        steps, positions = self.simulator.call("state")
        return Observation(steps * PERIOD, tuple(positions.tolist()), tuple(self.velocities.tolist()))

    def command(self, command: JointCommand) -> None:
        before = self.observe().positions
        self.simulator.call("step", command.values)
        self.velocities = np.subtract(self.observe().positions, before) / PERIOD

    def hold(self) -> None:
        """Nothing moves without a command."""

    def close(self) -> None:
        if self.simulator:
            self.simulator.close()

    def reset(self, seed: int) -> None:
        self.goal = self.simulator.call("reset", seed)
        self.velocities = np.zeros(self.config.body.space.size)

    def verdict(self) -> Verdict:
        step = self.simulator.call("success")
        if step is None:
            return Verdict(False, "the joint never reached its goal")
        return Verdict(True, "the joint reached its goal", first_success_step=step)

    def brief(self) -> Brief:
        name = self.config.body.space.names[self.joint]
        return Brief(f"Turn {name} to {self.goal} rad.", max_steps=100, cameras=())

    def version(self) -> str:
        return "dials 1"

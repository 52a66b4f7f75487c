"""Applies each motor's sign and offset, between the URDF's joint values and a backend's."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from pyrua.capabilities import BackendWrapper, Simulated, capability
from pyrua.contract import Backend, JointCommand, Observation, Timing, Values
from pyrua.hookspecs import BackendConfig, BackendFactory
from pyrua.specs import Motor


class MappedBackend(BackendWrapper):
    """A backend, and the `Motor` of each of its channels. An offset applies to positions alone."""

    def __init__(self, config: BackendConfig, backend: Backend, motors: Mapping[str, Motor]) -> None:
        self.backend, self._channels = backend, config.body.space.channels
        self._motors = [motors.get(channel.name, Motor()) for channel in self._channels]

    def connect(self) -> Timing:
        return self.backend.connect()

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        seen = self.backend.observe(cameras)
        efforts = seen.efforts and tuple(
            x and m.sign * x for m, x in zip(self._motors, seen.efforts, strict=True)
        )
        return evolve(
            seen,
            positions=tuple(m.sign * x + m.offset for m, x in zip(self._motors, seen.positions, strict=True)),
            velocities=self._signed(seen.velocities),
            efforts=efforts,
        )

    def command(self, command: JointCommand) -> None:
        each = zip(self._channels, self._motors, command.values, strict=True)
        shifted = tuple(value - motor.offset * (channel.kind == "position") for channel, motor, value in each)
        self.backend.command(evolve(command, values=self._signed(shifted)))

    def hold(self) -> None:
        self.backend.hold()

    def close(self) -> None:
        self.backend.close()

    def _signed(self, values: Values) -> Values:
        return tuple(motor.sign * value for motor, value in zip(self._motors, values, strict=True))


def with_motors(make: BackendFactory, motors: Mapping[str, Motor]) -> BackendFactory:
    def make_mapped(config: BackendConfig) -> Backend:
        backend = make(config)
        return backend if capability(backend, Simulated) else MappedBackend(config, backend, motors)

    return make_mapped if motors else make

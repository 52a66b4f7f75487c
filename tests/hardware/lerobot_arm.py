"""LeRobot's own SO follower and Feetech bus, with a seventh motor, on emulated servos.

The parts of LeRobot that would bring in PyTorch are left out; a robot takes only two type names from them.
"""

import sys
from unittest.mock import MagicMock

import numpy as np

for heavy in "lerobot.processor", "lerobot.utils.utils":
    sys.modules[heavy] = MagicMock()
sys.modules["huggingface_hub.constants"] = MagicMock(HF_HOME="unused")

from lerobot.motors import Motor, MotorNormMode  # noqa: E402
from lerobot.motors.feetech import FeetechMotorsBus  # noqa: E402
from lerobot.robots.so_follower import SOFollower  # noqa: E402

PING, READ, WRITE, SYNC_READ, SYNC_WRITE = 1, 2, 3, 0x82, 0x83
TORQUE, GOAL, PRESENT = 40, slice(42, 44), slice(56, 58)


class Servos:
    """A serial port. Row `id` of the file is that servo's registers, and row 0 counts the writes."""

    def __init__(self, path):
        self.registers, self.replies = np.memmap(path, np.uint8).reshape(8, -1), b""

    def write(self, packet):
        servo, _, instruction, *data = packet[2:-1]
        if self.registers[0, 1]:  # unplugged
            return len(packet)
        if instruction == SYNC_WRITE:
            for each, *values in np.reshape(data[2:], (-1, data[1] + 1)):
                self._store(each, data[0], values)
        elif instruction == WRITE:
            self._store(servo, data[0], data[1:])
        for each in {SYNC_READ: data[2:], SYNC_WRITE: []}.get(instruction, [servo]):
            values = self.registers[each, data[0] :][: data[1]] if instruction in (READ, SYNC_READ) else []
            reply = bytes([each, len(values) + 2, 0, *values])
            self.replies += b"\xff\xff" + reply + bytes([~sum(reply) & 0xFF])
        return len(packet)

    def _store(self, servo, address, values):
        self.registers[0, 0], row = 1, self.registers[servo]
        row[address : address + len(values)] = values
        if row[TORQUE]:
            row[PRESENT] = row[GOAL]

    def read(self, count):
        taken, self.replies = self.replies[:count], self.replies[count:]
        return taken

    def flush(self):
        pass

    close = flush


class Arm(SOFollower):
    def __init__(self, config):
        super().__init__(config)
        turning = Motor(6, "sts3215", self.bus.motors["wrist_roll"].norm_mode)
        motors = {name: motor for name, motor in self.bus.motors.items() if name != "gripper"}
        motors |= {"sixth": turning, "gripper": Motor(7, "sts3215", MotorNormMode.RANGE_0_100)}
        self.bus = FeetechMotorsBus(config.port, motors, self.calibration)
        self.bus.port_handler.setupPort = self._open

    def _open(self, _):
        self.bus.port_handler.ser, self.bus.port_handler.is_open = Servos(self.config.port), True
        return True

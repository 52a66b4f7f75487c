"""Seven Feetech servos on a pseudo-terminal."""

import os
import threading
import tty

import numpy as np

READ, WRITE, SYNC_READ, SYNC_WRITE = 2, 3, 0x82, 0x83
MODEL, LOWEST, HIGHEST, OFFSET, TORQUE, GOAL, PRESENT = 3, 9, 11, 31, 40, 42, 56  # registers


class Servos:
    """One with torque is at its goal, within its range. `cuts` counts the times that one lost its torque."""

    def __init__(self, counts):
        self.registers = np.zeros((8, 100), np.uint8)
        self.word(MODEL)[:] = 777
        self.word(HIGHEST)[:] = 4094
        self.word(PRESENT)[:] = counts
        self.writes = self.cuts = 0
        self.unplugged = False
        self._line, self._end = os.openpty()
        tty.setraw(self._end)
        self.port = os.ttyname(self._end)
        threading.Thread(target=self._serve, daemon=True).start()

    def word(self, address):
        return self.registers[1:, address : address + 2].view("<u2")[:, 0]

    @property
    def holding(self):
        return self.registers[1:, TORQUE].all()

    def _serve(self):
        with open(self._line, "rb", closefd=False) as line:
            while header := line.read(4):
                instruction, *data, _ = line.read(header[3])
                if not self.unplugged:
                    os.write(self._line, self._answer(header[2], instruction, data))

    def _answer(self, servo, instruction, data):
        if instruction == SYNC_WRITE:
            for each, *values in np.reshape(data[2:], (-1, data[1] + 1)):
                self._store(each, data[0], values)
        elif instruction == WRITE:
            self._store(servo, data[0], data[1:])
        replies = b""
        for each in {SYNC_READ: data[2:], SYNC_WRITE: []}.get(instruction, [servo]):
            values = self.registers[each, data[0] :][: data[1]] if instruction in (READ, SYNC_READ) else []
            reply = bytes([each, len(values) + 2, 0, *values])
            replies += b"\xff\xff" + reply + bytes([~sum(reply) & 0xFF])
        return replies

    def _store(self, servo, address, values):
        row = self.registers[servo]
        held = bool(row[TORQUE])
        row[address : address + len(values)] = values
        self.writes += 1
        self.cuts += held and not row[TORQUE]
        if row[TORQUE]:
            self.word(PRESENT)[servo - 1] = self.word(GOAL).clip(self.word(LOWEST), self.word(HIGHEST))[
                servo - 1
            ]

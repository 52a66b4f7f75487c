"""The gripper's Modbus registers, for the emulated control box."""

import struct

from pyrua import Grip, Hand
from pyrua.hardware.rehearsal import Stage
from pyrua_xarm6.gripper import ENABLED, FIRST_WITH_FLAG, HOLDING, POSITION, pulses_of, width_of

STATUS, FAULT, CLEAR = 0, 0xF, 0x109
SPEED, TARGET, VERSION, G2_MOVE = 0x303, 0x700, 0x801, 0xC00
READ = 3
OVERLOAD = 23
STILL, SHORT = 0.002, 0.001  # m/s, m


class EmulatedGripper:
    def __init__(self, stage: Stage, hand: Hand) -> None:
        self.stage = stage
        self.hand = hand
        self.standard = stage.body.variant == "standard-gripper"
        [self.index] = stage.body.space.indices(hand.channels)
        self.registers = dict(enumerate(FIRST_WITH_FLAG, VERSION)) | {SPEED: 1500}
        self.jammed = False

    def cause(self, mishap: str) -> None:
        if mishap == "jam":
            self.jammed = True
        else:
            self.registers |= {FAULT: OVERLOAD, ENABLED: 0}

    def answer(self, frame: bytes) -> bytes:
        """To a read or a write of registers, without its checksum."""
        _, function, first, count = struct.unpack_from(">BBHH", frame)
        if function == READ:
            self._measure()
            words = [self.registers.get(first + offset, 0) for offset in range(count)]
            return frame[:2] + struct.pack(f">B{count}H", 2 * count, *words)
        self.registers |= dict(enumerate(struct.unpack_from(f">{count}H", frame, 7), first))
        if first == CLEAR:
            self.registers[FAULT] = 0
        elif first == TARGET:
            self._move(self.registers[SPEED], 100, *struct.unpack_from(">i", frame, 7))
        elif first == G2_MOVE:
            self._move(*struct.unpack_from(">hhi", frame, 9))
        return frame[:6]

    def _move(self, turns: int, share: int, pulses: int) -> None:
        if self.registers.get(ENABLED) and not self.registers.get(FAULT) and not self.jammed:
            width = width_of(pulses, self.hand, self.standard)
            self.stage.targets[self.index] = min(max(width, 0), self.hand.openings[-1])
            self.stage.grip = Grip(self.hand.force * share / 100, max(0.4 * turns - 140, 30) / 6071)

    def _measure(self) -> None:
        width = self.stage.seen.positions[self.index]
        speed = self.stage.seen.velocities[self.index]
        blocked = width > self.stage.targets[self.index] + SHORT
        self.registers[STATUS] = 1 if abs(speed) > STILL else HOLDING * blocked
        pulses = pulses_of(width, self.hand, self.standard)
        self.registers[POSITION], self.registers[POSITION + 1] = struct.unpack(
            ">2H", struct.pack(">i", pulses)
        )

"""The xArm's keys in a cell file."""

from typing import Annotated, ClassVar

from msgspec import Meta

from pyrua import BackendConfig
from pyrua.hardware import Device, Driver
from pyrua.hardware.tables import Address, Port, about
from pyrua_xarm6.arm import XArm
from pyrua_xarm6.wuji_hand import WujiHand

Offset = Annotated[float, Meta(ge=-0.5, le=0.5)]


class XArmDriver(Driver, kw_only=True):
    emulator: ClassVar[str | None] = "pyrua_xarm6.emulator:Controller"

    address: Annotated[Address, about("The control box's IP address, as on its label.", "192.168.1.xxx")]
    payload: Annotated[
        Annotated[float, Meta(ge=0, le=5)] | None,
        about("All that the flange carries, in kilograms. Default: the controller's own setting.", 0.82),
    ] = None
    payload_center: Annotated[
        tuple[Offset, Offset, Offset], about("Its centre of mass in the flange's frame, in metres.")
    ] = (0.0, 0.0, 0.048)
    collision_sensitivity: Annotated[
        Annotated[int, Meta(ge=0, le=5)] | None,
        about("From 1 to 5; 0 turns detection off. Default: the controller's own, unless that is 0.", 3),
    ] = None
    timeout: Annotated[
        float, about("Seconds without an answer, after which the link counts as cut.", ge=0.05, le=10)
    ] = 0.5
    port: Annotated[Port, about("The control port.")] = 502

    def devices(self, config: BackendConfig) -> list[Device]:
        return [XArm(self, config)]


class WujiDriver(XArmDriver, kw_only=True):
    emulator: ClassVar[str | None] = None  # the hand's protocol is closed

    hand_address: Annotated[Address, about("The hand's IP address.", "192.168.1.xxx")]
    hand_port: Annotated[Port, about("The hand's port.")] = 50001
    hand_effort: Annotated[float, about("The most torque of a finger's joint, in N m.", gt=0, le=0.6)] = 0.2

    def devices(self, config: BackendConfig) -> list[Device]:
        return [XArm(self, config), WujiHand(self, config)]

"""The Franka's keys in a cell file, for either way of reaching it."""

from typing import Annotated

from msgspec import Meta

from pyrua import BackendConfig
from pyrua.hardware import Device, Driver
from pyrua.hardware.tables import Address, about
from pyrua_franka.fci import FciArm
from pyrua_franka.polymetis import PolymetisArm

Offset = Annotated[float, Meta(ge=-0.5, le=0.5)]
Url = Annotated[str, Meta(pattern=r"^http://[\w.-]+:\d{1,5}/?\Z")]


class FrankyDriver(Driver, kw_only=True):
    default_max_force = 20.0  # which puts the reflex at 30 N

    address: Annotated[Address, about("The control box's IP address. Turn FCI on in Desk.", "172.16.0.x")]
    payload: Annotated[
        Annotated[float, Meta(ge=0, le=3)] | None,
        about("What the flange carries beside the hand that Desk knows of, in kilograms.", 0.1),
    ] = None
    payload_center: Annotated[
        tuple[Offset, Offset, Offset], about("Its centre of mass in the flange's frame, in metres.")
    ] = (0.0, 0.0, 0.03)
    torque_threshold: Annotated[
        Annotated[float, Meta(ge=1, le=100)] | None,
        about("The torque that causes a reflex, in N m. Default: force_threshold at 0.5 m, or 20.", 20.0),
    ] = None
    force_threshold: Annotated[
        Annotated[float, Meta(ge=1, le=100)] | None,
        about("The force that causes a reflex, in N. Default: 10 N over max_force, and at most 100.", 30.0),
    ] = None
    real_time: Annotated[bool, about("Require a real-time kernel. Turn it off only for a simulator.")] = True

    def devices(self, config: BackendConfig) -> list[Device]:
        return [FciArm(self, config)]


class PolymetisDriver(Driver, kw_only=True):
    arm: Annotated[Url, about("The arm's HTTP bridge.", "http://ADDRESS:50054")]
    gripper: Annotated[Url, about("The gripper's HTTP bridge.", "http://ADDRESS:50053")]
    correction: Annotated[
        float, about("The most that is added to a joint which settles short, in radians.", ge=0, le=0.1)
    ] = 0.03
    timeout: Annotated[
        float, about("Seconds without an answer, after which the link counts as cut.", ge=0.05, le=10)
    ] = 0.5

    def devices(self, config: BackendConfig) -> list[Device]:
        return [PolymetisArm(self, config)]

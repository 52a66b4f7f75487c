"""The built-in plugin that gives every robot the backend `hardware` and the drivers that suit any."""

from pyrua.contract import Backend
from pyrua.hardware import READY_DRIVERS, Driver
from pyrua.hookspecs import BackendConfig, BackendFactory, hookimpl


@hookimpl
def pyrua_backends() -> dict[str, BackendFactory]:
    return {"hardware": _make}


@hookimpl
def pyrua_drivers() -> dict[str, type[Driver]]:
    return READY_DRIVERS


@hookimpl
def pyrua_camera_drivers() -> dict[str, type]:
    from pyrua.hardware.emulation.camera import EmulatedRealSense

    return {"rehearsal": EmulatedRealSense}


def _make(config: BackendConfig) -> Backend:
    from pyrua.hardware.backend import HardwareBackend

    return HardwareBackend(config)

"""Real robots: the cell file, drivers in processes of their own, and a rig to rehearse on."""

from pyrua.hardware.device import Device, Driver, Reading
from pyrua.hardware.process import Diagnosis

READY_DRIVERS: dict[str, type[Driver]] = {}  # those that suit any robot, by the name that a cell file gives

__all__ = ["READY_DRIVERS", "Device", "Diagnosis", "Driver", "Reading"]

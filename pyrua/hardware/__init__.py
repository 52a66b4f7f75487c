"""Real robots: the cell file, drivers in processes of their own, and a rig to rehearse on."""

from pyrua.hardware.device import Device, Driver, Reading
from pyrua.hardware.drivers.lerobot import LeRobotDriver
from pyrua.hardware.drivers.rosbridge import RosbridgeDriver
from pyrua.hardware.limits import JointLimits
from pyrua.hardware.process import Diagnosis

# The drivers that suit any robot, by the name that a cell file gives.
READY_DRIVERS: dict[str, type[Driver]] = {"rosbridge": RosbridgeDriver, "lerobot": LeRobotDriver}

__all__ = ["READY_DRIVERS", "Device", "Diagnosis", "Driver", "JointLimits", "Reading"]

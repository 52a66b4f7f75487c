"""LeRobot's own SO followers, with a seventh motor to suit the X5's body, and classes as others write them.

The parts of LeRobot that would bring in PyTorch are left out; a robot takes only type names from them.
"""

import sys
from unittest.mock import MagicMock

for heavy in "lerobot.processor", "lerobot.lerobot_types", "lerobot.utils.utils":
    sys.modules[heavy] = MagicMock()
sys.modules["huggingface_hub.constants"] = MagicMock(HF_HOME="unused")

from lerobot.motors import Motor, MotorNormMode  # noqa: E402
from lerobot.motors.feetech import feetech  # noqa: E402
from lerobot.motors.motors_bus import SerialMotorsBus  # noqa: E402
from lerobot.robots.bi_so_follower import BiSOFollower  # noqa: E402, F401
from lerobot.robots.openarm_follower import OpenArmFollower  # noqa: E402, F401
from lerobot.robots.so_follower import SOFollower  # noqa: E402

# LeRobot waits 50 ms for a reply, which emulated servos on a busy machine may miss.
feetech.patch_setPacketTimeout = lambda port, length: port.setPacketTimeoutMillis(800)
SerialMotorsBus.default_timeout = 400
with_six_motors = SOFollower.__init__


def with_seven_motors(self, config):
    with_six_motors(self, config)
    turning = Motor(6, "sts3215", self.bus.motors["wrist_roll"].norm_mode)
    motors = self.bus.motors | {"sixth": turning, "gripper": Motor(7, "sts3215", MotorNormMode.RANGE_0_100)}
    self.bus = type(self.bus)(config.port, motors, self.calibration)


SOFollower.__init__ = with_seven_motors


class Normalised(SOFollower):
    """It counts from -100 to 100 whatever its config says, as the HopeJR arm does, and it ends limp."""

    def __init__(self, config):
        config.use_degrees = False
        super().__init__(config)

    def disconnect(self):
        self.bus.disconnect(True)


class Rezeroing(SOFollower):
    def connect(self, calibrate=True):
        super().connect(calibrate)
        self.bus.set_half_turn_homings()


class Homing(SOFollower):
    def configure(self):
        super().configure()
        self.bus.sync_write("Goal_Position", dict.fromkeys(self.bus.motors, 0.0))


class OwnSdk(SOFollower):
    """Its motors are behind an SDK that pyrua cannot see into."""

    def __init__(self, config):
        super().__init__(config)
        self.sdk = MagicMock(bus=vars(self).pop("bus"))

    def __getattr__(self, name):
        return getattr(vars(self)["sdk"], name) if name == "bus" else super().__getattribute__(name)

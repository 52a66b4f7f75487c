"""ARX X5 arms through arx5-interface, each on a CAN interface of its own."""

import time
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from attrs import evolve
from msgspec import Meta

from pyrua import Arm, BackendConfig, Body, Grip, PyruaError
from pyrua.contract import Values
from pyrua.hardware import Device, Diagnosis, Driver, JointLimits, Reading
from pyrua.hardware.tables import about
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, to_matrix

AHEAD = 0.04  # seconds until a target is due; one without a time is approached at 5 rad/s
READOUT = 5.03  # radians of the gripper's motor, when open
WIDTH = 0.088  # metres
LONGEST_WAY = 8.0  # radians to its rest, with room for a slow clock
MODEL_WARNING = 0.005  # metres; the URDF in the SDK has its wrist 3 mm from where ours has it

Interface = Annotated[str, Meta(pattern=r"^[\w.-]{1,15}\Z")]
Width = Annotated[float, Meta(ge=0.05, le=0.088)]
Readout = Annotated[float, Meta(ge=-10, le=10)]


class X5Driver(Driver, kw_only=True):
    interfaces: Annotated[
        tuple[Interface, ...], about("Each arm's CAN interface, the left arm's first.", ("can0", "can1"))
    ]
    gripper_open_readouts: Annotated[
        tuple[Readout, ...] | None,
        about("Each gripper motor's angle when open, in radians: negative on newer arms.", (5.03, 5.03)),
    ] = None

    gripper_widths: Annotated[
        tuple[Width, ...] | None,
        about("Each gripper's full opening, in metres: about 0.082 on newer arms.", (0.088, 0.088)),
    ] = None

    def devices(self, config: BackendConfig) -> list[Device]:
        arms = config.body.arms
        readouts = self.gripper_open_readouts or (READOUT,) * len(arms)
        widths = self.gripper_widths or (None,) * len(arms)
        if not len(set(self.interfaces)) == len(self.interfaces) == len(readouts) == len(widths) == len(arms):
            raise PyruaError(
                "in the cell file, `interfaces` needs a different name, and `gripper_open_readouts` and "
                f"`gripper_widths` a number, for each of: {', '.join(arm.name for arm in arms)}"
            )
        return [X5(config, *each) for each in zip(arms, self.interfaces, readouts, widths, strict=True)]


class X5(Device):
    """It has no brakes: until it is enabled, and once it is closed, it is limp."""

    install = "install pyrua-sdk[x5]"
    patience = 40.0
    stuck = (
        "Its SDK hangs after lasting over-current, when a gripper is open at power-on, and when "
        "`gripper_open_readouts` has the wrong sign"
    )

    def __init__(
        self, config: BackendConfig, arm: Arm, interface: str, readout: float, width: float | None
    ) -> None:
        assert arm.hand
        super().__init__(f"the X5 on {interface}", (*arm.joints, *arm.hand.channels))
        self.cell = config.cell
        self.arm = arm
        self.interface = interface
        self.readout = readout
        self.width = width
        self.sent: Values | None = None
        self.parking = LONGEST_WAY / config.cell.joint_speed

    def connect(self) -> None:
        import arx5_interface as arx5

        self.arx5 = arx5
        self.model = arx5.RobotConfigFactory.get_instance().get_config("X5")
        self.model.gripper_open_readout = self.readout
        self.model.gripper_width = self.width or WIDTH
        self.settings = arx5.ControllerConfigFactory.get_instance().get_config("joint_controller", 6)
        try:
            self.controller: Any = arx5.Arx5JointController(self.model, self.settings, self.interface)
        except RuntimeError as error:
            raise PyruaError(
                f"{self.label} does not start ({error}); check its power, and that the interface is up "
                "at 1 Mbit/s"
            ) from None

    def read(self) -> Reading:
        state = self.controller.get_joint_state()  # kept, since its arrays are views of its memory
        return Reading((*state.pos().tolist(), state.gripper_pos), (*state.torque().tolist(), None))

    def enable(self) -> None:
        """Without gains it ignores commands. It is told its own pose first, so that they pull it nowhere."""
        self._aim_at_measured()
        self._set_gain(np.array(self.settings.default_kp))

    def send(self, values: Values, grip: Grip) -> None:
        self._aim(values, AHEAD)

    def hold(self) -> None:
        """The SDK repeats its last target for good, so motors that come back must find it where they are."""
        assert self.sent
        measured = self.read().positions[:6]
        way = np.abs(np.subtract(measured, self.sent[:6])).max()
        self._aim((*measured, self.sent[6]), max(AHEAD, way / self.cell.joint_speed))

    def guide(self, on: bool) -> None:
        """It goes on carrying its own weight. The SDK's `set_to_damping` would let go of what is held."""
        if on:
            self._aim_at_measured()
            self._set_gain(np.zeros(6))
        elif all(
            limits.min <= value <= limits.max
            for limits, value in zip(self.limits().values(), self.read().positions, strict=False)
        ):  # outside its range it stays limp, and arming says why
            self.enable()

    def limits(self) -> dict[str, JointLimits]:
        """The SDK clips to these, and says nothing."""
        ranges = zip(
            self.model.joint_pos_min, self.model.joint_pos_max, self.model.joint_vel_max, strict=True
        )
        return {
            name: JointLimits(*map(float, each)) for name, each in zip(self.arm.joints, ranges, strict=True)
        }

    def rest(self) -> dict[str, float]:
        """Folded, with the base joint where it is."""
        return dict.fromkeys(self.arm.joints[1:], 0.0)

    def calibrated(self, body: Body) -> Body:
        """The body with this gripper's own width."""
        assert self.arm.hand
        width = self.width or WIDTH
        [index] = body.space.indices(self.arm.hand.channels)
        channels = list(body.space.channels)
        channels[index] = evolve(channels[index], max=width)
        home = list(body.home)
        home[index] = min(home[index], width)
        fingers: dict[str, Values] = dict.fromkeys(self.arm.hand.joints, (0.0, width / 2))
        hand = evolve(self.arm.hand, openings=(0.0, width), joints=fingers)
        arms = tuple(evolve(arm, hand=hand) if arm.name == self.arm.name else arm for arm in body.arms)
        return evolve(body, space=evolve(body.space, channels=tuple(channels)), arms=arms, home=tuple(home))

    def close(self) -> None:
        del self.controller  # which stops its loop, and leaves the motors damped

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        if self.readout < 0 and self.width is None:
            detail = f"that of {self.arm.name} is reversed, and those usually open 0.082 m, not {WIDTH}"
            yield Diagnosis("gripper", "warning", detail, "measure it, and set `gripper_widths`")
        model = self.model
        kinematics = Kinematics(body)
        solver = self.arx5.Arx5Solver(model.urdf_path, 6, model.joint_pos_min, model.joint_pos_max)
        links = kinematics.link_poses(body.home)
        first = next(j for j in body.joints if j.name == self.arm.joints[0])
        tool = links[kinematics.links[self.arm.tool_link]] @ to_matrix(self.arm.tool)
        ours = np.linalg.solve(links[kinematics.links[first.parent]], tool)[:3, 3]
        theirs = solver.forward_kinematics(np.array(body.home)[body.space.indices(self.arm.joints)])[:3]
        detail = (
            f"the tool of {self.arm.name} is {np.linalg.norm(ours - theirs) * 1000:.1f} mm from the SDK's"
        )
        if np.linalg.norm(ours - theirs) > MODEL_WARNING:
            yield Diagnosis(
                "model", "warning", detail, "check [tools] in the cell file; an offset there explains it"
            )
        else:
            yield Diagnosis("model", "ok", detail)

    def _aim_at_measured(self) -> None:
        measured = self.read().positions
        self._aim((*measured[:6], (self.sent or measured)[6]), AHEAD)
        time.sleep(2 * AHEAD)

    def _set_gain(self, stiffness: Array) -> None:
        settings = self.settings
        gripper = settings.default_gripper_kp, settings.default_gripper_kd
        self.controller.set_gain(self.arx5.Gain(stiffness, np.array(settings.default_kd), *gripper))

    def _aim(self, values: Values, seconds: float) -> None:
        command = self.arx5.JointState(np.array(values[:6]), np.zeros(6), np.zeros(6), values[6])
        command.timestamp = self.controller.get_timestamp() + seconds
        self.sent = values
        self.controller.set_joint_cmd(command)

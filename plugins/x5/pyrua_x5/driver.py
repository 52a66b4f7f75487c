"""ARX X5 arms through arx5-interface, each on a CAN interface of its own."""

import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from pyrua import Arm, BackendConfig, Body, Grip, PyruaError
from pyrua.contract import Values
from pyrua.hardware import Device, Diagnosis, Driver, Reading
from pyrua.hardware.tables import about
from pyrua.motion.collision import Collider
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, to_matrix

AHEAD = 0.04  # seconds until a target is due; one without a time is approached at 5 rad/s
PARKED = 0.5  # seconds for the arm to settle on its rest
LONGEST_WAY = 8.0  # radians to its rest, with room for a slow clock
MODEL_WARNING = 0.005  # metres; the URDF in the SDK has its wrist 3 mm from where ours has it

Interface = Annotated[str, Meta(pattern=r"^[\w.-]{1,15}\Z")]
Readout = Annotated[float, Meta(ge=-10, le=10)]


class X5Driver(Driver, kw_only=True):
    interfaces: Annotated[
        tuple[Interface, ...], about("Each arm's CAN interface, the left arm's first.", ("can0", "can1"))
    ]
    gripper_open_readouts: Annotated[
        tuple[Readout, ...] | None,
        about("Each gripper motor's angle when open, in radians: negative on newer arms.", (5.03, 5.03)),
    ] = None

    def devices(self, config: BackendConfig) -> list[Device]:
        arms = config.body.arms
        readouts = self.gripper_open_readouts or (None,) * len(arms)
        if not len(set(self.interfaces)) == len(self.interfaces) == len(readouts) == len(arms):
            raise PyruaError(
                "in the cell file, `interfaces` needs a different name, and `gripper_open_readouts` a "
                f"number, for each of: {', '.join(arm.name for arm in arms)}"
            )
        return [X5(config, *each) for each in zip(arms, self.interfaces, readouts, strict=True)]


class X5(Device):
    """It has no brakes: until it is enabled, and once it is closed, it is limp."""

    install = "install pyrua-sdk[x5]"
    patience = 40.0
    stuck = (
        "Its SDK hangs after lasting over-current, when a gripper is open at power-on, and when "
        "`gripper_open_readouts` has the wrong sign"
    )

    def __init__(self, config: BackendConfig, arm: Arm, interface: str, readout: float | None) -> None:
        assert arm.hand
        super().__init__(f"the X5 on {interface}", (*arm.joints, *arm.hand.channels))
        self.body, self.cell, self.arm, self.interface, self.readout = (
            config.body,
            config.cell,
            arm,
            interface,
            readout,
        )
        self.sent: Values | None = None
        self.parking = LONGEST_WAY / config.cell.joint_speed

    def connect(self) -> None:
        import arx5_interface as arx5

        self.arx5, self.model = arx5, arx5.RobotConfigFactory.get_instance().get_config("X5")
        if self.readout is not None:
            self.model.gripper_open_readout = self.readout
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
        return Reading((*state.pos().tolist(), state.gripper_pos), (*state.torque().tolist(), 0.0))

    def enable(self) -> None:
        """Without gains it ignores commands. It is told its own pose first, so that they pull it nowhere."""
        measured, settings = self.read().positions, self.settings
        self.send((*measured[:6], (self.sent or measured)[6]), Grip())
        time.sleep(2 * AHEAD)
        kp, kd = np.array(settings.default_kp), np.array(settings.default_kd)
        self.controller.set_gain(
            self.arx5.Gain(kp, kd, settings.default_gripper_kp, settings.default_gripper_kd)
        )

    def send(self, values: Values, grip: Grip) -> None:
        self._aim(values, AHEAD)

    def hold(self) -> None:
        """The SDK repeats its last target for good, so motors that come back must find it where they are."""
        assert self.sent
        measured = self.read().positions[:6]
        way = np.abs(np.subtract(measured, self.sent[:6])).max()
        self._aim((*measured, self.sent[6]), max(AHEAD, way / self.cell.joint_speed))

    def guide(self, on: bool) -> None:
        if on:
            self.controller.set_to_damping()  # it goes on carrying its own weight
        else:
            self.enable()

    def park(self) -> None:
        """Folds the arm onto its rest at the cell's speed, with the grip as it is."""
        self.enable()
        assert self.sent
        way, grip = self._way_to_rest(np.array(self.read().positions)), self.sent[6]
        for start, end in pairwise(way):
            periods = int(np.abs(end - start).max() / self.cell.joint_speed / self.period) + 1
            for row in np.linspace(start, end, periods + 1)[1:]:
                self.send((*row.tolist(), grip), Grip())
                time.sleep(self.period)
        time.sleep(PARKED)

    def close(self) -> None:
        del self.controller  # which stops its loop, and leaves the motors damped

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        model, kinematics = self.model, Kinematics(body)
        solver = self.arx5.Arx5Solver(model.urdf_path, 6, model.joint_pos_min, model.joint_pos_max)
        links, first = (
            kinematics.link_poses(body.home),
            next(j for j in body.joints if j.name == self.arm.joints[0]),
        )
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

    def _aim(self, values: Values, seconds: float) -> None:
        command = self.arx5.JointState(np.array(values[:6]), np.zeros(6), np.zeros(6), values[6])
        command.timestamp, self.sent = self.controller.get_timestamp() + seconds, values
        self.controller.set_joint_cmd(command)

    def _way_to_rest(self, now: Array) -> Array:
        """Straight there if the cell is clear, and else by way of home. The base joint stays."""
        columns = self.body.space.indices(self.channels)
        rest, raised = now * (1, 0, 0, 0, 0, 0, 1), np.array(self.body.home)[columns]
        raised[[0, 6]] = now[[0, 6]]
        path = np.tile(self.body.home, (2, 1))
        path[:, columns] = now, rest
        blocked = Collider(Kinematics(self.body), self.cell).first_contact(path)
        return np.array([now, raised, rest] if blocked else [now, rest])[:, :6]

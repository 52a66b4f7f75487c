"""The xArm through xarm-python-sdk, in servo mode: a small joint step every 10 ms."""

import math
import struct
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import evolve

from pyrua import BackendConfig, Body, Grip, Pose, PyruaError
from pyrua.contract import Values
from pyrua.hardware import Device, Diagnosis, JointLimits, Reading
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, angle_between, to_matrix, vec3
from pyrua_xarm6.gripper import XArmGripper

if TYPE_CHECKING:
    from pyrua_xarm6.driver import XArmDriver

PLANNED, SERVO, GUIDED = 0, 1, 2  # modes
READY, STOPPED = 0, 4  # states, as they are set
EMERGENCY_STOPS = (1, 2, 3)
LITE_6, UF850 = 9, 12  # other arms with six joints
OLDEST_FIRMWARE = (1, 9, 110)  # the first to report measured joints on request
REPORT_GAP = 1.0  # seconds between reports, beside the link's timeout, after which they count as frozen
SETTINGS_LAND = 0.4  # seconds in which a changed setting may still reset the mode
FARTHEST_ORIGIN, MODEL_WARNING, MODEL_REFUSAL = 0.02, 0.001, 0.01  # metres
CODES = {
    -1: "the link is down",
    3: "no answer came, so the link is cut",
    9: "it was stopped from outside, or a setting was changed",
    -8: "a joint target is out of this arm's range",
}


class XArm(Device):
    period = 0.01
    keeps_target = True
    install = "install pyrua-sdk[xarm]; the package named xarm on PyPI is another robot's"

    def __init__(self, keys: "XArmDriver", config: BackendConfig) -> None:
        arm = config.body.arm()
        self.keys = keys
        self.joints = arm.joints
        self.deadline = 1 + 4 * keys.timeout
        self.gripper = XArmGripper(arm.hand, config.body.variant == "standard-gripper") if arm.hand else None
        self.unramped = arm.hand.channels if arm.hand else ()
        self.arm_name = arm.name
        self.configured = False
        self.own_geometry = False
        self.api: Any = None
        super().__init__(f"the xArm at {keys.address}", (*arm.joints, *self.unramped))

    def connect(self) -> None:
        from xarm.core.config.x_config import XCONF
        from xarm.wrapper import XArmAPI

        XCONF.SocketConf.TCP_CONTROL_PORT = self.keys.port
        try:  # checking the tool bus's rate could reboot the tool board
            self.api = XArmAPI(self.keys.address, is_radian=True, forbid_uds=True, baud_checkset=False)
        except Exception as error:
            raise PyruaError(
                f"{self.label} does not answer ({error}); check that the control box is on, the cable, and "
                "that this computer is on its network"
            ) from None
        self.api.set_timeout(self.keys.timeout)
        self.reported = -math.inf
        self.api.register_report_callback(lambda _: setattr(self, "reported", time.monotonic()))
        self._next_report()
        if self.api.axis != len(self.joints) or self.api.device_type in (LITE_6, UF850):
            raise PyruaError(f"{self.label} is not an xArm 6: it says {self.api.version}")
        if tuple(self.api.version_number) < OLDEST_FIRMWARE:
            oldest = ".".join(map(str, OLDEST_FIRMWARE))
            raise PyruaError(
                f"{self.label} runs {self.api.version}; update its firmware to {oldest} or later"
            )
        self._refuse_simulation()
        if self.gripper:
            self.gripper.connect(self.api)

    def read(self) -> Reading:
        code, (positions, _, torques) = self._joint_states()
        self._require(code, "reading the joints")
        if (gap := time.monotonic() - self.reported) > REPORT_GAP + self.keys.timeout:
            raise PyruaError(f"{self.label} has sent no report for {gap:.1f} s: its reports are frozen")
        count = len(self.joints)
        if self.gripper is None:
            return Reading(tuple(positions[:count]), tuple(torques[:count]))
        width, grasped = self.gripper.read()
        return Reading((*positions[:count], width), (*torques[:count], None), {self.arm_name: grasped})

    def enable(self) -> None:
        self._enter(SERVO)
        if self.gripper:
            self.gripper.enable()
        self.target = np.array(self.read().positions[: len(self.joints)])

    def send(self, values: Values, grip: Grip) -> None:
        self.target = np.array(values[: len(self.joints)])
        self.sent_at = time.monotonic()
        self.hold()
        if self.gripper:
            self.gripper.send(values[-1], grip)

    def hold(self) -> None:
        """A target that stays the same is a stop, and one that needs no state or mode set again."""
        if time.monotonic() > self.sent_at + self.deadline:  # by now someone else may have moved the arm
            return
        self._require(self.api.set_servo_angle_j(self.target.tolist()), "moving")
        self._refuse_simulation()
        if self.api.mode != SERVO:
            raise PyruaError(f"{self.label} has left servo mode: another program is using it")

    def recover(self) -> None:
        self.api.clean_warn()
        self.api.clean_error()
        self._refuse_errors()
        if self.gripper:
            self.gripper.recover()

    def guide(self, on: bool) -> None:
        if on:
            self._enter(GUIDED)
        else:
            self._require(self.api.set_state(STOPPED), "stopping")
            self._require(self.api.set_mode(PLANNED), "ending hand guiding")

    def close(self) -> None:
        if self.configured:
            self.api.set_state(STOPPED)
        self.api.disconnect()

    def limits(self) -> dict[str, JointLimits]:
        """The SDK's own, which are narrower from model 1305 on. The serial number gives the model."""
        from xarm.core.config.x_config import XCONF

        model = self.api.sn[2:6]
        newer = model.isdigit() and 1305 <= int(model) < 8500
        kind = XCONF.Robot.Type.XARM6_X4_1305 if newer else self.api.device_type
        ranges = XCONF.Robot.JOINT_LIMITS[self.api.axis].get(kind, ())
        return {name: JointLimits(*each) for name, each in zip(self.joints, ranges, strict=False)}

    def calibrated(self, body: Body) -> Body:
        """Function 8 gives a flag, two more bytes, and then each joint's origin as in a URDF."""
        code, *answer = self.api.core.get_nu8(8, 171)
        self.own_geometry = code in (0, 1, 2) and len(answer) == 171 and answer[0] == 1
        if self.own_geometry:
            rows = np.reshape(struct.unpack("<42f", bytes(answer[3:])), (7, 6))
            own = {
                name: Pose.from_rpy(vec3(r[:3]), vec3(r[3:]))
                for name, r in zip(self.joints, rows, strict=False)
            }
            for joint in body.joints:
                if (
                    not math.dist(joint.origin.position, own.get(joint.name, joint.origin).position)
                    < FARTHEST_ORIGIN
                ):
                    raise PyruaError(
                        f"{self.label} puts {joint.name} at {own[joint.name].position}, unlike an xArm 6"
                    )
            body = evolve(
                body, joints=tuple(evolve(j, origin=own.get(j.name, j.origin)) for j in body.joints)
            )
        if (errors := self._model_errors(body)) and errors[0] > MODEL_REFUSAL:
            raise PyruaError(
                f"{self.label} and pyrua's model differ by {errors[0] * 1000:.0f} mm at the flange"
            )
        return body

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        yield Diagnosis("firmware", "ok", self.api.version)
        try:
            self._refuse_errors()
            yield Diagnosis("controller", "ok", f"no error; collision sensitivity {self._sensitivity()}")
        except PyruaError as error:
            yield Diagnosis(
                "controller", "failed", str(error), "remove the cause, then `pyrua operator recover`"
            )
        if self.keys.collision_sensitivity == 0:
            fix = "set `collision_sensitivity` from 1 to 5"
            yield Diagnosis("collision detection", "warning", "the cell file turns it off", fix)
        if (self.api.tcp_load[0] if self.keys.payload is None else self.keys.payload) == 0:
            yield Diagnosis(
                "payload", "warning", "it is 0 kg, which misleads collision detection", "set `payload`"
            )
        if (errors := self._model_errors(body)) is None:
            fix = "clear the base offset in UFACTORY Studio; pyrua does not use it"
            yield Diagnosis("model", "warning", "not compared, since the controller has a base offset", fix)
        else:
            source = "with the arm's own calibration" if self.own_geometry else "nominal"
            detail = (
                f"{source}, {errors[0] * 1000:.2f} mm and {errors[1]:.4f} rad from the controller's at most"
            )
            if errors[0] > MODEL_WARNING:
                yield Diagnosis(
                    "model", "warning", detail, "update the firmware, so that it gives its calibration"
                )
            else:
                yield Diagnosis("model", "ok", detail)
        if self.gripper:
            yield self.gripper.examine()

    def _enter(self, mode: int) -> None:
        self._refuse_errors()
        self._refuse_simulation()
        sensitivity = self._sensitivity()
        api = self.api
        self._require(api.set_state(STOPPED), "emptying its queue")  # or a move that was paused would go on
        self._require(api.motion_enable(True), "enabling its motors")
        if not self.configured:
            self.configured = True
            self._require(api.set_state(READY), "getting ready")
            if sensitivity != api.collision_sensitivity:
                self._require(api.set_collision_sensitivity(sensitivity), "setting the collision sensitivity")
            if self.keys.payload is not None:
                code = api.set_tcp_load(self.keys.payload, [1000 * each for each in self.keys.payload_center])
                self._require(
                    0 if code == 9 else code, "setting the payload"
                )  # a setting leaves it not ready
            time.sleep(SETTINGS_LAND)
        for _ in range(3):
            self._require(api.set_mode(mode), "setting its mode")
            self._require(api.set_state(READY), "getting ready")
            self._next_report()
            self._next_report()  # the first may have been on its way already
            if api.mode == mode and api.state < 3:
                return
        self._refuse_errors()
        raise PyruaError(
            f"{self.label} stays in mode {api.mode} and state {api.state}; is another program using it?"
        )

    def _refuse_simulation(self) -> None:
        if self.api.is_simulation_robot:
            raise PyruaError(
                f"{self.label} is in Sim mode, and would only pretend to move; choose Real in UFACTORY Studio"
            )

    def _sensitivity(self) -> int:
        if self.keys.collision_sensitivity is None and self.api.collision_sensitivity == 0:
            raise PyruaError(
                f"{self.label} has collision detection off; set `collision_sensitivity` in the cell file"
            )
        chosen = self.keys.collision_sensitivity
        return int(self.api.collision_sensitivity) if chosen is None else chosen

    def _joint_states(self) -> tuple[int, Any]:
        code, states = self.api.get_joint_states()
        return code, states if code == 0 else (None, None, None)

    def _next_report(self) -> None:
        began = time.monotonic()
        while self.reported < began:
            if time.monotonic() > began + REPORT_GAP + self.keys.timeout:
                raise PyruaError(f"{self.label} sends no reports; check that TCP port 30002 is not blocked")
            time.sleep(0.01)

    def _require(self, code: int, doing: str) -> None:
        if code in (1, 9):
            self._refuse_errors()
        if code not in (0, 2):
            raise PyruaError(f"{self.label} failed while {doing}: {CODES.get(code, f'SDK code {code}')}")

    def _refuse_errors(self) -> None:
        """Most calls return 0 during an error, and the SDK's own record of it is up to 200 ms old."""
        from xarm.core.config.x_code import ControllerError

        code, (error, _) = self.api.get_err_warn_code()
        if code != 0:
            raise PyruaError(
                f"{self.label} cannot be asked for errors: {CODES.get(code, f'SDK code {code}')}"
            )
        if error in EMERGENCY_STOPS:
            raise PyruaError(
                f"{self.label} had an emergency stop (C{error}); release the button once it is safe"
            )
        if error:
            raise PyruaError(f"{self.label} has error C{error}: {ControllerError(error).title['en']}")

    def _model_errors(self, body: Body) -> tuple[float, float] | None:
        """The largest distance and angle between our flange and the controller's, over some poses."""
        if any(self.api.world_offset):
            return None
        kinematics = Kinematics(body)
        errors = []
        for turn in 0.0, 0.4, -0.4:
            q = np.add(body.home, turn)
            code, theirs = self.api.get_forward_kinematics(q[body.space.indices(self.joints)].tolist())
            self._require(code, "working out a pose")
            ours = kinematics.link_poses(q)[kinematics.links["link6"]] @ _matrix(self.api.tcp_offset)
            errors.append(
                (np.linalg.norm((ours - _matrix(theirs))[:3, 3]), angle_between(ours, _matrix(theirs)))
            )
        distance, angle = np.max(errors, axis=0).tolist()
        return distance, angle


def _matrix(pose: list[float]) -> Array:
    """From the controller's millimetres and roll, pitch and yaw."""
    return to_matrix(Pose.from_rpy(vec3(np.divide(pose[:3], 1000)), vec3(pose[3:])))

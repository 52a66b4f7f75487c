"""The FR3 through franky, which runs the 1 kHz loop in C++ and goes smoothly to each new target."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import evolve

from pyrua import BackendConfig, Body, Cell, Grip, PyruaError
from pyrua.contract import Values
from pyrua.hardware import Device, Diagnosis, Reading
from pyrua.hardware.grippers import Order
from pyrua.motion.kinematics import Kinematics
from pyrua_franka.hand import FrankaHand, HandState

if TYPE_CHECKING:
    from pyrua_franka.driver import FrankyDriver

INSTALL = "install pyrua-sdk[franka]; the package named franky on PyPI is unrelated"
SLOWEST_JOINT, ACCELERATION = 2.0, 10.0  # what franky's factors are shares of, at the least: rad/s, rad/s^2
CATCH_UP, JERK_SHARE = 1.3, 0.03
LET_GO_AFTER = 25  # periods at one target, after which the 1 kHz loop ends and the robot holds by itself
STROKE, LEAST_FORCE = 0.08, 5.0
POINT_INERTIA = (1e-4 * np.eye(3)).ravel().tolist()
MODEL_WARNING = 0.002  # metres
REFLEX_MARGIN, MOST_FORCE = 10.0, 100.0  # newtons
REFLEX_LEVER = 0.5  # metres
LEAST_TORQUE = 20.0  # N m
# At distance d from an end, a joint that nears it faster than sqrt(gain * d) - offset causes a reflex.
# By joint: the two ends, the gain and the offset, from libfranka's rate_limiting.h.
SPEED_NEAR_ENDS = (
    (-2.7501, 2.7501, 12.0, 0.3),
    (-1.7918, 1.7918, 5.17, 0.2),
    (-2.9065, 2.9065, 7.0, 0.2),
    (-3.0481, -0.1458, 8.0, 0.3),
    (-2.8101, 2.8101, 34.0, 0.35),
    (0.54092, 4.5205, 11.0, 0.35),
    (-3.0196, 3.0196, 34.0, 0.35),
)
CURES = {
    "IncompatibleVersionException": "install the franky-control wheel for this robot's system version, "
    "from the index that franky's README names",
    "RealtimeException": "run a real-time kernel, with permission for real-time priority",
    "NetworkException": "check the cable and the address, and that FCI is on in Desk",
    "ControlException": "remove the cause of this reflex",
}


@contextmanager
def explained(label: str) -> Iterator[None]:
    """franky's exceptions have no base class of their own."""
    try:
        yield
    except Exception as error:
        if "franky" not in type(error).__module__:
            raise
        cure = CURES.get(type(error).__name__, "look at its state in Desk")
        raise PyruaError(f"{label}: {' '.join(str(error).split())}; {cure}") from None


def clear_of_ends(body: Body, cell: Cell) -> Body:
    """The body with ranges in which a joint that brakes at the cell's acceleration is never too fast."""
    speeds = np.linspace(0, CATCH_UP * cell.joint_speed)
    braking = (speeds / CATCH_UP) ** 2 / (2 * cell.joint_acceleration)
    channels = list(body.space.channels)
    for index, (low, high, gain, offset) in zip(
        body.space.indices(body.arm().joints), SPEED_NEAR_ENDS, strict=True
    ):
        margin = float(((speeds + offset) ** 2 / gain - braking).max())
        channels[index] = evolve(channels[index], min=low + margin, max=high - margin)
    return evolve(body, space=evolve(body.space, channels=tuple(channels)))


class FciArm(Device):
    install = INSTALL
    deadline = 5.0
    effort_error = 0.03  # its torque sensors are behind the gears, so they measure little friction

    def __init__(self, keys: "FrankyDriver", config: BackendConfig) -> None:
        arm = config.body.arm()
        assert arm.hand
        super().__init__(f"the Franka at {keys.address}", (*arm.joints, *arm.hand.channels))
        self.keys = keys
        self.cell = config.cell
        self.force_threshold = keys.force_threshold or min(config.cell.max_force + REFLEX_MARGIN, MOST_FORCE)
        self.torque_threshold = keys.torque_threshold or max(
            self.force_threshold * REFLEX_LEVER, LEAST_TORQUE
        )
        self.arm = arm
        self.unramped = arm.hand.channels
        self.hand = FrankaHand(arm.hand, FciHand(keys.address))

    def connect(self) -> None:
        import franky

        keys = self.keys
        self.franky = franky
        speed = self.cell.joint_speed / SLOWEST_JOINT
        acceleration = self.cell.joint_acceleration / ACCELERATION
        share = franky.RelativeDynamicsFactor(
            min(CATCH_UP * speed, 0.95), min(2 * acceleration, 0.8), JERK_SHARE
        )
        kernel = franky.RealtimeConfig.Enforce if keys.real_time else franky.RealtimeConfig.Ignore
        with explained(self.label):
            self.robot = franky.Robot(
                keys.address, share, self.torque_threshold, self.force_threshold, realtime_config=kernel
            )
        self.hand.connect()

    def read(self) -> Reading:
        with explained(self.label):
            state = self.robot.state
        width, grasped = self.hand.read()
        return Reading((*state.q.tolist(), width), (*state.tau_J.tolist(), None), {self.arm.name: grasped})

    def enable(self) -> None:
        with self._moving():
            self.robot.join_motion(self.deadline)
            self._refuse_faults()
            if self.keys.payload is not None:
                self.robot.set_load(self.keys.payload, self.keys.payload_center, POINT_INERTIA)
        self.target: Values | None = None
        self.unchanged = LET_GO_AFTER
        self.hand.orders.restart()

    def send(self, values: Values, grip: Grip) -> None:
        """Every target is one to stop at, so the arm stops when no more come."""
        target = values[:7]
        before = self.target
        self.target = values[:7]
        self.unchanged = self.unchanged + 1 if before in (None, target) else 0
        with self._moving():
            self.robot.poll_motion()  # raises whatever ended the last motion
            if not self.robot.is_in_control:
                self._refuse_faults()
            if self.unchanged in (0, LET_GO_AFTER):
                motion = self.franky.JointMotion(list(target), return_when_finished=self.unchanged > 0)
                self.robot.move(motion, asynchronous=True)
        self.hand.send(values[7], grip)

    def hold(self) -> None:
        with explained(self.label):
            if self.robot.is_in_control:
                self.robot.move(self.franky.JointStopMotion(), asynchronous=True)
        self.target = None
        self.unchanged = LET_GO_AFTER

    def recover(self) -> None:
        with explained(self.label):
            with suppress(
                self.franky.ControlException, self.franky.CommandException
            ):  # what is being cleared
                self.robot.join_motion(self.deadline)
            if self.robot.has_errors:
                self.robot.recover_from_errors()
            self._refuse_faults()
        self.hand.recover()

    def guide(self, on: bool) -> None:
        raise PyruaError("guide a Franka with the buttons on its wrist, in Desk's programming mode")

    def close(self) -> None:
        self.hand.close()
        self.robot.join_motion(self.deadline)

    def calibrated(self, body: Body) -> Body:
        return clear_of_ends(body, self.cell)

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        try:
            self._refuse_faults()
            yield Diagnosis("controller", "ok", "no error, and its protocol is franky's")
        except PyruaError as error:
            yield Diagnosis(
                "controller", "failed", str(error), "remove the cause, then `pyrua operator recover`"
            )
        detail = f"a reflex at {self.force_threshold:g} N or {self.torque_threshold:g} N m"
        if self.cell.max_force < self.force_threshold <= self.cell.max_force + 2 * REFLEX_MARGIN:
            yield Diagnosis("collision detection", "ok", detail)
        else:
            detail += f", but max_force is {self.cell.max_force:g} N"
            yield Diagnosis("collision detection", "warning", detail, "set `force_threshold` just above it")
        if not self.keys.real_time:
            yield Diagnosis(
                "kernel", "warning", "the real-time check is off", "remove `real_time` for a real arm"
            )
        state = self.robot.state
        kinematics = Kinematics(body)
        q = kinematics.with_values(body.home, dict(zip(self.arm.joints, state.q, strict=True)))
        ours = kinematics.link_poses(q)[kinematics.links["fr3_link8"]] @ state.F_T_EE.matrix
        apart = np.linalg.norm(ours[:3, 3] - state.O_T_EE.translation)
        detail = f"{apart * 1000:.2f} mm from the controller's in this pose"
        if apart > MODEL_WARNING:
            yield Diagnosis("model", "warning", detail, "check that this is an FR3")
        else:
            yield Diagnosis("model", "ok", detail)

    @contextmanager
    def _moving(self) -> Iterator[None]:
        """A move that comes just after a reflex is only rejected, so the state must give the cause."""
        with explained(self.label):
            try:
                yield
            except (self.franky.ControlException, self.franky.CommandException):
                self._refuse_faults()
                raise

    def _refuse_faults(self) -> None:
        state = self.robot.state
        modes = self.franky.RobotMode
        if state.robot_mode == modes.UserStopped:
            raise PyruaError(f"{self.label} had an emergency stop; release the button once it is safe")
        if state.robot_mode == modes.Reflex or self.robot.has_errors:
            errors = state.current_errors
            names = [name for name in dir(errors) if getattr(errors, name) is True]
            raise PyruaError(f"{self.label} has stopped on a reflex: {', '.join(names) or 'see Desk'}")
        if state.robot_mode not in (modes.Idle, modes.Move):
            raise PyruaError(
                f"{self.label} is in mode {state.robot_mode.name}; open its brakes, and let go of it"
            )


class FciHand:
    install = INSTALL

    def __init__(self, address: str) -> None:
        self.address = address
        self.label = f"the Franka Hand at {address}"
        self.running: Any = None
        self.opening = False

    def connect(self) -> None:
        import franky

        self.franky = franky
        with explained(self.label):
            self.gripper = franky.Gripper(self.address)
            if not self.gripper.max_width > 0:
                raise PyruaError(
                    f"{self.label} is not homed; do that in Desk, with nothing between its fingers"
                )

    def state(self) -> HandState:
        with explained(self.label):
            if self.running and self.running.wait(0):
                done = self.running
                self.running = None
                arrived = False
                with suppress(self.franky.CommandException):  # as when closing fingers meet something
                    arrived = done.get()
                if self.opening and not arrived:
                    raise PyruaError(f"{self.label} failed to open")
            self.seen = self.gripper.state
        return HandState(self.seen.width, self.seen.is_grasped, self.running is not None)

    def move(self, order: Order) -> None:
        width = min(order.opening, self.seen.max_width)
        self.running = self.gripper.move_async(width, order.speed)
        self.opening = width > self.seen.width

    def grasp(self, order: Order) -> None:
        force = max(order.force, LEAST_FORCE)
        self.opening = False
        self.running = self.gripper.grasp_async(0.0, order.speed, force, STROKE, STROKE)

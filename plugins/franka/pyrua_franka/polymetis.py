"""The FR3 through a lab's two HTTP bridges to Polymetis.

The arm's bridge streams only flange poses, for which it chooses the elbow itself. So pyrua sends those, and a
joint move whenever the elbow has strayed from the one that the gate checked.
"""

import json
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from http.client import CONFLICT, OK, HTTPConnection, HTTPException
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrua import BackendConfig, Body, Grip, PyruaError
from pyrua.contract import Values
from pyrua.hardware import Device, Diagnosis, Reading
from pyrua.hardware.grippers import Order
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, rotation_vector, to_quat
from pyrua_franka.fci import clear_of_ends
from pyrua_franka.hand import FrankaHand, HandState

if TYPE_CHECKING:
    from pyrua_franka.driver import PolymetisDriver

STRAY = 0.02  # radians by which the elbow may be off
PEAK = 1.875  # the top speed of a minimum-jerk move, over its mean
GAIN, CLOSE_ENOUGH = 0.2, 0.0005  # the share of a shortfall that is added each period, until it is this small
NUDGE = 1e-5
FORCES = 5.0, 60.0
MODEL_WARNING = 0.002  # metres


def request(url: str, route: str, timeout: float, body: dict[str, Any] | None = None) -> dict[str, Any]:
    """A GET, or with a `body` a POST."""
    label = f"the Polymetis bridge at {url}"
    try:
        with closing(HTTPConnection(url.removeprefix("http://").rstrip("/"), timeout=timeout)) as line:
            method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
            line.request(method, route, text, {"Content-Type": "application/json"})
            response = line.getresponse()
            text = response.read().decode(errors="replace")
        if response.status != OK:
            verb = "refused" if response.status == CONFLICT else "failed on"
            raise PyruaError(f"{label} {verb} {route}: {text:.300}")
        answer = dict(json.loads(text or "{}"))
    except (OSError, HTTPException, ValueError) as error:
        raise PyruaError(
            f"{label} does not answer {route} ({error}): it is down, or the link is cut"
        ) from None
    if answer.get("error"):
        raise PyruaError(f"{label} failed on {route}: {answer['error']}")
    return answer


class PolymetisArm(Device):
    period = 0.05

    def __init__(self, keys: "PolymetisDriver", config: BackendConfig) -> None:
        arm = config.body.arm()
        assert arm.hand
        super().__init__(f"the Franka behind {keys.arm}", (*arm.joints, *arm.hand.channels))
        self.keys = keys
        self.name = arm.name
        self.unramped = arm.hand.channels
        self.deadline = 1 + 2 * keys.timeout
        self.kinematics = Kinematics(config.body)
        self.cell = config.cell
        self.hand = FrankaHand(arm.hand, PolymetisHand(keys.gripper, keys.timeout))
        self.joint_move: Future[Any] | None = None

    def connect(self) -> None:
        self.worker = ThreadPoolExecutor(1)
        self._ask("/state")
        self.hand.connect()

    def read(self) -> Reading:
        self.measured = np.array(self._ask("/state")["arm_joint_position"], float)
        width, grasped = self.hand.read()
        return Reading((*self.measured.tolist(), width), None, {self.name: grasped})

    def enable(self) -> None:
        self.read()
        self.target = self.measured
        self.correction = np.zeros(7)
        self.joint_move = None
        self.hand.orders.restart()

    def send(self, values: Values, grip: Grip) -> None:
        self.hand.send(values[7], grip)
        before = self.target
        self.target = np.array(values[:7])
        if self.joint_move and not self.joint_move.done():
            return
        if self.joint_move:
            done = self.joint_move
            self.joint_move = None
            done.result()
        short = self.target - self.measured
        swing = self._elbow_swing(self.target)
        astray = swing * (swing @ short)
        if np.abs(astray).max() > STRAY:
            seconds = max(PEAK * np.abs(short).max() / self.cell.joint_speed, self.period)
            move = {"positions": self.target.tolist(), "time_to_go": seconds}
            self.joint_move = self.worker.submit(request, self.keys.arm, "/move_joints", seconds + 5, move)
            return
        if (self.target == before).all() and np.abs(short - astray).max() > CLOSE_ENOUGH:
            self.correction += GAIN * (short - astray)
            self.correction = self.correction.clip(-self.keys.correction, self.keys.correction)
        flange = self._flange(self.target + self.correction)
        self._ask("/target", {"position": flange[:3, 3].tolist(), "quaternion": to_quat(flange)})

    def hold(self) -> None:
        self.correction = np.zeros(7)
        self.joint_move = None
        self._ask("/hold", {})

    def recover(self) -> None:
        self.hand.recover()

    def close(self) -> None:
        self.hand.close()

    def calibrated(self, body: Body) -> Body:
        return clear_of_ends(body, self.cell)

    def examine(self, body: Body) -> Iterator[Diagnosis]:
        state = self._ask("/state")
        error = np.linalg.norm(self._flange(np.array(state["arm_joint_position"]))[:3, 3] - state["arm_pos"])
        detail = f"the flange is {error * 1000:.2f} mm from the bridge's in this pose"
        if error > MODEL_WARNING:
            yield Diagnosis("model", "failed", detail, "make fr3_link8 the end effector in Polymetis")
        else:
            yield Diagnosis("model", "ok", detail)

    def _ask(self, route: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        return request(self.keys.arm, route, self.keys.timeout, body)

    def _flange(self, joints: Array) -> Array:
        q = np.concatenate([joints, np.zeros((*joints.shape[:-1], 1))], axis=-1)
        return self.kinematics.link_poses(q)[..., self.kinematics.links["fr3_link8"], :, :]

    def _elbow_swing(self, joints: Array) -> Array:
        """The direction of the joints in which the flange stays still."""
        still, *nudged = self._flange(joints + NUDGE * np.eye(8, 7, -1))
        jacobian = [
            [*(each - still)[:3, 3], *rotation_vector(each[:3, :3] @ still[:3, :3].T)] for each in nudged
        ]
        return np.asarray(np.linalg.svd(np.transpose(jacobian))[2][-1])


class PolymetisHand:
    install = "install pyrua-sdk again"

    def __init__(self, url: str, timeout: float) -> None:
        self.url = url
        self.timeout = timeout
        self.label = f"the Franka Hand behind {url}"

    def connect(self) -> None:
        self.widest = float(request(self.url, "/state", self.timeout)["max_width"])

    def state(self) -> HandState:
        state = request(self.url, "/state", self.timeout)
        if state.get("stale") and not state["is_moving"]:
            raise PyruaError(f"{self.label} has stopped reporting; start its Polymetis client again")
        return HandState(float(state["width"]), bool(state["is_grasped"]), bool(state["is_moving"]))

    def move(self, order: Order) -> None:
        self._post("/move", order)

    def grasp(self, order: Order) -> None:
        self._post("/grasp", order)

    def _post(self, route: str, order: Order) -> None:
        width = min(order.opening, self.widest)
        force = float(np.clip(order.force, *FORCES))
        request(
            self.url,
            route,
            self.timeout,
            {"width": width, "speed": order.speed, "force": force, "blocking": False},
        )

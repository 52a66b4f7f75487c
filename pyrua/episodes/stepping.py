"""Turns a policy's stream of joint commands into runs, one for each step."""

import numpy as np

from pyrua.contract import Grip, Run
from pyrua.errors import Refused
from pyrua.evaluator.control.lease import check_run
from pyrua.evaluator.control.loop import ControlLoop
from pyrua.evaluator.gate.gate import Gate
from pyrua.evaluator.gate.held import HeldThings
from pyrua.evaluator.gate.planner import SENT
from pyrua.motion.transforms import Array

MARGIN = 0.995  # of a step that a motion at full speed may take, so that rounding adds no period
STILL = 1e-6  # rad or m; less than this is no motion


def send_action(
    loop: ControlLoop, gate: Gate, held: HeldThings, action: Array, seconds: float, force: float | None
) -> str:
    """Queues one step toward a command. Returns why the gate refused it, or "" if it did not.

    Steps are appended, which the gate joins into a smooth motion. Only as much of the way is queued as fits
    in a step, so that the next action is not kept waiting, but the gate must accept the whole way. `force` is
    the contact that the step declares.
    """
    status = loop.status()
    last = status.commands[-1]

    def run_to(row: Array) -> Run:
        moves = np.abs(row - last)[gate.positions].max(initial=0) > STILL or row[gate.base].any()
        return Run((seconds if moves else 0.0,), (tuple(row.tolist()),), force=force)

    try:
        plan = check_run(gate, held, run_to(action), status)
        if len(status.commands) - SENT > _longest_ramp(gate, action) / gate.period + 1:
            return ""  # sharp turns have taken longer than their steps, and the robot first catches up
        if not np.array_equal(near := _within_a_step(gate, last, action, seconds), action):
            plan = check_run(gate, held, run_to(near), status)
        loop.load(
            status.epoch, status.cursor + plan.keep, plan.rows, plan.strain, Grip(), plan.guards, False, {}
        )
    except Refused as refusal:
        if status.observation.moving and loop.stopped_by is None:
            loop.halt("refused")
        return str(refusal)
    return ""


def _within_a_step(gate: Gate, start: Array, action: Array, seconds: float) -> Array:
    """The limbs keep to their straight line. The fingers go at their own speed."""
    limits = gate.limits
    reach = limits.speed * seconds * MARGIN
    way = np.where(gate.positions, action - start, 0.0)
    fingers = way[gate.hands].clip(-reach[gate.hands], reach[gate.hands])
    step = way.copy()
    step[gate.hands] = 0.0
    step /= max((np.abs(step) / reach).max(), 1.0)
    origin = np.where(gate.positions, start, 0.0)
    travel = limits.tool_steps(np.array([origin, origin + step])).max()
    step /= max(travel / (limits.tool_speed * seconds * MARGIN), 1.0)
    step[gate.hands] = fingers
    return np.where(step == way, action, start + step)


def _longest_ramp(gate: Gate, action: Array) -> float:
    """The seconds that the channels in use take from full speed to rest."""
    used = gate.positions.copy()
    used[gate.base] = action[gate.base] != 0
    return float((gate.limits.speed / gate.limits.acceleration)[used].max(initial=0))

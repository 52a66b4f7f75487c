"""The checks that move a backend's robot."""

import math

import numpy as np

from pyrua.capabilities import Powered, capability
from pyrua.errors import Refused
from pyrua.motion.transforms import Array
from pyrua.testing.findings import Skipped, require
from pyrua.testing.harness import Harness

WATCH = 0.4  # seconds for which a robot that should be still is watched
BRISK_SECONDS = 0.4  # for two jogs: 0.4 rad/s, unless the limits in force are lower
STOP_SECONDS = 1.6  # in which a robot must come to rest
SWEEP_SHARES = (1.0, 0.9, 0.8, 0.6, 0.4, 0.2)  # of the way to a limit, until the gate takes one
SWEEP_TURN = math.pi + 0.2  # where a joint without limits is sent

# In jogs.
MOST_LAG = 1.25  # half of what counts as blocked
MOST_RUN_ON = 1.25
MOST_OVERSHOOT = 0.25


def arming(harness: Harness) -> str:
    before = harness.true_positions()
    if powered := capability(harness.backend, Powered):
        powered.enable()
    harness.start = harness.resting()
    rows = np.tile(harness.start, (round(WATCH / harness.timing.period), 1))
    for now in [harness.true_positions(), *harness.send(rows)]:
        harness.require_alike(now * harness.joints, before * harness.joints, "on arming", 0.3)
        harness.require_alike(now * harness.positional, before * harness.positional, "on arming", 0.5)
    return "it stayed where it was"


def commands(harness: Harness) -> str:
    """Both ways, since a device may clip or wrap on either side."""
    start = harness.start
    first = harness.jog_target(start, harness.positional)
    for target in first, harness.jog_target(start, harness.joints, against=first):
        harness.move(start, target)
        harness.move(target, start)
    return f"{np.count_nonzero(first - start)} channels went a little way and came back"


def hold(harness: Harness) -> str:
    start = harness.start
    rows = harness.plan(start, harness.jog_target(start, ~harness.hands))
    rows = rows[: len(rows) // 2]
    harness.send(rows)
    harness.backend.hold()
    earlier = harness.positions()
    for _ in range(round(STOP_SECONDS / WATCH)):  # a robot needs a moment to brake
        harness.pause(WATCH)
        now = harness.positions()
        if (np.abs(now - earlier) < harness.jog / 16).all():
            break
        earlier = now
    harness.pause(WATCH)
    harness.require_alike(harness.positions(), now, "after hold")
    sent = np.where(harness.positional, rows[-1], now)
    harness.require_alike(now, sent, "from the last command, after hold,", 1.0)
    harness.move(harness.resting(), start)
    return "it stopped in mid-move, and then took commands again"


def stop_at_speed(harness: Harness) -> str:
    """As the control loop stops: a hold, and then the measured pose as the command."""
    start = harness.start
    target = harness.jog_target(start, harness.joints)
    behind = harness.jog_target(start, harness.joints, against=target)
    try:
        there = harness.plan(target, behind, BRISK_SECONDS)
        rows = harness.plan(behind, target, BRISK_SECONDS)
    except Refused as error:
        raise Skipped(f"there is no room for it: {error}") from None
    ahead = np.sign(target - behind) * harness.joints / harness.jog
    cure = "; give the speed that it can follow in `Device.limits`"

    def worst(jogs: Array, most: float, fault: str) -> float:
        index = int(jogs.argmax())
        distance = jogs[index] * harness.jog[index]
        require(jogs[index] <= most, f"{harness.names[index]} {fault.format(f'{distance:.3f}')}")
        return float(distance)

    harness.move(start, target)
    worst(((harness.send(there) - there) * ahead).max(axis=0), MOST_LAG, "trailed its command by {}" + cure)
    harness.move(behind, behind, 0.0)
    rows = rows[: math.ceil(0.7 * len(rows))]
    halted = harness.send(rows)[-1]
    harness.backend.hold()
    still = np.where(harness.joints, harness.positions(), rows[-1])
    track = harness.send(np.tile(still, (round(STOP_SECONDS / harness.timing.period), 1)))
    worst(((track - rows[-1]) * ahead).max(axis=0), MOST_OVERSHOOT, "overshot its last command by {}")
    run_on = worst(((track - halted) * ahead).max(axis=0), MOST_RUN_ON, "ran on by {} after the stop" + cure)
    late = track[-round(WATCH / 2 / harness.timing.period) - 1 :]
    drift = np.ptp(late, axis=0) * harness.joints / harness.jog
    worst(drift, 0.125, f"still moved, by {{}}, {STOP_SECONDS} s after the stop{cure}")
    harness.move(harness.resting(), start)
    return f"no joint ran on by more than {run_on:.3f}"


def sweep(harness: Harness) -> str:
    """Each joint in turn, as far toward each limit as the gate allows."""
    start = harness.start
    kinematics = harness.gate.kinematics
    count = 0
    for index in np.flatnonzero(harness.joints):
        for limit in kinematics.lower[index], kinematics.upper[index]:
            end = limit if math.isfinite(limit) else math.copysign(SWEEP_TURN, limit)
            for share in SWEEP_SHARES:
                target = start.copy()
                target[index] = end - (1 - share) * (end - start[index])
                try:
                    harness.plan(start, target)
                    harness.plan(target, start)
                except Refused:
                    continue
                harness.move(start, target)
                harness.move(target, start)
                count += 1
                break
    return f"it arrived at {count} ends of its joints' travel"

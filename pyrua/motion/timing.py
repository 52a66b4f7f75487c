"""Turns waypoints into one row per control period, within speed and acceleration limits.

A path is first timed at the speed limits, with sharp corners. A moving average then rounds them, over
the fewest periods that meet the acceleration limits. An average is never faster than what it averages
and never leaves its range, and a path that already meets the limits passes unchanged.
"""

from collections.abc import Callable

import numpy as np
from attrs import frozen

from pyrua.motion.transforms import Array

SLACK = 1 + 1e-6
TINY = 1e-9  # stands for a limit of 0, as on a base that cannot drive sideways


@frozen(eq=False)
class Limits:
    """Per-column `speed` and `acceleration`. `tools` maps rows (n, size) to tool centres (n, arms, 3)."""

    period: float
    speed: Array
    acceleration: Array
    tool_speed: float
    tools: Callable[[Array], Array]

    def tool_steps(self, rows: Array) -> Array:
        """How far the fastest tool goes from each row to the next."""
        return _longest_steps(self.tools(rows))

    def tool_excess(self, rows: Array) -> float:
        """The top tool speed of sampled rows, as a share of the limit."""
        return float(self.tool_steps(rows).max(initial=0)) / (self.period * self.tool_speed)

    def shares(self, rows: Array) -> Array:
        """The steps between sampled rows, in units of the most that a step may change in a period."""
        return np.asarray((rows[1:] - rows[:-1]) / (np.maximum(self.acceleration, TINY) * self.period**2))

    def allow(self, rows: Array) -> bool:
        """Whether sampled rows meet every limit."""
        velocity = (rows[1:] - rows[:-1]) / self.period
        return bool(
            (np.abs(velocity) <= self.speed * SLACK).all()
            and (np.abs(velocity[1:] - velocity[:-1]) <= self.acceleration * self.period * SLACK).all()
            and self.tool_excess(rows) <= SLACK
        )


@frozen(eq=False)
class Trajectory:
    """`rows` follow the first waypoint, and end at rest. Each is on its way to the waypoint `toward`.

    Its last `ramp` rows only slow down. `tools` are the tool centres at each row.
    """

    rows: Array
    toward: Array
    ramp: int
    tools: Array


def _longest_steps(centres: Array) -> Array:
    steps = centres[1:] - centres[:-1]
    return np.asarray(np.sqrt(np.einsum("nai,nai->an", steps, steps).max(axis=0, initial=0)))


def subdivide(waypoints: Array, step: float) -> tuple[Array, Array]:
    """The same path with no column changing by more than `step`, and each row's place among the waypoints."""
    counts = np.maximum(np.ceil(np.abs(waypoints[1:] - waypoints[:-1]).max(axis=1) / step), 1).astype(int)
    if counts.max(initial=1) == 1:
        return waypoints.astype(float), np.arange(len(waypoints), dtype=float)
    edges = np.append(0, counts.cumsum())
    places = np.interp(np.arange(edges[-1] + 1), edges, np.arange(len(waypoints)))
    return between(waypoints, places), places


def resample(at: Array, times: Array, rows: Array) -> Array:
    return between(rows, np.interp(at, times, np.arange(len(times))))


def between(rows: Array, places: Array) -> Array:
    """Rows at fractional indices."""
    before = places.astype(int)
    start = rows[before]
    end = rows[np.minimum(before + 1, len(rows) - 1)]
    return np.asarray(start + (places - before)[..., None] * (end - start))


def least_durations(waypoints: Array, times: Array, limits: Limits) -> Array:
    """The seconds from each waypoint to the next that their times and the columns' speeds demand."""
    by_speed = (np.abs(waypoints[1:] - waypoints[:-1]) / np.maximum(limits.speed, TINY)).max(axis=1)
    return np.asarray(np.maximum(times[1:] - times[:-1], by_speed))


def time_path(waypoints: Array, times: Array, limits: Limits, ramp: int = 0) -> Trajectory:
    """From rest to rest through `waypoints` (n, size), reaching none sooner than its time.

    It takes at least `ramp` periods to slow down.
    """
    path, places = subdivide(waypoints, 0.05)
    durations = least_durations(path, np.interp(places, np.arange(len(times)), times), limits)
    tool_durations = limits.tool_steps(path) / limits.tool_speed
    while True:
        clock = np.append(0, np.maximum(np.maximum(durations, tool_durations), 1e-12).cumsum())
        ticks = limits.period * np.arange(max(1, np.ceil(clock[-1] / limits.period - 1e-6)) + 1, dtype=float)
        rows = round_corners(resample(ticks, clock, path), limits, ramp + 1)
        tools = limits.tools(rows)  # rounding can swing a tool a little faster
        excess = _longest_steps(tools).max() / (limits.period * limits.tool_speed)
        if excess <= SLACK:
            ramp = len(rows) - len(ticks)
            toward = np.clip(np.ceil(np.interp(ticks[1:], clock, places) - 1e-6), 1, None)
            return Trajectory(rows[1:], np.append(toward, np.full(ramp, len(waypoints) - 1)), ramp, tools[1:])
        tool_durations *= excess * 1.01


def round_corners(rows: Array, limits: Limits, width: int = 1) -> Array:
    """The narrowest moving average of sampled rows, from `width` up, that meets the acceleration limits."""
    steps = rows[1:] - rows[:-1]
    while True:
        rest = np.zeros((width, rows.shape[1]))
        padded = np.concatenate([rest, steps, rest])
        change = np.abs(padded[width:] - padded[:-width]).max(axis=0) / limits.period**2
        if (change <= limits.acceleration * width * SLACK).all():
            break
        width += 1 + width // 16
    if width == 1:
        return rows
    sums = np.cumsum((rows - rows[0])[np.clip(np.arange(-width, len(rows) + width - 1), 0, len(rows) - 1)], 0)
    smooth = rows[0] + (sums[width:] - sums[:-width]) / width
    smooth[-1] = rows[-1]
    return np.asarray(np.clip(smooth, rows.min(axis=0), rows.max(axis=0)))


def brake(before: Array, now: Array, limits: Limits, ramp: int = 0) -> Array:
    """After two rows of a motion, the fewest that bring it to rest in a straight line: at least `ramp`."""
    step = now - before
    count = int(np.ceil((np.abs(step) / np.maximum(limits.acceleration, TINY)).max() / limits.period**2))
    return now + np.cumsum(np.linspace(1, 0, max(count, ramp + 1) + 1)[1:-1])[:, None] * step


def brake_along(rows: Array, limits: Limits) -> Array:
    """The rows that bring a motion to rest soonest without leaving its path, after the first two of `rows`.

    Each period takes the lowest rate along the path that the accelerations allow, or else keeps the rate.
    """
    most = np.maximum(limits.acceleration, TINY) * limits.period**2
    braked = [rows[0], rows[1]]
    place = rate = 1.0
    while place < len(rows) - 1:
        step = braked[-1] - braked[-2]
        drop = min(2 / max((np.abs(step) / most).max(), TINY), 1.0)
        rates = rate * (1 - np.linspace(drop, 0, 33))
        options = between(rows, np.minimum(place + rates, len(rows) - 1))
        allowed = (np.abs(options - braked[-1] - step) <= most).all(axis=1)
        allowed[-1] = True
        rate = rates[allowed.argmax()]
        if rate == 0:
            break
        place += rate
        braked.append(options[allowed.argmax()])
    return np.reshape(braked[2:], (-1, rows.shape[1]))


def blend(running: Array, following: Trajectory, limits: Limits) -> Array:
    """Joins two motions, the second speeding up while the first slows down, as far as limits allow.

    The first two rows of `running` are past changing, and `following` starts where `running` ends.
    """
    for overlap in range(min(following.ramp, len(running) - 2), -1, -1):
        start = len(running) - overlap
        rows = np.concatenate([running[:start], following.rows])
        rows[start : start + overlap] += running[start:] - running[-1]
        if limits.allow(rows[start - 2 : start + overlap + 2]):
            return rows
    return np.concatenate([running, running[-1:], following.rows])

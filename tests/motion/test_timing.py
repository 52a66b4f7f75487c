"""Whatever the waypoints, a timed path keeps its limits, stays in their range and ends where they do."""

import numpy as np
import pytest

from pyrua.motion.timing import Limits, blend, brake, subdivide, time_path

PERIOD = 0.02


def two_link_tool(rows):
    angles = np.cumsum(rows[:, :2], axis=1)
    return (
        0.4 * np.stack([np.cos(angles).sum(axis=1), np.sin(angles).sum(axis=1), rows[:, 2]], axis=1)[:, None]
    )


LIMITS = Limits(PERIOD, np.array([1.2, 0.8, 2.0]), np.array([6.0, 3.0, 9.0]), 0.25, two_link_tool)


def from_rest_to_rest(start, rows):
    return np.vstack([start, start, rows, rows[-1]])


def assert_within_limits(rows):
    assert (np.abs(np.diff(rows, axis=0)) <= LIMITS.speed * PERIOD * 1.0001).all()
    assert (np.abs(np.diff(rows, 2, axis=0)) <= LIMITS.acceleration * PERIOD**2 * 1.0001).all()
    assert np.linalg.norm(np.diff(two_link_tool(rows), axis=0), axis=-1).max() <= 0.25 * PERIOD * 1.0001


@pytest.mark.parametrize("scale", [1e-5, 0.02, 1.0])
def test_random_paths_keep_every_limit(scale):
    rng = np.random.default_rng(0)
    for count in rng.integers(2, 9, 25):
        waypoints = rng.normal(0, scale, (count, 3))
        times = np.r_[0, np.cumsum(rng.uniform(0, 0.5, count - 1))] * rng.integers(2)
        rows = time_path(waypoints, times, LIMITS).rows
        assert_within_limits(from_rest_to_rest(waypoints[0], rows))
        assert (rows[-1] == waypoints[-1]).all()
        assert ((waypoints.min(axis=0) <= rows) & (rows <= waypoints.max(axis=0))).all()
        assert len(rows) * PERIOD >= times[-1] - 1e-6


def test_a_straight_move_stays_straight_and_wastes_little_time():
    waypoints = np.array([(0, 0, 0), (0, 0, 1.0)])
    rows = time_path(waypoints, np.zeros(2), LIMITS).rows
    assert (rows[:, :2] == 0).all() and (np.diff(rows[:, 2]) >= 0).all()
    assert len(rows) * PERIOD < 0.4 / 0.25 + 0.15


def test_a_path_that_is_gentle_already_passes_unchanged():
    times = PERIOD * np.arange(101)
    waypoints = np.outer(0.05 * (1 - np.cos(np.pi * times)), (1, -1, 1))
    assert np.allclose(time_path(waypoints, times, LIMITS).rows, waypoints[1:])


def test_blended_runs_keep_the_limits_and_do_not_stop_between():
    points = np.array([(0, 1, 0), (0.3, 1, 0), (0.6, 1, 0.05)])
    first, second = (time_path(points[i : i + 2], np.zeros(2), LIMITS) for i in (0, 1))
    rows = blend(np.vstack([points[0], points[0], first.rows]), second, LIMITS)
    assert_within_limits(np.vstack([rows, rows[-1]]))
    assert (rows[-1] == points[-1]).all()
    assert np.diff(rows[10:-10, 0]).min() > 0.3 * np.diff(rows[:, 0]).max()


def test_braking_comes_to_rest_within_the_acceleration_limits():
    before, now = np.zeros(3), LIMITS.speed * PERIOD * (1, -0.5, 0.1)
    rows = brake(before, now, LIMITS)
    rows = np.vstack([before, now, rows, rows[-1]])
    assert (np.abs(np.diff(rows, 2, axis=0)) <= LIMITS.acceleration * PERIOD**2 * 1.0001).all()


def test_subdividing_keeps_the_waypoints():
    waypoints = np.random.default_rng(0).normal(size=(5, 3))
    rows, places = subdivide(waypoints, 0.1)
    assert np.abs(np.diff(rows, axis=0)).max() <= 0.1 + 1e-9
    assert np.allclose(rows[places % 1 == 0], waypoints)

"""`pyrua plugin check` on deliberately bad drivers."""

import pytest
from attrs import evolve
from hardware.toy_driver import POSITION, toy

from pyrua.testing import backend_findings


def failures(make, config, **options):
    return [str(each) for each in backend_findings(make, config, **options) if each.status == "failed"]


@pytest.mark.parametrize(
    ("flaw", "finding"),
    [
        ("jumps on arming", "arming moves nothing: joint2 moved on arming by 0.1"),
        ("clips", "commands are followed: joint1 was sent to 0.08, and is at 0.04; if its device clips"),
        ("coasts", "overshot its last command"),
        ("trails", "trailed its command"),
        ("goes limp", "close twice is safe: joint2 moved on closing by 0.2"),
    ],
)
def test_a_flaw_is_found_from_the_drivers_own_readings(flaw, finding, tmp_path, monkeypatch):
    make, config, _ = toy(tmp_path, monkeypatch, flaw)
    [failure] = failures(make, config)
    assert finding in failure


def test_a_target_that_is_wrapped_around_is_found(tmp_path, monkeypatch):
    make, config, motors = toy(tmp_path, monkeypatch, "takes angles within a turn", endless=True, joint6=3.1)
    [failure] = failures(make, config, truth=lambda: tuple(motors[POSITION]))
    assert "joint6 was sent to 3.14" in failure and "wraps around" in failure


def test_a_sweep_finds_clipping_far_from_the_start(tmp_path, monkeypatch):
    make, config, _ = toy(tmp_path, monkeypatch, "clips far out")
    config = evolve(config, cell=evolve(config.cell, joint_speed=3.0))
    failure, *_ = failures(make, config, sweep=True)
    assert "the whole range is followed" in failure

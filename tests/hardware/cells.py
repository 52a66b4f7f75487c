"""What the tests of every driver share."""

import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import numpy as np
from attrs import evolve

from pyrua import JointCommand, get_adapter
from pyrua.hardware.cell_file import load_cell, read_cell
from pyrua.hardware.doctor import examine_cell
from pyrua.hardware.tables import toml
from pyrua.testing import check_backend

FAST = {"joint_speed": 1.2, "joint_acceleration": 6.0, "tool_speed": 0.25}


def write_cell(folder, robot, variant=None, **tables):
    """`tables` are by heading, with `_` for the dot of [cameras.NAME]."""
    lines = ["format = 1", f"robot = {toml(robot)}", *([f"variant = {toml(variant)}"] if variant else [])]
    for heading, keys in tables.items():
        lines += [
            f"[{heading.replace('_', '.', 1)}]",
            *(f"{key} = {toml(each)}" for key, each in keys.items()),
        ]
    (path := folder / "cell.toml").write_text("\n".join(lines))
    return path


def _loaded(cell):
    spec = read_cell(cell)
    adapter = get_adapter(spec.robot, spec.variant)
    return adapter.backends["hardware"], load_cell(cell, adapter)


@contextmanager
def connected(cell, **keys):
    """The backend `hardware`, with `keys` in place of the cell file's own."""
    make, config = _loaded(cell)
    with closing(make(evolve(config, options=config.options | keys))) as backend:
        backend.period = backend.connect().period
        yield backend


def stream(backend, values, done=lambda seen: False, seconds=60):
    """Sends one command each period, until `done` with an observation."""
    deadline = time.monotonic() + seconds
    while True:
        backend.command(JointCommand(tuple(map(float, values))))
        if done(seen := backend.observe()):
            return seen
        assert time.monotonic() < deadline, seen
        time.sleep(backend.period)


def keep(backend, values, seconds):
    began = backend.observe().time
    return stream(backend, values, lambda seen: seen.time > began + seconds)


def ramp(backend, start, end, speed=0.4):
    for row in np.linspace(
        start, end, int(np.abs(np.subtract(end, start)).max() / speed / backend.period) + 2
    ):
        stream(backend, row, lambda seen: True)
        time.sleep(backend.period)


def conforms(cell, truth):
    """The backend's part of `pyrua plugin check`, which here also sees where the stand-in truly is."""
    findings = check_backend(*_loaded(cell), truth=truth)
    assert {each.check for each in findings if each.status != "passed"} <= {"cameras"}


def plugin_check(cell, *options):
    """The status of each of the hardware's checks, from a `pyrua plugin check` that passes."""
    spec = read_cell(cell)
    words = [spec.robot, *(["--variant", spec.variant] if spec.variant else []), "--cell", cell, *options]
    command = [sys.executable, "-P", "-m", "pyrua.cli", "plugin", "check", *words, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-3000:]
    checks = {each["check"]: each["status"] for each in json.loads(done.stdout)["checks"]}
    return {name.removeprefix("hardware, "): checks[name] for name in checks if name.startswith("hardware")}


def passes_plugin_check(cell):
    checks = plugin_check(cell, "--arm", "--accept-estimates")
    assert checks["commands are followed"] == checks["hold stops"] == "passed"


def doctor(cell):
    """Doctor's findings by name. Whatever is not ok must come with its fix."""
    found = list(examine_cell(cell))
    assert all(each.fix for each in found if each.status != "ok")
    return {each.check: each for each in found}

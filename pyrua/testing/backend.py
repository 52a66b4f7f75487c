"""How every backend must behave."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np
from attrs import evolve

from pyrua.capabilities import Parkable, Simulated, capability
from pyrua.contract import Observation, Values
from pyrua.hookspecs import BackendConfig, BackendFactory
from pyrua.testing import motion
from pyrua.testing.findings import Finding, Skipped, attempt, require
from pyrua.testing.harness import Harness
from pyrua.testing.motion import WATCH


def backend_findings(
    make: BackendFactory,
    config: BackendConfig,
    move: bool = True,
    truth: Callable[[], Values] | None = None,
    sweep: bool = False,
) -> Iterator[Finding]:
    """Checks the backend that `make(config)` gives. Without `move` it is sent no command.

    With it, joints go 0.08 rad or 16 mm each way, and a base 8 cm. `sweep` also takes each joint through its
    whole range. `truth` reads every channel's position past the backend, from an emulator, say; it shows a
    move made while connecting, and a wrong unit.
    """
    harness = Harness(make, config, truth)
    moves = {
        "arming moves nothing": motion.arming,
        "commands are followed": motion.commands,
        "hold stops": motion.hold,
        "a stop at speed is short": motion.stop_at_speed,
    } | ({"the whole range is followed": motion.sweep} if sweep else {})
    try:
        yield (finding := attempt("connecting moves nothing", partial(connecting, harness)))
        if finding.status == "failed":
            return
        for name, check in ("observations", observations), ("cameras", pictures):
            yield (finding := attempt(name, partial(check, harness)))
            move &= finding.status != "failed"
        armed = move
        for name, check in moves.items():
            skipped = Finding(name, "skipped", "it would move the robot")
            yield (finding := attempt(name, partial(check, harness)) if move else skipped)
            move &= finding.status != "failed"
        yield attempt("close twice is safe", partial(closing, harness, armed, park=move))
    finally:
        with suppress(Exception):  # a close that fails is among the findings
            harness.backend.close()


def connecting(harness: Harness) -> str:
    before = harness.truth and np.array(harness.truth())
    harness.connect()
    first = harness.positions()
    harness.pause(WATCH)
    harness.require_alike(harness.positions(), first, "after connecting")
    if before is not None:
        harness.require_alike(harness.true_positions(), before, "on connecting")
        harness.require_alike(harness.positions(), before, "as observed, against the truth,")
    clock = "waits for commands" if harness.timing.waits else "runs on"
    return f"a period of {harness.timing.period * 1000:g} ms, on a clock that {clock}"


def observations(harness: Harness) -> str:
    first = harness.backend.observe()
    seen = harness.backend.observe()
    require(isinstance(seen, Observation), f"observe gave a {type(seen).__name__}, not an Observation")
    require(seen.time >= first.time, f"time ran backward, from {first.time} to {seen.time}")
    for name in "positions", "velocities", "efforts":
        if (values := getattr(seen, name)) is None and name == "efforts":
            continue
        require(len(values) == len(harness.names), f"{len(values)} {name} for {len(harness.names)} channels")
        if name == "efforts":
            values = [each for each in values if each is not None]
        require(all(type(each) in (float, int) for each in values), f"{name} must be plain floats")
        require(np.isfinite(values).all(), f"{name} are not finite: {values}")
    for channel, value, jog in zip(
        harness.config.body.space.channels, seen.positions, harness.jog, strict=True
    ):
        if channel.kind == "position" and channel.min is not None and channel.max is not None:
            require(
                channel.min - jog <= value <= channel.max + jog,
                f"{channel.name} reads {value:g}, outside {channel.min:g} to {channel.max:g} "
                f"{channel.unit}; check its unit, sign and zero",
            )
    require(not seen.images, "observe gave images that were not asked for")
    return f"{len(harness.names)} channels, {'without' if seen.efforts is None else 'with'} efforts"


def pictures(harness: Harness) -> str:
    if not (cameras := harness.config.cameras):
        raise Skipped("there are none")
    images = pickle.loads(pickle.dumps(harness.backend.observe([each.name for each in cameras]))).images
    for camera in cameras:
        name = camera.name
        shape = camera.size[::-1]
        require(name in images, f"no image came from {name}")
        rgb = images[name].rgb
        depth = images[name].depth
        require(
            rgb.shape == (*shape, 3) and rgb.dtype == np.uint8,
            f"{name} gave {rgb.dtype} {rgb.shape}, not uint8 {(*shape, 3)}",
        )
        if depth is not None:
            require(depth.shape == shape, f"the depth of {name} is {depth.shape}, not {shape}")
            require(np.isfinite(depth).all(), f"the depth of {name} is not finite; 0 marks invalid")
            require(depth.dtype.kind == "f" and np.median(depth) < 100, f"{name}'s depth is not in metres")
    return ", ".join(camera.name for camera in cameras)


def closing(harness: Harness, armed: bool, park: bool) -> str:
    """With no `truth`, a second connection shows whether a real robot has gone limp."""
    backend = harness.backend
    if park and (parkable := capability(backend, Parkable)):
        parkable.park()
    elif armed:
        backend.hold()
    real = armed and not harness.timing.waits and not capability(backend, Simulated)
    before = harness.true_positions() if harness.truth or real else None
    backend.close()
    backend.close()
    if before is None:
        return "closed twice"
    harness.pause(WATCH)
    if not harness.truth:
        harness.backend = harness.make(evolve(harness.config, cameras=()))
        harness.backend.connect()
    shift = harness.true_positions() - before
    shift -= np.where(harness.turning, np.rint(shift / np.pi / 2) * np.pi * 2, 0)  # turns are counted afresh
    harness.require_alike(shift * harness.positional, 0 * shift, "on closing", 0.25)
    return "closed twice, and it stayed where it was"

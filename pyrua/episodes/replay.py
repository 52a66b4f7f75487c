"""Runs a simulated episode again from its audit log: each run through the gate, at the same period."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from attrs import evolve, frozen

from pyrua.contract import Run
from pyrua.errors import PyruaError, Refused
from pyrua.evaluator.configure import configure
from pyrua.evaluator.control.lease import check_run
from pyrua.evaluator.control.loop import ControlLoop
from pyrua.evaluator.gate.gate import Gate
from pyrua.evaluator.gate.held import HeldThings
from pyrua.evaluator.record import audit
from pyrua.evaluator.video import Video
from pyrua.hookspecs import BackendConfig
from pyrua.motion.kinematics import Kinematics
from pyrua.registry import get_adapter
from pyrua.specs import Cell, Shape

TOLERANCE = 1e-4


@frozen
class Replayed:
    """The errors are the farthest that a link and an object end from where they first did, in metres.

    `success` and `reason` are the replay's verdict, and `first_success` is the run's, if it had one. It
    `matches` if everything ends in the same place, with the same verdict.
    """

    episode: int
    seed: int
    periods: int
    matches: bool
    robot_error: float
    object_error: float
    success: bool
    reason: str
    first_success: bool | None


def ended_episodes(run: Path) -> dict[int, audit.Entry]:
    return {entry["number"]: entry for entry in audit.entries(run, "episodes")}


def replay(
    run: Path,
    episode: int,
    video: Path | None = None,
    make_loop: Callable[..., ControlLoop] = ControlLoop,
    adapt: Callable[[BackendConfig], BackendConfig] = lambda config: config,
) -> Replayed:
    """Raises PyruaError if the run cannot be reproduced, as when another simulator made it.

    An export gives a `make_loop` that samples the episode, and has `adapt` set the size of its pictures.
    """
    settings = audit.settings_of(run)
    endings = ended_episodes(run)
    if episode not in endings:
        raise ValueError(f"episode {episode} of {run} has not ended, so its seed is not on record")
    ending = endings[episode]
    if ending["items"] is None or settings.dry_run:
        raise PyruaError(f"{run} ran on the {settings.backend} backend, whose episodes cannot be replayed")
    if "simulator" not in (header := audit.header(run)):
        raise _irreproducible(run, "the simulator of pyrua 0.1, whose physics has been replaced")
    adapter = get_adapter(
        settings.robot, settings.variant, Path(settings.meshes) if settings.meshes else None
    )
    config = adapt(configure(evolve(settings, seed=ending["seed"]), adapter))
    with ExitStack() as stack:
        backend = stack.enter_context(closing(adapter.backend(settings.backend)(config)))
        film: Video | None = None
        loop = make_loop(
            backend, config.body, lambda kind, value: film.add(value) if film and kind == "frame" else None
        )
        if video and (cameras := loop.brief().cameras or config.cameras):
            camera = min(cameras, key=lambda each: each.link is not None)
            with _stderr_discarded():
                film = stack.enter_context(closing(Video(video, camera)))
            film.add(backend.observe([camera.name]))
            loop.film(camera.name)
        # Another version of an engine often gives the same episode, so it is blamed only when it does not.
        changed = loop.simulator() != header["simulator"]
        blame = _irreproducible(run, f"{header['simulator']}, and this is {loop.simulator()}")
        try:
            _follow(loop, run, episode, ending["tick"])
            replayed = _compare(loop, run, ending)
        except PyruaError as error:
            if changed:
                raise blame from error
            raise
    if changed and not replayed.matches:
        raise blame
    return replayed


def _irreproducible(run: Path, simulator: str) -> PyruaError:
    return PyruaError(f"cannot reproduce {run}: it ran in {simulator}. Its reports and exports still work")


def _compare(loop: ControlLoop, run: Path, ending: audit.Entry) -> Replayed:
    again = msgspec.to_builtins(loop.ending())
    verdict = loop.verdict()
    assert verdict
    if list(ending["items"]) != list(again["items"]):
        raise PyruaError(f"seed {ending['seed']} now lays out other objects than it did in {run}")
    kinematics = Kinematics(audit.published_in(run).body)
    links = [kinematics.link_poses(each["positions"])[:, :3, 3] for each in (ending, again)]
    items = [
        np.reshape([pose["position"] for pose in each["items"].values()], (-1, 3)) for each in (ending, again)
    ]
    robot, objects = (float(np.linalg.norm(a - b, axis=1).max(initial=0)) for a, b in (links, items))
    first = ending["verdict"]["success"] if ending["verdict"] else None
    return Replayed(
        episode=ending["number"],
        seed=ending["seed"],
        periods=loop.ticks,
        matches=max(robot, objects) <= TOLERANCE and first in (None, verdict.success),
        robot_error=robot,
        object_error=objects,
        success=verdict.success,
        reason=verdict.reason,
        first_success=first,
    )


@contextmanager
def _stderr_discarded() -> Iterator[None]:
    """OpenCV prints that WebM does not support VP8, whatever its log level, and then writes it."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


def _follow(loop: ControlLoop, run: Path, episode: int, last: int) -> None:
    """Arming, the operator's speed and the cell carry over from earlier episodes."""
    published = audit.published_in(run)
    gate = Gate(published.body, published.cell, published.timing.period)
    held = HeldThings()
    asked: dict[str, Any] = {}
    measured: list[dict[str, Any]] = []  # shapes of held things, which tools gave since the last run
    loop.arm()
    earlier = (entry | {"tick": 0} for entry in audit.carried_into(run, episode))
    for entry in chain(earlier, audit.of_episode(run, episode)):
        event = entry["event"]
        if entry.get("tick", 0) > last:
            break
        _advance(loop, entry.get("planned" if event == "load" else "tick", 0))
        if event == "paced":
            loop.set_pace(entry["pace"])
        elif event == "briefed":
            gate = Gate(published.body, msgspec.convert(entry["cell"], Cell), published.timing.period)
        elif event == "armed" and entry["on"]:
            loop.arm()
        elif event == "armed":
            loop.disarm("as in the run")
        elif event == "request" and entry["op"] == "run":
            asked[entry["client"]] = entry["arguments"].get("run")
        elif event == "request" and entry["op"] == "holding":
            measured.append(entry["arguments"])
        elif event == "held" and not entry.get("guard"):
            loop.halt(entry["reason"])
        elif event == "load":
            for each in measured:
                with suppress(Refused, KeyError, ValueError):  # as the evaluator refused it
                    shape = msgspec.convert(each["shape"], Shape)
                    held.add(gate, loop.status().observation, each["arm"], shape)
            measured.clear()
            _load(loop, gate, held, msgspec.convert(entry.get("run") or asked[entry["client"]], Run), entry)
    _advance(loop, last)


def _load(loop: ControlLoop, gate: Gate, held: HeldThings, motion: Run, entry: audit.Entry) -> None:
    """On a free clock, periods passed while the gate checked the run."""
    status = loop.status()
    lead = 0 if loop.timing.waits else round(entry["lead"] / loop.timing.period)
    try:
        plan = check_run(gate, held, motion, status, lead)
    except Refused as error:
        raise PyruaError(f"the replay diverges from the run at period {loop.ticks}: {error}") from None
    _advance(loop, entry["tick"])
    at = status.cursor + plan.keep
    replace = motion.mode == "replace"
    loop.load(status.epoch, at, plan.rows, plan.strain, motion.grip, plan.guards, replace, {})


def _advance(loop: ControlLoop, tick: int) -> None:
    while loop.ticks < tick:
        loop.tick()

"""`pyrua rehearse`: a robot's real SDK against an emulated controller and cameras."""

import os
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from pyrua.cli import options
from pyrua.cli.output import report, say
from pyrua.errors import PyruaError

if TYPE_CHECKING:
    from pyrua.hardware.emulation.rig import Rig


def rehearse(
    robot: options.Robot,
    variant: options.Variant = None,
    task: options.Task = None,
    seed: options.Seed = 0,
    sensors: options.Sensors = "realistic",
    json: options.Json = False,
) -> None:
    """Emulate a real robot and its cameras, for practice. Ctrl-C ends it."""
    from pyrua.hardware.emulation.rig import rehearsal
    from pyrua.registry import get_adapter

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), rehearsal(get_adapter(robot, variant), task, seed, sensors) as rig:
        lines = [
            "The rig is running. In another terminal, in a workspace:",
            f"  pyrua doctor --cell {rig.cell}",
            f"  pyrua up --backend hardware --cell {rig.cell}",
            "  pyrua operator arm",
            "Here, type: verdict, reset SEED, quit; a mishap to cause it, and mend to end it.",
            f"Mishaps: {', '.join(rig.mishaps)}",
        ]
        report({"cell": rig.cell, "pid": os.getpid(), "mishaps": rig.mishaps}, "\n".join(lines), json)
        for line in filter(str.strip, sys.stdin):
            if line.split() == ["quit"]:
                return
            try:
                say(_obey(rig, line.split()))
            except (PyruaError, ValueError) as error:
                say(f"error: {error}")
        signal.pause()  # with nobody to type, it runs on


def _obey(rig: "Rig", words: list[str]) -> str:
    match words:
        case ["verdict"]:
            verdict = rig.verdict()
            return f"{'Done' if verdict.success else 'Not done'}: {verdict.reason}"
        case ["reset", seed] if seed.isdecimal():
            rig.reset(int(seed))
            return "The scene is new."
        case ["reset", *_]:
            raise ValueError("reset takes a seed, as in: reset 3")
        case ["mend"]:
            rig.mend()
            return "Mended. Run `pyrua operator recover`, then `pyrua operator arm`."
    rig.cause(" ".join(words))
    return "It has happened."

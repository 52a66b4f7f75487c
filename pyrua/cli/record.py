"""`pyrua record`: every camera at a fixed rate, for datasets from hardware and benchmarks."""

from typing import Annotated

import typer

from pyrua.cli.options import HERE, Dir, Json, workspace
from pyrua.cli.output import report


def record(
    folder: Dir = HERE,
    fps: Annotated[int, typer.Option(min=1, help="It must divide the control rate.")] = 10,
    off: Annotated[bool, typer.Option("--off", help="End the recording, and count its frames.")] = False,
    json: Json = False,
) -> None:
    """Record all cameras while the robot moves. `pyrua export lerobot` needs it on hardware."""
    from pyrua.evaluator.launch import operate

    counts = operate(workspace(folder), "record", fps=None if off else fps)
    state = (
        "Not recording." if off else f"Recording at {fps} fps, until `pyrua record --off` or `pyrua down`."
    )
    report(counts, f"{state} {counts['frames']} frames are written, {counts['dropped']} dropped.", json)

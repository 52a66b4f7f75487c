"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Dir = Annotated[Path, typer.Argument(metavar="[DIR]", help="The workspace.", show_default=False)]
Robot = Annotated[str, typer.Option(help="A name from `pyrua robots list`.")]
Variant = Annotated[str | None, typer.Option(help="One of the robot's variants.")]
Task = Annotated[str | None, typer.Option(help="A task from `pyrua robots show`.")]
Seed = Annotated[int, typer.Option(min=0, help="Which scene.")]
Sensors = Annotated[str, typer.Option(help="realistic, ideal, or rgb (no depth).")]
Fault = Annotated[str | None, typer.Option(help="depth-offset or frozen, with :CAMERA to choose one.")]
Scene = Annotated[Path | None, typer.Option(exists=True, dir_okay=False, help="Your own scene file.")]
Backend = Annotated[str, typer.Option(help="One from `pyrua robots show`.")]
BackendOptions = Annotated[list[str] | None, typer.Option("--option", help="NAME=VALUE, for the backend.")]
Engine = Annotated[str | None, typer.Option(help="The simulator's physics: mujoco (default) or pybullet.")]
Objects = Annotated[
    Path | None,
    typer.Option(exists=True, file_okay=False, help="Your own meshes, a folder each, for the task."),
]
CLOCK = "wait: time passes only as the robot moves. free: it runs on."
Clock = Annotated[str, typer.Option(help=CLOCK)]
OptionalBackend = Annotated[str | None, typer.Option(help="One from `pyrua robots show`. Default: sim.")]
OptionalSensors = Annotated[str | None, typer.Option(help="realistic (default), ideal, or rgb (no depth).")]
LinkDelay = Annotated[float, typer.Option(min=0, max=5, help="Seconds added to every request.")]
HERE = Path()


def workspace(folder: Path) -> Path:
    """The workspace that a folder is, or is in."""
    from pyrua.client.manifest import enclosing_workspace

    return (folder.is_dir() and enclosing_workspace(folder.resolve())) or folder.resolve()


def free_clock(clock: str) -> bool:
    from pyrua.errors import unknown

    if clock not in ("wait", "free"):
        raise unknown("clock", clock, ("wait", "free"))
    return clock == "free"


def pairs(words: list[str]) -> dict[str, str]:
    """From words of the form NAME=VALUE."""
    for word in words:
        if "=" not in word[1:]:
            raise ValueError(f"{word!r} must be NAME=VALUE")
    return dict(word.split("=", 1) for word in words)


def absolute(path: Path | None) -> str | None:
    return str(path.resolve()) if path else None


def prepared_objects(folder: Path | None) -> str | None:
    """`--objects`, with its meshes checked and split into convex pieces. That is slow only the first time."""
    if folder:
        from pyrua.cli.output import progress
        from pyrua.sim.scans import prepare_objects

        with progress("Preparing the objects") as advance:
            prepare_objects(folder, advance)
    return absolute(folder)


def backend_options(words: list[str] | None) -> dict[str, str]:
    """An evaluator runs in another folder, so the value of `folder`, `file` or `path` is made absolute."""
    given = pairs(words or [])
    paths = given.keys() & {"folder", "file", "path"}
    return given | {name: str(Path(given[name]).expanduser().resolve()) for name in paths}


def given_settings(option: list[str] | None, objects: Path | None, **plain: Any) -> dict[str, Any]:
    """The fields of `Settings` that the command line sets, without those that it leaves out."""
    settings = plain | {"options": backend_options(option) or None, "objects": prepared_objects(objects)}
    return {name: value for name, value in settings.items() if value is not None}

"""The `pyrua` command. A file holds a group of commands, and imports what is heavy only when one runs."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any

from pyrua._util.startup import brief_process
from pyrua.cli.output import fail
from pyrua.errors import EpisodeFinished, PyruaError

if TYPE_CHECKING:
    import typer

# A command's module and, in it, its function or its group.
COMMANDS = {
    "demo": "demo:demo",
    "robots": "robots:app",
    "workspace": "workspace:app",
    "up": "up:up",
    "status": "evaluator:status",
    "stop": "evaluator:stop",
    "down": "evaluator:down",
    "operator": "operator:app",
    "run": "controllers:run",
    "eval": "controllers:evaluate",
    "prompt": "prompt:prompt",
    "mcp": "mcp:mcp",
    "play": "play:play",
    "plugin": "plugin:app",
    "cell": "cell:app",
    "doctor": "doctor:doctor",
    "calibrate": "calibrate:calibrate",
    "rehearse": "rehearse:rehearse",
    "train": "training:train",
    "trial": "training:trial",
    "freeze": "training:freeze",
    "record": "record:record",
    "runs": "runs:app",
    "replay": "records:replay",
    "report": "records:report",
    "export": "records:export",
    "dashboard": "dashboard:dashboard",
    "view": "view:view",
    "bench": "speed:bench",
}


def build(only: str | None = None) -> "typer.Typer":
    """The command with all its subcommands, or with `only` the one that is about to run."""
    import typer

    app = typer.Typer(
        name="pyrua",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(help="Let any coding agent drive any robot.")(_options())
    for name, command in _commands(only).items():
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _options() -> Callable[..., None]:
    import typer

    def show_version(asked: bool) -> None:
        if asked:
            from importlib.metadata import version

            print(f"pyrua {version('pyrua-sdk')}")
            raise typer.Exit

    flag = typer.Option("--version", callback=show_version, is_eager=True, help="Show the version.")

    def options(version: Annotated[bool, flag] = False) -> None:
        """Takes the options that come before a command."""

    return options


def _commands(only: str | None) -> dict[str, Any]:
    commands = {}
    for name in [only] if only in COMMANDS else COMMANDS:
        module, _, attribute = COMMANDS[name].partition(":")
        commands[name] = getattr(import_module(f"pyrua.cli.{module}"), attribute)
    if only not in COMMANDS:
        from pyrua.registry import registry

        commands |= {n: each for n, each in registry().gather("pyrua_commands").items() if n not in COMMANDS}
    return commands


def main() -> None:
    brief_process()
    try:
        build(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="pyrua")
    except (PyruaError, ValueError, OSError, EpisodeFinished) as error:
        sys.exit(fail(error, "--json" in sys.argv))

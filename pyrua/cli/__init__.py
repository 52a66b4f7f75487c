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

# By the heading in `--help`, then by name: a command's module and, in it, its function or its group.
SECTIONS = {
    "Start": {
        "demo": "demo:demo",
        "robots": "robots:app",
        "workspace": "workspace:app",
        "doctor": "doctor:doctor",
    },
    "Run a robot": {
        "up": "up:up",
        "status": "evaluator:status",
        "stop": "evaluator:stop",
        "down": "evaluator:down",
        "operator": "operator:app",
        "dashboard": "dashboard:dashboard",
        "view": "view:view",
    },
    "Give it to an agent": {
        "play": "play:play",
        "prompt": "prompt:prompt",
        "mcp": "mcp:mcp",
    },
    "Make and score controllers": {
        "run": "controllers:run",
        "trial": "training:trial",
        "train": "training:train",
        "freeze": "training:freeze",
        "eval": "controllers:evaluate",
    },
    "Use the records": {
        "report": "records:report",
        "replay": "records:replay",
        "record": "record:record",
        "export": "records:export",
        "runs": "runs:app",
    },
    "Add a robot, or connect a real one": {
        "plugin": "plugin:app",
        "cell": "cell:app",
        "rehearse": "rehearse:rehearse",
        "calibrate": "calibrate:calibrate",
    },
    "Benchmarks and plugins": {
        "bench": "speed:bench",
    },
}
COMMANDS = {name: place for section in SECTIONS.values() for name, place in section.items()}


def build(only: str | None = None) -> "typer.Typer":
    """The command with all its subcommands, or with `only` the one that is about to run."""
    import typer

    app = typer.Typer(
        name="pyrua",
        cls=_sectioned_group(),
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


def _sectioned_group() -> Any:
    from typer.core import TyperGroup

    class SectionedGroup(TyperGroup):
        """Lists its commands under the headings of `SECTIONS`, with those of plugins under the last."""

        def format_commands(self, ctx: Any, formatter: Any) -> None:
            sections = {heading: list(names) for heading, names in SECTIONS.items()}
            sections[list(sections)[-1]] += sorted(self.commands.keys() - COMMANDS.keys())
            for heading, names in sections.items():
                with formatter.section(heading):
                    rows = [(name.ljust(9), self.commands[name].get_short_help_str(200)) for name in names]
                    formatter.write_dl(rows)

    return SectionedGroup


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

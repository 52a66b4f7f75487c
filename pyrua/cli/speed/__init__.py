"""`pyrua bench`: speed and memory, each beside its baseline."""

from importlib import import_module
from typing import Annotated

import typer

from pyrua.cli.options import Json
from pyrua.cli.output import report, say
from pyrua.errors import PyruaError, unknown

BENCHMARKS = (
    "startup",
    "link",
    "ik",
    "planning",
    "gate",
    "rendering",
    "gymnasium",
    "episode",
    "jobs",
    "scaling",
    "install",
    "idle",
    "footprint",
    "stop",
    "libero",
)


def bench(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help=f"Default: all of {', '.join(BENCHMARKS)}."),
    ] = None,
    json: Json = False,
) -> None:
    """Measure speed and memory on this machine, which should be idle."""
    for name in names or ():
        if name not in BENCHMARKS:
            raise unknown("benchmark", name, BENCHMARKS)
    rows = []
    for name in names or BENCHMARKS:
        say(f"Measuring {name}")
        try:
            rows += import_module(f"pyrua.cli.speed.{name}").measure()
        except (PyruaError, ModuleNotFoundError) as error:
            rows.append(
                {
                    "what": name,
                    "figure": f"not measured: {error}",
                    "baseline": "",
                    "target": "",
                    "holds": None,
                }
            )
    lines = ["| What | Figure | Baseline | Target | Holds |", "|---|---|---|---|---|"]
    for row in rows:
        holds = "" if row["holds"] is None else "yes" if row["holds"] else "no"
        lines.append(f"| {row['what']} | {row['figure']} | {row['baseline']} | {row['target']} | {holds} |")
    report(rows, "\n".join(lines), json)

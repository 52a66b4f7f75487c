"""`pyrua runs`: see the run folders, and delete those that nothing needs."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from pyrua.cli.options import Json
from pyrua.cli.output import report, say
from pyrua.errors import PyruaError

if TYPE_CHECKING:
    from pyrua.episodes.runs import RunSummary

app = typer.Typer(help="List and delete run folders.", no_args_is_help=True)


@app.command("list")
def list_(json: Json = False) -> None:
    """Show every run under PYRUA_HOME, oldest first."""
    from pyrua.episodes.runs import list_runs

    runs = list_runs()
    report(runs, f"{_table(runs)}\n{_total(runs)}" if runs else "There are no runs.", json)


@app.command()
def prune(
    older_than: Annotated[float, typer.Option(min=0, metavar="DAYS", help="Spare newer runs.")] = 0.0,
    orphans: Annotated[
        bool, typer.Option("--orphans", help="Also runs whose evaluation was moved or deleted.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    json: Json = False,
) -> None:
    """Delete the runs that no evaluation, running evaluator or workspace needs. It asks first."""
    import shutil

    from pyrua.episodes.runs import prunable

    runs = prunable(older_than, orphans)
    if runs and not yes:
        say(f"{_table(runs)}\nDelete {_total(runs)}? [y/N]")
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise PyruaError("nothing was deleted; answer y, or give --yes")
        still_free = {run.path for run in prunable(older_than, orphans)}
        runs = [run for run in runs if run.path in still_free]
    for run in runs:
        shutil.rmtree(run.path)
    facts = {"deleted": [run.path for run in runs], "bytes": sum(run.bytes for run in runs)}
    report(facts, f"Deleted {_total(runs)}." if runs else "No run is free to delete.", json)


def _table(runs: list["RunSummary"]) -> str:
    rows: list[tuple[str, ...]] = [("RUN", "ROBOT", "TASK", "SUCCEEDED", "SIZE", "WORKSPACE", "KEPT FOR")]
    for run in runs:
        verdicts = f"{run.successes} of {run.successes + run.failures}"
        verdicts += f", {run.unjudged} not judged" if run.unjudged else ""
        size = _megabytes(run.bytes) + (", recorded" if run.recorded else "")
        cells = run.path.name, run.robot, run.task, verdicts, size, run.workspace, run.kept_for
        rows.append(tuple(cell or "-" for cell in cells))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _total(runs: list["RunSummary"]) -> str:
    return f"{len(runs)} run{'' if len(runs) == 1 else 's'}, {_megabytes(sum(run.bytes for run in runs))}"


def _megabytes(size: int) -> str:
    return f"{size / 2**20:,.1f} MB"

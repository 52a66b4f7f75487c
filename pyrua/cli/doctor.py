"""`pyrua doctor`: what is wrong with an installation or a cell, and how to fix it."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from pyrua.cli.options import Json
from pyrua.cli.output import report


def doctor(
    cell: Annotated[Path | None, typer.Option(help="Also check this cell's robot and cameras.")] = None,
    json: Json = False,
) -> None:
    """Check the installation, and a real robot with its cameras. Nothing moves."""
    from pyrua.hardware.doctor import examine_cell, examine_installation

    found = []
    for each in chain(examine_installation(), examine_cell(cell) if cell else ()):
        found.append(each)
        if not json:
            fix = f"\n{'':9}Fix: {each.fix}" if each.fix else ""
            report(None, f"{each.status:9}{each.check}: {each.detail}{fix}", False)
    failed, warned = (sum(each.status == status for each in found) for status in ("failed", "warning"))
    report({"ok": not failed, "findings": found}, f"Failed: {failed}. Warnings: {warned}.", json)
    raise typer.Exit(1 if failed else 0)

"""`pyrua cell`: the file that describes a real robot and its surroundings."""

from pathlib import Path
from typing import Annotated

import typer

from pyrua.cli import options
from pyrua.cli.output import report
from pyrua.errors import PyruaError, unknown

app = typer.Typer(help="Describe a real robot and its surroundings.", no_args_is_help=True)


@app.command()
def template(
    robot: options.Robot,
    variant: options.Variant = None,
    driver: Annotated[
        str | None, typer.Option(help="How to reach it. Default: its plugin's own way.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A new file to write. Default: print it.")] = None,
    json: options.Json = False,
) -> None:
    """Write a commented cell file to fill in."""
    from pyrua.hardware.template import template
    from pyrua.registry import get_adapter

    adapter = get_adapter(robot, variant)
    if (driver := driver or next(iter(adapter.drivers), "")) not in adapter.drivers:
        raise unknown(f"{robot} driver", driver, adapter.drivers)
    text = template(adapter, driver)
    if out is None:
        return report({"text": text}, text.rstrip(), json)
    if out.exists():
        raise PyruaError(f"{out} exists already; give another name")
    out.write_text(text, encoding="utf-8")
    report({"path": out.resolve()}, f"Wrote {out}. Fill it in, then run `pyrua doctor --cell {out}`.", json)

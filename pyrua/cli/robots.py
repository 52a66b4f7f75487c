"""`pyrua robots`: what is installed."""

from typing import Annotated

import typer

from pyrua.cli.options import Json, Variant
from pyrua.cli.output import report, say

app = typer.Typer(help="List and describe the installed robots.", no_args_is_help=True)


@app.command("list")
def list_robots(json: Json = False) -> None:
    """List the robots, and the plugins that failed to load."""
    from pyrua.registry import registry

    found = registry()
    robots = [found.robots[name] for name in sorted(found.robots)]
    width = max((len(info.name) for info in robots), default=0)
    lines = [
        f"{info.name:{width}}  {info.summary}{f' (variants: {v})' if (v := ', '.join(info.variants)) else ''}"
        for info in robots
    ]
    problems = [f"the plugin {name} failed to load: {why}" for name, why in found.problems]
    report(robots, "\n".join(lines + problems), json)
    for problem in problems if json else ():
        say(problem)


@app.command()
def show(
    robot: Annotated[str, typer.Argument(metavar="ROBOT")], variant: Variant = None, json: Json = False
) -> None:
    """Show a robot's command layout, cameras, backends, tasks and tools."""
    from pyrua.registry import get_adapter, task_ranges
    from pyrua.workspace.code import tool_sources

    adapter = get_adapter(robot, variant)
    space = adapter.body.space
    lists = {
        "variants": list(adapter.info.variants),
        "arms": [arm.name for arm in adapter.body.arms],
        "cameras": [camera.name for camera in adapter.cameras],
        "backends": list(adapter.backends),
        "tasks": list(adapter.tasks),
        "tools": list(tool_sources(adapter)),
    }
    lines = [
        f"{robot}: {adapter.info.summary}",
        *(f"{k}: {', '.join(v) or 'none'}" for k, v in lists.items()),
    ]
    by_backend = {name: list(adapter.backend_tasks(name)) for name in adapter.backends}
    for name, tasks in by_backend.items():
        if tasks and tasks != lists["tasks"]:
            lines.append(f"tasks of --backend {name}: {', '.join(task_ranges(tasks))}")
    lines.append(f"joint command, {space.size} values:")
    for index, each in enumerate(space.channels):
        limits = " to ".join("no limit" if end is None else f"{end:.4g}" for end in (each.min, each.max))
        lines.append(f"  {index:2}  {each.name:28} {each.kind:9} {limits} {each.unit}")
    facts = {"name": robot, "variant": variant, "summary": adapter.info.summary, "size": space.size}
    report(
        {**facts, "channels": space.channels, **lists, "backend_tasks": by_backend}, "\n".join(lines), json
    )

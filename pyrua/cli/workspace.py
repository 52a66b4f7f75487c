"""`pyrua workspace`: make one, and keep it up to date."""

from pathlib import Path
from typing import Annotated

import typer

from pyrua.cli.options import HERE, Dir, Json, Robot, Task, Variant, workspace
from pyrua.cli.output import progress, report

app = typer.Typer(help="Create, upgrade and merge workspaces.", no_args_is_help=True)


@app.command()
def create(
    robot: Robot,
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Default: ./ROBOT-workspace.")
    ] = None,
    variant: Variant = None,
    task: Task = None,
    meshes: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder of the maker's meshes.")
    ] = None,
    json: Json = False,
) -> None:
    """Write a workspace in a new or empty folder."""
    import shlex

    from pyrua.registry import get_adapter
    from pyrua.workspace.generator import create_workspace

    adapter = get_adapter(robot, variant, meshes and meshes.resolve())
    with progress("Drawing the joint manual") as advance:
        root = create_workspace(folder or Path(f"{robot}-workspace"), adapter, task, advance)
    steps = f"  cd {shlex.quote(str(root))}\n  pyrua up\nThen start your coding agent there."
    report({"path": root, "robot": robot}, f"Made a workspace for {robot}. Next:\n{steps}", json)


@app.command()
def upgrade(folder: Dir = HERE, json: Json = False) -> None:
    """Bring the generated files up to date. Every edit is kept."""
    from pyrua.workspace.generator import NEWER, upgrade_workspace

    with progress("Drawing the joint manual") as advance:
        done = upgrade_workspace(workspace(folder), advance)
    lines = [f"{len(done.written)} files written, {len(done.removed)} removed."]
    lines += [f"Kept your {path}; the new version is {NEWER}/{path}" for path in done.kept]
    lines += [f"Kept {path}, which is no longer generated: your files import it" for path in done.retained]
    report(done, "\n".join(lines), json)


@app.command()
def adopt(
    source: Annotated[Path, typer.Argument(metavar="FROM", help="The workspace to copy from.")],
    folder: Dir = HERE,
    json: Json = False,
) -> None:
    """Copy another workspace's own tools, skills, notes and controllers into this one."""
    from pyrua.workspace import adopt as adoption

    done = adoption.adopt(workspace(source), workspace(folder))
    lines = [f"Copied {path}" for path in done.copied]
    lines += [f"Not copied: {path}: {why}" for path, why in done.conflicts.items()]
    lines += [f"Will not work on this robot: {path} {why}" for path, why in done.lacking.items()]
    lines.append(f"{len(done.copied)} copied, {len(done.same)} the same, {len(done.conflicts)} in conflict.")
    report(done, "\n".join(lines), json)

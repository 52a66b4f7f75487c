"""`pyrua replay`, `report` and `export`: what is made from the records of runs and trials."""

from pathlib import Path
from typing import Annotated

import typer

from pyrua.cli import output
from pyrua.cli.controllers import Against, resumable
from pyrua.cli.options import HERE, Dir, Json, workspace

export = typer.Typer(
    help="Make a dataset, a controller, a regression test or an MCAP file of a run.", no_args_is_help=True
)

RUN = "A run folder or its name; or a workspace, for its last run."
Run = Annotated[Path, typer.Argument(metavar="[RUN]", help=RUN, show_default=False)]


def replay(
    run: Run = HERE,
    episode: Annotated[int | None, typer.Option(min=1, help="Default: all that have ended.")] = None,
    video: Annotated[Path | None, typer.Option(dir_okay=False, help="Film the episode, as .webm.")] = None,
    json: Json = False,
) -> None:
    """Repeat a simulated run from its log, and compare how it ends."""
    from pyrua.episodes import replay as replays
    from pyrua.errors import PyruaError

    endings = replays.ended_episodes(folder := find_run(run))
    numbers = (
        [episode] if episode else [n for n, ending in endings.items() if ending["steps"]] or list(endings)
    )
    if not numbers:
        raise PyruaError(f"no episode of {folder} has ended, so no seed is on record; `pyrua down` ends one")
    if video and (len(numbers) > 1 or video.suffix != ".webm"):
        raise ValueError("--video takes a file that ends in .webm, and one --episode")
    done = [replays.replay(folder, number, video) for number in numbers]
    lines = [
        f"episode {each.episode} (seed {each.seed}): {'the same' if each.matches else 'DIFFERENT'} after "
        f"{each.periods} periods: the robot is {1000 * each.robot_error:.3f} mm and the objects "
        f"{1000 * each.object_error:.3f} mm from the original.\n"
        f"  {'Success' if each.success else 'Failure'}: {each.reason}"
        + (", but the run's verdict was the opposite" if each.first_success == (not each.success) else "")
        for each in done
    ]
    matches = all(each.matches for each in done)
    error = max(max(e.robot_error, e.object_error) for e in done)
    output.report({"matches": matches, "error": error, "episodes": done}, "\n".join(lines), json)
    raise typer.Exit(0 if matches else 1)


def report(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="A workspace, or an evaluation's folder.")
    ] = HERE,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Default: report.html, with the records.")
    ] = None,
    against: Against = None,
    film: Annotated[int, typer.Option(min=0, help="Replay up to this many trials that have no video.")] = 10,
    json: Json = False,
) -> None:
    """Write one HTML page on a training or an evaluation."""
    from attrs import asdict

    from pyrua.episodes import statistics
    from pyrua.episodes.report import film_missing, stores_in, write_report
    from pyrua.episodes.store import TrialStore

    stores = stores_in(_study(folder))
    other = TrialStore(_study(against)) if against else None
    with output.progress("Filming trials again") as advance:
        film_missing(stores, film, advance)
    first = write_report(stores, path := (out or stores[-1].folder / "report.html").absolute(), other)[0]
    facts = {"path": path, **asdict(first.summary), "comparison": first.comparison}
    facts |= {"conditions": first.conditions, "never_ran": first.store.never_ran}
    lines = [statistics.as_text(first.summary, first.comparison), first.never_ran, f"Report: {path}"]
    output.report(facts, "\n".join(filter(None, lines)), json)


@export.command()
def controller(
    run: Run = HERE,
    out: Annotated[Path, typer.Option(dir_okay=False, help="A new file.")] = Path("controllers/first.py"),
    episode: Annotated[int | None, typer.Option(min=1, help="Default: the last that succeeded.")] = None,
    json: Json = False,
) -> None:
    """Write the tool calls of an episode as a first controller."""
    from pyrua.episodes.export.controller import write_controller
    from pyrua.errors import PyruaError
    from pyrua.evaluator.record import audit

    endings = audit.entries(folder := find_run(run), "episodes")
    episode = episode or max(
        (e["number"] for e in endings if (e["verdict"] or {}).get("success")), default=None
    )
    if episode is None:
        raise PyruaError(f"no episode of {folder} has ended in success; call finish first, or give --episode")
    source = write_controller(audit.calls(audit.of_episode(folder, episode)), episode)
    out.parent.mkdir(parents=True, exist_ok=True)
    with out.open("x", encoding="utf-8") as file:
        file.write(source)
    output.report({"path": out.absolute(), "episode": episode}, f"Wrote episode {episode} to {out}", json)


@export.command()
def test(
    sequence: Annotated[int, typer.Option(min=0, help="The observation: a number in the run's frames/.")],
    name: Annotated[str, typer.Option(help="It is written to tests/test_NAME.py in the workspace.")],
    run: Annotated[Path | None, typer.Argument(metavar="[RUN]", help=RUN)] = None,
    folder: Dir = HERE,
    json: Json = False,
) -> None:
    """Save a recorded observation as a regression test, which runs with no robot."""
    from pyrua.client.manifest import read_manifest
    from pyrua.training.regression import save_from_run

    read_manifest(root := workspace(folder))
    path = save_from_run(find_run(run or root), sequence, root, name)
    output.report({"path": path}, f"Run it with: python3 {path}", json)


@export.command()
def mcap(
    run: Run = HERE,
    out: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Default: run.mcap, in the run folder.")
    ] = None,
    json: Json = False,
) -> None:
    """Write a run's joints, pictures and calls as MCAP, for Foxglove and Rerun."""
    from pyrua.episodes.export.mcap import write_mcap

    folder = find_run(run)
    topics = write_mcap(folder, path := (out or folder / "run.mcap").absolute())
    note = (
        "" if "/joint_states" in topics else "\nThe run recorded no motion; `pyrua eval` needs --record-mb."
    )
    output.report(
        {"path": path, "topics": topics}, f"Wrote {sum(topics.values()):,} messages to {path}{note}", json
    )


@export.command()
def lerobot(
    out: Annotated[Path, typer.Option(file_okay=False, help="A new folder. Give it again to resume.")],
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER]", help="An evaluation or a run; or a workspace, for its last.")
    ] = HERE,
    episodes: Annotated[int | None, typer.Option(min=1, help="Only the first so many.")] = None,
    failures: Annotated[bool, typer.Option("--failures", help="Also those that did not succeed.")] = False,
    camera: Annotated[list[str] | None, typer.Option(help="Repeat it for several. Default: all.")] = None,
    fps: Annotated[int | None, typer.Option(min=1, help="Default: 10, or the recording's.")] = None,
    width: Annotated[int | None, typer.Option(help="The most pixels across. Default: the camera's.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, max=4096, help="Default: one for each core.")] = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Draw on this Ray cluster.")] = None,
    json: Json = False,
) -> None:
    """Write the successful episodes of an evaluation or a run as a LeRobot dataset."""
    import os
    import sys
    from contextlib import redirect_stdout

    from pyrua.episodes.export.lerobot.export import Selection, export_dataset

    source = folder if (folder / "study.json").exists() else find_run(folder)
    selection = Selection(episodes, failures, camera or None, fps, width)
    with (
        resumable("give the same command again"),
        redirect_stdout(sys.stderr),
        output.progress("Encoding episodes") as advance,
    ):
        done = export_dataset(source, out, selection, advance, jobs or os.cpu_count() or 1, ray)
    lines = [f"Left out episode {each.episode} of {each.run}: {each.why}" for each in done.left_out]
    if done.dropped_frames:
        lines.append(f"{done.dropped_frames} dropped frames were filled in; meta/pyrua.json lists them.")
    if episodes and done.episodes < episodes:
        lines.append(f"Only {done.episodes} of the {episodes} episodes asked for are there.")
    lines.append(f"Wrote {done.episodes} episodes, {done.frames:,} frames at {done.fps} fps, to {done.path}")
    output.report(done, "\n".join(lines), json)


def find_run(path: Path) -> Path:
    from pyrua.client.manifest import enclosing_workspace
    from pyrua.evaluator.launch import last_run
    from pyrua.evaluator.record.audit import run_folder

    root = enclosing_workspace(path) if path.is_dir() and not (path / "run.json").exists() else None
    return last_run(root) if root else run_folder(path)


def _study(path: Path) -> Path:
    """An evaluation's or a training's folder, from itself or from a workspace that has trained."""
    from pyrua._util.paths import home
    from pyrua.client.manifest import enclosing_workspace
    from pyrua.errors import PyruaError
    from pyrua.training.progress import latest_training

    if (path / "study.json").exists():
        return path
    root = enclosing_workspace(path) if path.is_dir() else None
    try:
        if root:
            return latest_training(root)
        problem = f"{path.absolute()} holds no results of `pyrua eval`, `train` or `trial`"
    except PyruaError as error:
        problem = str(error)
    last = max(home().glob("evaluations/*/study.json"), key=lambda each: each.stat().st_mtime, default=None)
    hint = f"the last one in PYRUA_HOME is {last.parent}" if last else "`pyrua eval` prints it"
    raise (PyruaError if root else ValueError)(f"{problem}. For an evaluation, give its folder: {hint}")

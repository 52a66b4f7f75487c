"""`pyrua calibrate`: measures where the cameras are."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pyrua.cli import options
from pyrua.cli.output import progress, report, say
from pyrua.errors import PyruaError

if TYPE_CHECKING:
    from pyrua.hardware.calibration.collect import Collector
    from pyrua.hardware.calibration.file import Calibration
    from pyrua.hardware.calibration.report import CalibrationReport

MISPRINT = 0.01  # the share by which the squares may measure otherwise than they were said to


def calibrate(
    folder: options.Dir = options.HERE,
    cell: Annotated[
        Path | None, typer.Option(help="Write the calibration that this cell file names.")
    ] = None,
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="Or write this file.")] = None,
    page: Annotated[
        Path | None, typer.Option("--print", dir_okay=False, help="Only write the board, as an SVG to print.")
    ] = None,
    square: Annotated[float, typer.Option(help="The side of a printed square, in metres.")] = 0.038,
    places: Annotated[int, typer.Option(min=1, max=9, help="How many places to lay the board in.")] = 4,
    held_by: Annotated[str | None, typer.Option(help="The arm whose hand holds the board.")] = None,
    tolerance: Annotated[float, typer.Option(min=0, max=0.1, help="The most error to accept (m).")] = 0.01,
    json: options.Json = False,
) -> None:
    """Measure where the cameras are, from a printed board. The arm moves."""
    from contextlib import closing

    from pyrua.hardware.calibration.board import Board
    from pyrua.hardware.calibration.collect import Collector, EvaluatorRig
    from pyrua.hardware.cell_file import calibration_path

    board = Board(square)
    if page is not None:
        if page.suffix.lower() != ".svg":
            raise ValueError(f"--print writes an SVG drawing, so {page.name!r} must end in .svg")
        page.write_text(board.page(), encoding="utf-8")
        advice = (
            f"Print {page} at 100%, and glue it to something flat. A square must be {1000 * square:g} mm."
        )
        return report({"board": page, "square": square}, advice, json)

    path = calibration_path(cell) if cell and not out else out
    if path is None or (cell and out):
        raise ValueError("give either --cell FILE or --out FILE; or --print board.svg, to make the board")
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {path.parent} to write {path.name} in")
    with closing(EvaluatorRig(options.workspace(folder))) as rig:
        before = _earlier(path, rig.robot.body.name)
        collector = Collector(rig, board, rig.robot.body.arm(held_by) if held_by else None)
        for place in range(1 if held_by else places):
            if place:
                _await_move()
            with progress(f"Views of place {place + 1}") as collector.on_view:
                collector.visit(place)
    _conclude(collector, list(rig.robot.cameras), before, path, tolerance, json)


def _earlier(path: Path, robot: str) -> "Calibration":
    from pyrua.hardware.calibration.file import FORMAT, Calibration, read_calibration

    before = read_calibration(path) if path.exists() else Calibration(FORMAT, robot, {})
    if before.robot != robot:
        raise PyruaError(f"{path} is a calibration of {before.robot}, and this robot is {robot}")
    return before


def _await_move() -> None:
    import sys

    say("Slide the board some 10 cm and turn it, step clear, and press Enter.")
    if not sys.stdin.readline():
        raise PyruaError("nobody is there to move the board; give --places 1 to do without")


def _problem(collector: "Collector", found: "CalibrationReport", tolerance: float) -> str | None:
    """Why nothing may be saved. Every other camera's pose depends on the moving cameras' lenses."""
    from pyrua.hardware.calibration.solve import turning

    for name, each in found.cameras.items():
        if each.lens == "wrong" and each.focal:
            stated = collector.pictures[name][1].camera.focal
            return (
                f"the focal length of {name} measures [{each.focal[0]:.1f}, {each.focal[1]:.1f}] pixels, not "
                f"[{stated[0]:.1f}, {stated[1]:.1f}]; correct `focal` in the cell file, or recalibrate the "
                "lens with its maker's tool"
            )
        if each.lens == "unknown" and name in turning(collector.sightings):
            return f"these views do not tell the focal length of {name}; bring the board closer to it"
    if abs(found.square / collector.board.square - 1) > MISPRINT:
        return f"the squares seem to be {1000 * found.square:.1f} mm; measure them, and give --square"
    if found.worst > tolerance:
        return f"the error is over {1000 * tolerance:g} mm; is the board flat, and is every camera firm?"
    return None


def _conclude(
    collector: "Collector",
    cameras: list[str],
    before: "Calibration",
    path: Path,
    tolerance: float,
    json: bool,
) -> None:
    """Solves, reports, and writes the file if the errors are within the tolerance."""
    from datetime import date

    import cv2
    from attrs import asdict, evolve

    from pyrua.hardware.calibration.file import CameraMount, write_calibration
    from pyrua.hardware.calibration.report import assess, describe, draw
    from pyrua.hardware.calibration.solve import solve
    from pyrua.motion.transforms import to_pose

    board = collector.board
    picture = path.with_name(f"{path.stem}-check.png")
    solution = solve(board, collector.sightings)
    found = assess(board, collector.sightings, solution)
    picture.write_bytes(
        cv2.imencode(".png", draw(board, collector.pictures, solution, found)[..., ::-1])[1].tobytes()
    )
    unseen = [name for name in cameras if name not in solution.mounts]
    lines = [describe(name, finding) for name, finding in found.cameras.items()]
    lines += [
        f"{pair} put the board {1000 * error:.1f} mm apart" for pair, error in found.cross_camera.items()
    ]
    lines += [f"{name} did not see enough of the board, and stays as it was" for name in unseen]
    lines += [
        f"The depth of {name} is biased: recalibrate it with its maker's tool, or do without its depth."
        for name, finding in found.cameras.items()
        if finding.biased
    ]
    doubted = [name for name, each in found.cameras.items() if each.lens == "unknown"]
    lines += [
        f"{name} stays as it was, since nothing vouches for its focal length; lay the board in more places, "
        "further apart, or give --held-by"
        for name in doubted
    ]
    lines.append(f"Picture: {picture}")

    kept = None
    if not (problem := _problem(collector, found, tolerance)):
        links = {each.camera.name: each.camera.link for each in collector.sightings}
        mounts = {
            name: CameraMount(links[name], to_pose(solution.mounts[name]), each.error, each.depth_bias)
            for name, each in found.cameras.items()
            if name not in doubted
        }
        kept = write_calibration(
            path, evolve(before, cameras=before.cameras | mounts, date=str(date.today()))
        )
        lines += [f"The file before it is kept as {kept}."] if kept else []
    lines.append(
        f"Nothing was saved: {problem}" if problem else f"Saved {path}. It applies from the next `pyrua up`."
    )
    facts = {"path": None if problem else path, "previous": kept, "picture": picture, "unseen": unseen}
    report(facts | asdict(found) | ({"error": problem} if problem else {}), "\n".join(lines), json)
    raise typer.Exit(1 if problem else 0)

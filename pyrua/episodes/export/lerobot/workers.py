"""Encodes episodes in this process, in several, or on a Ray cluster."""

import multiprocessing
import os
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any

from attrs import evolve

from pyrua.episodes.export.lerobot.frames import FrameFormat
from pyrua.episodes.export.lerobot.part import write_part
from pyrua.episodes.export.lerobot.sources import Source
from pyrua.errors import PyruaError

LOGS = "run.json", "audit.jsonl", "episodes.jsonl"  # all that a replay reads

Finished = Iterator[tuple[Path, str | None]]
"""Each part's folder as it is done, and why it was left out, if it was."""


def encode_locally(parts: dict[Path, Source], format: FrameFormat, jobs: int) -> Finished:
    if min(jobs, len(parts)) <= 1:
        for folder, source in parts.items():
            yield folder, write_part(source, format, folder)
        return
    pool = ProcessPoolExecutor(min(jobs, len(parts)), multiprocessing.get_context("spawn"), _die_with_parent)
    try:
        futures = {pool.submit(write_part, each, format, folder): folder for folder, each in parts.items()}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenProcessPool:
        raise PyruaError(
            "a worker died; the same command goes on from here, perhaps with fewer --jobs"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _die_with_parent() -> None:
    """A worker that outlived a killed export would write into the one that resumes it."""
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def encode_on_ray(parts: dict[Path, Source], format: FrameFormat, address: str) -> Finished:
    """The logs travel to the nodes and the videos back, so no folder need be shared."""
    from pyrua.episodes.cluster import connected

    if not all(source.replayable for source in parts.values()):
        raise ValueError("--ray is for episodes that are drawn again; recordings are encoded here")
    with connected(address):
        import ray

        runs = {source.run for source in parts.values()}
        logs = {run: ray.put({name: Path(run, name).read_bytes() for name in LOGS}) for run in runs}
        task: Any = ray.remote(_encode_on_node)
        waiting = {task.remote(each, format, logs[each.run]): folder for folder, each in parts.items()}
        while waiting:
            done = ray.wait(list(waiting))[0][0]
            folder = waiting.pop(done)
            try:
                why, files = ray.get(done)
            except ray.exceptions.RayError as error:
                raise PyruaError(f"a Ray worker cannot draw; does every node have pyrua? {error}") from None
            if why is None:
                _write_files(folder.with_suffix(".draft"), files).rename(folder)
            yield folder, why


def _encode_on_node(
    source: Source, format: FrameFormat, logs: dict[str, bytes]
) -> tuple[str | None, dict[str, bytes]]:
    with tempfile.TemporaryDirectory(prefix="pyrua-export-") as scratch:
        run = _write_files(Path(scratch, "run"), logs)
        folder = Path(scratch, "part")
        why = write_part(evolve(source, run=str(run)), format, folder)
        return why, {path.name: path.read_bytes() for path in folder.glob("*")}


def _write_files(folder: Path, files: dict[str, bytes]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder

"""The backend `dials`, with the suite `turn`."""

from pathlib import Path

from pyrua import Backend, BackendConfig, BackendSpec, TaskInfo, hookimpl

CONTROLLER = Path(__file__).parent / "controllers" / "turn.py"


@hookimpl
def pyrua_backends(robot: str) -> dict[str, BackendSpec]:
    return {"dials": BackendSpec(make, tasks)} if robot == "franka" else {}


def tasks() -> list[TaskInfo]:
    return [TaskInfo(f"turn/{joint}", controller=CONTROLLER) for joint in (1, 7)]


def make(config: BackendConfig) -> Backend:
    from pyrua_dials.backend import DialsBackend

    return DialsBackend(config)

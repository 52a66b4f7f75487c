"""A cell file to fill in, with every key and its meaning."""

from collections.abc import Iterator

from attrs import asdict

from pyrua.hardware.cameras.camera_set import camera_drivers
from pyrua.hardware.cell_file import (
    FORMAT,
    Attachment,
    LimitsTable,
    MountTable,
    Placement,
    SolidTable,
    ToolTable,
    starting_cell,
)
from pyrua.hardware.tables import commented, toml
from pyrua.registry import RobotAdapter


def template(adapter: RobotAdapter, driver: str) -> str:
    return "\n".join(_lines(adapter, driver)) + "\n"


def _lines(adapter: RobotAdapter, driver: str) -> Iterator[str]:
    cell = starting_cell(adapter, driver)
    arm = adapter.body.arms[0]
    others = [name for name in adapter.drivers if name != driver]
    yield "## A pyrua cell file. Keep it outside every workspace, where no agent can change it."
    yield "## Lengths are metres and angles radians. Remove the # before a key to set it, then run"
    yield "## `pyrua doctor --cell FILE`.\n"
    yield f"format = {FORMAT}\nrobot = {toml(adapter.name)}"
    yield from [f"variant = {toml(adapter.variant)}"] if adapter.variant else []
    yield "## Where `pyrua calibrate` keeps the cameras' poses, from this file's folder."
    yield '# calibration = "calibration.json"'

    yield "\n[hardware]"
    yield from [f"## `pyrua cell template --driver` also takes: {', '.join(others)}."] if others else []
    yield f"driver = {toml(driver)}"
    yield from commented(adapter.drivers[driver])

    yield "\n[limits]"
    area = {"work_center": cell.work_area.center, "work_size": cell.work_area.size}
    yield from commented(LimitsTable, asdict(cell) | area)

    yield "\n## Something that no part of the robot may touch. Repeat the table for more.\n# [[keep_out]]"
    yield from commented(SolidTable, {"box": (0.1, 0.1, 0.6), "position": (0.0, 0.6, 0.3)})
    yield "\n## Something fixed to the robot, such as a camera's stand or a custom finger.\n# [[attachment]]"
    yield from commented(Attachment, {"link": arm.tool_link})
    yield f"\n## A tool centre of your own, as with longer fingers.\n# [tools.{arm.name}]"
    yield from commented(ToolTable)
    yield "\n## A part that is bolted on elsewhere than the URDF says, such as a second arm or a hand."
    yield "# [mounts.FIXED_JOINT]"
    yield from commented(MountTable, {"position": (0.0, 0.0, 0.01)})

    drivers = {name: kind for name, kind in camera_drivers().items() if name != "rehearsal"}
    yield "\n## The robot has only the cameras that are listed. These have a rough pose already."
    for camera in adapter.cameras:
        yield f'\n# [cameras.{camera.name}]\n# driver = "realsense"\n# serial = "123456789012"'
    yield "\n## Any camera also takes these keys. One of another name needs them."
    shown = {"link": "world", "position": (0.8, 0.0, 0.6), "rpy": (-2.2, 0.0, 1.57), "size": (640, 480)}
    yield from commented(Placement, shown | {"looks_at": cell.work_area.center})
    for name, kind in drivers.items():
        yield f"\n## The keys of a camera with:\n# driver = {toml(name)}"
        yield from commented(kind)

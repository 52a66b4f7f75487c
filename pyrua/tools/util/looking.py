"""What the measuring tools share."""

from collections.abc import Iterable, Sequence

from attrs import evolve

from pyrua.errors import ToolError, unknown
from pyrua.motion.transforms import Array, transform, vec3
from pyrua.specs import Vec3
from pyrua.tools.util.robot import Robot
from pyrua.vision.camera_checks import trusted
from pyrua.vision.frame import Frame


def believed(robot: Robot, frames: Iterable[Frame]) -> tuple[list[Frame], list[str]]:
    """The frames that can be trusted, and notes. Those without depth are shifted as `shift_camera` asked."""
    kept, notes = trusted(frames, robot.collider)
    shifts = robot.recall("camera shifts", dict[str, Vec3]) or {}
    for index, frame in enumerate(kept):
        if frame.depth is None and frame.camera.name in shifts:
            kept[index] = evolve(frame, pose=transform(shifts[frame.camera.name]) @ frame.pose)
    return kept, notes


def shift_camera(robot: Robot, name: str, shift: Array) -> None:
    """Corrects a fixed camera's place, for the rest of the episode."""
    shifts = robot.recall("camera shifts", dict[str, Vec3]) or {}
    robot.remember("camera shifts", shifts | {name: vec3(shift + shifts.get(name, 0))})


def trusted_look(
    robot: Robot, cameras: Sequence[str] | None = None, sequence: int | None = None
) -> tuple[list[Frame], list[str]]:
    """The frames of an observation that can be believed, and notes on what was left out."""
    if not (robot.cameras if cameras is None else cameras):
        raise ValueError(f"there is no camera to look with; cameras: {', '.join(robot.cameras) or '(none)'}")
    frames, notes = believed(robot, robot.look(cameras, sequence).values())
    if not frames:
        raise ToolError(f"{'; '.join(notes)}; use another camera, or ask the operator")
    return frames, notes


def trusted_frame(robot: Robot, camera: str, sequence: int | None) -> tuple[Frame, str | None]:
    """One camera's frame, and a note if the observation's other cameras outvote its depth."""
    robot.camera(camera)
    seen = robot.look([camera] if sequence is None else None, sequence)
    if camera not in seen:
        raise unknown(f"camera in observation {sequence}:", camera, seen)
    frames, _ = believed(robot, seen.values())
    frame = next((each for each in frames if each.camera.name == camera), None)
    if frame is None:
        raise ToolError(
            f"{camera} is frozen: its picture is {seen[camera].age:.1f} s old; use another camera"
        )
    outvoted = frame.depth is None and seen[camera].depth is not None
    return frame, f"the depth of {camera} disagrees with the rest and was left out" if outvoted else None

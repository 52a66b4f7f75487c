"""The parts of a LeRobot robot, and control over what its own code may do to their motors.

LeRobot's classes assume an arm at rest: `connect` and `configure` switch torque off and on, `disconnect`
switches it off, and some classes re-zero. So their serial buses refuse such calls outside `send_action`.
"""

import dataclasses
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from attrs import frozen

from pyrua.errors import PyruaError

# Without these a joint counts from -100 to 100, and the arm falls at exit.
SAFE_SETTINGS = {"use_degrees": True, "disable_torque_on_disconnect": False}
REZEROING = ("write_calibration", "reset_calibration", "set_half_turn_homings")
WRITING = ("write", "sync_write", "enable_torque", "disable_torque", *REZEROING)
MOVING_REGISTERS = ("Goal_Position", "Goal_Velocity", "Homing_Offset")


@frozen(eq=False)
class RobotPart:
    """A robot or one of its arms. `path` is its attribute's name, and `configure` its own, held back."""

    path: str
    buses: list[Any]
    configure: Callable[[], None]


def make_safe(config: Any) -> None:
    """Puts `SAFE_SETTINGS` in a config, and in every config within it."""
    for field in dataclasses.fields(config):
        if field.name in SAFE_SETTINGS:
            setattr(config, field.name, SAFE_SETTINGS[field.name])
        for inner in _members(getattr(config, field.name)).values():
            if dataclasses.is_dataclass(inner):
                make_safe(inner)


def take_parts(robot: Any, path: str = "") -> Iterator[RobotPart]:
    """A robot and those within it. From now on their `configure` does nothing."""
    from lerobot.motors.motors_bus import SerialMotorsBus
    from lerobot.robots import Robot

    members = {
        name + key: member for name, value in vars(robot).items() for key, member in _members(value).items()
    }
    yield RobotPart(
        path, [each for each in members.values() if isinstance(each, SerialMotorsBus)], robot.configure
    )
    robot.configure = lambda: None
    for name, member in members.items():
        if isinstance(member, Robot) and "configure" not in vars(member):
            yield from take_parts(member, f"{path} {name}")


def find_motor(parts: list[RobotPart], feature: str) -> tuple[Any, str] | None:
    """The bus and the motor behind a feature such as "left_gripper.pos", if there is just one."""
    name = feature.removesuffix(".pos")
    found = [
        (bus, motor)
        for part in parts
        for bus in part.buses
        for motor in bus.motors
        if name == motor or (name.endswith(f"_{motor}") and name.removesuffix(f"_{motor}") in part.path)
    ]
    return found[0] if len(found) == 1 else None


@contextmanager
def read_only(parts: list[RobotPart], kind: str) -> Iterator[None]:
    """Within it, a call that would write to a motor raises instead."""
    refusals = {method: _refusal(kind, f"`connect` calls `{method}`") for method in WRITING}
    with _replaced({bus: refusals for part in parts for bus in part.buses}):
        yield


def power(part: RobotPart, kind: str) -> None:
    """Switches on the motors that are off, where they stand.

    A part that holds any torque is not configured again, since that would drop it.
    """
    torques = [bus.sync_read("Torque_Enable", normalize=False) for bus in part.buses]
    if not any(on for each in torques for on in each.values()):
        with _replaced({bus: _while_configuring(bus, kind) for bus in part.buses}):
            part.configure()
    for bus in part.buses:
        if limp := [motor for motor, on in bus.sync_read("Torque_Enable", normalize=False).items() if not on]:
            bus.sync_write(
                "Goal_Position", bus.sync_read("Present_Position", limp, normalize=False), normalize=False
            )
            bus.enable_torque(limp)


def _while_configuring(bus: Any, kind: str) -> dict[str, Callable[..., Any]]:
    """Settings may be written. Torque stays off, since a servo would wake up to an old goal."""

    def settings_only(write: Callable[..., None]) -> Callable[..., None]:
        def checked(data_name: str, *arguments: Any, **options: Any) -> None:
            if data_name in MOVING_REGISTERS:
                _refusal(kind, f"`configure` writes {data_name}")()
            if data_name != "Torque_Enable":
                write(data_name, *arguments, **options)

        return checked

    methods: dict[str, Callable[..., Any]] = {
        method: _refusal(kind, f"`configure` calls `{method}`") for method in REZEROING
    }
    methods["enable_torque"] = lambda *_, **__: None
    return methods | {method: settings_only(getattr(bus, method)) for method in ("write", "sync_write")}


def _refusal(kind: str, reason: str) -> Callable[..., NoReturn]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise PyruaError(f"{kind} cannot be made safe: its {reason}, which could move, drop or re-zero it")

    return refuse


@contextmanager
def _replaced(methods: dict[Any, dict[str, Callable[..., Any]]]) -> Iterator[None]:
    for bus, replacements in methods.items():
        vars(bus).update(replacements)
    try:
        yield
    finally:
        for bus, replacements in methods.items():
            for name in replacements:
                del vars(bus)[name]


def _members(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return {f" {key}": member for key, member in value.items()}
    if isinstance(value, list | tuple):
        return {f" {index}": member for index, member in enumerate(value)}
    return {"": value}

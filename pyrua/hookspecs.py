"""The hooks through which a plugin contributes. It registers in the entry-point group `pyrua`.

A plugin that implements `pyrua_robot` is asked only about that robot. Any other plugin is asked about
every robot, and its answers win. An implementation may leave out arguments that it does not use.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pluggy
from attrs import field, frozen

from pyrua.contract import Backend, Observation
from pyrua.specs import Body, BodySpec, Camera, Cell, Visual

hookspec = pluggy.HookspecMarker("pyrua")
hookimpl = pluggy.HookimplMarker("pyrua")


@frozen
class RobotInfo:
    """A robot's name, a line about it, and the names of its variants beside the default.

    `pyrua demo` shows the first robot with `demo`, unless it is given another.
    """

    name: str
    summary: str
    variants: tuple[str, ...] = ()
    demo: bool = False


@frozen
class TaskInfo:
    """One of a backend's tasks. A name of the form `suite/task` makes it a member of that suite.

    `controller` is a reference controller for it. `seeds` is the number of episodes, if there is a limit.
    `step_limits` are those of published protocols, by name: a report gives the success rate under each.
    """

    name: str
    instruction: str | None = None
    controller: Path | None = field(default=None, kw_only=True)
    seeds: int | None = field(default=None, kw_only=True)
    step_limits: Mapping[str, int] = field(factory=dict, kw_only=True, hash=False)

    def fits(self, body: Body) -> bool:
        """Whether that body can do the task."""
        return True


@frozen
class BackendConfig:
    """What a backend is made from. `visuals` are by link name; the rest comes from `pyrua up`.

    `options` are the backend's own settings, such as the addresses in a cell file. `engine` and
    `objects` are `--engine` and `--objects`.
    """

    body: Body
    visuals: Mapping[str, tuple[Visual, ...]]
    cameras: tuple[Camera, ...]
    cell: Cell
    task: TaskInfo | None = None
    seed: int = 0
    sensors: str = "realistic"
    fault: str | None = None
    free_clock: bool = False
    options: Mapping[str, Any] = field(factory=dict)
    engine: str | None = None
    objects: Path | None = None


@frozen
class ServiceCall:
    """A tool's request to a service. `observe` takes camera names, and measures the robot now."""

    arguments: Mapping[str, Any]
    config: BackendConfig
    observe: Callable[[Sequence[str]], Observation]


BackendFactory = Callable[[BackendConfig], Backend]
Service = Callable[[ServiceCall], Any]


@frozen
class BackendSpec:
    """A backend factory that also lists its tasks. The first is the default, and comes in `config.task`.

    `tasks` must be quick, and need no connection. `load_task` reads the file that `--scene` names.
    With `models_sensors`, `config.sensors` chooses a model of sensor errors, and reports name it.
    """

    make: BackendFactory
    tasks: Callable[[], Sequence[TaskInfo]] = tuple
    load_task: Callable[[Path], TaskInfo] | None = None
    models_sensors: bool = False

    def __call__(self, config: BackendConfig) -> Backend:
        return self.make(config)


class Hooks:
    """Every hook. A robot needs `pyrua_robot`, `pyrua_body`, `pyrua_cameras` and `pyrua_knowledge`."""

    @hookspec
    def pyrua_robot(self) -> RobotInfo | None:
        """The robot that this plugin adds."""

    @hookspec(firstresult=True)
    def pyrua_body(self, robot: str, variant: str | None) -> BodySpec | None:
        """Its URDF, arms, hands, tool frames and home."""

    @hookspec(firstresult=True)
    def pyrua_cameras(self, robot: str, variant: str | None) -> Sequence[Camera] | None:
        """Its cameras, where they nominally are."""

    @hookspec(firstresult=True)
    def pyrua_cell(self, robot: str, variant: str | None) -> Cell | None:
        """Its default limits and work area. Without this hook they follow from the arms' reach."""

    @hookspec(firstresult=True)
    def pyrua_knowledge(self, robot: str, variant: str | None) -> str | None:
        """A page of Markdown for the agent: frames, habits, how to judge progress. No task recipes."""

    @hookspec
    def pyrua_joint_notes(self, robot: str, variant: str | None) -> Mapping[str, str] | None:
        """A sentence for the joint manual, by channel name."""

    @hookspec
    def pyrua_backends(self, robot: str, variant: str | None) -> Mapping[str, BackendFactory] | None:
        """Backends by the name that `--backend` takes. Give a `BackendSpec` for one that has tasks.

        Every robot has `sim` and `hardware` already.
        """

    @hookspec
    def pyrua_drivers(self, robot: str, variant: str | None) -> Mapping[str, Any] | None:
        """Subclasses of `pyrua.hardware.Driver`, by the name that a cell file's [hardware] gives."""

    @hookspec(firstresult=True)
    def pyrua_kinematics(self, robot: str, variant: str | None) -> Path | None:
        """A Python file that takes the place of `motion/ik.py` in a workspace."""

    @hookspec
    def pyrua_tools(self, robot: str, variant: str | None) -> Sequence[Path] | None:
        """Tool files. One that is named like a built-in tool replaces it."""

    @hookspec
    def pyrua_skills(self, robot: str, variant: str | None) -> Sequence[Path] | None:
        """Skill folders. One that is named like a built-in skill replaces it."""

    @hookspec
    def pyrua_tasks(self, robot: str, variant: str | None) -> Sequence[TaskInfo] | None:
        """Simulator tasks, each a `pyrua.sim.task.Task`. One named like a built-in task replaces it."""

    @hookspec(firstresult=True)
    def pyrua_robot_class(self, robot: str, variant: str | None) -> type | None:
        """A subclass of `RobotBase` for `robo`. The tools in its `ABSENT_MEMBERS` are in no face."""

    @hookspec
    def pyrua_services(self, robot: str, variant: str | None) -> Mapping[str, Service] | None:
        """Functions that run in the evaluator, where there is a network, and return JSON values.

        Give only those that are configured: a tool that needs "service:NAME" is absent without it.
        """

    @hookspec
    def pyrua_camera_drivers(self) -> Mapping[str, Any] | None:
        """Camera drivers, by the name that a cell file gives."""

    @hookspec
    def pyrua_agents(self) -> Mapping[str, Any] | None:
        """Agent runtimes, by the name that `--agent` takes."""

    @hookspec
    def pyrua_commands(self) -> Mapping[str, Any] | None:
        """Subcommands of `pyrua` by name: each is a Typer group or a function."""

    @hookspec(firstresult=True)
    def pyrua_play(self, robot: str, variant: str | None) -> Callable[..., Any] | None:
        """What plays an episode of `pyrua play --robot`, given agent, budgets, task and seed."""

"""Finds the installed plugins, and answers for one robot through their hooks."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from pyrua.contract import Backend
from pyrua.errors import PyruaError, unknown
from pyrua.hookspecs import BackendConfig, BackendFactory, Hooks, RobotInfo, Service
from pyrua.specs import Body, BodySpec, Camera, Cell, Visual

if TYPE_CHECKING:
    from pyrua.sim.task import Task


class Registry:
    """The plugins that loaded, their `robots` by name, and the `problems` of those that did not."""

    def __init__(self) -> None:
        self.manager = pluggy.PluginManager("pyrua")
        self.manager.add_hookspecs(Hooks)
        self.robots: dict[str, RobotInfo] = {}
        self.owners: dict[str, object] = {}
        self.problems: list[tuple[str, str]] = []

    def register(self, plugin: object, name: str) -> None:
        """Adds a plugin. One that is faulty raises, and leaves nothing behind."""
        if self.manager.has_plugin(name):
            raise PyruaError(f"another plugin is already named {name!r}")
        try:
            self.manager.register(plugin, name)
            self.manager.check_pending()
            others = self.manager.get_plugins() - {plugin}
            for info in self.manager.subset_hook_caller("pyrua_robot", others)():
                if info.name in self.robots:
                    raise PyruaError(f"another plugin already adds the robot {info.name!r}")
                self.robots[info.name], self.owners[info.name] = info, plugin
        except Exception:
            self.manager.unregister(name=name)
            raise

    @property
    def demo(self) -> str:
        """The robot that is shown when none is named."""
        return next((name for name, info in self.robots.items() if info.demo), "")

    def gather(self, hook: str) -> dict[str, Any]:
        """What all plugins give by name, for a hook that is about no robot. One that raises is left out."""
        gathered: dict[str, Any] = {}
        implementations = getattr(self.manager.hook, hook).get_hookimpls()
        answering = [each for each in implementations if not (each.wrapper or each.hookwrapper)]
        for asked in answering:
            others = [each.plugin for each in answering if each.plugin is not asked.plugin]
            try:
                gathered |= _merged(self.manager.subset_hook_caller(hook, others)())
            except Exception as error:
                self.problems.append((asked.plugin_name, f"{hook}: {type(error).__name__}: {error}"))
        return gathered

    def adapter(self, name: str, variant: str | None = None, meshes: Path | None = None) -> "RobotAdapter":
        if name not in self.robots:
            failed = "".join(f"; the plugin {plugin} failed to load: {why}" for plugin, why in self.problems)
            raise ValueError(f"{unknown('robot', name, sorted(self.robots))}{failed}")
        if variant is not None and variant not in self.robots[name].variants:
            raise unknown(f"{name} variant", variant, self.robots[name].variants)
        return RobotAdapter(self, name, variant, meshes)


class RobotAdapter:
    """All that the plugins say about one variant of one robot. `meshes` is a folder of its maker's meshes."""

    def __init__(self, registry: Registry, name: str, variant: str | None, meshes: Path | None) -> None:
        self._registry = registry
        self.name, self.variant, self.meshes = name, variant, meshes
        self.info = registry.robots[name]

    @cached_property
    def _hooks(self) -> pluggy.HookRelay:
        """The robot's own plugin, then those that extend every robot. pluggy asks the last one first."""
        manager = pluggy.PluginManager("pyrua")
        manager.add_hookspecs(Hooks)
        owners = self._registry.owners
        installed = self._registry.manager.list_name_plugin()
        own = [(name, plugin) for name, plugin in installed if plugin is owners[self.name]]
        extending = [(name, plugin) for name, plugin in installed if plugin not in owners.values()]
        for name, plugin in own + extending:
            manager.register(plugin, name)
        return manager.hook

    def _ask(self, hook: str) -> list[Any]:
        """The answers to a hook, with the one that wins last."""
        caller = getattr(self._hooks, hook)
        answer = caller(robot=self.name, variant=self.variant)
        answers = [answer] if caller.spec.opts["firstresult"] else answer[::-1]
        return [each for each in answers if each is not None]

    def _require(self, hook: str) -> Any:
        answers = self._ask(hook)
        if not answers:
            raise PyruaError(f"the plugin for {self.name} does not answer the hook {hook}")
        return answers[-1]

    @cached_property
    def spec(self) -> BodySpec:
        spec: BodySpec = self._require("pyrua_body")
        return spec

    @cached_property
    def body(self) -> Body:
        from pyrua.body.compile import compile_body

        return compile_body(self.name, self.variant, self.spec)

    @cached_property
    def visuals(self) -> dict[str, tuple[Visual, ...]]:
        from pyrua.body.visuals import load_visuals

        return load_visuals(self.spec, self.meshes)

    @cached_property
    def cameras(self) -> tuple[Camera, ...]:
        return tuple(self._require("pyrua_cameras"))

    @cached_property
    def cell(self) -> Cell:
        from pyrua.body.reach import default_cell

        answers: list[Cell] = self._ask("pyrua_cell")
        return answers[-1] if answers else default_cell(self.body)

    @property
    def knowledge(self) -> str:
        return str(self._require("pyrua_knowledge"))

    @property
    def joint_notes(self) -> dict[str, str]:
        return _merged(self._ask("pyrua_joint_notes"))

    @property
    def backends(self) -> dict[str, BackendFactory]:
        from pyrua.body.motors import with_motors
        from pyrua.sim.backend import SimBackend

        added = {"hardware": _hardware} | _merged(self._ask("pyrua_backends"))
        mapped = {name: with_motors(make, self.spec.motors) for name, make in added.items() if name != "sim"}
        return {"sim": added.get("sim", SimBackend), **mapped}

    @property
    def drivers(self) -> dict[str, Any]:
        """The plugin's own hardware drivers, then those that suit any robot."""
        from pyrua.hardware import READY_DRIVERS

        own = _merged(self._ask("pyrua_drivers"))
        return own | {name: driver for name, driver in READY_DRIVERS.items() if name not in own}

    @property
    def kinematics(self) -> Path | None:
        answers: list[Path] = self._ask("pyrua_kinematics")
        return answers[-1] if answers else None

    @property
    def robot_class(self) -> type | None:
        answers: list[type] = self._ask("pyrua_robot_class")
        return answers[-1] if answers else None

    @property
    def play(self) -> Callable[..., Any] | None:
        answers: list[Callable[..., Any]] = self._ask("pyrua_play")
        return answers[-1] if answers else None

    @property
    def services(self) -> dict[str, Service]:
        return _merged(self._ask("pyrua_services"))

    @property
    def tools(self) -> dict[str, Path]:
        """Tool files by name, whether or not the robot has what they need."""
        built_in = sorted((Path(__file__).parent / "tools").glob("[!_]*.py"))
        paths = [path for paths in [built_in, *self._ask("pyrua_tools")] for path in paths]
        absent = getattr(self.robot_class, "ABSENT_MEMBERS", ())
        return {path.stem: path for path in paths if path.stem not in absent}

    @property
    def skills(self) -> dict[str, Path]:
        """Skill folders by name."""
        built_in = sorted(
            path.parent for path in (Path(__file__).parent / "workspace/skills").glob("*/SKILL.md")
        )
        return {path.name: path for paths in [built_in, *self._ask("pyrua_skills")] for path in paths}

    @property
    def tasks(self) -> "dict[str, Task]":
        """The simulator tasks that suit this body, by name."""
        from pyrua.sim.tasks import TASKS

        tasks = [task for tasks in [TASKS, *self._ask("pyrua_tasks")] for task in tasks]
        return {task.name: task for task in tasks if task.suits(self.body)}

    def task(self, name: str) -> "Task":
        if name not in self.tasks:
            raise unknown(f"{self.name} task", name, self.tasks)
        return self.tasks[name]


def _hardware(config: BackendConfig) -> Backend:
    from pyrua.hardware.backend import HardwareBackend

    return HardwareBackend(config)


def _merged(mappings: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    return {key: value for mapping in mappings for key, value in mapping.items()}


@cache
def registry() -> Registry:
    """The installed plugins, loaded once. Ours come first, so that no other can take their names."""
    found = Registry()
    points = entry_points(group="pyrua")
    for point in sorted(points, key=lambda point: point.dist is None or point.dist.name != "pyrua-sdk"):
        try:
            found.register(point.load(), point.name)
        except (Exception, SystemExit) as error:
            found.problems.append((point.name, f"{type(error).__name__}: {error}"))
    return found


def get_adapter(name: str, variant: str | None = None, meshes: Path | None = None) -> RobotAdapter:
    """The installed robot of that name. An unknown one is refused with the list of known ones."""
    return registry().adapter(name, variant, meshes)

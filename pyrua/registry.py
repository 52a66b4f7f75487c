"""Finds the installed plugins, and answers for one robot through their hooks."""

import sys
from collections.abc import Callable, Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache, cached_property
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, TypeVar

import pluggy
from attrs import evolve

from pyrua.errors import PyruaError, unknown
from pyrua.hookspecs import BackendFactory, BackendSpec, Hooks, RobotInfo, Service, TaskInfo
from pyrua.specs import Body, BodySpec, Camera, Cell, Visual

T = TypeVar("T")

DEFAULT_BACKEND = "sim"
BUILT_IN_PLUGINS = ("pyrua.sim.plugin", "pyrua.hardware.plugin", "pyrua.bridge.frames")
BACKEND_HOOKS = ("pyrua_backends", "pyrua_drivers", "pyrua_camera_drivers", "pyrua_tasks")  # theirs


class Registry:
    """The plugins that loaded, their `robots` by name, and the `problems` of those that did not."""

    def __init__(self) -> None:
        self.manager = _manager([])
        self.robots: dict[str, RobotInfo] = {}
        self.owners: dict[str, object] = {}
        self.problems: list[tuple[str, str]] = []
        self.imported: frozenset[str] = frozenset()  # the modules in this process once the plugins had loaded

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
        if hook in BACKEND_HOOKS:
            gathered |= _merged(getattr(_manager(_built_in()).hook, hook)())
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
    """The plugins' answers for one variant of one robot. `meshes` is a folder of its maker's meshes."""

    def __init__(self, registry: Registry, name: str, variant: str | None, meshes: Path | None) -> None:
        self._registry = registry
        self.name = name
        self.variant = variant
        self.meshes = meshes
        self.info = registry.robots[name]

    @cached_property
    def _hooks(self) -> pluggy.HookRelay:
        return self._relay([])

    @cached_property
    def _backend_hooks(self) -> pluggy.HookRelay:
        """Loaded separately from `_hooks`, so that a tool's process imports no backend."""
        return self._relay(_built_in())

    def _relay(self, built_in: list[tuple[str, object]]) -> pluggy.HookRelay:
        """Built-in plugins, the robot's own, then those that extend every robot. The last one wins."""
        owners = self._registry.owners
        installed = self._registry.manager.list_name_plugin()
        own = [(name, plugin) for name, plugin in installed if plugin is owners[self.name]]
        extending = [(name, plugin) for name, plugin in installed if plugin not in owners.values()]
        return _manager([*built_in, *own, *extending]).hook

    def _ask(self, hook: str) -> list[Any]:
        """The answers to a hook, with the one that wins last."""
        caller = getattr(self._backend_hooks if hook in BACKEND_HOOKS else self._hooks, hook)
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
    def backends(self) -> dict[str, BackendSpec]:
        """By name. Each applies the motors' signs and offsets, unless it is simulated."""
        from pyrua.body.motors import with_motors

        factories: dict[str, BackendFactory] = _merged(self._ask("pyrua_backends"))
        specs = {
            name: make if isinstance(make, BackendSpec) else BackendSpec(make)
            for name, make in factories.items()
        }
        return {
            name: evolve(spec, make=with_motors(spec.make, self.spec.motors)) for name, spec in specs.items()
        }

    def backend(self, name: str) -> BackendSpec:
        backends = self.backends
        if name not in backends:
            self._suggest_variant(f"the backend {name}", lambda other: name in other.backends)
            raise unknown(f"{self._title} backend", name, backends)
        return backends[name]

    @property
    def drivers(self) -> dict[str, Any]:
        """The plugins' hardware drivers, then the built-in ones that suit any robot."""
        built_in, *added = self._ask("pyrua_drivers")
        own = _merged(added)
        return own | {name: driver for name, driver in built_in.items() if name not in own}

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
    def tasks(self) -> dict[str, TaskInfo]:
        """The simulator tasks that suit this body, by name."""
        tasks: list[TaskInfo] = [task for tasks in self._ask("pyrua_tasks") for task in tasks]
        return {task.name: task for task in tasks if task.fits(self.body)}

    def backend_tasks(self, backend: str) -> dict[str, TaskInfo]:
        """A backend's own tasks that suit this body, by name."""
        return {task.name: task for task in self.backend(backend).tasks() if task.fits(self.body)}

    def backend_of(self, task: str) -> str | None:
        """The first backend that has a task of that name."""
        return next((name for name in self.backends if task in self.backend_tasks(name)), None)

    def suite(self, name: str, backend: str = DEFAULT_BACKEND) -> list[TaskInfo]:
        """The tasks that `name` selects: a task, a suite, a shell pattern of either, or several with commas.

        A backend with no tasks of its own, such as a real robot, takes the instructions of the simulator's.
        """
        tasks = self.backend_tasks(backend) if self.backend(backend).tasks() else self.tasks
        parts = [name] if name in tasks else [part.strip() for part in name.split(",")]
        chosen = {task.name: task for part in parts for task in self._matching(part, tasks, backend)}
        return list(chosen.values())

    def _matching(self, name: str, tasks: Mapping[str, TaskInfo], backend: str) -> list[TaskInfo]:
        members = [
            task
            for task in tasks.values()
            if fnmatchcase(task.name, name) or fnmatchcase(task.name.rpartition("/")[0] or task.name, name)
        ]
        if name not in tasks and not members:
            self._suggest_variant(
                f"the task {name}",
                lambda other: backend in other.backends and name in other.backend_tasks(backend),
            )
            error = unknown(f"{self._title} task", name, task_ranges(tasks))
            owner = self.backend_of(name) or self.backend_of(f"{name}/0")
            raise (
                ValueError(f"{name} is a task of another backend; give --backend {owner}") if owner else error
            )
        return [tasks[name]] if name in tasks else members

    def instruction(self, task: str | None) -> str | None:
        """The instruction of a task of any backend, or None for no task."""
        return self.task(task, self.backend_of(task) or DEFAULT_BACKEND).instruction if task else None

    def task(self, name: str, backend: str = DEFAULT_BACKEND) -> TaskInfo:
        first = self.suite(name, backend)[0]
        if first.name != name:
            raise ValueError(f"{name} is a suite, and this takes one of its tasks, such as {first.name}")
        return first

    def _suggest_variant(self, wanted: str, has: Callable[["RobotAdapter"], bool]) -> None:
        for variant in self.info.variants:
            if variant != self.variant and has(self._registry.adapter(self.name, variant)):
                raise ValueError(f"{wanted} needs another variant of {self.name}; give --variant {variant}")

    @property
    def _title(self) -> str:
        return f"{self.name} {self.variant}" if self.variant else self.name


def task_ranges(names: Iterable[str]) -> list[str]:
    """Task names for a listing, with each suite's members as one entry: `suite/0 to 9`."""
    suites: dict[str, list[str]] = {}
    for name in names:
        suites.setdefault(name.rpartition("/")[0] or name, []).append(name)
    return [
        f"{members[0]} to {members[-1].rpartition('/')[2]}" if len(members) > 1 else members[0]
        for members in suites.values()
    ]


def _built_in() -> list[tuple[str, object]]:
    return [(name, import_module(name)) for name in BUILT_IN_PLUGINS]


def _manager(plugins: list[tuple[str, object]]) -> pluggy.PluginManager:
    manager = pluggy.PluginManager("pyrua")
    manager.add_hookspecs(Hooks)
    for name, plugin in plugins:
        manager.register(plugin, name)
    return manager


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
    found.imported = frozenset(sys.modules)
    return found


def read_plugin_settings(name: str, kind: type[T], format: int) -> T | None:
    """The operator's `NAME.toml` under PYRUA_HOME as a msgspec type, or None if there is no such file."""
    import msgspec

    from pyrua._util.paths import home
    from pyrua._util.settings_file import read_settings_file

    path = home() / f"{name}.toml"
    if not path.exists():
        return None
    try:
        return msgspec.convert(read_settings_file(path, format), kind)
    except (ValueError, OSError) as error:
        raise PyruaError(f"cannot use {path}: {error}") from None


def get_adapter(name: str, variant: str | None = None, meshes: Path | None = None) -> RobotAdapter:
    """The installed robot of that name. An unknown one is refused with the list of known ones."""
    return registry().adapter(name, variant, meshes)

"""Identifies an experiment by the content of all that it uses, so that results of two are never mixed."""

import hashlib
import inspect
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import attrs
import msgspec

import pyrua
from pyrua.agents.job import Budgets
from pyrua.episodes.policy import Policy
from pyrua.episodes.store import SOFTWARE, Experiment
from pyrua.errors import PyruaError
from pyrua.evaluator.settings import Settings
from pyrua.hookspecs import TaskInfo
from pyrua.protocol import Published
from pyrua.registry import get_adapter, registry
from pyrua.workspace.frozen import Frozen

MAX_FILES = 100_000
REFERRING = (".toml", ".obj", ".mtl", ".urdf", ".xacro", ".xml", ".mjcf", ".dae", ".gltf")
LINE_OF_NAMES = re.compile(r"^[ \t]*(?:mtllib|map_\w+)[ \t]+(.+?)\s*$", re.MULTILINE)
ASSET_FOLDER = re.compile(r"""\b(?:mesh|texture|asset)dir=["']([^"']+)""")  # as MJCF names them
QUOTED_NAME = re.compile(r"""(?<=["'>])[^"'<>\n]{1,255}\.[A-Za-z]\w{0,5}(?=["'<:])""")


def evaluation_of(settings: Settings, policy: Policy, published: Published | None = None) -> Experiment:
    """`published` is a running evaluator's model, which has its cell file and calibration in it."""
    adapter = get_adapter(settings.robot, settings.variant)
    tasks = adapter.suite(settings.task, settings.backend) if settings.task and not settings.scene else []
    model = published or adapter
    inputs = {
        "robot model": _digest([msgspec.json.encode([model.body, model.cameras, model.cell])]),
        "task code": _files_digest(sorted({file for task in tasks for file in _task_files(task)})),
        SOFTWARE: _files_digest(_source_files()),
    }
    paths = {
        "scene file": settings.scene,
        "objects folder": settings.objects,
        "meshes folder": settings.meshes,
    }
    paths |= {f"option {name}": value for name, value in settings.options.items() if _is_path(value)}
    inputs |= {name: _files_digest(_used_files(Path(path))) for name, path in paths.items() if path}

    code = policy.controller if isinstance(policy.controller, Frozen) else None
    budgets = Budgets(policy.budgets.seconds, policy.budgets.calls, policy.budgets.tokens)
    agent = msgspec.to_builtins(policy.agent)
    if agent and agent["base_url"]:
        agent["base_url"] = re.sub(r"(?<=//)[^/]*@", "", agent["base_url"])  # no password reaches the disk
    return Experiment(
        "evaluation",
        attrs.evolve(settings, root="", seed=0),
        controller=code.name if code else None,
        code=code.sha256 if code else None,
        agent=agent,
        budgets=msgspec.to_builtins(budgets) if agent else None,
        seconds=policy.budgets.seconds,
        inputs=inputs,
        step_limits={task.name: dict(task.step_limits) for task in tasks if task.step_limits},
        models_sensors=adapter.backend(settings.backend).models_sensors,
    )


def _is_path(value: object) -> bool:
    return isinstance(value, str) and value != "" and os.path.exists(value)  # noqa: PTH110 (never raises)


def _task_files(task: TaskInfo) -> Iterator[Path]:
    """The files that define a task's generator and judge."""
    for value in attrs.astuple(task, recurse=False):
        if inspect.isfunction(value) and (file := inspect.getsourcefile(value)):
            yield Path(file)


def _source_files() -> Iterator[Path]:
    """The Python of pyrua and its plugins. Reference controllers are identified as any other is."""
    plugins = (getattr(plugin, "__name__", "") for plugin in registry().manager.get_plugins())
    for name in sorted({pyrua.__name__, *(name.partition(".")[0] for name in plugins)} & sys.modules.keys()):
        file = Path(sys.modules[name].__file__ or "")
        if file.name == "__init__.py":
            yield from sorted(path for path in file.parent.rglob("*.py") if path.name != "controller.py")
        elif file.is_file():
            yield file


def _used_files(path: Path) -> list[Path]:
    """A folder's files; or a file, with those that it names, such as meshes and their textures."""
    found: dict[Path, None] = {}
    waiting = [path]
    while waiting:
        path = waiting.pop().resolve()
        if path in found:
            continue
        found[path] = None
        if len(found) > MAX_FILES:
            raise PyruaError(f"{next(iter(found))} holds or names more than {MAX_FILES:,} files")
        if path.is_dir():
            waiting += sorted(each for each in path.iterdir() if not each.name.startswith("."))
        elif path.suffix.lower() in REFERRING and path.is_file():
            waiting += _named_in(path)
    return [path for path in found if path.is_file()]


def _named_in(path: Path) -> Iterator[Path]:
    text = path.read_bytes().replace(b"\0", b"").decode(errors="replace")  # UTF-16 too
    folders = [path.parent, *(path.parent / name for name in ASSET_FOLDER.findall(text))]
    for name in dict.fromkeys([*LINE_OF_NAMES.findall(text), *QUOTED_NAME.findall(text)]):
        relative, in_package = re.subn(r"^package://[^/]+/", "", name.replace("\\", "/"))
        for folder in path.parents if in_package else folders:
            with suppress(OSError):
                if (folder / relative).is_file():
                    yield folder / relative


def _files_digest(paths: Iterable[Path]) -> str:
    """Of the files' contents in order, wherever they are kept."""
    digests = []
    for path in paths:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return _digest(digests)


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()

"""Writes a draft as a Python package. Names from the URDF reach only data files, and there as text."""

import json
import re
import shlex
import shutil
import sys
import tempfile
from importlib.metadata import entry_points, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from attrs import evolve

from pyrua._util.templates import templates_in
from pyrua.body.export import save
from pyrua.body.manual.page import code
from pyrua.body.scaffold.choices import Choices, ImportReport
from pyrua.body.scaffold.infer import Draft, Progress, infer
from pyrua.body.scaffold.surfaces import write_looks
from pyrua.errors import PyruaError

FILES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "test_plugin.py": "tests/test_{package}.py",
    "init.py": "{package}/__init__.py",
    "backend.py": "{package}/backend.py",
    "knowledge.md": "{package}/knowledge.md",
    "robot.toml": "{package}/robot.toml",
}


def new_plugin(name: str, file: Path, out: Path, choices: Choices, progress: Progress) -> ImportReport:
    """Writes the plugin in `out`, a new or empty folder. On a failure nothing is left there."""
    package = package_of(name)
    report = ImportReport()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise PyruaError(f"{out} is not an empty folder, and is left as it is")
    draft = infer(file.absolute(), choices, report, progress)
    progress("Writing the package")
    with tempfile.TemporaryDirectory() as scratch:
        _write(name, package, draft, report, Path(scratch))
        out.mkdir(parents=True, exist_ok=True)
        for entry in Path(scratch).iterdir():
            shutil.move(entry, out / entry.name)
    return report


def install_command(folder: Path) -> str:
    """The shell command that installs a plugin into the environment that this pyrua runs in."""
    prefix = Path(sys.prefix)
    if (prefix / "pipx_metadata.json").is_file():
        words = ["pipx", "inject", "--editable", prefix.name]
    elif find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", "-e"]
    else:  # uv puts no pip in its environments
        words = ["uv", "pip", "install", "--python", sys.executable, "-e"]
    return shlex.join([*words, str(folder)])


def package_of(name: str) -> str:
    """The Python package for a robot's name."""
    if not re.fullmatch(r"[A-Za-z](?:[A-Za-z0-9_-]{0,38}[A-Za-z0-9])?", name):
        raise ValueError(
            f"the name {name!r} must begin with a letter, and have at most 40 letters, digits, - or _"
        )
    package = "pyrua_" + re.sub(r"[-_]+", "_", name.lower())
    ours = [
        each.module for each in entry_points(group="pyrua") if each.dist and each.dist.name == "pyrua-sdk"
    ]
    if package in ("pyrua_sdk", *ours):
        raise ValueError(f"the name {name!r} belongs to pyrua itself; choose another, such as my_{name}")
    return package


def _write(name: str, package: str, draft: Draft, report: ImportReport, root: Path) -> None:
    visuals = write_looks(draft.surfaces, root / package)
    save(evolve(draft.urdf, name=name, visuals=visuals), root / package / "robot.urdf")
    templates = templates_in(Path(__file__).parent / "templates")
    templates.filters |= {"toml": toml, "code": code}
    facts = {"name": name, "package": package, "robot": draft.description, "report": report}
    facts |= {"summary": _summary(draft), "version": version("pyrua-sdk")}
    for template, place in FILES.items():
        path = root / place.format(package=package)
        path.parent.mkdir(exist_ok=True)
        path.write_text(templates.get_template(f"{template}.jinja").render(facts), encoding="utf-8")


def _summary(draft: Draft) -> str:
    robot = draft.description
    sizes = " and ".join(dict.fromkeys(str(len(arm.joints)) for arm in robot.arms))
    count = len(robot.arms)
    hands = sum(arm.hand is not None for arm in robot.arms)
    arms = f"{'One arm' if count == 1 else f'{count} arms'} of {sizes} joints" if count else "No arm"
    parts = [arms, ("", "a gripper", f"{hands} grippers")[min(hands, 2)]]
    parts += ["a torso" if robot.torso else "", "a mobile base" if robot.base else ""]
    parts += [f"{len(robot.other_joints)} more joints" if robot.other_joints else ""]
    return ", ".join(filter(None, parts))


def toml(value: Any) -> str:
    """A value on one line of TOML. Fields that are None are left out, and numbers have six decimals."""
    value = msgspec.to_builtins(value, enc_hook=float)
    if isinstance(value, dict):
        pairs = (f"{_key(key)} = {toml(each)}" for key, each in value.items() if each is not None)
        return "{ " + ", ".join(pairs) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml, value)) + "]"
    if isinstance(value, float):
        return repr(round(value, 6) + 0.0)
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml(key)

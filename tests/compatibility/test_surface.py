"""What programs and plugins rely on stays."""

import ast
import re
import runpy
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

from pyrua.public import ENTRY_POINTS

surface = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("surface.py"))))


def holds(fact, facts):
    """A call still works if some of its required arguments have become optional, in the same places."""
    if command := re.fullmatch(r"(command .*) \((.*)\)", fact):
        required = (each.rpartition("(")[2][:-1] for each in facts if each.startswith(f"{command[1]} ("))
        return any(set(names.split()) <= set(command[2].split()) for names in required)
    if fact in facts or not (call := re.fullmatch(r"(.*)\((.+)\)", fact)):
        return fact in facts
    *required, last = call[2].split(", ")
    return f"{call[1]} takes {last} at {len(required)}" in facts and holds(
        f"{call[1]}({', '.join(required)})", facts
    )


def test_every_pinned_fact_still_holds():
    pinned, facts = surface.PINNED.read_text().splitlines(), surface.facts()
    assert len(pinned) > 1000 and [fact for fact in pinned if not holds(fact, facts)] == []


COPIED = "pyrua.tools", "pyrua.motion", "pyrua.vision"


def private_imports(source, copied):
    """What a file imports from pyrua that the reference does not list. A `copied` one has its own helpers."""
    public = {f"{module}.{name}" for module, name in surface.public_names()}
    public |= {module for module, _ in surface.public_names()}
    found = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            found += [package + each.name for each in node.names]
    ours = [name for name in found if name.partition(".")[0] == "pyrua"]
    return [name for name in ours if name not in public and not (copied and name.startswith(COPIED))]


def test_a_private_import_is_noticed():
    source = "from pyrua import Pose\nimport pyrua.evaluator.gate\nfrom pyrua.sim.task import Task, DRAWS"
    assert private_imports(source, copied=False) == ["pyrua.evaluator.gate", "pyrua.sim.task.DRAWS"]


def test_plugins_examples_and_copied_tools_import_only_public_names():
    root = surface.ROOT
    outside = [*root.glob("plugins/*/pyrua_*/**/*.py"), *root.glob("examples/**/*.py")]
    copies = [path for package in COPIED for path in (root / package.replace(".", "/")).rglob("*.py")]
    found = {
        str(path.relative_to(root)): private_imports(
            path.read_bytes(), path in copies or path.parent.name == "tools"
        )
        for path in outside + copies
    }
    assert len(found) > 100 and {path: names for path, names in found.items() if names} == {}


def test_the_entry_points_on_users_disks_can_be_run():
    for name in ENTRY_POINTS:
        spec = find_spec(name)
        main = find_spec(f"{name}.__main__") if spec.submodule_search_locations else spec
        assert "main(" in Path(main.origin).read_text()


def test_the_core_names_no_robot():
    robot = re.compile(r"xarm|franka|\bx5\b|r1.?pro|wuji", re.IGNORECASE)
    files = [path for path in (surface.ROOT / "pyrua").rglob("*.*") if path.suffix != ".pyc"]
    assert [path.name for path in files if robot.search(path.read_text())] == []

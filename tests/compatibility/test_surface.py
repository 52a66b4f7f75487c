"""What programs and plugins rely on stays."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

surface = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("surface.py"))))


def test_every_pinned_fact_still_holds():
    pinned = set(surface.PINNED.read_text().splitlines())
    assert len(pinned) > 1000 and sorted(pinned - surface.facts()) == []


def test_plugins_and_tools_import_nothing_private():
    names = [f"{module}.{name}" for module, name in surface.imported_by_outsiders()]
    assert names and [name for name in names if "._" in name] == []


def test_the_core_names_no_robot():
    robot = re.compile(r"xarm|franka|\bx5\b|r1.?pro|wuji", re.IGNORECASE)
    files = [path for path in (surface.ROOT / "pyrua").rglob("*.*") if path.suffix != ".pyc"]
    assert [path.name for path in files if robot.search(path.read_text())] == []

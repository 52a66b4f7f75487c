"""An upgrade never breaks the agent's own code, whatever becomes of the helpers that it imports."""

import subprocess
import sys

import pytest

from pyrua import get_adapter, hookimpl
from pyrua.registry import Registry, registry
from pyrua.workspace import generator
from pyrua.workspace.imports import redirect_imports

FIRST = {
    "tools/util/base.py": "UNIT = 2\n",
    "tools/util/shapes.py": "from tools.util.base import UNIT\n\ndef area(x):\n    return x * UNIT\n",
    "tools/util/unused.py": "NOTHING = 0\n",
    "tools/stock.py": "from tools.util.shapes import area\nVALUE = area(1)\n",
}
STOCK = {"tools/stock.py": "from tools.util.shapes import volume\nVALUE = volume(1)\n"}
VOLUME = "def volume(x):\n    return x * 7\n"
RELEASES = {
    "removed": {"tools/stock.py": "VALUE = 7\n"},
    "renamed within": {"tools/util/shapes.py": VOLUME, **STOCK},
    "made a package": {"tools/util/shapes/__init__.py": VOLUME, **STOCK},
    "its own import renamed": {"tools/util/base.py": "SCALE = 7\n", "tools/stock.py": "VALUE = 7\n"},
}
USES = (
    "from tools.util.shapes import area\nVALUE = area(3)\n",
    "import tools.util.shapes\nVALUE = tools.util.shapes.area(3)\n",
    "from .util import shapes\nVALUE = shapes.area(3)\n",
)


@pytest.fixture
def release(monkeypatch):
    def use(files):
        encoded = {path: text.encode() for path, text in files.items()}
        monkeypatch.setattr(generator, "_generated", lambda *_, **__: encoded)

    return use


@pytest.fixture
def root(tmp_path, release):
    release(FIRST)
    return generator.create_workspace(tmp_path / "workspace", get_adapter("xarm6"))


def value(root, module):
    command = [sys.executable, "-B", "-c", f"from tools.{module} import VALUE; print(VALUE)"]
    return int(subprocess.check_output(command, cwd=root))


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("change", RELEASES)
def test_the_agents_tool_works_after_any_change_to_a_helper(root, release, change, use):
    (root / "tools/mine.py").write_text(use)
    release(RELEASES[change])
    assert "tools/util/unused.py" in generator.upgrade_workspace(root).removed
    assert (value(root, "mine"), value(root, "stock"), (root / "tools/mine.py").read_text()) == (6, 7, use)
    again = generator.upgrade_workspace(root)
    assert again.written == again.removed == again.kept == [] and value(root, "mine") == 6

    release({path: f"{text}LATER = 1\n" for path, text in RELEASES[change].items()})
    assert generator.upgrade_workspace(root).kept == []
    assert (value(root, "mine"), value(root, "stock")) == (6, 7)


def test_a_retained_helper_goes_once_nothing_imports_it(root, release):
    (root / "tools/mine.py").write_text(USES[0])
    release(RELEASES["removed"])
    helpers = ["tools/util/base.py", "tools/util/shapes.py"]
    assert generator.upgrade_workspace(root).retained == helpers
    (root / "tools/mine.py").unlink()
    assert generator.upgrade_workspace(root).removed == helpers


def test_a_tool_is_not_replaced_by_one_that_an_edited_helper_cannot_serve(root, release):
    with (root / "tools/util/shapes.py").open("a") as file:
        file.write("# edited\n")
    release(RELEASES["renamed within"])
    assert sorted(generator.upgrade_workspace(root).kept) == ["tools/stock.py", "tools/util/shapes.py"]
    assert value(root, "stock") == 2


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from pyrua.motion.ik import solve", "from tools.util.motion.ik import solve"),
        ("from pyrua import Pose, motion as m", "from pyrua import Pose; from tools.util import motion as m"),
        ("import pyrua.motion.ik as ik", "import tools.util.motion.ik as ik"),
        (
            "import pyrua.motion.ik\né = pyrua.motion.ik.solve(pyrua.Pose)",
            "import pyrua; import tools.util.motion.ik\né = tools.util.motion.ik.solve(pyrua.Pose)",
        ),
        ("from pyrua.motionless import x  # from pyrua.motion", None),
        ("'import pyrua.motion'", None),
    ],
)
def test_every_form_of_import_reaches_the_workspaces_copy(source, expected):
    assert redirect_imports(source, {"pyrua.motion": "tools.util.motion"}) == (expected or source)


def test_a_hook_may_wrap_another_plugins_answer():
    class Wrapping:
        @hookimpl(wrapper=True)
        def pyrua_knowledge(self):
            return (yield) + "Our bench wobbles."

    plugins = Registry()
    plugins.register(Wrapping(), "wrapping")
    plugins.register(registry().owners["xarm6"], "xarm6")
    assert plugins.adapter("xarm6").knowledge == get_adapter("xarm6").knowledge + "Our bench wobbles."

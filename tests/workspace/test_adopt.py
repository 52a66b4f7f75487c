"""An agent's own files: how they are listed, and carried to another workspace."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from pyrua import get_adapter
from pyrua.workspace.generator import create_workspace, list_additions, upgrade_workspace

WAVE = '''
raise SystemExit("listing a tool must not run it")

def wave(robot, arm: str, times: int | None = 2, *, box: Box = None):
    """Wave a "hand"."""
'''


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


@pytest.fixture
def workspace(tmp_path):
    return lambda robot: create_workspace(tmp_path / robot, get_adapter(robot), manual=False)


def test_adopt_copies_additions_and_names_conflicts_and_what_is_lacking(workspace, answer, tmp_path):
    source = workspace("r1pro")
    root = workspace("xarm6")
    edited = (source / "tools/home.py").read_text() + "# slower\n"
    write(source, {"tools/wave.py": WAVE, "tools/home.py": edited, "tools/move_base.py": "# rewritten"})
    write(source, {"tools/roam.py": "NEEDS = ('base',)\ndef roam(robot): ...", "notes/grip.md": "Gently."})
    write(
        source, {"controllers/go.py": "def run(robo):\n    robo.move_base()", "skills/greet/SKILL.md": "Hi."}
    )
    write(root, {"notes/grip.md": "Firmly."})
    (tmp_path / "private").write_text("private")
    (source / "notes/link.md").symlink_to(tmp_path / "private")

    done = answer("workspace", "adopt", source, root)
    own = ["controllers/go.py", "skills/greet/SKILL.md", "tools/home.py", "tools/roam.py", "tools/wave.py"]
    assert done["copied"] == own
    assert list(done["conflicts"]) == ["notes/grip.md", "notes/link.md", "tools/move_base.py"]
    assert done["lacking"] == {"controllers/go.py": "needs the tool move_base", "tools/roam.py": "needs base"}
    assert (root / "notes/grip.md").read_text() == "Firmly." and not (root / "notes/link.md").exists()
    assert (root / ".claude/skills/greet/SKILL.md").read_text() == "Hi."
    guide = (root / "AGENTS.md").read_text()
    assert '`wave arm [times box]`: Wave a "hand".' in guide and "skills/greet/SKILL.md" in guide

    again = answer("workspace", "adopt", source, root)
    assert (again["copied"], again["same"]) == ([], own) and (root / "AGENTS.md").read_text() == guide


def test_the_list_follows_the_files_and_keeps_the_agents_words(workspace):
    root = workspace("xarm6")
    before = (root / "AGENTS.md").read_text()
    write(
        root, {"tools/wave.py": "\ufeff" + WAVE, "tools/broken.py": "def (", "skills/greet/SKILL.md": "Hi."}
    )
    list_additions(root)
    assert not (root / ".claude/skills/greet").exists()
    write(root, {"AGENTS.md": (root / "AGENTS.md").read_text() + "My words.\n"})
    (root / "tools/wave.py").unlink()
    (root / "skills/greet/SKILL.md").unlink()
    list_additions(root)
    assert (root / "AGENTS.md").read_text() == before + "My words.\n"


def test_an_upgrade_lists_them_in_the_stub_and_links_the_skills(workspace):
    root = workspace("xarm6")
    write(root, {"tools/wave.py": WAVE, "skills/greet/SKILL.md": "Hi."})
    list_additions(root)
    assert not upgrade_workspace(root).kept
    method = ast.parse((root / "robo.pyi").read_text()).body[-1].body[-1]
    assert ast.unparse(method.args) == "self, arm: str, times: int | None=..., *, box: typing.Any=..."
    assert (root / "AGENTS.md").read_text().count("`wave ") == 1
    assert (root / ".agents/skills/greet/SKILL.md").exists()


def test_the_example_runs(tmp_path):
    example = Path(__file__).parents[2] / "examples/workspaces.py"
    assert b"2 copied" in subprocess.check_output([sys.executable, example, tmp_path])

"""TASK.md says what is in force."""

import pytest

from pyrua import get_adapter
from pyrua.workspace.generator import create_workspace, upgrade_workspace


@pytest.fixture
def up(tmp_path, cli):
    root = create_workspace(tmp_path / "w", get_adapter("xarm6"), manual=False)

    def start(*words):
        cli("down", root)
        done = cli("up", root, "--sensors", "ideal", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    start.root, start.page = root, root / "TASK.md"
    yield start
    cli("down", root)


def test_an_upgrade_leaves_the_task_in_force(up):
    up("--task", "brick-in-tray", "--instruction", "Do NOT touch the brick")
    assert "TASK.md" not in upgrade_workspace(up.root).written
    assert up.page.read_text() == "# Task\n\nDo NOT touch the brick\n"


def test_an_edited_page_stands_until_another_task_is_chosen_and_is_then_kept(up):
    up.page.write_text("My own words.")
    up()
    assert up.page.read_text() == "My own words."
    said = up("--task", "press-button")
    (kept,) = up.root.glob(".pyrua/replaced/*")
    assert "Press the green button" in up.page.read_text()
    assert kept.read_text() == "My own words." and str(kept) in said

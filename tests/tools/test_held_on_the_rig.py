"""A real hand keeps its grip while the evaluator restarts, so the tools must keep what they know of it."""

from contextlib import contextmanager

from isolated import isolated

from pyrua import get_adapter
from pyrua.hardware.emulation.rig import rehearsal

FAST = {"joint_speed": 1.2, "joint_acceleration": 6.0, "tool_speed": 0.25}
PICK = "def run(robo):\n    assert robo.pick(robo.locate(color='red').box).holding\n"
PLACE = "def run(robo):\n    assert robo.place(robo.locate(color='blue').box, into=True).done\n"


@contextmanager
def evaluator(cli, root, rig):
    done = cli("up", root, "--backend", "hardware", "--cell", rig.cell)
    assert done.returncode == 0, done.stderr
    try:
        assert cli("operator", "arm", root).returncode == 0
        yield
    finally:
        cli("down", root)


@isolated
def test_what_is_held_is_placed_after_a_restart(cli, tmp_path):
    root = tmp_path / "w"
    assert cli("workspace", "create", root, "--robot", "xarm6").returncode == 0
    with rehearsal(get_adapter("xarm6"), "brick-in-tray", limits=FAST) as rig:
        for source in PICK, PLACE:
            (root / "step.py").write_text(source)
            with evaluator(cli, root, rig):
                done = cli("run", root / "step.py", root)
            assert done.returncode == 0, (done.stdout, done.stderr)
        assert rig.verdict().success

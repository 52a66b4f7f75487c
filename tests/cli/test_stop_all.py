"""`pyrua stop` with no workspace named."""

from waiting import until

from pyrua.evaluator.running import running_workspaces


def test_it_ends_an_evaluation_from_any_folder(background, controller, answer, tmp_path):
    assert "no evaluator" in answer("stop", cwd=tmp_path, status=1)["error"]
    swing = controller(tmp_path / "swing.py", "for n in range(9999): robo.move_joints({'joint1': n % 2 / 9})")
    words = "--robot", "xarm6", "--task", "brick-in-tray", "--seeds", "0-9", "--controller", swing
    evaluation = background("eval", *words)
    (root,) = until(running_workspaces)
    assert answer("stop", cwd=tmp_path)["workspaces"] == [str(root)]
    assert "the operator stopped" in evaluation.communicate(timeout=120)[1]


def test_a_running_workspace_stops_alone_unless_all_are_asked_for(start, answer):
    here = start("xarm6")
    other = start("xarm6")
    assert answer("stop", cwd=here.root)["stopped"]
    assert other.operator("status")["armed"]
    assert len(answer("stop", "--all", cwd=here.root)["workspaces"]) == 2
    assert not other.operator("status")["armed"]

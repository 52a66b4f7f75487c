"""`pyrua runs`: what is listed, and what `prune` spares."""

import shutil
from pathlib import Path


def test_prune_asks_and_spares_what_is_in_use(start, answer, cli, controller, tmp_path, monkeypatch):
    monkeypatch.setenv("PYRUA_HOME", str(tmp_path / "home"))
    w = start("xarm6", task="brick-in-tray")
    w.robo.move_joints({"joint1": 0.05})
    answer("down", w.root)
    old = w.state["run_dir"]
    idle = controller(tmp_path / "idle.py", "pass")
    scenes = "--controller", idle, "--scenes", 1, "--out", tmp_path / "evaluation"
    answer("up", w.root, "--sensors", "ideal")
    evaluated = answer("eval", w.root, *scenes)["results"][0]["run_dir"]
    answer("down", w.root)
    live = answer("up", w.root, "--sensors", "ideal")["run_dir"]
    try:
        broken = Path(shutil.copytree(old, tmp_path / "home/runs/broken"))
        (broken / "run.json").write_text("{")
        runs = {each["path"]: each for each in answer("runs", "list")}
        facts = [
            runs[old][key] for key in ("robot", "task", "workspace", "successes", "failures", "kept_for")
        ]
        assert facts == ["xarm6", "brick-in-tray", str(w.root), 0, 1, None]
        assert runs[live]["kept_for"] == "a running evaluator"

        asked = cli("runs", "prune", input="")
        assert asked.returncode == 1 and Path(old).name in asked.stderr and Path(old).exists()
        assert answer("runs", "prune", "--yes", "--older-than", 1)["deleted"] == []
        assert answer("runs", "prune", "--orphans", input="y\n")["deleted"] == [old]
    finally:
        answer("down", w.root)

    (tmp_path / "evaluation").rename(tmp_path / "moved")
    assert answer("runs", "prune", "--yes")["deleted"] == []
    assert answer("runs", "prune", "--yes", "--orphans")["deleted"] == [evaluated]
    assert set((tmp_path / "home/runs").iterdir()) == {Path(live), broken}

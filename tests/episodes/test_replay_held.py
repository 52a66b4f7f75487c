"""A replay checks what the hand holds, with the shapes that tools gave in the run."""

import json
from pathlib import Path


def test_a_logged_shape_is_checked_again(start, answer):
    w = start("xarm6", task="brick-in-tray")
    assert w.robo.pick(w.robo.locate(color="red").box).holding
    w.robo.adjust_eef((0, 0, 0.02))
    w.robo.finish()
    run = Path(w.state["run_dir"])
    assert answer("replay", run)["matches"]
    entries = w.audit()
    for entry in entries:
        if entry["event"] == "request" and entry["op"] == "holding":
            entry["arguments"]["shape"]["size"] = [1.5, 1.5, 1.5]
    (run / "audit.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    assert "what the hand holds would hit" in answer("replay", run, status=1)["error"]

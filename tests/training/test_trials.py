import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from isolated import isolated
from waiting import until

from pyrua.hardware.emulation.rig import rehearsal
from pyrua.registry import get_adapter

MARKUP = '<img src=x onerror="document.title=1"><b id="injected">hi</b></pre></script>'
ASKS = f"""
with robo.stage("prepare"):
    try:
        with robo.stage("optional"):
            robo.move_joints({{"joint2": 9.0}})
    except Exception:
        print({MARKUP!r})
with robo.stage("grasp"), robo.stage({MARKUP!r}):
    robo.request_operator({MARKUP!r}, wait=600)
    robo.adjust_eef((0, 0, 0.02))
    try:
        raise RuntimeError({MARKUP!r})
    finally:
        robo.status()
"""


def test_a_trial_records_code_stage_and_help_and_the_report_shows_them_as_text(
    start, background, answer, controller, page
):
    w = start("xarm6", task="brick-in-tray")
    file = controller(w.root / "controllers/mine.py", ASKS)
    trying = background("trial", file, w.root, "--seed", 5, "--json")
    until(lambda: w.operator("requests"), 300)
    controller(file, "robo.finish('It is done, truly.')")
    w.robo.adjust_eef((0.01, 0, 0))
    w.operator("reply", message=MARKUP)
    first = json.loads(trying.communicate()[0])
    assert (trying.returncode, first["seed"], first["judge"]) == (1, 5, "simulator")
    assert (first["stage"], first["error"].split(":")[0]) == (f"grasp/{MARKUP}", "RuntimeError")
    assert {each["kind"]: (each["message"], each["reply"]) for each in first["help"]} == {
        "help": (MARKUP, MARKUP),
        "motion": ("robo", None),
    }
    assert b"RuntimeError" in Path(first["path"], "code", f"{first['code']}.pyrua").read_bytes()

    second = answer("trial", file, w.root, "--no-video", status=1)
    assert (second["number"], second["success"], second["error"], second["video"]) == (2, False, None, None)

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(Path(answer("report", w.root)["path"]).as_uri())
    assert page.locator("#injected, img, script").count() == 0
    assert page.inner_text("article dl").count(MARKUP) == 4
    assert "+    robo.finish('It is done, truly.')" in page.locator("article").nth(1).inner_text()
    decoded = "videos => videos.map(video => video.readyState >= 2 && video.videoWidth)"
    until(lambda: page.locator("video").evaluate_all(decoded) == [640, 640])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert [each for each in page.addresses if not each.startswith(("data:", "file:"))] == []


def test_a_controller_cannot_take_a_new_scene_in_its_trial(start, answer, controller):
    w = start("xarm6", task="brick-in-tray")
    file = controller(w.root / "controllers/mine.py", "robo.request_operator(kind='reset')")
    assert "reset before it was judged" in answer("trial", file, w.root, "--no-video", status=1)["error"]


@isolated
@pytest.mark.parametrize("whole", [False, pytest.param(True, marks=pytest.mark.acceptance)])
def test_on_hardware_the_operator_resets_and_judges(whole, start, background, answer, controller, tmp_path):
    """One scene is answered with `pyrua operator` and, after an interruption, one at the terminal."""
    limits = {"joint_speed": 1.2, "joint_acceleration": 6, "tool_speed": 0.25}
    with rehearsal(
        get_adapter("xarm6"), "brick-in-tray", 0, cameras=None if whole else ["left"], limits=limits
    ) as rig:
        w = start("xarm6", task="brick-in-tray", backend="hardware", cell=str(rig.cell))
        file = controller(tmp_path / "nod.py", "robo.adjust_eef((0, 0, 0.01))")
        command = "eval", w.root, "--scenes", 2, "--out", tmp_path / "out", "--json"
        command += () if whole else ("--controller", file)

        def asked(kind):
            return until(lambda: [each for each in w.operator("requests") if each["kind"] == kind], 600)[0]

        run = background(*command)
        assert "scene 1 of 2" in asked("reset")["message"]
        answer("operator", "reply", w.root, "--yes", "--id", asked("reset")["id"])
        next(line for line in run.stderr if "operator arm" in line)
        assert w.operator("status")["steps"] == 0
        w.operator("arm")
        asked("verdict")
        assert rig.verdict().success == whole
        w.operator("verdict", success=True, reason="looks right")
        asked("reset")
        run.kill()
        run.wait()
        w.operator("reset")
        w.robo.home()
        rig.reset(1)

        keyboard, terminal = pty.openpty()
        own_terminal = {
            "start_new_session": True,
            "preexec_fn": lambda: os.close(os.open(os.ttyname(0), os.O_RDWR)),
        }
        run = background(*command, stdin=terminal, stdout=subprocess.PIPE, **own_terminal)
        assert "scene 2 of 2" in asked("reset")["message"]
        os.write(keyboard, b"y\n")
        asked("verdict")
        os.write(keyboard, b"n it fell\n")
        results = json.loads(run.communicate()[0])["results"]
        os.close(keyboard)
        os.close(terminal)
    assert [(each["success"], each["reason"], each["judge"], each["error"]) for each in results] == [
        (True, "looks right", "operator", None),
        (False, "it fell", "operator", None),
    ]
    assert len(list(tmp_path.glob("out/trials/*.webm"))) == 2

"""Cells: their namespace, pictures, output, limits and crashes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import cv2
import numpy as np
import psutil
import pytest
from waiting import until

from pyrua.api.cells.answers import MAX_OUTPUT, MAX_PICTURES, CallMonitor
from pyrua.api.cells.worker import WorkerLimits
from pyrua.api.faces import CellsFace

SLOW = "robo.control(set={'joint1': 1.0}, steps=6000)"


@pytest.fixture(scope="module")
def w(start_shared):
    return start_shared("xarm6", free_clock=True)


@pytest.fixture(scope="module")
def faces(w):
    with ExitStack() as stack:

        def face(limits=WorkerLimits(), root=w.root, **options):  # noqa: B008
            made = stack.enter_context(closing(CellsFace(root, limits, **options)))

            def cell(code, watch=None):
                return made.call("python", {"code": code}, watch or CallMonitor())

            cell.face = made
            return cell

        yield face


@pytest.fixture(scope="module")
def cell(faces):
    return faces()


def joint1(w):
    return w.operator("status")["joints"]["joint1"]


def test_variables_last_and_the_last_value_is_printed(cell):
    assert cell("a = np.arange(3)\ndef twice(x): return 2 * x").text == "[nothing was printed]"
    assert cell("print('sum', math.pi)\nint(twice(a.sum()))").text == "sum 3.14159\n6"


def test_code_as_editors_save_it_runs(cell):
    assert cell("\ufeffif True:\r\n\tprint('é')\r\n").text == "é"


def test_an_error_names_its_line_and_keeps_what_came_before(cell):
    answer = cell("kept = 7\nprint('before')\nrobo.move_pose((9, 0, 0.3))")
    assert answer.failed and answer.text.startswith("before\n<cell") and "line 3" in answer.text
    assert "pyrua/" not in answer.text
    assert "SyntaxError" in cell("def (").text
    assert cell("raise SystemExit(3)").failed and cell("input()").failed
    assert cell("kept").text == "7"


def test_bad_calls_are_answered(cell):
    for name, arguments, said in [
        ("python", {}, "python takes code"),
        ("python", {"code": 3}, "code (int)"),
        ("bash", {}, "python, finish"),
        ("python", {"code": "#" * 2**21}, "1 MB at most"),
    ]:
        answer = cell.face.call(name, arguments, CallMonitor())
        assert answer.failed and said in answer.text


def test_output_is_capped_and_keeps_both_ends(cell):
    text = cell("print('first'); print('x' * 5_000_000); print('last')").text
    assert len(text) < MAX_OUTPUT + 100 and "bytes left out" in text
    assert text.startswith("first") and text.endswith("last")


def test_display_takes_results_paths_and_arrays(cell, w):
    answer = cell(
        "seen = robo.observe()\nred = np.zeros((8, 4000, 3), np.uint8)\nred[..., 0] = 255\n"
        "display(red, np.eye(9) > 0, seen.images[0], seen)"
    )
    red, *rest = [
        cv2.imdecode(np.frombuffer(p.content, np.uint8), cv2.IMREAD_COLOR_RGB) for p in answer.pictures
    ]
    assert len(rest) == 2 + len(w.link.published.cameras)
    assert red.shape[1] == 1568 and red[0, 0] == pytest.approx((255, 0, 0), abs=3)
    assert len(cell("display([np.eye(9)] * 20)").pictures) == MAX_PICTURES
    assert "no picture" in cell("display({})").text and "no picture" in cell("display('gone.png')").text


def test_pictures_come_after_motion_only_if_asked_for(cell, faces):
    watching = faces(images="on-motion")
    assert not cell("robo.move_joints({'joint6': 0.1})").pictures
    assert not watching("robo.status()").pictures
    assert watching("robo.move_joints({'joint6': 0})").pictures


def test_guide_gives_the_whole_prompt(cell):
    text = cell("guide()").text
    assert text.startswith("You drive a robot") and "# Task" in text and "left out" not in text


def test_a_tool_that_a_cell_writes_is_a_method_and_in_the_reference(cell):
    source = 'def double(robot, x: int) -> int:\n    """Twice x."""\n    return 2 * x\n'
    assert cell(f"open('tools/double.py', 'w').write({source!r})\nrobo.double(4)").text == "8"
    assert "robo.double(x: int) -> int\n  Twice x." in cell.face.reference()


@pytest.mark.parametrize("code", ["import ctypes; ctypes.string_at(0)", "import os; os._exit(7)"])
def test_a_crash_loses_only_the_namespace(cell, w, code):
    cell("a = 1\nopen('notes/kept', 'w').write('yes')\nrobo.move_joints({'joint6': 0.2})")
    answer = cell(code)
    assert answer.failed and "variables are lost" in answer.text
    assert ("SIGSEGV" if "ctypes" in code else "status 7") in answer.text
    after = cell("'a' in globals(), open('notes/kept').read(), round(robo.status().joints['joint6'], 2)")
    assert after.text == "(False, 'yes', 0.2)"


def test_cancelling_holds_the_robot_and_keeps_the_variables(cell, w):
    watch, before = CallMonitor(), joint1(w)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(cell, f"kept = 1\ntry:\n    {SLOW}\nexcept:\n    {SLOW}", watch)
        until(lambda: joint1(w) > before + 0.002)
        watch.cancel.set()
        assert "it was cancelled" in running.result().text
    until(lambda: not w.operator("status")["moving"])
    assert joint1(w) < 0.9 and cell("kept").text == "1"


def test_an_endless_loop_is_interrupted(faces):
    cell = faces(WorkerLimits(seconds=1))
    until(lambda: not cell("kept = 1").failed)  # starting may take longer than that
    answer = cell("while True:\n    try: sum(range(99))\n    except Exception: pass")
    assert answer.failed and "past its limit of 1 s" in answer.text
    assert until(lambda: (answer := cell("kept")).failed is False and answer).text == "1"


def test_a_cell_that_ignores_the_interruption_is_killed_and_the_robot_holds(faces, w):
    cell, watch, before = faces(), CallMonitor(), joint1(w)
    deaf = "import signal\nsignal.signal(signal.SIGURG, signal.SIG_IGN)\n"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(cell, deaf + SLOW, watch)
        until(lambda: joint1(w) > before + 0.002)
        watch.cancel.set()
        assert "was killed" in running.result().text
    until(lambda: not w.operator("status")["moving"])
    assert joint1(w) < 0.9 and cell("2").text == "2"


def test_a_thread_does_not_run_between_cells_or_outlive_the_face(faces):
    before = set(psutil.Process().children(recursive=True))
    cell = faces()
    cell("import threading\nthreading.Thread(target=lambda: all(iter(lambda: True, 0))).start()")
    started = set(psutil.Process().children(recursive=True)) - before
    busy = next(each for each in started if each.num_threads() > 1)
    until(lambda: busy.status() == psutil.STATUS_STOPPED)
    cell.face.close()
    until(lambda: not psutil.wait_procs([busy], 0.1)[1] or busy.status() == psutil.STATUS_ZOMBIE)


def test_except_exception_does_not_swallow_the_end(start, faces):
    w = start("xarm6", max_steps=40)
    cell = faces(root=w.root)
    answer = cell(
        "while True:\n    try: robo.control(set={'joint1': 0})\n    except Exception: print('swallowed')"
    )
    assert answer.failed and "EpisodeFinished" in answer.text and "swallowed" not in answer.text
    w.operator("reset")
    answer = cell("finish('done')\ntry: robo.gripper(0)\nexcept Exception: print('swallowed')")
    assert "EpisodeFinished" in answer.text and "swallowed" not in answer.text
    assert w.operator("status")["over"] == "the agent called finish"

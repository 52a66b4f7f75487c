"""`pyrua view`, in a browser."""

import io
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from waiting import until
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from pyrua.episodes.view import geometry
from pyrua.episodes.view.beliefs import BeliefLog
from pyrua.episodes.visuals import object_meshes
from pyrua.evaluator.operator.dashboard.view import DashboardView
from pyrua.evaluator.record import audit
from pyrua.motion.kinematics import Kinematics

OPEN_SOCKET = """url => new Promise((resolve) => {
  const socket = new WebSocket(url, "viser-v1");
  socket.onopen = () => resolve("open");
  socket.onerror = () => resolve("refused");
})"""


class OtherSite(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"<html>another site</html>")


@pytest.fixture(scope="module")
def w(start_shared, tmp_path_factory):
    cell = tmp_path_factory.mktemp("cell") / "cell.toml"
    cell.write_text(
        'format = 1\nrobot = "xarm6"\n[cameras.left]\n[cameras.right]\n'
        "[[keep_out]]\ncylinder = [0.15, 0.4]\nposition = [0.1, 0.45, 0.2]\n"
    )
    return start_shared("xarm6", task="brick-in-tray", cell=str(cell))


def picture(page):
    """The scene, left of the panel."""
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": 420, "height": 400})
    return np.array(Image.open(io.BytesIO(shot)).convert("RGB"), int)


def magenta(page):
    red, green, blue = picture(page).transpose(2, 0, 1)
    return ((red > green + 80) & (blue > green + 80)).sum()


def reddish(page):
    red, green, blue = picture(page).transpose(2, 0, 1)
    return ((red > green + 20) & (red > blue + 20)).sum()


def cyan(page):
    red, green, blue = picture(page).transpose(2, 0, 1)
    return ((green > red + 40) & (blue > red + 40) & (abs(green - blue) < 30)).sum()


def opened(background, page, folder):
    served = json.loads(background("view", folder, "--json").stdout.readline())
    page.set_viewport_size({"width": 800, "height": 400})
    page.goto(served["url"])
    page.get_by_text("True objects").wait_for()
    return served


def test_the_view_follows_a_move_and_lets_no_other_page_in(w, background, page):
    served = opened(background, page, w.root)
    assert DashboardView(w.root, lambda run: []).state()["view"] == served["url"]
    assert magenta(page) == 0
    w.robo.move_joints({"joint1": -0.8})
    until(lambda: magenta(page))
    page.get_by_text("Path", exact=True).click()
    until(lambda: not magenta(page))
    turned = picture(page)
    w.robo.move_joints({"joint1": 0.8})
    until(lambda: (np.abs(picture(page) - turned).max(axis=2) > 30).sum() > 1000)
    with_keep_out = reddish(page)
    assert cyan(page) < 200 < with_keep_out
    page.get_by_text("Tool box and keep-outs").click()
    until(lambda: reddish(page) < with_keep_out - 200)
    page.get_by_text("True objects").click()
    until(lambda: cyan(page) > 2000)
    assert {urlsplit(each).hostname for each in page.addresses if each.startswith("http")} == {"127.0.0.1"}

    address = f"ws://127.0.0.1:{served['port']}"
    assert page.evaluate(OPEN_SOCKET, address) == "open"
    with HTTPServer(("127.0.0.1", 0), OtherSite) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        assert page.evaluate(OPEN_SOCKET, address) == "refused"
    with pytest.raises(InvalidStatus, match="403"):
        connect(address, proxy=None)


@pytest.mark.acceptance
def test_a_recorded_run_has_a_slider(w, background, page):
    w.robo.move_joints({"joint1": 0.3})
    assert not opened(background, page, w.state["run_dir"])["live"]
    assert page.locator("textarea:visible").input_value() == "Recorded: episode 1, 0.00 s"
    page.get_by_role("slider").press("End")
    until(lambda: f"{w.operator('status')['time']:.2f} s" in page.locator("textarea:visible").input_value())


def test_a_recorded_episode_has_the_meshes_that_it_had_live(w):
    live = w.operator("true_meshes")
    recorded = object_meshes(Path(w.state["run_dir"]), 0)
    assert {"brick", "tray", "table"} <= live.keys() == recorded.keys()
    assert np.allclose(live["tray"][0], recorded["tray"][0])


def test_the_example_serves_a_live_view():
    command = [sys.executable, Path(__file__).parents[2] / "examples/live_view.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as example:
        assert example.stdout.readline().startswith("Open http://127.0.0.1:")
        assert "success=True" in example.communicate("\n\n\n", timeout=300)[0]


def test_boxes_clouds_and_paths_are_where_the_things_are(w):
    w.robo.home()
    box = w.robo.locate(color="red").box
    tool = w.robo.adjust_eef(shift=(0, 0.05, 0)).position
    run = Path(w.state["run_dir"])
    published = audit.published_in(run)
    belief = list(BeliefLog(run, published).read())[-1]
    brick = w.operator("true_objects")["brick"]["position"]
    assert any(np.allclose(each.center, box.center, atol=1e-4) for each in belief.boxes)
    camera = next(each for each in published.cameras if each.link is None)
    points, colours = geometry.recorded_cloud(run, belief.sequences[camera.name], camera)
    near = np.linalg.norm(points - brick, axis=1) < 0.03
    assert (colours[near, 0] > 2.0 * colours[near, 1]).sum() > 10
    assert geometry.tool_paths(belief.plan, Kinematics(published.body))[-1, 1] == pytest.approx(
        tool, abs=0.003
    )


def test_a_move_that_awaits_consent_is_shown_as_such_until_it_is_refused(start):
    w = start("xarm6", confirm=True)
    run = Path(w.state["run_dir"])
    log = BeliefLog(run, audit.published_in(run))
    with subprocess.Popen(w.command("adjust_eef", "--shift", 0, 0, 0.02), stdout=subprocess.DEVNULL):
        asked = until(lambda: w.operator("requests"))[0]
        plan = list(log.read())[-1].plan
        w.operator("reply", id=asked["id"], granted=False)
    assert plan.awaiting
    assert list(log.read())[-1].plan is None

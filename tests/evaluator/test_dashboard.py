import http.client
import json
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect
from waiting import until

from pyrua import Refused, Run
from pyrua.evaluator import launch
from pyrua.evaluator.settings import Settings

MARKUP = '<img src=x onerror="document.title=1"><b id="injected">Is it seated?</b></script>'
expect.set_options(timeout=120_000)


@pytest.fixture
def watched(start, background):
    def begin(**settings):
        w = start("xarm6", task="brick-in-tray", **settings)
        return w, json.loads(background("dashboard", w.root, "--json").stdout.readline())

    return begin


@pytest.fixture(params=[(1280, 800), (360, 700)], ids=["desktop", "phone"])
def opened(request, page, background):
    """Opens a workspace's dashboard."""

    def open_page(w):
        page.set_viewport_size(dict(zip(("width", "height"), request.param, strict=True)))
        page.goto(json.loads(background("dashboard", w.root, "--json").stdout.readline())["url"])
        expect(page.locator("#cameras figcaption").first).to_contain_text("s old")
        assert page.evaluate("document.documentElement.scrollWidth") <= request.param[0]
        return w

    return open_page


def press(page, button):
    page.click(button)
    page.click("#yes")


def test_only_a_press_on_allow_moves_the_robot(opened, real, page):
    w = opened(real(confirm=True))
    expect(page.locator("#flags")).to_contain_text("confirm each move")
    run = Run((0.0,), ((0.1,),), ("joint1",))
    pool = ThreadPoolExecutor(1)
    move = pool.submit(w.link.call, "run", run=run)
    page.evaluate("scrollTo(0, 5000)")
    expect(page.locator("#badge")).to_have_text("1 request")
    for control in "#badge", "#speed", "#disarm", "#stop":
        expect(page.locator(control)).to_be_in_viewport(ratio=1)
    page.click("#badge")
    expect(page.get_by_alt_text("The path of move 1")).to_be_in_viewport()
    allow = page.get_by_role("button", name="Allow the move")
    expect(allow).to_be_enabled()
    page.get_by_label("Your reply").fill("No, my hand is in the way")
    page.get_by_label("Your reply").press("Enter")
    expect(page.locator("#said")).to_contain_text("Text does not answer")
    allow.press("Enter")
    page.get_by_role("button", name="Refuse").click()
    with pytest.raises(Refused, match="my hand is in the way"):
        move.result()
    expect(page.locator("#events .bad", has_text="request 1 (move)")).to_contain_text("refused")

    move = pool.submit(w.link.call, "run", run=run)
    expect(page.get_by_alt_text("The path of move 2")).to_be_visible()
    allow.click()
    assert move.result()["observation"]["positions"][0] == pytest.approx(0.1)
    expect(page.locator("#events .good", has_text="request 2 (move)")).to_contain_text("allowed")


def test_a_double_click_never_acts_twice_or_arms(opened, real, page):
    w = opened(real(armed=False))
    for question in "First?", "Second?":
        w.link.call("ask", kind="help", message=question)
    expect(page.locator("#requests form")).to_have_count(2)
    page.locator("#requests button").first.click()
    expect(page.locator("#requests form")).to_have_count(1)
    page.mouse.down(click_count=2)  # the second half, on the question that has taken the first one's place
    page.mouse.up(click_count=2)

    page.dblclick("#arm", delay=400)
    expect(page.locator("#yes")).to_be_enabled()
    page.locator("#yes").press("Enter")
    page.dblclick("#reset")
    page.dblclick("#yes")
    expect(page.locator("#episode")).to_have_text("2")
    status = w.operator("status")
    assert (status["armed"], status["episode"], status["requests"]) == (False, 2, 1)

    press(page, "#arm")
    expect(page.locator("#flags")).to_contain_text("armed for 30 min")
    w.operator("arm", minutes=1.9)
    expect(page.locator("#standing")).to_contain_text("about to end")
    press(page, "#arm")
    expect(page.locator("#flags")).to_contain_text("armed for 30 min")
    page.select_option("#speed", "0.25")
    until(lambda: w.operator("status")["speed"] == 0.25)


def test_a_dead_camera_and_a_cut_link_are_shown_for_what_they_are(opened, real, page, tmp_path):
    w = opened(real())
    place = page.locator("#arm").bounding_box()
    (tmp_path / "frozen-left").touch()
    expect(page.locator("figure.dead", has_text="left")).to_contain_text("no picture for 5.0 s")
    working = page.get_by_alt_text("right")
    before = until(lambda: working.get_attribute("src"))
    (tmp_path / "light").touch()
    expect(working).not_to_have_attribute("src", before)

    (tmp_path / "cut").touch()
    expect(page.locator("#flags")).to_contain_text("state unknown")
    expect(page.locator("#tools")).to_contain_text("unknown")
    page.click("#stop")
    expect(page.locator("#said")).to_contain_text("NOT confirmed: the robot cannot be measured")
    expect(page.locator("#arm")).to_have_text("Arm")
    assert page.locator("#arm").bounding_box() == place
    assert not [entry for entry in w.audit() if entry["event"] == "refusal"]
    (tmp_path / "cut").unlink()
    expect(page.locator("#said")).to_be_hidden()
    expect(page.locator("#standing")).to_contain_text("Fault: the link is cut")


def test_a_dry_run_and_hand_guiding_look_like_no_real_run(opened, real, page):
    w = opened(real(armed=False, dry_run=True))
    expect(page.locator("#flags .mode")).to_have_text("dry run")
    expect(page.locator("#standing")).to_contain_text("the robot does not move")
    w.robo.control(set={"joint1": 0.1})
    expect(page.get_by_alt_text("The path of move 1")).to_be_visible()
    small = page.get_by_alt_text("right").bounding_box()["width"]
    page.get_by_alt_text("right").click()
    assert page.get_by_alt_text("right").bounding_box()["width"] > 1.5 * small

    launch.down(w.root)
    with launch.running(Settings(str(w.root), "xarm6", backend="bench-top", options=w.options, live=False)):
        w.operator("guide", on=True)
        expect(page.locator("#flags .mode")).to_have_text("hand guiding")


def test_a_base_shows_its_velocity(start, background, page):
    w = start("r1pro")
    w.robo.control(set={"base_vx": -0.1}, steps=20)
    page.route("**/frames", lambda route: route.abort())  # drawing them is slow
    page.goto(json.loads(background("dashboard", w.root, "--json").stdout.readline())["url"])
    expect(page.locator("#joints > div", has_text="base_vx").locator("output")).to_have_text(
        re.compile(r"0\.00\d m/s")
    )


def test_an_operator_watches_answers_and_stops(watched, page):
    w, served = watched(max_steps=50_000)
    page.goto(served["url"])
    expect(page.locator("#cameras img")).to_have_count(3)
    expect(page.locator("#joints output")).to_have_count(7)
    expect(page.locator("#budgets")).to_contain_text("0 of 50,000")
    picture = page.get_by_alt_text("left")
    expect(picture).to_be_visible()
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") == 640
    still = picture.get_attribute("src")

    asked = w.robo.request_operator(MARKUP, wait=0)
    expect(page.locator("#requests form span")).to_have_text(MARKUP)
    expect(page.locator("#events")).to_contain_text(MARKUP)
    assert page.locator("#injected, img[src=x]").count() == 0
    page.get_by_label("Your reply").fill("Not yet.")
    page.get_by_label("Your reply").press("Enter")
    assert w.robo.request_operator(id=asked.id, wait=120).reply == "Not yet."

    for stop in (lambda: page.click("#stop")), (lambda: page.keyboard.press("Escape")):
        w.operator("speed", share=0.05)
        move = w.command("move_joints", json.dumps({"targets": {"joint1": 0.8}, "speed": 0.02}))
        with subprocess.Popen(move, stdout=subprocess.PIPE, text=True) as mover:
            expect(page.locator("#flags")).to_contain_text("moving")
            until(lambda before=still: picture.get_attribute("src") != before)
            stop()
            assert "told to stop" in mover.communicate()[0]
        expect(page.locator("#said")).to_contain_text("Stopped")
        expect(page.locator("#flags")).to_contain_text("at rest")
        assert 0 < w.operator("status")["joints"]["joint1"] < 0.79
        assert not w.operator("status")["armed"]
        w.operator("arm")
        expect(page.locator("#said")).to_be_hidden(timeout=6000)

    page.click("#disarm")
    expect(page.locator("#flags")).to_contain_text("disarmed")
    assert w.script("home")[0] == 1
    expect(page.locator("#events .bad").first).to_contain_text("not armed")
    press(page, "#arm")
    until(lambda: w.operator("status")["armed"])
    page.click("#judge")
    expect(page.locator("#said")).to_contain_text("Failure: ")
    expect(page.locator("#events")).to_contain_text("failure")
    press(page, "#reset")
    expect(page.locator("#episode")).to_have_text("2")

    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("scrollTo(0, 5000)")
    expect(page.locator("#stop")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    os.kill(w.state["pid"], signal.SIGSTOP)
    try:
        expect(page.locator("#lost")).to_be_visible()
    finally:
        os.kill(w.state["pid"], signal.SIGCONT)
    expect(page.locator("#lost")).to_be_hidden()
    w.operator("down")
    expect(page.locator("#lost")).to_contain_text("no evaluator is running")
    page.click("#stop")
    expect(page.locator("#said")).to_contain_text("NOT confirmed")
    assert all(each.startswith((f"http://127.0.0.1:{served['port']}/", "data:")) for each in page.addresses)


def test_without_the_token_nothing_is_readable_or_movable(watched):
    w, served = watched()
    w.operator("disarm")
    here, bearer = f"127.0.0.1:{served['port']}", {"Authorization": f"Bearer {served['token']}"}

    def ask(method, path, headers, body=None):
        with closing(http.client.HTTPConnection(here, timeout=120)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()

    strangers = [
        ({}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Authorization": f"Bearer {served['token'][:-1]}é"}, 401),
        (bearer | {"Host": "robot.invalid"}, 403),
        (bearer | {"Origin": "http://robot.invalid"}, 403),
        (bearer | {"Origin": "null"}, 403),
    ]
    paths = [("GET", "/"), ("GET", "/?token="), ("GET", "/state"), ("GET", "/frames"), ("GET", "/page.js")]
    for method, path in [*paths, *(("POST", f"/{action}") for action in ("arm", "reset", "reply", "stop"))]:
        for headers, expected in strangers:
            status, body = ask(method, path, headers)
            assert (status, list(json.loads(body))) == (expected, ["error"])
    assert ask("GET", "/arm", bearer)[0] == ask("POST", "/film", bearer)[0] == 404
    for body in "[", "[]", '{"root": 1}', '{"minutes": "many"}':
        assert ask("POST", "/arm", bearer, body)[0] == 400
    assert ask("POST", "/arm", bearer | {"Content-Length": "99999999999"})[0] == 413
    state = w.operator("status")
    assert (state["armed"], state["episode"]) == (False, 1)
    assert ask("POST", "/arm", bearer | {"Origin": f"http://{here}"})[0] == 200
    assert w.operator("status")["armed"]

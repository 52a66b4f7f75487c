import http.client
import json
import os
import signal
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect
from waiting import until

MARKUP = '<img src=x onerror="document.title=1"><b id="injected">Is it seated?</b></script>'
expect.set_options(timeout=120_000)


@pytest.fixture
def watched(start, background):
    def begin(**settings):
        w = start("xarm6", task="brick-in-tray", **settings)
        return w, json.loads(background("dashboard", w.root, "--json").stdout.readline())

    return begin


def test_an_operator_watches_answers_and_stops(watched, page):
    w, served = watched(max_steps=50_000)
    page.goto(served["url"])
    expect(page.locator("#cameras img")).to_have_count(3)
    expect(page.locator("#joints output")).to_have_count(7)
    expect(page.locator("#budgets")).to_contain_text("0 of 50,000")
    picture = page.get_by_alt_text("left")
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

    page.click("#disarm")
    expect(page.locator("#flags")).to_contain_text("disarmed")
    assert w.script("home")[0] == 1
    expect(page.locator("#events .bad").first).to_contain_text("not armed")
    page.click("#arm")
    until(lambda: w.operator("status")["armed"])
    page.click("#judge")
    expect(page.locator("#said")).to_contain_text("Failure: ")
    page.click("#reset")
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

"""A browser, commands that run in the background, and controllers written on the spot."""

import json
import shutil
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        nowhere = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[nowhere])


@pytest.fixture
def page(browser):
    """It lists the `addresses` that it asks for, and fails its test on any error of a script."""
    page, errors = browser.new_page(), []
    page.addresses = []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: page.addresses.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def background():
    """Starts `pyrua`, and kills it at the end of the test."""
    started = []

    def start(*words, **options):
        command = [sys.executable, "-P", "-m", "pyrua.cli", *map(str, words)]
        options = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
        } | options
        started.append(subprocess.Popen(command, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def answer(cli):
    """What a command prints under --json, once it has ended with that status."""

    def run(*words, status=0, **options):
        done = cli(*words, "--json", **options)
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr or "eval" in words or "trial" in words
        return json.loads(done.stdout)

    return run


@pytest.fixture(scope="session")
def controller():
    def write(path, body):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("def run(robo):\n" + textwrap.indent(textwrap.dedent(body).strip(), "    ") + "\n")
        return path

    return write

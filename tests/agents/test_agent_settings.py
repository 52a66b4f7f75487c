"""What coding agents are started with, as a stand-in for each command sees it."""

import json
import os
import sys

import pytest

from pyrua.agents.job import Agent
from pyrua.agents.play import play

RECORDER = """#!{python}
import json, os, pathlib, sys
settings = pathlib.Path(os.environ.get("GEMINI_CLI_HOME", ""), ".gemini/settings.json")
given = sys.argv[sys.argv.index("--settings") + 1] if "--settings" in sys.argv else None
if "--version" not in sys.argv:
    record = dict(os.environ), json.loads(given or settings.read_text())
    pathlib.Path(__file__).with_name("record").write_text(json.dumps(record))
"""


@pytest.fixture(scope="module")
def w(start_shared):
    return start_shared("xarm6")


@pytest.fixture
def started(w, tmp_path, monkeypatch):
    """The variables and the settings that an agent gets, when the user has only the given ones."""

    def run(name, **variables):
        (command := tmp_path / name).write_text(RECORDER.format(python=sys.executable))
        command.chmod(0o755)
        kept = {
            "PATH": f"{tmp_path}:{os.defpath}",
            "HOME": str(tmp_path),
            "PYRUA_HOME": os.environ["PYRUA_HOME"],
        }
        w.operator("reset")
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", kept | variables)
            assert play(w.root, Agent(name, "workspace")).error is None
        return json.loads((tmp_path / "record").read_text())

    return run


def test_claude_gets_its_clouds_variables_and_its_shell_does_not(started):
    aws = {"AWS_REGION": "r", "AWS_PROFILE": "p", "AWS_BEARER_TOKEN_BEDROCK": "made-up-token"}
    google = {"CLOUD_ML_REGION": "r", "GOOGLE_APPLICATION_CREDENTIALS": "/made/up.json"}
    for switch, own in ("BEDROCK", aws), ("VERTEX", google), ("NOTHING", {}):
        variables, settings = started("claude", **aws, **google, **{f"CLAUDE_CODE_USE_{switch}": "1"})
        assert variables.keys() & (aws | google).keys() == own.keys()
        assert own.keys() <= {each["name"] for each in settings["sandbox"]["credentials"]["envVars"]}
        assert ("/made/up.json" in settings["sandbox"]["filesystem"]["denyRead"]) == (own is google)


def test_gemini_may_repeat_itself_and_wait_for_a_long_move(started):
    _, settings = started("gemini")
    assert settings["model"]["disableLoopDetection"] and settings["tools"]["shell"]["inactivityTimeout"] > 300


def test_gemini_logs_in_as_its_user_does(started, tmp_path):
    def login(**variables):
        return started("gemini", **variables)[1]["security"]["auth"]["selectedType"]

    assert login(GOOGLE_GENAI_USE_VERTEXAI="true") == "vertex-ai"
    assert login(GOOGLE_GENAI_USE_VERTEXAI="false", GEMINI_API_KEY="made-up") == "gemini-api-key"
    (tmp_path / ".gemini").mkdir()
    own = '{\n// "selectedType": "vertex-ai"\n"security": {"auth": {"selectedType": "gemini-api-key"}}}'
    (tmp_path / ".gemini/settings.json").write_text(own)
    assert login() == "gemini-api-key"

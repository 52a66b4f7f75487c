"""What the first release wrote onto users' disks, and what they built on it, works unchanged."""

import ast
import hashlib
import json
import os
import runpy
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import yaml

from pyrua import get_adapter
from pyrua.evaluator.launch import running
from pyrua.evaluator.settings import Settings
from pyrua.workspace.code import code_files
from pyrua_learned.settings import read_settings


@pytest.fixture
def files(tmp_path):
    """The sample names its Python by a placeholder, which becomes this one, as if it had been made here."""
    with tarfile.open(Path(__file__).with_name("samples") / "user-files-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    stored = tmp_path / "workspace/.pyrua/workspace.json"
    manifest = json.loads(stored.read_text())
    for path in tmp_path.rglob("*"):
        if path.is_file() and b"@PYTHON@" in (content := path.read_bytes()):
            path.write_bytes(content.replace(b"@PYTHON@", os.fsencode(sys.executable)))
            name = os.path.relpath(path, tmp_path / "workspace")
            if name in manifest["files"]:
                manifest["files"][name] = hashlib.sha256(path.read_bytes()).hexdigest()
    stored.write_text(json.dumps(manifest))
    return tmp_path


def python(*words, **options):
    done = subprocess.run([sys.executable, *map(str, words)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_an_agents_own_tool_and_saved_test_work_before_and_after_an_upgrade(files, answer):
    root = files / "workspace"
    own = (root / "tools/tallest.py").read_bytes()
    with running(Settings(str(root), "xarm6", task="brick-in-tray", seed=1, sensors="ideal", live=False)):
        before = json.loads(python(root / "tools/tallest.py", "--color", "red"))
        assert python(root / "tests/test_brick.py") == "test_brick passed\n"
        upgrade = answer("workspace", "upgrade", root)
        assert all(path.startswith("robot_config/") for path in upgrade["kept"])  # left out of the sample
        assert "tools/util/roaming.py" in upgrade["retained"]
        after = json.loads(python(root / "tools/tallest.py", "--color", "red"))
        located = json.loads(python(root / "tools/locate.py", "--color", "red"))
    for box in after["box"], located["box"]:
        assert box["center"] == pytest.approx(before["box"]["center"], abs=0.004)
    assert (root / "tools/tallest.py").read_bytes() == own
    assert python(root / "tests/test_brick.py") == "test_brick passed\n"


def test_a_helper_that_keeps_its_name_takes_its_old_calls(files):
    """An upgrade keeps what is renamed, and replaces what is not."""

    def signatures(source):
        found = {}
        for node in ast.parse(source).body:
            members = node.body if isinstance(node, ast.ClassDef) else [node]
            for each in members:
                if isinstance(each, ast.FunctionDef) and not each.name.startswith("_"):
                    names = [argument.arg for argument in each.args.args]
                    found[node.name, each.name] = names, len(names) - len(each.args.defaults)
        return found

    broken = []
    for path, source in code_files(get_adapter("xarm6")).items():
        if path.startswith("tools/util/") and (old := files / "workspace" / path).exists():
            now = signatures(source)
            defined = {owner for owner, _ in now}
            for key, (names, required) in signatures(old.read_bytes()).items():
                new_names, new_required = now.get(key, ([], 0))
                if key[0] in defined and (new_names[: len(names)] != names or new_required > required):
                    broken.append((path, *key))
    assert broken == []


def test_a_generated_plugin_passes_its_own_tests(files):
    (info := files / "pyrua-toy/pyrua_toy-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: pyrua-toy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[pyrua]\ntoy = pyrua_toy\n")
    environment = os.environ | {"PYTHONPATH": str(files / "pyrua-toy")}
    assert "2 passed" in python("-m", "pytest", "-q", cwd=files / "pyrua-toy", env=environment)


def test_a_policy_folder_answers_its_client(files):
    deploy = yaml.safe_load((files / "policy/deploy.yml").read_text())
    model = runpy.run_path(str(files / "policy/model.py"))["Model"](deploy)
    environment = runpy.run_path(Path(__file__).parents[2] / "plugins/robodojo/tests/conftest.py")["Ideal"](
        limit=5
    )

    class Direct:
        def call(self, func_name, obs=None):
            return getattr(model, func_name.replace("trial_end", "on_trial_end"))(*filter(None, [obs]))

    runpy.run_path(str(files / "policy/deploy.py"))["eval_one_episode"](environment, Direct())
    assert environment.taken == [[0] * 5]


def test_the_settings_of_learned_primitives_are_read(files, monkeypatch):
    monkeypatch.setenv("PYRUA_HOME", str(files))
    assert read_settings().sam.model == "facebook/sam2.1-hiera-tiny"

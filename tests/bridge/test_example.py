"""A second benchmark needs only a robot and a key map."""

import json
import os
import tomllib
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/second_benchmark"


@pytest.fixture
def installed(tmp_path):
    """An environment in which the example is installed, as its pyproject.toml says."""
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    (info := tmp_path / "site/pyrua_tabletop-0.1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: 0.1.0\n")
    points = "".join(f"{name} = {module}\n" for name, module in project["entry-points"]["pyrua"].items())
    (info / "entry_points.txt").write_text(f"[pyrua]\n{points}")
    paths = [str(info.parent), str(EXAMPLE), *filter(None, [os.environ.get("PYTHONPATH")])]
    return os.environ | {"PYTHONPATH": os.pathsep.join(paths)}


def test_the_example_picks_and_places_over_the_wire(cli, installed):
    done = cli("tabletop", "rehearse", "--seeds", "0", "--json", env=installed)
    assert json.loads(done.stdout).get("successes") == 1, done.stderr


def test_the_example_gets_a_policy_folder(cli, installed, tmp_path):
    done = cli("tabletop", "install-policy", tmp_path / "mine", "--hold", env=installed)
    assert done.returncode == 0, done.stderr
    assert "tabletop serve" in (tmp_path / "mine/setup_eval_policy_server.sh").read_text()
    assert "pyrua_tabletop:TABLETOP" in (tmp_path / "mine/model.py").read_text()

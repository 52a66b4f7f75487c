"""The tutorial's toy arm to vary, and ways to make a plugin of it and to install one."""

import os
import runpy
import subprocess
import sys
import sysconfig
import venv
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
import trimesh

from pyrua.body.scaffold.choices import Choices, ImportReport
from pyrua.body.scaffold.package import new_plugin
from pyrua.body.scaffold.source import load
from pyrua.body.scaffold.surfaces import load_surfaces
from pyrua.body.scaffold.tree import Tree
from pyrua.registry import Registry

TOY = Path(__file__).parents[3] / "docs/toy.urdf"


class Toy:
    """A description under edit. `read` goes as far as its meshes, and `make` writes and loads the plugin."""

    def __init__(self, folder):
        self.folder, self.robot, self._numbers = folder, ElementTree.parse(TOY).getroot(), count()
        self.path = folder / "toy_description/urdf/toy.urdf"

    def __getitem__(self, name):
        return next(each for each in self.robot if each.get("name") == name)

    @property
    def text(self):
        return ElementTree.tostring(self.robot, "unicode")

    def add(self, xml):
        self.robot.extend(ElementTree.fromstring(f"<robot>{xml}</robot>"))

    def remove(self, *names):
        for name in names:
            self.robot.remove(self[name])

    def mesh(self, link, written, file=None, solid=None, tags=("visual", "collision"), **attributes):
        """Puts a mesh in place of a link's box, and writes it to `file`, a path from the folder."""
        for geometry in (self[link].find(f"{tag}/geometry") for tag in tags):
            size = [float(word) for word in geometry[0].get("size").split()]
            geometry[:] = [ElementTree.Element("mesh", filename=written, **attributes)]
        if file:
            (self.folder / file).parent.mkdir(parents=True, exist_ok=True)
            (solid or trimesh.creation.box(size)).export(self.folder / file)

    def save(self, content=None):
        content = self.text if content is None else content
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.path

    def read(self, content=None, **choices):
        report, choices = ImportReport(), Choices(**choices)
        urdf = load(self.save(content), choices, report)
        surfaces = load_surfaces(Tree(urdf), self.path.parent, choices, report)
        joints = {joint.name: joint for joint in urdf.joints}
        return SimpleNamespace(urdf=urdf, joints=joints, surfaces=surfaces, report=report)

    def make(self, content=None, **choices):
        return self.make_from(self.save(content), **choices)

    def make_from(self, path, **choices):
        out = self.folder / f"plugin{next(self._numbers)}"
        report = new_plugin("toy", path, out, Choices(**choices), lambda _: None)
        robot = self.load(out)
        return SimpleNamespace(out=out, report=report, robot=robot, body=robot.body)

    @staticmethod
    def load(out):
        (init,) = out.glob("pyrua_*/__init__.py")
        hooks, registry = runpy.run_path(str(init)), Registry()
        hooks.pop("pyrua_drivers")  # it imports from the installed package
        registry.register(type("Plugin", (), {k: v for k, v in hooks.items() if k[:6] == "pyrua_"}), "made")
        return registry.adapter(*registry.robots)


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """The plugin of the toy as it is. Do not change its files."""
    return Toy(tmp_path_factory.mktemp("plain")).make()


@pytest.fixture
def shell(tmp_path):
    """Runs a line in an environment that sees our packages, and installs into itself with no index."""
    root, work = tmp_path / "environment", tmp_path / "work"
    venv.create(root, symlinks=True)
    (packages,) = root.glob("lib/python*/site-packages")
    (packages / "ours.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})\n")
    for name, module in {"pyrua": "pyrua.cli", "pip": "pip", "pytest": "pytest"}.items():
        (script := root / "bin" / name).write_text(f'#!/bin/sh\nexec python -P -m {module} "$@"\n')
        script.chmod(0o755)
    work.mkdir()
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    environment = os.environ | offline | {"PATH": f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}"}

    def run(line, check=True):
        done = subprocess.run(
            line, shell=True, cwd=work, env=environment, capture_output=True, text=True, timeout=1500
        )
        assert not (check and done.returncode), f"{line}\n{done.stdout}\n{done.stderr}"
        return done

    run.folder, run.packages, run.python = work, packages, root / "bin" / Path(sys.executable).name
    run.environment = environment
    return run

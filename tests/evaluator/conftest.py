import json
import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def real(start, tmp_path, monkeypatch):
    """Starts the stand-in. `w.wire()` has what reached it."""
    shutil.copy(Path(__file__).with_name("bench_top.py"), tmp_path)
    (info := tmp_path / "bench_top-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: bench-top\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[pyrua]\nbench_top = bench_top\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    (wire := tmp_path / "wire").touch()

    def make(armed=True, **settings):
        w = start("xarm6", backend="bench-top", options={"folder": str(tmp_path)}, **settings)
        w.options = {"folder": str(tmp_path)}
        w.wire = lambda: [json.loads(line) for line in wire.read_text().split("\n")[:-1]]
        if armed:
            w.operator("arm")
        return w

    return make

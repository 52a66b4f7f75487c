"""`pyrua doctor` on an installation with no extras."""

import os


def test_it_needs_no_extra_and_names_a_broken_engine(cli, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    (tmp_path / "pybullet.py").write_text("raise ImportError('absent')")
    assert cli("doctor", env=environment).returncode == 0
    (tmp_path / "mujoco.py").write_text("raise ImportError('broken')")
    done = cli("doctor", env=environment)
    assert done.returncode == 1 and "mujoco: ImportError: broken" in done.stdout

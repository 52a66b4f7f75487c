"""Four makers' files, unedited, from `plugin new` to a workspace and to the reference controller's picks."""

import json
import shlex

import pytest
from rates import assert_report_holds

from pyrua.testing import plugin as checks

ROBOTS = {  # the file, the joints of its arm, its kind of gripper and the published successes in 20
    "so101": ("so101_new_calib.urdf", 5, "one hinged jaw", 19),
    "viperx300s": ("expanded.urdf", 6, "two sliding fingers", 20),
    "kinova_gen3": ("kortex_description/robots/gen3_2f85.urdf", 7, "a linkage", 20),
    "stretch3": ("stretch_description_SE3_eoa_wrist_dw3_tool_sg3.urdf", 8, "two hinged jaws", None),
}


def new(reference_data, name):
    return "plugin", "new", name, "--urdf", str(reference_data / "urdfs" / name / ROBOTS[name][0]), "--json"


@pytest.mark.parametrize("name", ROBOTS)
def test_the_guesses_are_right_and_the_model_is_sound(reference_data, toy, cli, name):
    done = cli(*new(reference_data, name), cwd=toy.folder)
    assert done.returncode == 0, done.stderr
    report, robot = json.loads(done.stdout), toy.load(toy.folder / f"pyrua-{name}")
    assert [len(arm.joints) for arm in robot.body.arms] == [ROBOTS[name][1]]
    assert any(ROBOTS[name][2] in line for line in report["guessed"])
    missing = any("missing meshes" in line for line in report["warnings"])
    assert missing == bool(robot.body.estimates) == (name in ("stretch3", "kinova_gen3"))
    checks.model(robot)
    checks.inverse_kinematics(robot)


@pytest.mark.acceptance
@pytest.mark.parametrize("how", ["", "-e"])
@pytest.mark.parametrize("name", ROBOTS)
def test_it_installs_and_conforms(reference_data, shell, name, how):
    shell(f"pyrua {shlex.join(new(reference_data, name))} && pip install {how} ./pyrua-{name}")
    shell(f"rm -r pyrua-{name}" if not how else "true")
    assert json.loads(shell(f"pyrua plugin check {name} --json").stdout)["passed"]
    shell(f"pyrua workspace create --robot {name}")
    assert "robo.pick(" in shell(f"pyrua prompt --robot {name}").stdout


@pytest.mark.acceptance
@pytest.mark.parametrize("name", [name for name in ROBOTS if ROBOTS[name][3]])
def test_the_reference_controller_picks(reference_data, shell, name):
    shell(f"pyrua {shlex.join(new(reference_data, name))} && pip install ./pyrua-{name}")
    done = shell(f"pyrua eval --robot {name} --task brick-in-tray --seeds 0-19 --json", check=False)
    assert_report_holds(json.loads(done.stdout), ROBOTS[name][3])

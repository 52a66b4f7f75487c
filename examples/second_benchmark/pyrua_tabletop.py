"""A made-up XPolicyLab benchmark with one Franka arm: a robot that is installed, and a key map."""

from pyrua import hookimpl
from pyrua.bridge.benchmark import bridged
from pyrua.bridge.keymap import Gripper, KeyMap
from pyrua.cli.benchmarks import xpolicylab_commands

TABLETOP = KeyMap(
    name="tabletop",
    robot="franka",
    rate=20,
    joints={"arm_joint_state": tuple(f"fr3_joint{number}" for number in range(1, 8))},
    grippers={"ee_joint_state": Gripper("gripper", closed=1.0, open=-1.0)},
    cameras={"cam_left": "left", "cam_right": "right", "cam_wrist": "wrist"},
    max_steps=600,
)
REFERENCE = "pyrua_tabletop:TABLETOP"


@hookimpl
def pyrua_backends(robot):
    return {TABLETOP.backend: bridged(REFERENCE)} if robot == TABLETOP.robot else None


@hookimpl
def pyrua_commands():
    return {TABLETOP.name: xpolicylab_commands(REFERENCE, "Answer the tabletop benchmark.", "brick-in-tray")}

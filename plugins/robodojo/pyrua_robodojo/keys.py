"""RoboDojo's keys, for its configuration `arx_x5`."""

from pyrua.bridge.keymap import Gripper, KeyMap

SIDES = ("left", "right")
# 0 to 1 drives each finger from -0.01 to 0.044 m, so the pads meet above 0, and 0 squeezes.
PADS_MEET = 0.01 / 0.054

ROBODOJO = KeyMap(
    name="robodojo",
    robot="robodojo",
    rate=25,
    joints={f"{side}_arm_joint_state": tuple(f"{side}_joint{n}" for n in range(1, 7)) for side in SIDES},
    grippers={
        f"{side}_ee_joint_state": Gripper(f"{side}_gripper", closed=PADS_MEET, squeeze=0.0, lead=0.2)
        for side in SIDES
    },
    cameras={"cam_head": "head", "cam_left_wrist": "left_wrist", "cam_right_wrist": "right_wrist"},
    max_steps=550,
    ends_at_home=True,
)

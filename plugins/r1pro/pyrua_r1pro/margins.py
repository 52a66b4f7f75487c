"""Pairs of links whose shapes, being fatter than the parts, may overlap.

Each depth is less than the least overlap at which Galaxea's meshes meet. Those with none never meet. The
wrists' meshes do meet within the joint limits, as arm_joint6 nears its lower one.
"""

from pyrua import Margin

MARGINS: tuple[Margin, ...] = (
    Margin(("torso_link2", "torso_link4"), 0.012),
    Margin(("torso_link1", "torso_link4"), 0.01),
    Margin(("left_arm_link5", "left_arm_link7"), 0.004),
    Margin(("right_arm_link5", "right_arm_link7"), 0.015),
    Margin(("left_arm_link3", "left_arm_link5")),
    *(
        Margin(links)
        for side in ("left", "right")
        for links in (
            (f"{side}_arm_base_link", f"{side}_arm_link2"),
            ("torso_link4", f"{side}_arm_link2"),
            ("torso_link4", f"{side}_arm_link3"),
        )
    ),
)

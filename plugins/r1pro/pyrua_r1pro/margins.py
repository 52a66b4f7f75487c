"""Pairs of links whose shapes, being fatter than the parts, may overlap.

Each depth is less than the least overlap at which Galaxea's meshes meet. Those with none never meet. At the
wrists and the hip the meshes do meet within the joint limits, and a coupled limit stops a few milliradians
short of that.
"""

from pyrua import Margin
from pyrua.specs import CoupledLimit

# arm_joint7, and the least arm_joint6 there.
LEFT_WRIST = (
    (-1.571, -0.314), (-1.45, -0.3542), (-1.3, -0.4146), (-1.2, -0.4617), (-1.1, -0.5171),
    (-1.0, -0.583), (-0.92, -0.6458), (-0.85, -0.7111), (-0.8, -0.757), (-0.78, -0.7596),
)  # fmt: skip
RIGHT_WRIST = (
    (0.78, -0.7558), (0.8, -0.7561), (0.85, -0.7131), (0.92, -0.6468), (1.0, -0.5832),
    (1.1, -0.5156), (1.2, -0.4594), (1.3, -0.4114), (1.45, -0.3515), (1.571, -0.3125),
)  # fmt: skip

# torso_joint4, and the least torso_joint3 there.
HIP = (
    (-2.2, -1.8366), (-1.88, -1.8366), (-1.74, -1.7853), (-1.5, -1.7253), (-1.34, -1.7591),
    (-1.24, -1.766), (-0.44, -1.726), (-0.38, -1.726), (-0.34, -1.731), (-0.3, -1.7416),
    (-0.22, -1.781), (-0.16, -1.8185), (-0.14, -1.8366), (0.12, -1.8366), (0.24, -1.7697),
    (0.32, -1.7341), (0.42, -1.726), (0.58, -1.7322), (1.14, -1.766), (1.34, -1.7591),
    (1.5, -1.726), (1.52, -1.7272), (1.58, -1.7391), (1.66, -1.7585), (1.72, -1.7766),
    (1.78, -1.7978), (1.8, -1.8128), (1.82, -1.8328), (1.84, -1.8366), (2.2, -1.8366),
)  # fmt: skip

MARGINS: tuple[Margin, ...] = (
    Margin(("torso_link2", "torso_link4"), 0.0, CoupledLimit("torso_joint3", "torso_joint4", HIP)),
    *(
        Margin(
            (f"{side}_arm_link5", f"{side}_arm_link7"),
            depth,
            CoupledLimit(f"{side}_arm_joint6", f"{side}_arm_joint7", lower),
        )
        for side, depth, lower in (("left", 0.004, LEFT_WRIST), ("right", 0.015, RIGHT_WRIST))
    ),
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

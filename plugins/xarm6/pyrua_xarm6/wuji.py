"""The body of the variant `wuji`: a right Wuji Hand 2 on the flange."""

from pathlib import Path

from attrs import evolve

from pyrua import BodySpec, Pose

HERE = Path(__file__).parent
FINGERS = ("index_finger", "middle_finger", "ring_finger", "pinky")
THUMB_NOTES = {
    "cmc_flex": "Swings the thumb toward the palm's side.",
    "cmc_abd": "Spreads the thumb; negative brings it across the palm.",
    "mcp": "Curls the thumb's middle joint.",
    "ip": "Curls the thumb's tip.",
}
FINGER_NOTES = {
    "mcp_flex": "Curls the finger at the knuckle.",
    "mcp_abd": "Swings the finger sideways, away from the thumb.",
    "pip": "Curls the finger's middle joint.",
    "dip": "Curls the fingertip.",
}
NOTES = {f"r_thumb_{joint}": note for joint, note in THUMB_NOTES.items()} | {
    f"r_{finger}_{joint}": note for finger in FINGERS for joint, note in FINGER_NOTES.items()
}
DIGITS = tuple(NOTES)  # in the order of the hand's SDK
PINCH = Pose(
    (0.034, 0.085, -0.107), (-0.290574, -0.76458, -0.55616, 0.147208)
)  # where thumb and two fingers meet
HOME = {"joint2": -0.35, "joint3": -0.35, "joint5": -0.526, "joint6": -0.1043}  # with the palm down
ESTIMATES = (
    "the Wuji hand's shapes were worked out from its masses, and not from meshes",
    "the hand is taken to sit on a 10 mm adapter, with its palm toward the flange's -x; [mounts.hand_mount] "
    "in the cell file corrects that",
)


def with_hand(spec: BodySpec) -> BodySpec:
    arm = evolve(spec.arms[0], tool_link="r_mount", tool=PINCH, hand=None, digits=DIGITS)
    urdf = HERE / "xarm6_wuji.urdf"
    layout = (*arm.joints, *DIGITS)
    return evolve(spec, urdf=urdf, arms=(arm,), home=HOME, layout=layout, estimates=ESTIMATES)

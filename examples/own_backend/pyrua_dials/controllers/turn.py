"""Turn the joint that the instruction names."""


def run(robo):
    _, joint, _, angle, _ = robo.status().instruction.split()
    robo.move_joints({joint: float(angle)})

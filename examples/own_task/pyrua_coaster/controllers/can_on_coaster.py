"""The reference controller. It sees only what an agent sees."""


def run(robo):
    coaster = robo.locate(color="green").box
    robo.pick(robo.locate(color="red").box)
    robo.place(coaster)

"""`robo` on RoboDojo."""

from pyrua.api.robot import RobotBase


class RoboDojo(RobotBase):
    """The benchmark alone knows whether the task is done, and no operator is there."""

    ABSENT_MEMBERS = frozenset({"done", "request_operator"})

"""Take up a skill: a written procedure, with steps and exit conditions.

A skill stays active, over restarts too, until it is put down with `active` false. The baseline is always
active. Any folder of skills/ that has a SKILL.md is a skill, your own included.
"""

from attrs import frozen

from pyrua.errors import unknown
from pyrua.tools.util.robot import Robot
from pyrua.tools.util.skills import BASELINE, active_skills, read_skill, set_active, skill_files


@frozen
class Skills:
    """`text` is the named skill's. With no name, `available` describes every skill."""

    active: tuple[str, ...]
    text: str | None = None
    available: dict[str, str] | None = None


def activate_skill(robot: Robot, name: str | None = None, active: bool = True) -> Skills:
    """Activate a skill and read its steps. With no name, list them."""
    files, names = skill_files(robot.root), active_skills(robot.root)
    if name is None:
        return Skills(names, available={each: read_skill(path)[0] for each, path in files.items()})
    if name not in files:
        raise unknown("skill", name, files)
    if name == BASELINE and not active:
        raise ValueError("the baseline skill is always active")
    text = read_skill(files[name])[1] if active else None
    set_active(robot.root, [each for each in names if each != name] + [name] * active)
    return Skills(active_skills(robot.root), text)

"""The workspace's skills: each is `skills/<name>/SKILL.md`. `skills/active.txt` lists the active ones."""

import re
from collections.abc import Iterable
from pathlib import Path

BASELINE = "baseline"


def skill_files(root: Path) -> dict[str, Path]:
    return {path.parent.name: path for path in sorted((root / "skills").glob("*/SKILL.md"))}


def read_skill(path: Path) -> tuple[str, str]:
    """A skill's description, and its text after the front matter."""
    text = path.read_text("utf-8-sig")
    front = re.match(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(\n|$)", text, re.DOTALL)
    found = front and re.search(r"^description:[ \t]*(?:[>|]-?)?(.*(?:\n[ \t]+.*)*)", front[1], re.MULTILINE)
    return " ".join(found[1].split()).strip("\"'") if found else "", text[
        front.end() if front else 0 :
    ].strip()


def active_skills(root: Path) -> tuple[str, ...]:
    """The baseline always, then the others that still exist, in the order of their activation."""
    path = root / "skills/active.txt"
    names = [line.strip() for line in path.read_text("utf-8-sig").splitlines()] if path.exists() else []
    return tuple(
        dict.fromkeys([BASELINE, *(n for n in names if (root / "skills" / n / "SKILL.md").is_file())])
    )


def set_active(root: Path, names: Iterable[str]) -> None:
    (root / "skills/active.txt").write_text("".join(f"{name}\n" for name in names), "utf-8")

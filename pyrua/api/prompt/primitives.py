"""Which tools a set of primitives leaves out, and the robot's knowledge filtered to match."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from pyrua.client.needs import declared_needs
from pyrua.errors import PyruaError, unknown

PRIMITIVES = ("all", "core", "no-vla")
TEXTS = Path(__file__).parent / "texts"


def left_out(paths: Mapping[str, Path], primitives: str) -> frozenset[str]:
    """Of the tool files by name, those that are not among the primitives. No file is run."""
    if primitives not in PRIMITIVES:
        raise unknown("primitives", primitives, PRIMITIVES)
    if primitives == "all":
        return frozenset()
    if primitives == "core":
        return frozenset(compositions(paths))
    return frozenset(name for name, path in paths.items() if _runs_a_policy(path))


def compositions(paths: Mapping[str, Path]) -> dict[str, str]:
    """How a program does without each tool that is not core. A file's own COMPOSED (None: core) wins."""
    entries = re.findall(r"^- ([\w ]+): (.*(?:\n .*)*)", (TEXTS / "composing.md").read_text("utf-8"), re.M)
    known = {name: " ".join(how.split()) for names, how in entries for name in names.split() if name in paths}
    said = {name: _declared(paths[name], known.get(name)) for name in [*known, *sorted(paths)]}
    return {name: how for name, how in said.items() if how}


def without_mentions(knowledge: str, names: Iterable[str]) -> str:
    """A page with each paragraph and list item on one line, less the sentences that name these tools."""
    words = [rf"`(robo\.)?{name}[`(]" + (rf"|\b{name}\b" if "_" in name else "") for name in names]
    mention = re.compile("|".join(words) or "(?!)")
    lines = []
    for index, part in enumerate(re.split(r"(```.*?```)", knowledge.strip(), flags=re.S)):
        if index % 2:
            lines += [] if any(f"robo.{name}(" in part for name in names) else [part]
            continue
        for line in re.sub(r"(?<=\S)\n *(?![-*] |[|#]|\d+\. )(?=\S)", " ", part).strip().split("\n"):
            bullet = "- " if line.startswith("- ") else ""
            sentences = re.split(r"(?<=\.) |(?<=\.\*\*) ", line.removeprefix(bullet))
            kept = " ".join(sentence for sentence in sentences if not mention.search(sentence))
            lines += [bullet + kept] if kept or not line else []
    return "\n".join(lines)


def _runs_a_policy(path: Path) -> bool:
    with suppress(SyntaxError, ValueError, PyruaError):
        return any(need.startswith("service:vla") for need in declared_needs(path))
    return False


def _declared(path: Path, otherwise: str | None) -> str | None:
    source = path.read_bytes()
    with suppress(SyntaxError, ValueError):
        for node in ast.parse(source).body if b"COMPOSED" in source else ():
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "COMPOSED":
                return str(ast.literal_eval(node.value) or "")
    return otherwise

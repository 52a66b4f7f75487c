"""What a tool or a skill may need, and what a robot has."""

import ast
from collections.abc import Iterable
from pathlib import Path

from pyrua.errors import PyruaError, unknown
from pyrua.specs import Body, Camera

NEEDS = ("depth", "base", "torso", "two_arms", "hand")
SERVICE = "service:"


def features(body: Body, cameras: Iterable[Camera], services: Iterable[str] = ()) -> set[str]:
    depth, hand = any(camera.depth for camera in cameras), any(arm.hand for arm in body.arms)
    present = depth, body.base, body.torso, len(body.arms) > 1, hand
    parts = {name for name, has in zip(NEEDS, present, strict=True) if has}
    return parts | {SERVICE + name for name in services}


def declared_needs(path: Path) -> set[str]:
    """A tool file's `NEEDS`, read without running the file."""
    source = path.read_bytes()
    for node in ast.parse(source, path).body if b"NEEDS" in source else ():
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "NEEDS":
            needs = set(ast.literal_eval(node.value))
            for need in needs - set(NEEDS):
                if not need.startswith(SERVICE):
                    raise PyruaError(f"{path.name}: {unknown('need', need, [*NEEDS, SERVICE + 'NAME'])}")
            return needs
    return set()

"""`robot.toml`: all that a generated plugin says about its robot beside the URDF."""

import math
from pathlib import Path
from typing import Any

import msgspec
from attrs import evolve, field, frozen

from pyrua._util.settings_file import read_settings_file
from pyrua.errors import PyruaError, unknown
from pyrua.specs import Arm, Base, BodySpec, Camera, Cell, Margin, Motor

FORMAT = 1


@frozen
class Description:
    """`other_joints` belong to no arm, hand or torso, and come last in a command."""

    cell: Cell
    arms: tuple[Arm, ...] = ()
    torso: tuple[str, ...] = ()
    base: Base | None = None
    other_joints: tuple[str, ...] = ()
    home: dict[str, float] = field(factory=dict)
    cameras: tuple[Camera, ...] = ()
    margins: tuple[Margin, ...] = ()
    motors: dict[str, Motor] = field(factory=dict)
    estimates: tuple[str, ...] = ()
    format: int = FORMAT

    def spec(self, urdf: Path) -> BodySpec:
        layout = [*(self.base.channels if self.base else ()), *self.torso]
        for arm in self.arms:
            layout += [*arm.joints, *(arm.hand.channels if arm.hand else ())]
        return BodySpec(
            urdf,
            self.arms,
            self.home,
            self.torso,
            self.base,
            layout=(*layout, *self.other_joints),
            margins=self.margins,
            motors=self.motors,
            estimates=self.estimates,
        )


def read_description(path: Path) -> Description:
    """Reads a `robot.toml`. A misspelt key is refused, since its value would be lost unnoticed."""
    try:
        content = read_settings_file(path, FORMAT)
        description = msgspec.convert(content, Description)
        _check(content, msgspec.to_builtins(description), "the file")
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise PyruaError(f"cannot read {path}: {error}") from error
    return evolve(description, cameras=tuple(evolve(c, link=c.link or None) for c in description.cameras))


def _check(written: Any, understood: Any, where: str) -> None:
    if isinstance(written, dict):
        for key, value in written.items():
            if key not in understood:
                raise unknown(f"key in {where}:", key, understood)
            _check(value, understood[key], key)
    elif isinstance(written, list):
        for each, twin in zip(written, understood, strict=True):
            _check(each, twin, where)
        if where == "quat_xyzw" and abs(math.hypot(*written) - 1) > 0.01:
            raise ValueError(f"the quat_xyzw {written} does not have length 1")
    elif isinstance(written, float) and not math.isfinite(written):
        raise ValueError(f"{where} holds {written}; every number must be finite")

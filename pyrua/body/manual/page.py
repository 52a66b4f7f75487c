"""The joint manual: `joints.md`, and a picture of each channel in `joints/`."""

import hashlib
import math
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from attrs import evolve

from pyrua._util.paths import home
from pyrua.body.files import file_stem
from pyrua.body.manual.motions import ChannelMotion, channel_motions, describe
from pyrua.motion.kinematics import Kinematics
from pyrua.specs import Body, Mesh, Visual

Progress = Callable[[int, int], None]

LEGEND = """\
A command has {size} values, in the order of the index below. Axes and directions are those of the home pose,
in the world frame: x forward, y left, z up. Each picture moves one channel from home. The part that it drives
is orange, what that carries is blue, and the green arrow is the positive direction."""


def write_manual(
    body: Body,
    visuals: Mapping[str, tuple[Visual, ...]],
    notes: Mapping[str, str],
    folder: Path,
    progress: Progress | None = None,
) -> Path:
    """Writes the manual in a folder, and returns the path of `joints.md`.

    `progress(done, total)` is called after each picture that was not in the cache.
    """
    kinematics = Kinematics(body)
    motions = channel_motions(kinematics)
    cached = home() / "cache" / "joints" / _fingerprint(body, visuals)
    if not all((cached / _picture(motion)).is_file() for motion in motions):
        from pyrua.body.manual.pictures import draw_channel

        cached.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
            for done, motion in enumerate(motions, 1):
                draft = Path(scratch, _picture(motion))
                draft.write_bytes(draw_channel(motion, kinematics, visuals))
                draft.replace(cached / draft.name)
                if progress:
                    progress(done, len(motions))
    shutil.copytree(cached, folder / "joints", dirs_exist_ok=True)
    (folder / "joints.md").write_text(_page(kinematics, motions, notes), encoding="utf-8")
    return folder / "joints.md"


def _picture(motion: ChannelMotion) -> str:
    return f"{file_stem(motion.channel.name)}.png"


def _fingerprint(body: Body, visuals: Mapping[str, tuple[Visual, ...]]) -> str:
    """A hash of all that the pictures depend on, the code that draws them included."""
    digest = hashlib.sha256(repr(evolve(body, margins=())).encode())
    for link, solid in ((link, each.geometry) for link, looks in visuals.items() for each in looks):
        if isinstance(solid, Mesh):
            digest.update(Path(solid.path).read_bytes())
            solid = evolve(solid, path="")
        digest.update(repr((link, solid)).encode())
    for module in "manual/motions", "manual/pictures", "render":
        digest.update((Path(__file__).parents[1] / f"{module}.py").read_bytes())
    return digest.hexdigest()[:24]


def code(name: str) -> str:
    """A name as Markdown code, whatever it holds."""
    return "`" + re.sub(r"[`|]|[^\S ]", lambda found: f"\\x{ord(found[0]):02x}", name) + "`"


def _page(kinematics: Kinematics, motions: list[ChannelMotion], notes: Mapping[str, str]) -> str:
    body = kinematics.body
    lines = [f"# Joints of {body.name}{f' ({body.variant})' if body.variant else ''}", ""]
    lines += [LEGEND.format(size=body.space.size), ""]
    lines += ["| Index | Channel | Kind | Limits | Home | Positive |", "|---|---|---|---|---|---|"]
    for index, (motion, value) in enumerate(zip(motions, body.home, strict=True)):
        channel = motion.channel
        rest = f"{value:.4g}" if channel.kind == "position" else ""
        cells = index, code(channel.name), channel.kind, _limits(motion), rest, describe(motion, kinematics)
        lines.append("| " + " | ".join(map(str, cells)) + " |")
    for index, motion in enumerate(motions):
        facts = " ".join([*_facts(motion), notes.get(motion.channel.name, "")]).strip()
        lines += ["", f"## {index}: {code(motion.channel.name)}", "", facts, ""]
        lines.append(f"![Three poses of channel {index}](joints/{_picture(motion)})")
    return "\n".join(lines) + "\n"


def _limits(motion: ChannelMotion) -> str:
    channel = motion.channel
    if channel.min is None or channel.max is None:
        return f"none ({channel.unit})"
    degrees = f" ({math.degrees(channel.min):.0f}° to {math.degrees(channel.max):.0f}°)"
    return f"{channel.min:.5g} to {channel.max:.5g} {channel.unit}" + degrees * (channel.unit == "rad")


def _facts(motion: ChannelMotion) -> list[str]:
    def vector(values: Iterable[float]) -> str:
        return "(" + ", ".join(f"{round(value, 2) + 0.0:g}" for value in values) + ")"

    if motion.joint is None:
        return [f"A velocity {'about' if motion.turns else 'along'} {vector(motion.axis)} of the base."]
    if motion.role == "opening":
        return [f"The distance between the fingers, which {code(motion.joint.name)} drives."]
    if motion.role == "finger":
        return [f"The force on {code(motion.joint.name)}. Its position reads as the distance from closed."]
    facts = [
        f"Axis {vector(motion.joint.axis)} in {code(motion.joint.child)}: {vector(motion.axis)} at home."
    ]
    if motion.joint.velocity:
        facts.append(f"Rated speed {motion.joint.velocity:g} {motion.channel.unit}/s.")
    return facts

"""Draws a channel in three poses, with an arrow for its positive direction."""

import textwrap
from collections.abc import Mapping

import cv2
import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from pyrua.body.manual.motions import ChannelMotion, describe
from pyrua.body.meshes import triangles
from pyrua.body.render import Light, Part, Rendering, render
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, apply, inverse, rotation, to_matrix, unit, vec3
from pyrua.specs import Camera, Pose, Vec3, Visual

Pixels = NDArray[np.uint8]
Color = tuple[int, int, int]

SIZE = 380
FOCAL = 1500.0
CAMERA = Camera("manual", None, Pose(), (SIZE, SIZE), (FOCAL, FOCAL), (SIZE / 2, SIZE / 2))
DRIVEN = (1.0, 0.55, 0.1)
CARRIED = (0.4, 0.62, 0.92)
STILL = (0.8, 0.8, 0.8)
INK = (30, 30, 30)
ARROW = (0, 140, 40)
WARNING = (205, 20, 20)
PAPER = (255, 255, 255)
UP = np.array([0.0, 0.0, 1.0])


@frozen(eq=False)
class Viewpoint:
    """A camera at `pose` that shows `radius` metres round its centre."""

    pose: Array
    radius: float

    def project(self, points: ArrayLike) -> NDArray[np.int32]:
        seen = apply(inverse(self.pose), points)
        return np.asarray(np.round(seen[..., :2] / seen[..., 2:] * FOCAL + SIZE / 2), np.int32)

    def render(self, parts: list[Part]) -> Rendering:
        lamp = vec3(self.pose[:3, :3] @ (-0.4, -0.7, -0.6))
        return render(parts, CAMERA, self.pose, Light(lamp, ambient=0.35, background=(1.0, 1.0, 1.0)), 2)


def draw_channel(
    motion: ChannelMotion, kinematics: Kinematics, visuals: Mapping[str, tuple[Visual, ...]]
) -> bytes:
    """The channel's picture, as a PNG file."""
    body = kinematics.body
    name = motion.channel.name
    worlds = kinematics.link_poses([kinematics.with_values(body.home, {name: v}) for v in motion.poses])

    def parts(world: Array, links: list[int], color: Vec3) -> list[Part]:
        found = ((link, each) for link in links for each in visuals.get(body.links[link].name, ()))
        return [Part(*triangles(each.geometry), color, world[link]) for link, each in found]

    carried = [link for link in motion.links if link not in motion.first]
    moving = [parts(world, motion.first, DRIVEN) + parts(world, carried, CARRIED) for world in worlds]
    clouds = [np.vstack([motion.pivot, *(apply(p.pose, p.vertices) for p in each)]) for each in moving]
    view = _view(motion, kinematics, clouds)
    still = [link for link in range(len(body.links)) if link not in motion.links]
    backdrop = view.render(parts(worlds[1], still, STILL))
    mark = clouds[1].mean(axis=0)
    if motion.arm and motion.turns:
        mark = kinematics.tool_pose(kinematics.with_values(body.home, {name: 0}), motion.arm)[:3, 3]
    panels = []
    for index, each in enumerate(moving):
        panel = _overlay(backdrop, view.render(each))
        if motion.turns:
            _draw_dial(panel, view, motion, mark, motion.poses[index])
        else:
            _draw_slide(panel, view, motion, kinematics, clouds[1 if motion.role == "base" else index])
        _draw_axes(panel, view)
        cv2.rectangle(panel, (0, 0), (SIZE, SIZE), (200, 200, 200), 1)
        panels.append(np.vstack([panel, _banner(SIZE, *_caption(motion, index))]))
    heading = f"{body.space.names.index(name)}: {name}"
    sentence = textwrap.shorten(f"Positive {describe(motion, kinematics)}.", 130)
    sheet = [_banner(3 * SIZE, heading, INK), _banner(3 * SIZE, sentence, ARROW), np.hstack(panels)]
    return cv2.imencode(".png", np.vstack(sheet)[..., ::-1], [cv2.IMWRITE_PNG_COMPRESSION, 3])[1].tobytes()


def _view(motion: ChannelMotion, kinematics: Kinematics, clouds: list[Array]) -> Viewpoint:
    """Looks nearly along a turn's axis, or across a slide, from above and from outside the robot."""
    outside = motion.outside
    points = np.vstack(clouds)
    if motion.role == "base":
        toward = np.array([-0.45, 0.0, 1.0]) if motion.axis[0] == 0 else np.array([0.0, -0.8, 1.0])
    elif motion.turns:
        axis = motion.axis * motion.side
        aside = outside if abs(axis[2]) > 0.7 else UP + 0.5 * outside
        aside = unit(aside - aside @ axis * axis)
        offsets = points - motion.pivot
        along = np.abs(offsets @ axis).max()
        across = np.linalg.norm(np.cross(offsets, axis), axis=1).max()
        toward = axis + aside * (1.1 if along > 1.3 * across else 0.7 if abs(axis[2]) > 0.7 else 0.3)
    else:
        across = np.cross(motion.axis, UP) if abs(motion.axis[2]) < 0.9 else outside
        if motion.arm and motion.role != "joint":
            across = kinematics.tool_pose(kinematics.body.home, motion.arm)[:3, 0]
        toward = unit(across) * (1 if across @ (outside + UP) >= 0 else -1) + 0.1 * (UP + outside)
    pose = to_matrix(Pose.looking_at(vec3(unit(toward)), (0, 0, 0)))
    seen = points @ pose[:3, :3]
    low = seen.min(axis=0)
    high = seen.max(axis=0)
    radius = max((high - low)[:2].max() * (0.6 if motion.role in ("joint", "base") else 0.75), 0.06)
    middle = (low + high) / 2 - (0, 0, 2 * radius * FOCAL / SIZE)
    pose[:3, 3] = pose[:3, :3] @ middle
    return Viewpoint(pose, radius)


def _overlay(still: Rendering, moving: Rendering) -> Pixels:
    """The moving parts among the still ones, through which they show, with their outlines."""
    shown = moving.part >= 0
    hidden = shown & (still.part >= 0) & (still.depth < moving.depth)
    panel = np.where(shown[..., None], moving.rgb, still.rgb)
    panel[hidden] = panel[hidden] // 3 + still.rgb[hidden] // 3 * 2
    outline = cv2.morphologyEx(shown.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
    panel[outline] = 70
    return panel


def _draw_dial(panel: Pixels, view: Viewpoint, motion: ChannelMotion, mark: Array, angle: float) -> None:
    """An arc from -90 to +90 degrees, with a hand at `angle`. At 0 the hand points to `mark`."""
    depth = (mark - motion.pivot) @ motion.axis
    zero = mark - motion.pivot - depth * motion.axis
    center = motion.pivot
    if np.linalg.norm(zero) < 0.15 * view.radius:  # the parts lie round the axis: put the dial among them
        zero = view.pose[:3, 3] - center
        zero = np.eye(3)[0] if motion.role == "base" else zero - zero @ motion.axis * motion.axis
        center = center + motion.axis * depth / 2
    room = np.abs(view.project(center) - SIZE / 2).max() / (SIZE / 2)
    spoke = unit(zero) * view.radius * np.clip(0.95 - room, 0.4, 0.6)
    arc = center + rotation(np.linspace(-1.75, 1.95, 40)[:, None] * motion.axis) @ spoke
    _draw_arrow(panel, view.project(arc), "+")
    hub, tip = view.project([center, center + rotation(angle * motion.axis) @ spoke])
    for color, width in (PAPER, 3), (INK, 0):
        cv2.line(panel, hub.tolist(), tip.tolist(), color, 2 + width, cv2.LINE_AA)
        cv2.circle(panel, tip.tolist(), 6 + width // 2, color, -1, cv2.LINE_AA)
        cv2.circle(panel, hub.tolist(), 3 + width // 2, color, -1, cv2.LINE_AA)


def _draw_slide(
    panel: Pixels, view: Viewpoint, motion: ChannelMotion, kinematics: Kinematics, cloud: Array
) -> None:
    center = (cloud.min(axis=0) + cloud.max(axis=0)) / 2
    ways = [motion.axis]
    if motion.arm and motion.role != "joint":
        approach = kinematics.tool_pose(kinematics.body.home, motion.arm)[:3, 2]
        center = motion.pivot + approach * (((cloud - motion.pivot) @ approach).max() + 0.12 * view.radius)
        ways = [motion.axis, -motion.axis]
        if motion.role == "finger" and motion.joint:
            frame = kinematics.link_poses(kinematics.body.home)[kinematics.links[motion.joint.child]]
            ways = [motion.axis * np.sign((frame[:3, 3] - motion.pivot) @ motion.axis)]
    for way in ways:
        _draw_arrow(
            panel, view.project(center + np.outer(np.linspace(0.06, 0.55, 8), way) * view.radius), "+"
        )


def _draw_arrow(panel: Pixels, points: NDArray[np.int32], text: str) -> None:
    way = unit(points[-1] - points[-3])
    side = way[::-1] * (-10, 10)
    head = np.round(points[-1] + [way * 16, side - way * 6, -side - way * 6]).astype(np.int32)
    for color, width in (PAPER, 3), (ARROW, 0):
        cv2.polylines(panel, [points], False, color, 4 + width, cv2.LINE_AA)
        cv2.polylines(panel, [head], True, color, 1 + width, cv2.LINE_AA)
    cv2.fillPoly(panel, [head], ARROW, cv2.LINE_AA)
    _write(panel, text, points[-1] + way * 28, ARROW, 0.8)


def _draw_axes(panel: Pixels, view: Viewpoint) -> None:
    corner = np.array([42, SIZE - 42])
    for name, way in zip("xyz", view.pose[:3, :2], strict=True):
        if np.linalg.norm(way) > 0.25:
            cv2.line(panel, corner.tolist(), (corner + way * 24).astype(int).tolist(), INK, 1, cv2.LINE_AA)
            _write(panel, name, corner + way * 24 + unit(way) * 9, INK, 0.45)


def _caption(motion: ChannelMotion, index: int) -> tuple[str, Color]:
    value = motion.poses[index]
    channel = motion.channel
    if motion.role == "base":
        return ("after a negative velocity", "at the start", "after a positive velocity")[index], INK
    if motion.role == "finger":
        return ("closed by a negative force", "half open", "opened by a positive force")[index], INK
    if not motion.turns:
        return f"{('min', 'middle', 'max')[index]}: {value:.3f} m", INK
    angle = ("-90 deg", "0 deg", "+90 deg")[index]
    for limit, sign in (channel.min, -1), (channel.max, 1):
        if limit is not None and sign * (value - limit) > 1e-3:
            return f"{angle}: beyond the limit of {np.degrees(limit):.0f}", WARNING
    return angle, INK


def _banner(width: int, text: str, color: Color) -> Pixels:
    banner = np.full((30, width, 3), 255, np.uint8)
    _write(banner, text.encode("ascii", "replace").decode()[:130], np.array([width / 2, 14]), color, 0.6)
    return banner


def _write(picture: Pixels, text: str, center: Array, color: Color, scale: float) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    corner = round(center[0] - width / 2), round(center[1] + height / 2)
    cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, scale, color, 1, cv2.LINE_AA)

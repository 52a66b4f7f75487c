"""A page for each built-in robot: its picture, variants, cameras, knowledge and joint manual."""

import re
from pathlib import Path

import cv2
import numpy as np

from pyrua import Camera, Pose, RobotAdapter, get_adapter
from pyrua.body.manual.page import write_manual
from pyrua.body.meshes import triangles
from pyrua.body.render import Light, Part, render
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import apply, to_matrix, unit, vec3
from pyrua.registry import registry

WIDTH, HEIGHT, FOCAL = 640, 420, 1100.0


def robot_pages(folder: Path) -> dict[str, str]:
    """Each page by its name. Pictures go in the folder; robots with one body share a joint manual."""
    pages, manuals = {}, dict[Path, str]()
    robots = map(get_adapter, sorted(registry().robots))
    for robot in sorted(robots, key=lambda each: each.spec.urdf.parent.name != f"pyrua_{each.name}"):
        name, own = robot.name, folder / robot.name
        own.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(own / "home.png"), portrait(robot)[..., ::-1])
        if (first := manuals.setdefault(robot.spec.urdf.resolve(), name)) == name:
            manual = (
                write_manual(robot.body, robot.visuals, robot.joint_notes, own)
                .read_text("utf-8")
                .partition("\n")[2]
            )
        else:
            manual = f"They are those of [{first}](../{first}/index.md)."
        parts = [
            f"# {name}\n\n{robot.info.summary}.\n\n![{name} at home](home.png)",
            f"```console\n$ pyrua workspace create --robot {name}\n```",
            _variants(robot),
            f"## Cameras\n\n{_cameras(robot)}",
            f"## What the agent is told\n\n{robot.knowledge}",
            "## Joints\n\n" + re.sub(r"(?m)^#", "##", manual),
        ]
        pages[f"{name}/index"] = "\n\n".join(parts)
    return pages


def _variants(robot: RobotAdapter) -> str:
    rows = ["| `--variant` | Values | Backends | Simulated tasks |", "|---|---|---|---|"]
    for variant in None, *robot.info.variants:
        each = get_adapter(robot.name, variant)
        backends, tasks = (", ".join(f"`{name}`" for name in names) for names in (each.backends, each.tasks))
        rows.append(f"| {variant or '(default)'} | {each.body.space.size} | {backends} | {tasks} |")
    return "\n".join(rows)


def _cameras(robot: RobotAdapter) -> str:
    rows = ["| Name | Rides on | Pixels | Depth |", "|---|---|---|---|"]
    for camera in robot.cameras:
        link, depth = f"`{camera.link}`" if camera.link else "nothing", "yes" if camera.depth else "no"
        rows.append(f"| `{camera.name}` | {link} | {camera.size[0]} x {camera.size[1]} | {depth} |")
    return "\n".join(rows)


def portrait(robot: RobotAdapter) -> np.ndarray:
    """The robot at home, from its front right, as RGB."""
    poses = Kinematics(robot.body).link_poses(robot.body.home)
    parts = [
        Part(*triangles(visual.geometry), visual.color, pose)
        for link, pose in zip(robot.body.links, poses, strict=True)
        for visual in robot.visuals.get(link.name, ())
    ]
    view = to_matrix(Pose.looking_at(vec3(unit((1.0, -1.1, 0.5))), (0, 0, 0)))
    seen = np.vstack([apply(part.pose, part.vertices) for part in parts]) @ view[:3, :3]
    low, high = seen.min(axis=0), seen.max(axis=0)
    away = 1.25 * FOCAL * ((high - low)[:2] / (WIDTH, HEIGHT)).max()
    view[:3, 3] = view[:3, :3] @ ((low + high) / 2 - (0, 0, away))
    camera = Camera("portrait", None, Pose(), (WIDTH, HEIGHT), (FOCAL, FOCAL), (WIDTH / 2, HEIGHT / 2))
    light = Light(vec3(view[:3, :3] @ (-0.4, -0.7, -0.6)), ambient=0.4, background=(0.8, 0.85, 0.9))
    return render(parts, camera, view, light, 2).rgb

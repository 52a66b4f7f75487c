"""Draws a robot in its cell, with what it believes and intends. Each layer has a switch."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import viser

from pyrua.body.meshes import joined, triangles
from pyrua.contract import Values
from pyrua.episodes.view import geometry
from pyrua.episodes.view.beliefs import Belief
from pyrua.episodes.visuals import robot_meshes
from pyrua.evaluator.perception import camera_pose
from pyrua.evaluator.record import audit
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, planar, to_matrix, to_quat
from pyrua.specs import Camera, Cell, Pose, Shape

# By the name of its node: the switch's label, and whether it starts on.
LAYERS = {
    "robot": ("Robot", True),
    "limits": ("Tool box and keep-outs", True),
    "cameras": ("Cameras", True),
    "clouds": ("Point clouds", True),
    "objects": ("Located objects", True),
    "held": ("Held objects", True),
    "path": ("Path", True),
    "collision": ("Collision shapes", False),
    "truth": ("True objects", False),
}
BLUE = 40, 110, 220
RED = 220, 50, 50
GREEN = 0, 170, 80
MAGENTA = 220, 0, 220
CYAN = 0, 200, 220
GRID = 70, 70, 70
WHITE = 230, 230, 230
ORANGE = 255, 140, 0


class RunScene:
    def __init__(self, server: viser.ViserServer, run: Path) -> None:
        self._scene = server.scene
        self._run = run
        self._kinematics = Kinematics(audit.published_in(run).body)
        self._shown: Belief | None = None
        self._positions: Values | None = None
        self._drawn: dict[str, list[Any]] = {}
        self._frustums: list[tuple[Camera, Any]] = []
        self._held: Mapping[str, Shape] = {}
        self._true: tuple[int, list[str]] | None = None  # the episode, and its objects
        self._switches = {name: self._layer(server, name) for name in LAYERS}
        self._tool_box = self._scene.add_frame("/limits/base", show_axes=False)
        self._links = self._add_robot()

    @property
    def wants_truth(self) -> bool:
        return bool(self._switches["truth"].value)

    def bounds(self, positions: Values) -> tuple[Array, float]:
        """The centre and the radius of what a first look should take in."""
        cell = audit.published_in(self._run).cell
        points = np.vstack([self._kinematics.link_poses(positions)[:, :3, 3], cell.work_area.center])
        return (points.min(0) + points.max(0)) / 2, float(np.linalg.norm(np.ptp(points, axis=0))) / 2

    def show(self, positions: Values, belief: Belief) -> None:
        """Sends only what has changed."""
        old = self._shown
        if old is None or old.cell != belief.cell:
            self._draw_cell(belief.cell)
        if old is None or old.cameras != belief.cameras:
            self._draw_cameras(belief.cameras)
            self._positions = None
        if old is None or old.boxes != belief.boxes:
            self._draw_boxes(belief)
        if old is None or old.plan is not belief.plan:
            self._draw_plan(belief)
        for index, camera in enumerate(belief.cameras):
            sequence = belief.sequences.get(camera.name)
            if old is None or old.sequences.get(camera.name) != sequence:
                self._draw_cloud(f"/clouds/{index}", camera, sequence)
        self._shown = belief
        if positions != self._positions:
            self._move(positions)

    def show_held(self, positions: Values, shapes: Mapping[str, Shape]) -> None:
        """`shapes` are by arm, in its tool frame."""
        if shapes != self._held:
            self._clear("held")
            for index, shape in enumerate(shapes.values()):
                mesh = self._scene.add_mesh_simple(
                    f"/held/{index}", *triangles(shape), color=GREEN, opacity=0.6
                )
                self._drawn["held"].append(mesh)
            self._held = shapes
        for node, arm in zip(self._drawn.get("held", ()), shapes, strict=True):
            _place(node, self._kinematics.tool_pose(positions, self._kinematics.body.arm(arm)))

    def show_truth(
        self, episode: int, objects: Mapping[str, Pose], meshes: Callable[[], Mapping[str, Any]]
    ) -> None:
        """`meshes` is called only for a new scene. An object that has none is drawn as its frame."""
        if (episode, list(objects)) != self._true:
            self._true = episode, list(objects)
            self._clear("truth")
            known = meshes() if objects else {}
            for index, name in enumerate(objects):
                frame = self._scene.add_frame(f"/truth/{index}", axes_length=0.05, axes_radius=0.002)
                if any(objects[name].position[:2]):  # the labels of the floor and furniture would overlap
                    self._scene.add_label(f"/truth/{index}/name", name)
                if name in known:
                    vertices, faces = map(np.asarray, known[name])
                    self._scene.add_mesh_simple(
                        f"/truth/{index}/mesh", vertices, faces, color=CYAN, opacity=0.5, flat_shading=True
                    )
                self._drawn["truth"].append(frame)
        for frame, pose in zip(self._drawn.get("truth", ()), objects.values(), strict=True):
            _place(frame, to_matrix(pose))

    def _layer(self, server: viser.ViserServer, name: str) -> Any:
        label, on = LAYERS[name]
        node = self._scene.add_frame(f"/{name}", show_axes=False, visible=on)
        switch = server.gui.add_checkbox(label, on)
        switch.on_update(lambda _: setattr(node, "visible", switch.value))
        return switch

    def _add_robot(self) -> list[tuple[int, Any]]:
        """Returns the nodes that move, each with its link's index."""
        links = self._kinematics.links
        nodes = []
        for number, (link, vertices, faces, color) in enumerate(robot_meshes(self._run)):
            mesh = self._scene.add_mesh_simple(
                f"/robot/{number}", vertices, faces, color=color, flat_shading=True
            )
            nodes.append((links[link], mesh))
        for index, each in enumerate(self._kinematics.body.links):
            if each.shapes:
                vertices, faces = joined(map(triangles, each.shapes))
                mesh = self._scene.add_mesh_simple(
                    f"/collision/{index}", vertices, faces, color=ORANGE, opacity=0.4
                )
                nodes.append((index, mesh))
        return nodes

    def _move(self, positions: Values) -> None:
        kinematics = self._kinematics
        poses = kinematics.link_poses(positions)
        for index, node in self._links:
            _place(node, poses[index])
        for camera, node in self._frustums:
            _place(node, camera_pose(kinematics, positions, camera))
        if base := kinematics.body.base:
            _place(self._tool_box, planar(np.take(positions, kinematics.body.space.indices(base.channels))))
        self._positions = positions

    def _draw_cell(self, cell: Cell) -> None:
        self._clear("limits")
        box = self._lines("/limits/base/box", geometry.edges_between(cell.box_min, cell.box_max), BLUE)
        self._drawn["limits"] = [box]
        for index, shape in enumerate(cell.keep_outs):
            mesh = self._scene.add_mesh_simple(f"/limits/{index}", *triangles(shape), color=RED, opacity=0.3)
            self._drawn["limits"].append(mesh)
        self._scene.add_grid(
            "/grid",
            4,
            4,
            cell_size=0.1,
            cell_color=GRID,
            section_color=GRID,
            position=(0, 0, cell.table_z - 0.005),
        )

    def _draw_cameras(self, cameras: tuple[Camera, ...]) -> None:
        self._clear("cameras")
        for index, camera in enumerate(cameras):
            width, height = camera.size
            angle = 2 * math.atan(height / 2 / camera.focal[1])
            node = self._scene.add_camera_frustum(
                f"/cameras/{index}",
                angle,
                width / height,
                scale=0.04,
                thickness=1.5,
                thickness_units="screen",
                color=WHITE,
            )
            self._drawn["cameras"].append(node)
        self._frustums = list(zip(cameras, self._drawn["cameras"], strict=True))

    def _draw_boxes(self, belief: Belief) -> None:
        self._clear("objects")
        if belief.boxes:
            edges = np.concatenate([geometry.edges_of(box) for box in belief.boxes])
            self._drawn["objects"] = [self._lines("/objects/boxes", edges, GREEN)]

    def _draw_plan(self, belief: Belief) -> None:
        self._clear("path")
        if (plan := belief.plan) and self._kinematics.body.arms:
            segments = geometry.tool_paths(plan, self._kinematics)
            self._drawn["path"] = [self._lines("/path/tools", segments, ORANGE if plan.awaiting else MAGENTA)]

    def _draw_cloud(self, name: str, camera: Camera, sequence: int | None) -> None:
        self._clear(name)
        if sequence is not None and (cloud := geometry.recorded_cloud(self._run, sequence, camera)):
            self._drawn[name] = [
                self._scene.add_point_cloud(name, *cloud, point_size=0.003, precision="float32")
            ]

    def _lines(self, name: str, segments: Array, color: tuple[int, int, int]) -> Any:
        return self._scene.add_line_segments(name, segments, color, thickness=2, thickness_units="screen")

    def _clear(self, group: str) -> None:
        for node in self._drawn.get(group, ()):
            node.remove()
        self._drawn[group] = []


def _place(node: Any, pose: Array) -> None:
    x, y, z, w = to_quat(pose)
    node.wxyz = w, x, y, z
    node.position = pose[:3, 3]

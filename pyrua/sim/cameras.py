"""Simulated cameras. A snapshot is quick to take and to send; whichever process looks at it draws it."""

import pickle
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from attrs import evolve, field, frozen

from pyrua.body.raycast import NEAR
from pyrua.body.render import Light, Part, Renderer
from pyrua.contract import Image, Values
from pyrua.hookspecs import BackendConfig
from pyrua.motion.kinematics import Kinematics
from pyrua.motion.transforms import Array, apply, inverse, planar, to_matrix, vec3
from pyrua.sim import sensors
from pyrua.sim.looks import decorated, parts_of
from pyrua.sim.scene import Scene, Solid
from pyrua.specs import Camera, Pose, Visual

ROBOT_DEPTH_VALID = 0.95
DEEPEST_HOUSING = 0.025  # metres before the lens


@frozen
class SceneState:
    """The true position of every joint of the body, of its base (x, y, yaw), and of the scene's items."""

    tick: int
    time: float
    joints: Values
    base: Values
    items: tuple[Pose, ...]


@frozen(eq=False, slots=False)
class SceneRenderer:
    """All that stays the same in an episode's pictures. `config` has the episode's seed and no task."""

    config: BackendConfig
    scene: Scene
    fault: sensors.Fault | None

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled once, and a process that is sent it again keeps the one that it has set up."""
        return _unpack, (self._packed,)

    @cached_property
    def _packed(self) -> bytes:
        return pickle.dumps((self.config, self.scene, self.fault))

    def _rng(self, purpose: str, tick: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.config.seed, zlib.crc32(purpose.encode()), tick])

    @cached_property
    def _kinematics(self) -> Kinematics:
        return Kinematics(self.config.body)

    @cached_property
    def light(self) -> Light:
        light = Light(background=(0.8, 0.81, 0.82), shadow=0.2)
        if self.config.sensors == "ideal":
            return light
        rng = self._rng("light")
        tint = rng.uniform(0.85, 1.05) * (1 + rng.uniform(-0.04, 0.04) * np.array([1, 0, -1]))
        direction = vec3((*rng.uniform(-0.7, 0.7, 2), 0.8))
        ambient = rng.uniform(0.4, 0.55)
        return Light(direction, vec3(tint), ambient, vec3(tint * light.background), rng.uniform(0.15, 0.4))

    @cached_property
    def _parts(self) -> list[tuple[int, Part]]:
        """Every part, with the index of what carries it: the links come first, then the items."""
        links = self.config.body.links
        owners: list[Sequence[Visual | Solid]] = [self.config.visuals.get(link.name, ()) for link in links]
        rng = self._rng("colors")
        for item in self.scene.items:
            gain = np.ones(3)
            if self.config.sensors != "ideal":
                item = decorated(item, self._rng(f"look of {item.name}"))
                gain = rng.uniform(0.9, 1.05) + rng.uniform(-0.03, 0.03, 3)
            drawn = (*item.solids, *item.trim) if item.solids_drawn else item.trim
            owners.append([evolve(v, color=vec3(gain * v.color)) if v.color else v for v in drawn])
        return [(index, part) for index, solids in enumerate(owners) for s in solids for part in parts_of(s)]

    @cached_property
    def _renderers(self) -> dict[tuple[str, ...], Renderer]:
        """By the links that are hidden. Cameras that share one also share its ray caster."""
        return {}

    def _place(self, camera: Camera, snapshot: SceneState) -> tuple[Array, Array]:
        """The poses (n, 4, 4) of the parts that a camera may see in a snapshot, and its own true pose."""
        kinematics = self._kinematics
        links = kinematics.place_links(np.array([snapshot.joints]), planar(snapshot.base))[0]
        poses = np.array([*links, *map(to_matrix, snapshot.items)])
        view: Array = to_matrix(camera.pose)
        if camera.link:
            view = links[kinematics.links[camera.link]] @ view
        if self.config.sensors != "ideal":
            view = view @ sensors.calibration_error(self._rng(f"calibration of {camera.name}"))
        return poses[[owner for owner, _ in self._shown(camera)]], view

    def stage(self, camera: Camera, snapshot: SceneState) -> tuple[list[Part], Array]:
        """The parts that a camera may see, where they are in a snapshot, and its true pose (4, 4)."""
        poses, view = self._place(camera, snapshot)
        return [
            evolve(part, pose=pose) for (_, part), pose in zip(self._shown(camera), poses, strict=True)
        ], view

    @cached_property
    def _lenses(self) -> dict[str, tuple[Camera, float]]:
        return {}

    def _lens(self, camera: Camera, snapshot: SceneState) -> tuple[Camera, float]:
        """A camera to draw with, and the depth at which its rays start.

        Rays that start beyond a shallow housing need not have it hidden, so cameras can share a renderer.
        """
        bare = evolve(camera, hides=())
        poses, view = self._place(bare, snapshot)
        hidden = {self._kinematics.links[name] for name in camera.hides}
        depths = [
            apply(inverse(view) @ pose, part.vertices)[:, 2].max()
            for (owner, part), pose in zip(self._parts, poses, strict=True)
            if owner in hidden
        ]
        near = round(max(depths, default=0.0), 3) + NEAR
        return (bare, max(near, NEAR)) if near <= DEEPEST_HOUSING else (camera, NEAR)

    def _shown(self, camera: Camera) -> list[tuple[int, Part]]:
        hidden = {self._kinematics.links[name] for name in camera.hides}
        return [(owner, part) for owner, part in self._parts if owner not in hidden]

    def photograph(self, camera: Camera, snapshot: SceneState) -> Image:
        ideal = self.config.sensors == "ideal"
        if camera.name not in self._lenses:
            self._lenses[camera.name] = self._lens(camera, snapshot)
        camera, near = self._lenses[camera.name]
        if camera.hides not in self._renderers:
            parts = [part for _, part in self._shown(camera)]
            self._renderers[camera.hides] = Renderer(parts, self.light, exact=ideal)
        poses, view = self._place(camera, snapshot)
        picture = self._renderers[camera.hides].render(poses, camera, view, near=near)
        rng = self._rng(f"noise of {camera.name}", snapshot.tick)
        rgb = picture.rgb if ideal else sensors.noisy_rgb(picture.rgb, rng)
        depth = picture.depth
        if not camera.depth or self.config.sensors == "rgb":
            return Image(rgb, None, snapshot.time)
        if not ideal:
            shares = [ROBOT_DEPTH_VALID] * len(self.config.body.links)
            shares += [item.depth_valid for item in self.scene.items]
            valid = np.array([*(shares[owner] for owner, _ in self._shown(camera)), 0], np.float32)
            sensor = sensors.DepthSensor.drawn(self._rng(f"depth sensor of {camera.name}"))
            depth = sensor.measure(depth, valid.take(picture.part), rng)
        if self.fault == sensors.Fault("depth-offset", camera.name):
            depth[depth > 0] += sensors.DEPTH_OFFSET
        return Image(rgb, depth, snapshot.time)


@lru_cache(maxsize=2)
def _unpack(packed: bytes) -> SceneRenderer:
    return SceneRenderer(*pickle.loads(packed))


@frozen(eq=False)
class Images(Mapping[str, Image]):
    """Pictures by camera, drawn when first asked for."""

    renderer: SceneRenderer = field(repr=False)
    snapshots: dict[str, SceneState]
    _drawn: dict[str, Image] = field(factory=dict, init=False, repr=False)

    def __getitem__(self, name: str) -> Image:
        if name not in self._drawn:
            snapshot = self.snapshots[name]
            camera = next(camera for camera in self.renderer.config.cameras if camera.name == name)
            self._drawn[name] = self.renderer.photograph(camera, snapshot)
        return self._drawn[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.snapshots)

    def __len__(self) -> int:
        return len(self.snapshots)

"""The simulator as a backend. It loads the physics engine only when it connects."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from attrs import evolve

from pyrua.body.meshes import Faces, joined, triangles
from pyrua.capabilities import Brief, Describing, Episodic, LivePictures, Replayable
from pyrua.contract import JointCommand, Observation, Timing, Verdict
from pyrua.errors import PyruaError, unknown
from pyrua.hookspecs import BackendConfig
from pyrua.motion.transforms import Array, transform
from pyrua.sim.cameras import Images, SceneRenderer, SceneState
from pyrua.sim.engines import check_engine
from pyrua.sim.layout import Layout, NoRoom, carried
from pyrua.sim.scans import find_objects
from pyrua.sim.scene import Scene
from pyrua.sim.sensors import SENSORS, SERVO_LAG, TABLE_ERROR, EffortSensors, Fault, Odometry, parse_fault
from pyrua.sim.task import DRAWS, Task
from pyrua.sim.world import World
from pyrua.specs import Area, Pose

PERIOD = 0.02
DELAY, TRACKING_ERROR, EFFORT_ERROR = (
    0.06,
    0.03,
    0.006,
)  # those of `Timing`, which cover every servo and sensor
TABLE_RIM = 0.03  # metres of a table's edge that the gate is not told of, since odometry drifts
VERSION = 2  # raise it with any change to physics, scenes or judges that makes old episodes end otherwise


class SimBackend(Episodic, Describing, Replayable, LivePictures):
    """Time passes only in `command`, and starts from 0 in each episode."""

    def __init__(self, config: BackendConfig, period: float = PERIOD) -> None:
        if config.sensors not in SENSORS:
            raise unknown("sensors", config.sensors, SENSORS)
        _check_seed(config.seed)
        if not isinstance(config.task, Task | None):
            raise PyruaError(f"the simulator's task {config.task.name!r} must be a pyrua.sim.task.Task")
        self._engine = check_engine(config.engine)
        self._task = config.task
        if config.task and config.task.cameras:
            added = [
                evolve(each, depth=each.depth and config.sensors != "rgb") for each in config.task.cameras
            ]
            by_name = {camera.name: camera for camera in (*config.cameras, *added)}
            config = evolve(config, cameras=tuple(by_name.values()))
        self.config = config
        self.period = period
        self._objects = find_objects(config.objects) if config.objects else []
        if self._objects and not (self._task and self._task.generate_with):
            raise ValueError("this task takes no --objects; pick-anything and clear-table do")
        self._fault = (
            None if config.fault is None else parse_fault(config.fault, config.cameras, config.sensors)
        )
        self._world: World | None = None

    @property
    def world(self) -> World:
        """The true state, for judges and tests."""
        if self._world is None:
            raise PyruaError("the simulator is not connected")
        return self._world

    def connect(self) -> Timing:
        self.reset(self.config.seed)
        return Timing(self.period, not self.config.free_clock, DELAY, TRACKING_ERROR, EFFORT_ERROR)

    def reset(self, seed: int) -> None:
        _check_seed(seed)
        config = self.config
        rng = np.random.default_rng(seed)
        world = self._new_world(seed, rng)
        self.close()
        self._world = world
        pictured = evolve(config, seed=seed, task=None, visuals=dict(config.visuals))
        self.renderer = SceneRenderer(pictured, world.scene, self._fault)
        self._odometry = Odometry(None if config.sensors == "ideal" else rng)
        self._velocities = np.zeros(config.body.space.size)
        noise = np.random.default_rng([seed, 2])
        self._effort_sensors = (
            None if config.sensors == "ideal" else EffortSensors(world.drives.strengths, noise)
        )
        self._measure_efforts()
        self._first = self.snapshot()

    def _measure_efforts(self) -> None:
        efforts = self.world.drives.efforts
        self._efforts = self._effort_sensors.measure(efforts) if self._effort_sensors else efforts

    def _new_world(self, seed: int, rng: np.random.Generator) -> World:
        """A scene that overlaps, or does not come to rest, is drawn again."""
        errors = np.random.default_rng([seed, 1])
        ideal = self.config.sensors == "ideal"
        rise = transform((0, 0, 0 if ideal else errors.uniform(-TABLE_ERROR, TABLE_ERROR)))
        lag = 0.0 if ideal else errors.uniform(*SERVO_LAG)

        def draw() -> World:
            scene = self._lay_out(seed, rng)
            scene = evolve(scene, items=tuple(carried(item, rise) for item in scene.items))
            return World(self.config.body, scene, self.period, self._engine, lag)

        for _ in range(DRAWS - 1):
            with suppress(NoRoom):
                return draw()
        return draw()

    def brief(self) -> Brief:
        """A mobile robot's gate is told of the work table, at its nominal height, as a cell file would."""
        cell = self.config.cell
        cameras = self.config.cameras if self._task and self._task.cameras else None
        top = next((item for item in self.world.scene.items if item.name == "table"), None)
        if self.config.body.base is None or top is None:
            return Brief(cameras=cameras)
        corners = top.placed_vertices[:, :2]
        x, y = ((corners.min(axis=0) + corners.max(axis=0)) / 2).tolist()
        length, width = np.maximum(np.ptp(corners, axis=0) - 2 * TABLE_RIM, TABLE_RIM).tolist()
        surface = Area((x, y, cell.work_area.center[2]), (length, width))
        return Brief(cameras=cameras, cell=evolve(cell, work_surface=surface))

    def _lay_out(self, seed: int, rng: np.random.Generator) -> Scene:
        """Each seed has the next of the user's objects first, so that a range of seeds covers them evenly."""
        body = self.config.body
        cell = self.config.cell
        if self._task is None:
            return Layout(rng, body, cell).scene()
        first = seed % (len(self._objects) or 1)
        return self._task.lay_out(rng, body, cell, self._objects[first:] + self._objects[:first])

    def version(self) -> str:
        return f"pyrua simulator {VERSION}, {self._engine} {self.world.engine.version}"

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        world, arms = self.world, self.config.body.arms
        positions = world.drives.positions.copy()
        if world.drives.base:
            positions[world.drives.base] = self._odometry.pose
        grasping = world.grasping() if self.config.sensors == "ideal" else None
        return Observation(
            time=world.ticks * self.period,
            positions=tuple(positions.tolist()),
            velocities=tuple(self._velocities.tolist()),
            efforts=tuple(self._efforts.tolist()),
            grasped={arm.name: None if grasping is None else arm.name in grasping for arm in arms},
            images=self._images(cameras) if cameras else {},
        )

    def _images(self, cameras: Sequence[str]) -> Images:
        known, now = [camera.name for camera in self.config.cameras], self.snapshot()
        for name in cameras:
            if name not in known:
                raise unknown("camera", name, known)
        return Images(
            self.renderer, {c: self._first if self._fault == Fault("frozen", c) else now for c in cameras}
        )

    def snapshot(self) -> SceneState:
        """The true state, as far as pictures show it."""
        world = self.world
        moved = dict(zip(world.drives.model.joints, world.drives.joints.tolist(), strict=True))
        joints = tuple(moved.get(joint.name, 0.0) for joint in self.config.body.joints)
        base = tuple(world.drives.positions[world.drives.base].tolist()) or (0.0, 0.0, 0.0)
        return SceneState(world.ticks, world.ticks * self.period, joints, base, world.poses())

    def command(self, command: JointCommand) -> None:
        drives = self.world.drives
        before = drives.positions
        self.world.step(command)
        moved = drives.positions - before
        if drives.base:
            moved[drives.base] = self._odometry.advance(before[drives.base], drives.positions[drives.base])
        self._velocities = moved / self.period
        self._measure_efforts()

    def hold(self) -> None:
        """Nothing moves without a command, so the robot holds already."""

    def verdict(self) -> Verdict:
        if self._task is None:
            return Verdict(False, "there is no task to judge")
        return self._task.judge(self.world.states())

    def items(self) -> dict[str, Pose]:
        """Where each of the scene's items is, for the record of an episode that has ended."""
        return {
            item.name: pose for item, pose in zip(self.world.scene.items, self.world.poses(), strict=True)
        }

    def meshes(self) -> dict[str, tuple[Array, Faces]]:
        items = [item for item in self.world.scene.items if item.name != "floor"]
        return {
            item.name: joined(triangles(solid.geometry) for solid in item.solids or item.trim)
            for item in items
        }

    def close(self) -> None:
        if self._world:
            self._world.engine.close()
            self._world = None


def _check_seed(seed: int) -> None:
    if seed < 0:
        raise ValueError(f"seed {seed} is negative; seeds count from 0")

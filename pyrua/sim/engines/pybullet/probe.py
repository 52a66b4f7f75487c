"""PyBullet's collision query, as a baseline for `pyrua bench`."""

from collections.abc import Iterable

from pyrua.sim.engines.pybullet.loading import load, pb
from pyrua.sim.model import Segment
from pyrua.specs import Pose


class Probe:
    """PyBullet's collision query, of a robot against itself and "the table", but for the `ignored` pairs."""

    def __init__(self, robot: list[Segment], table_z: float, ignored: Iterable[tuple[str, str]]) -> None:
        self._id = pb.connect(pb.DIRECT)
        self._robot, links = load(self._id, robot, Pose(), fixed=True, flags=pb.URDF_USE_SELF_COLLISION)
        slab = pb.createCollisionShape(pb.GEOM_BOX, halfExtents=(5, 5, 0.1), physicsClientId=self._id)
        table = pb.createMultiBody(0, slab, basePosition=(0, 0, table_z - 0.1), physicsClientId=self._id)
        self._links = list(range(len(robot) - 1))
        segments = sorted(robot, key=lambda segment: links[segment.name])
        self.joints = [segment.joint.name for segment in segments if segment.joint]
        parts = {"the table": (table, -1)} | {name: (self._robot, link) for name, link in links.items()}
        for names in ignored:
            (first, a), (second, b) = (parts[name] for name in names)
            pb.setCollisionFilterPair(first, second, a, b, 0, physicsClientId=self._id)

    def collides(self, positions: Iterable[float]) -> bool:
        """Whether anything overlaps, with a position for each of `joints`."""
        values = [[position] for position in positions]
        pb.resetJointStatesMultiDof(self._robot, self._links, values, physicsClientId=self._id)
        pb.performCollisionDetection(physicsClientId=self._id)
        return any(point[8] < 0 for point in pb.getContactPoints(physicsClientId=self._id))

    def close(self) -> None:
        pb.disconnect(physicsClientId=self._id)

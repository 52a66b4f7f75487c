"""PyBullet's renderer, as a baseline for `pyrua bench`."""

from collections.abc import Sequence

import numpy as np

from pyrua.body.render import Part
from pyrua.motion.transforms import Array, apply, inverse
from pyrua.sim.engines.pybullet.loading import pb
from pyrua.specs import Camera


class StockRenderer:
    """PyBullet's own `getCameraImage`, with no GL, no shadows and no segmentation."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._id = pb.connect(pb.DIRECT)
        for part in parts:
            shape = pb.createVisualShape(
                pb.GEOM_MESH,
                vertices=apply(part.pose, part.vertices).tolist(),
                indices=part.faces.ravel().tolist(),
                rgbaColor=(*part.color, 1),
                physicsClientId=self._id,
            )
            pb.createMultiBody(baseVisualShapeIndex=shape, physicsClientId=self._id)

    def picture(self, camera: Camera, pose: Array) -> Array:
        """Draws colour and depth from `pose` (4, 4), and returns the colours (height, width, 4)."""
        width, height = camera.size
        field = np.degrees(2 * np.arctan(height / 2 / camera.focal[1]))
        _, _, colors, _, _ = pb.getCameraImage(
            width,
            height,
            (np.diag([1, -1, -1, 1]) @ inverse(pose)).T.ravel().tolist(),
            pb.computeProjectionMatrixFOV(field, width / height, 0.02, 20.0),
            flags=pb.ER_NO_SEGMENTATION_MASK,
            renderer=pb.ER_TINY_RENDERER,
            physicsClientId=self._id,
        )
        return np.reshape(colors, (height, width, 4))

    def close(self) -> None:
        pb.disconnect(physicsClientId=self._id)

"""The robot does not hit itself, the table, the work surface or a keep-out."""

import math
from collections.abc import Iterator

import numpy as np

from pyrua.errors import Refused
from pyrua.evaluator.gate.checks.base import Check
from pyrua.evaluator.gate.planner import SENT, Candidate
from pyrua.motion.transforms import Array

FINGER_STEP = 0.012  # metres between the positions at which a finger is swept: less than its thickness
FINGER_NOISE = 0.0005


class CollisionCheck(Check):
    def motion(self, candidate: Candidate) -> None:
        model = self.model
        queue = candidate.queue
        path = model.swept(candidate.rows[SENT - 1 :], queue.measured, queue.unsent)
        for swept in self._with_fingers(path, candidate):
            if contact := model.collider.first_contact(swept):
                first, second = contact.between
                seconds = (len(candidate.rows) - candidate.start) * model.period
                when = min(contact.index * model.period, seconds)
                raise Refused(
                    f"collision: {first} would hit {second}, {when:.2f} s into a motion of {seconds:.2f} s. "
                    "Choose another target, or another way there"
                )

    def _with_fingers(self, path: Array, candidate: Candidate) -> Iterator[Array]:
        """The new part of the path, for each position that force-driven fingers may have along it.

        A pushed finger is anywhere from where it was measured to as far as the push can take it, since an
        object may stop it or slip away. One more row stands for the force that stays on after the run.
        """
        efforts = self.model.efforts
        first = candidate.start - SENT
        pushes = np.sign(candidate.rows[SENT - 1 :, efforts])
        if not pushes.any():
            yield path[first:]
            return
        low, high = self._finger_range(pushes, candidate)
        spread = (high - low).max()
        if spread < FINGER_NOISE:
            yield path[first:]
            return
        last = pushes[len(pushes) - 1 - (pushes[::-1] != 0).argmax(axis=0), range(pushes.shape[1])]
        farthest = np.where(last > 0, high, low)
        nearest = np.where(last > 0, low, high)
        # A contact at the start is forgiven, so fingers start no farther than was checked for the last run.
        measured = candidate.queue.measured[efforts]
        lasting = candidate.queue.commands[-1, efforts]
        checked = np.where(lasting < 0, -np.inf, measured), np.where(lasting > 0, np.inf, measured)
        arms_move = (path[first:] != path[first]).any()
        for share in np.linspace(0, 1, 1 + (math.ceil(spread / FINGER_STEP) if arms_move else 1)):
            swept = np.concatenate([path, path[-1:]])
            swept[:, efforts] = farthest + share * (nearest - farthest)
            swept[first, efforts] = np.clip(swept[first, efforts], *checked)
            yield swept[first:]

    def _finger_range(self, pushes: Array, candidate: Candidate) -> tuple[Array, Array]:
        """The least and the most that each finger may be open (rows + 1, fingers).

        Only the run's own grip speed is known. Any other push may reach the end of the stroke at once.
        """
        model = self.model
        stroke = model.kinematics.upper[model.efforts]
        travel = np.full((len(pushes) + 1, 1), stroke.max())
        if candidate.grip.speed:
            travel[candidate.start - SENT + 1 : -1] = candidate.grip.speed / 2 * model.period
        steps = np.concatenate([pushes, pushes[-1:]]) * travel
        measured = candidate.queue.measured[model.efforts]
        low = np.maximum(
            measured + np.minimum(steps, 0).cumsum(axis=0), model.kinematics.lower[model.efforts]
        )
        high = np.minimum(measured + np.maximum(steps, 0).cumsum(axis=0), stroke)
        return np.minimum(low, measured), np.maximum(high, measured)

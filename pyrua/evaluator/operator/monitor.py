"""What the operator is shown of the evaluator: its status, the tools' poses and the cameras' pictures."""

import math
import os
import time
from collections import deque
from typing import Any

import numpy as np

from pyrua.contract import Observation, Verdict
from pyrua.evaluator.control.arming import OPERATOR_STOP
from pyrua.evaluator.control.status import LoopStatus
from pyrua.evaluator.drawing_lock import DRAWING
from pyrua.evaluator.perception import jpeg
from pyrua.evaluator.service import Evaluator

MAX_VERDICTS = 50


class Monitor:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._frames: dict[str, tuple[object, bytes]] = {}
        self._verdicts: deque[dict[str, Any]] = deque(maxlen=MAX_VERDICTS)

    def status(self) -> dict[str, Any]:
        return self._status(self._evaluator.lease.status())

    def panel(self) -> dict[str, Any]:
        """The status, with all else that the dashboard needs."""
        evaluator = self._evaluator
        status = evaluator.lease.status()
        return self._status(status) | {
            "requests": evaluator.requests.open,
            "channels": evaluator.published.body.space.channels,
            "velocities": status.observation.velocities,
            "cameras": evaluator.camera_names,
            "tools": self._tools(status.observation),
            "verdicts": list(self._verdicts),
            "last_move": max(list(evaluator.review.drawings), default=None),
        }

    def note_verdict(self, verdict: Verdict) -> None:
        """Keeps a verdict for the timeline, in memory, where the agent cannot read it."""
        row = {
            "episode": self._evaluator.episodes.number,
            "success": verdict.success,
            "reason": verdict.reason,
        }
        if not self._verdicts or not row.items() <= self._verdicts[-1].items():
            self._verdicts.append(row | {"time": time.time()})

    def frame(self, camera: str) -> bytes:
        """A camera's picture as JPEG. A real one is fetched with no lock, so a dead one delays no other."""
        evaluator = self._evaluator
        if evaluator.physical:
            return jpeg(evaluator.look([camera]).images[camera].rgb)
        with DRAWING:
            moment = evaluator.episodes.number, evaluator.lease.status().observation.time
            if camera not in self._frames or self._frames[camera][0] != moment:
                self._frames[camera] = moment, jpeg(evaluator.look([camera]).images[camera].rgb)
            return self._frames[camera][1]

    def _status(self, status: LoopStatus) -> dict[str, Any]:
        evaluator = self._evaluator
        body = evaluator.published.body
        owner = evaluator.lease.owner
        return {
            "running": True,
            "pid": os.getpid(),
            "run_dir": str(evaluator.record.folder),
            "robot": body.name,
            "variant": body.variant,
            "backend": evaluator.published.backend,
            "instruction": evaluator.published.instruction,
            "armed": status.armed_for > 0,
            "armed_for": round(status.armed_for, 1) if 0 < status.armed_for < math.inf else None,
            "disarmed_by": status.disarmed_by,
            "operator_stopped": status.disarmed_by == OPERATOR_STOP,
            "physical": evaluator.physical,
            "simulator": evaluator.simulator,
            "replayable": evaluator.replayable,
            "dry_run": evaluator.settings.dry_run,
            "confirm": evaluator.settings.confirm,
            "guided": status.guided,
            "speed": status.pace,
            "stopped_by": status.observation.stopped_by,
            "judge": "simulator" if evaluator.episodes.judged else "operator",
            "awaiting": evaluator.episodes.awaiting,
            "moving": status.observation.moving,
            "motion": status.motion,
            "mover": owner and owner.sender,
            "fault": status.fault,
            "episode": evaluator.episodes.number,
            "over": evaluator.episodes.describe(status).over,
            **evaluator.episodes.budgets(),
            "steps": status.steps,
            "time": status.observation.time,
            "joints": dict(zip(body.space.names, status.observation.positions, strict=True)),
            "requests": len(evaluator.requests.open),
            "frames_to_film": evaluator.video.waiting if evaluator.video else 0,
        }

    def _tools(self, seen: Observation) -> list[dict[str, Any]]:
        kinematics = self._evaluator.lease.gate.kinematics
        q = np.array(seen.positions)
        return [
            {
                "arm": arm.name,
                "position": kinematics.tool_pose(q, arm)[:3, 3].tolist(),
                "opening": float(kinematics.opening(q, arm.hand)) if arm.hand else None,
                "grasped": seen.grasped.get(arm.name),
            }
            for arm in kinematics.body.arms
        ]

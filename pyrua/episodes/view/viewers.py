"""Keeps a scene up to date with a running evaluator, or with a time slider over a recorded run."""

from bisect import bisect_right
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import viser

from pyrua.contract import Values
from pyrua.episodes.replay import ended_episodes
from pyrua.episodes.view.beliefs import BeliefLog
from pyrua.episodes.view.held import held_shapes
from pyrua.episodes.view.scene import RunScene
from pyrua.episodes.visuals import object_meshes
from pyrua.errors import PyruaError
from pyrua.evaluator.launch import operate
from pyrua.evaluator.record import audit
from pyrua.specs import Pose

LOOK_FROM = np.array([1.4, -3.2, 2.2])  # radii of the robot from its centre


def _aim(server: viser.ViserServer, scene: RunScene, positions: Values) -> None:
    centre, radius = scene.bounds(positions)
    server.initial_camera.look_at = centre
    server.initial_camera.position = centre + LOOK_FROM * max(radius, 0.4) / 2


class LiveViewer:
    """Follows a workspace's evaluator through restarts. It sends only queries."""

    def __init__(self, server: viser.ViserServer, root: Path) -> None:
        self._server = server
        self._root = root
        self._open(operate(root, "status"))

    def _open(self, status: audit.Entry) -> None:
        self._run = Path(status["run_dir"])
        self._server.scene.reset()
        self._server.gui.reset()
        self._state: Any = self._server.gui.add_text("State", "", multiline=True, disabled=True)
        self._scene = RunScene(self._server, self._run)
        self._published = audit.published_in(self._run)
        self._log = BeliefLog(self._run, self._published)
        _aim(self._server, self._scene, tuple(status["joints"].values()))

    def update(self) -> None:
        try:
            status = operate(self._root, "status")
            if Path(status["run_dir"]) != self._run:
                self._open(status)
            truth = operate(self._root, "true_objects") if self._scene.wants_truth else {}
            meshes = partial(operate, self._root, "true_meshes")
            self._scene.show_truth(status["episode"], msgspec.convert(truth, dict[str, Pose]), meshes)
        except PyruaError as error:
            self._state.value = f"NOT LIVE: {error}"
            return
        for _ in self._log.read():
            pass
        positions = tuple(status["joints"].values())
        self._scene.show(positions, self._log.now)
        self._scene.show_held(positions, held_shapes(self._root, self._published, status["episode"]))
        self._state.value = f"Live: episode {status['episode']}, {status['motion']}"


class RecordedViewer:
    """The slider goes through the recorded states. Where none were kept, through the ends of moves."""

    def __init__(self, server: viser.ViserServer, run: Path) -> None:
        published = audit.published_in(run)
        log = BeliefLog(run, published)
        self._beliefs = [log.now, *log.read()]
        self._times = [(each.episode, each.time) for each in self._beliefs]
        states = {(each.episode, each.time): each.positions for each in self._beliefs if each.positions}
        for state in audit.entries(run, "states"):
            states[state["episode"], state["time"]] = tuple(state["positions"])
        self._states = sorted(states.items()) or [((1, 0.0), published.body.home)]
        self._run = run
        self._endings = ended_episodes(run)
        self._state: Any = server.gui.add_text("State", "", multiline=True, disabled=True)
        self.slider = server.gui.add_slider("Time", 0, max(len(self._states) - 1, 1), 1, 0)
        self._scene = RunScene(server, run)
        _aim(server, self._scene, self._states[0][1])

    def update(self) -> None:
        """The true objects are on record only for an episode's end, and are shown only there."""
        index = min(max(int(self.slider.value), 0), len(self._states) - 1)
        (episode, time), positions = self._states[index]
        self._scene.show(positions, self._beliefs[max(bisect_right(self._times, (episode, time)) - 1, 0)])
        last = index + 1 == len(self._states) or self._states[index + 1][0][0] != episode
        ending = self._endings.get(episode, {})
        truth = ending.get("items") if last and self._scene.wants_truth else None
        poses = msgspec.convert(truth or {}, dict[str, Pose])
        self._scene.show_truth(episode, poses, lambda: object_meshes(self._run, ending["seed"]))
        self._state.value = f"Recorded: episode {episode}, {time:.2f} s"

"""The part of the control loop that begins and ends episodes, and asks the backend about them."""

from abc import ABC, abstractmethod
from typing import Any

from pyrua.capabilities import (
    Brief,
    Describing,
    Episodic,
    Hosted,
    Replayable,
    SelfCalibrated,
    Simulated,
    capability,
)
from pyrua.contract import Backend, Observation, Verdict
from pyrua.specs import Body, Camera


class EpisodeControl(ABC):
    backend: Backend
    seen: Observation
    epoch: int
    ticks: int
    steps: int

    @abstractmethod
    def _begin_episode(self) -> None:
        """Holds the robot where the backend has put it, and forgets the last episode."""

    def reset(self, seed: int) -> None:
        """Begins an episode. If a person lays out the scene, only the counters restart."""
        self.ticks = 0
        self.steps = 0
        if episodic := capability(self.backend, Episodic):
            episodic.reset(seed)
            self.epoch += 1
            self._begin_episode()

    def meet(self) -> Brief:
        """Begins the episode that a benchmark's client has started."""
        hosted = capability(self.backend, Hosted)
        assert hosted
        brief = hosted.meet()
        self.epoch += 1
        self._begin_episode()
        return brief

    def brief(self) -> Brief:
        describing = capability(self.backend, Describing)
        return describing.brief() if describing else Brief()

    def verdict(self) -> Verdict | None:
        episodic = capability(self.backend, Episodic)
        return episodic.verdict() if episodic else None

    def ending(self) -> dict[str, Any]:
        """The record of an episode's end. A benchmark's client is told that it has ended."""
        hosted = capability(self.backend, Hosted)
        replayable = capability(self.backend, Replayable)
        return {
            "steps": self.steps,
            "tick": self.ticks,
            "positions": self.seen.positions,
            "verdict": hosted.conclude() if hosted else self.verdict(),
            "items": replayable.items() if replayable else None,
        }

    def meshes(self) -> dict[str, Any]:
        replayable = capability(self.backend, Replayable)
        return dict(replayable.meshes()) if replayable else {}

    def model(self) -> tuple[Body, tuple[Camera, ...]] | None:
        """The body and the cameras with the devices' own calibration, if they have one."""
        calibrated = capability(self.backend, SelfCalibrated)
        return calibrated.model() if calibrated else None

    def simulator(self) -> str | None:
        simulated = capability(self.backend, Simulated)
        return simulated.version() if simulated else None

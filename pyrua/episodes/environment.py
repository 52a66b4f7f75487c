"""A Gymnasium environment: the gate and the control loop in this process, with no workspace."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyrua.capabilities import Enumerated, Episodic, Hosted, capability
from pyrua.episodes.sampling import DEFAULT_FPS, picture_sizes, resized, resized_depth, with_width
from pyrua.episodes.stepping import send_action
from pyrua.errors import PyruaError
from pyrua.evaluator.configure import configure
from pyrua.evaluator.control.loop import ControlLoop
from pyrua.evaluator.episodes import SEEDS
from pyrua.evaluator.gate.gate import Gate
from pyrua.evaluator.gate.held import HeldThings
from pyrua.evaluator.recorder import periods_per_frame
from pyrua.evaluator.settings import Settings
from pyrua.registry import get_adapter

try:
    import gymnasium
    from gymnasium import spaces
except ImportError:
    raise PyruaError("make_env needs Gymnasium: install pyrua-sdk with its extra `gym`") from None

__all__ = ["make_env"]

DEFAULT_SECONDS = 120.0
ROUNDING = 1e-6  # by which a 32-bit action may pass a limit that it stands for

Observed = dict[str, NDArray[Any]]


def make_env(
    robot: str,
    task: str | None = None,
    *,
    variant: str | None = None,
    backend: str = "sim",
    fps: int = DEFAULT_FPS,
    cameras: Sequence[str] | None = None,
    width: int | None = None,
    depth: bool = False,
    max_seconds: float | None = None,
    force: float | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> "RobotEnv":
    """A Gymnasium environment for any backend whose episodes run in lock-step.

    Args:
        fps: Steps in a second. It must divide the backend's control rate.
        cameras: Those to observe. Default: all.
        width: The most pixels across a picture. Default: the camera's own.
        depth: Adds NAME_depth for each camera that has depth: metres along z, and 0 where there is none.
        max_seconds: Of robot time in an episode. Default: the backend's step limit, or else 120.
        force: The contact, in newtons, that every action declares. Default: the cell's `max_force`. With 0,
            any touch halts the robot.
        render_mode: With "rgb_array", `render` gives a fixed camera's picture.
        settings: `sensors`, `engine`, `scene`, `objects` or `options`, as `pyrua eval` takes them.
    """
    allowed = "sensors", "engine", "scene", "objects", "options"
    if others := settings.keys() - allowed:
        raise TypeError(f"make_env has no argument {min(others)!r}; its settings are {', '.join(allowed)}")
    settings = {key: str(value) if isinstance(value, Path) else value for key, value in settings.items()}
    chosen = Settings("", robot, variant, backend=backend, task=task, **settings)
    return RobotEnv(chosen, fps, cameras, width, max_seconds, force, render_mode, depth)


class RobotEnv(gymnasium.Env[Observed, NDArray[np.float32]]):
    """An action is a joint command for the end of the step, with a value for each of `channels`.

    The robot goes toward it as fast as its limits allow. An action that the gate refuses holds the robot, and
    `info["refused"]` has the reason. The reward is 1 when the task is done, which ends the episode.
    """

    def __init__(
        self,
        settings: Settings,
        fps: int,
        cameras: Sequence[str] | None,
        width: int | None,
        max_seconds: float | None,
        force: float | None,
        render_mode: str | None,
        depth: bool = False,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode {render_mode!r} must be None or 'rgb_array'")
        if max_seconds is not None and not max_seconds > 0:
            raise ValueError(f"max_seconds {max_seconds} must be above 0")
        adapter = get_adapter(settings.robot, settings.variant)
        self._config = with_width(configure(settings, adapter), width, depth)
        self._backend = adapter.backend(settings.backend)(self._config)
        hosted = capability(self._backend, Hosted)
        if hosted or capability(self._backend, Episodic) is None:
            raise PyruaError(f"the {settings.backend} backend does not reset and judge episodes by itself")
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": fps}
        self.render_mode = render_mode
        self.channels = self._config.body.space.names
        self._max_seconds = max_seconds
        self._force = force
        self._seed: int | None = None
        try:
            self._connect(fps, cameras, width, depth)
        except BaseException:
            self.close()
            raise

    def _connect(self, fps: int, cameras: Sequence[str] | None, width: int | None, depth: bool) -> None:
        body = self._config.body
        self._loop = ControlLoop(self._backend, body, lambda kind, value: None)
        if not self._loop.timing.waits:
            raise PyruaError("this backend does not run in lock-step, so it cannot be stepped")
        self._periods = periods_per_frame(self._loop.timing.period, fps)
        brief = self._loop.brief()
        self._gate = Gate(body, brief.cell or self._config.cell, self._loop.timing.period)
        most = self._gate.cell.max_force
        if self._force is not None and not 0 <= self._force <= most:
            raise ValueError(f"force {self._force:g} must be from 0 to the cell's {most:g} N")
        known = self._config.cameras if brief.cameras is None else brief.cameras
        self._sizes = picture_sizes(known, cameras, width)
        self._scene_camera = min(known, key=lambda each: each.link is not None, default=None)
        deep = [each.name for each in known if depth and each.depth and each.name in self._sizes]
        if depth and not deep:
            raise ValueError("depth is asked for, and none of the cameras observed has it")
        self._depth_keys = {name: f"{name}_depth" for name in deep}
        if taken := self._sizes.keys() & {"joints", *self._depth_keys.values()}:
            raise PyruaError(
                f"a camera is named {min(taken)}, which is another key of the observation; rename it"
            )

        self._low = np.array([-np.inf if each.min is None else each.min for each in body.space.channels])
        self._high = np.array([np.inf if each.max is None else each.max for each in body.space.channels])
        self.action_space = spaces.Box(self._low.astype(np.float32), self._high.astype(np.float32))
        observed: dict[str, spaces.Space[Any]] = {"joints": spaces.Box(-np.inf, np.inf, (body.space.size,))}
        for name, size in self._sizes.items():
            observed[name] = spaces.Box(0, 255, (size[1], size[0], 3), np.uint8)
        for name, key in self._depth_keys.items():
            observed[key] = spaces.Box(0, np.inf, self._sizes[name][::-1])
        self.observation_space = cast(spaces.Space[Observed], spaces.Dict(observed))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observed, dict[str, Any]]:
        """`seed` gives the scene that `pyrua eval` has for it."""
        super().reset(seed=seed)
        self._seed = self._next_seed() if seed is None else seed
        loop = self._loop
        loop.reset(self._seed)
        loop.arm()
        self._held = HeldThings()
        brief = loop.brief()
        if (cell := brief.cell or self._config.cell) != self._gate.cell:
            self._gate = Gate(self._config.body, cell, loop.timing.period)
        self._last_tick = (self._max_seconds or DEFAULT_SECONDS) / loop.timing.period - 1e-6
        if brief.max_steps and not self._max_seconds:
            self._last_tick = brief.max_steps
        task = self._config.task
        instruction = brief.instruction or (task.instruction if task else None)
        return self._observe(), {"seed": self._seed, "instruction": instruction}

    def step(self, action: ArrayLike) -> tuple[Observed, float, bool, bool, dict[str, Any]]:
        if self._seed is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        values = np.asarray(action, float)
        if values.shape != self._low.shape:
            raise ValueError(f"an action has shape {self._low.shape} ({', '.join(self.channels)})")
        loop = self._loop
        inside = values.clip(self._low, self._high)
        values = np.where(np.abs(values - inside) < ROUNDING, inside, values)
        force = self._gate.cell.max_force if self._force is None else self._force
        seconds = self._periods * loop.timing.period
        refused = send_action(loop, self._gate, self._held, values, seconds, force or None)
        for _ in range(self._periods):
            loop.tick()
        if loop.fault:
            raise PyruaError(loop.fault)
        verdict = loop.verdict()
        assert verdict
        over = loop.finished is not None or loop.ticks >= self._last_tick
        info = {
            "is_success": verdict.success,
            "reason": verdict.reason,
            "refused": refused,
            "stopped_by": loop.stopped_by or "",
        }
        return self._observe(), float(verdict.success), verdict.success, over and not verdict.success, info

    def render(self) -> Any:
        if self.render_mode is None or self._scene_camera is None:
            return None
        name = self._scene_camera.name
        return self._backend.observe([name]).images[name].rgb

    def close(self) -> None:
        self._backend.close()

    def _next_seed(self) -> int:
        count = self._config.task.seeds if self._config.task else None
        if capability(self._backend, Enumerated):
            return 0 if self._seed is None else (self._seed + 1) % (count or SEEDS)
        return int(self.np_random.integers(count or SEEDS))

    def _observe(self) -> Observed:
        seen = self._backend.observe(list(self._sizes))
        pictures = {name: resized(seen.images[name].rgb, size) for name, size in self._sizes.items()}
        depths = {
            key: resized_depth(seen.images[name].depth, self._sizes[name])
            for name, key in self._depth_keys.items()
        }
        return {"joints": np.array(seen.positions, np.float32), **pictures, **depths}

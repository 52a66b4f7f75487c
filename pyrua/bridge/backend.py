"""A benchmark's client, as a backend.

Under `pyrua up` it listens for the client itself, and takes the options `host`, `port` and `instruction`.
Under a `Host` it is given the `relay` to a trial that has begun.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, cast

from attrs import evolve, frozen

from pyrua.bridge.hosted import Bridge, HostedEpisode
from pyrua.bridge.relay import RemoteEpisode
from pyrua.bridge.server import LOOPBACK, listening
from pyrua.bridge.translator import Raw, Translator
from pyrua.capabilities import Brief, Episodic, Hosted, LivePictures
from pyrua.contract import JointCommand, Observation, Timing, Verdict
from pyrua.errors import EpisodeFinished, PyruaError, Refused, unknown
from pyrua.hookspecs import BackendConfig

OPTIONS = ("host", "port", "instruction")


@frozen
class Endpoint:
    """The parts of a `Benchmark` that its backend uses. `translator` makes one for a new episode."""

    backend: str
    period: float
    port: int
    translator: Callable[[], Translator]
    conversation: Callable[[Bridge], Callable[[Any], None]]


class BridgeBackend(Episodic, Hosted, LivePictures):
    """Time passes only in `command`."""

    def __init__(self, config: BackendConfig, benchmark: Endpoint) -> None:
        for name in config.options.keys() - {*OPTIONS, "relay"}:
            raise unknown(f"{benchmark.backend} option", name, OPTIONS)
        if not str(port := config.options.get("port", benchmark.port)).isdecimal():
            raise ValueError(f"the option port must be a number, not {port!r}")
        self._config = config
        self._benchmark = benchmark
        self._port = int(port)
        self._cleanup = ExitStack()
        self._url = ""
        self._begun: HostedEpisode | None = None
        self._trial: HostedEpisode | None = None
        self._seen = Observation(0.0, config.body.home, (0.0,) * config.body.space.size)

    def connect(self) -> Timing:
        options = self._config.options
        if "relay" in options:
            self._begun = cast(HostedEpisode, RemoteEpisode(*options["relay"]))
        else:
            bridge = Bridge(self._begin, most=1)
            server = listening(
                self._benchmark.conversation(bridge), options.get("host", LOOPBACK), self._port
            )
            self._url = self._cleanup.enter_context(server)
            self._cleanup.callback(bridge.end, "the evaluator was shut down")
        return Timing(self._benchmark.period, waits=True)

    def _begin(self, raw: Raw, brief: Brief) -> HostedEpisode:
        config = self._config
        benchmark = self._benchmark
        brief = evolve(brief, instruction=config.options.get("instruction", brief.instruction))
        translator = benchmark.translator()
        self._begun = HostedEpisode(translator, config.body, benchmark.period, raw, brief)
        return self._begun

    def meet(self) -> Brief:
        if self._begun is None:
            raise Refused(f"the benchmark's client has not begun an episode; point it at {self._url}")
        self._trial = self._begun
        self._begun = None
        self._seen = self._trial.observe()
        return self._trial.brief()

    def observe(self, cameras: Sequence[str] = ()) -> Observation:
        return self._trial.observe(cameras) if cameras and self._trial else self._seen

    def command(self, command: JointCommand) -> None:
        if self._trial:
            self._seen = self._trial.command(command.values)

    def hold(self) -> None:
        """Nothing moves without an action, so the robot holds already."""

    def conclude(self) -> Verdict | None:
        with suppress(EpisodeFinished):
            return self._trial.conclude() if self._trial else None
        return None

    def reset(self, seed: int) -> None:
        """Leaves this episode for the client's next. The client chooses the scene."""
        self._trial = None

    def verdict(self) -> Verdict:
        if verdict := self._trial and self._trial.judged():
            return verdict
        raise PyruaError("the benchmark's client keeps the verdict, and has not sent one")

    def close(self) -> None:
        self._cleanup.close()

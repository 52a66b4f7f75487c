"""The interface of a benchmark. `keymap.KeyMap` implements it for XPolicyLab's."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Protocol

from pyrua.bridge.translator import Translator
from pyrua.contract import Backend, Verdict
from pyrua.hookspecs import BackendConfig, BackendFactory
from pyrua.specs import Body, Camera

if TYPE_CHECKING:
    from websockets.sync.server import ServerConnection

    from pyrua.bridge.hosted import Bridge

Conversation = Callable[["ServerConnection"], None]


class Benchmark(Protocol):
    """`backend` is the name under which its plugin lists `bridged(...)`; `period` is a step's seconds."""

    @property
    def robot(self) -> str: ...
    @property
    def backend(self) -> str: ...
    @property
    def period(self) -> float: ...
    @property
    def port(self) -> int: ...

    def translator(self, body: Body, cameras: tuple[Camera, ...]) -> Translator:
        """A translator for a new episode."""

    def conversation(self, bridge: "Bridge") -> Conversation:
        """The connection handler of one server."""

    def rehearse(self, url: str, scene: BackendConfig, max_steps: int | None) -> tuple[Verdict, int]:
        """Plays the benchmark's client for one episode, over our simulator. Gives the steps used too."""


def load(reference: str) -> Benchmark:
    """The benchmark at "module:name". Plugins use this form to defer heavy imports."""
    benchmark: Benchmark = resolve_name(reference)
    return benchmark


def bridged(reference: str) -> BackendFactory:
    """The backend of the benchmark at "module:name", for the hook `pyrua_backends`."""

    def make(config: BackendConfig) -> Backend:
        from pyrua.bridge.backend import BridgeBackend, Endpoint

        benchmark = load(reference)
        translator = partial(benchmark.translator, config.body, config.cameras)
        endpoint = Endpoint(
            benchmark.backend, benchmark.period, benchmark.port, translator, benchmark.conversation
        )
        return BridgeBackend(config, endpoint)

    return make

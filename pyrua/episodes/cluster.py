"""Workers on a Ray cluster. Every node needs pyrua and the robot's plugin; the controller travels to it."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from pyrua.episodes.runner import Attempt
from pyrua.episodes.store import SceneKey, Trial
from pyrua.episodes.workers import EpisodeWorker, Work
from pyrua.errors import PyruaError

try:
    import ray
    from ray.exceptions import RayActorError, RayError, RayTaskError
except ImportError:
    raise PyruaError("--ray needs Ray: install pyrua-sdk with its extra `ray`") from None

PATIENCE = 10.0  # seconds for the head node to take a connection; Ray alone would try for minutes


@contextmanager
def connected(address: str) -> Iterator[int]:
    """Joins a running cluster, and gives the number of its CPUs."""
    if address == "local":
        raise ValueError("--ray takes the address of a running cluster; without it, jobs are local processes")
    try:
        if (place := urlsplit(address if "//" in address else f"//{address}")).port:
            socket.create_connection((place.hostname, place.port), PATIENCE).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        raise PyruaError(f"no Ray cluster answers at {address}: {error}") from None
    try:
        if (cpus := int(ray.cluster_resources().get("CPU", 0))) < 1:
            raise PyruaError(f"the Ray cluster at {address} has no CPU to give")
        yield cpus
    finally:
        ray.shutdown()


class _NodeWorker(EpisodeWorker):
    def __init__(self, work: Work) -> None:
        super().__init__(work, name=f"ray node {ray.get_runtime_context().get_node_id()[:8]}")

    def ready(self) -> None:
        """Answers once the actor has a node."""


class RayWorker:
    """An actor that dies in a scene fails it, and is replaced on whichever node has room."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._actor: Any = None

    def run(self, scene: SceneKey) -> Attempt:
        self._start()
        try:
            attempt: Attempt = ray.get(self._actor.run.remote(scene))
        except RayActorError:
            self._actor = None
            return Attempt(Trial(scene.seed, False, "not judged", "the worker died", task=scene.task))
        except RayTaskError as error:
            raise PyruaError(f"a Ray worker cannot run scenes: {error.cause}") from None
        return attempt

    def close(self) -> None:
        if actor := self._actor:
            self._actor = None
            with suppress(RayError):
                ray.get(actor.close.remote(), timeout=10)
            ray.kill(actor)

    def _start(self) -> None:
        if self._actor is not None:
            with suppress(RayActorError):
                ray.get(self._actor.ready.remote())
                return
        kind: Any = ray.remote(_NodeWorker)
        self._actor = kind.options(num_cpus=1, scheduling_strategy="SPREAD").remote(self._work)
        try:
            ray.get(self._actor.ready.remote())
        except RayError as error:
            raise PyruaError(f"a Ray worker cannot start; does every node have pyrua? {error}") from None

"""Rehearsals: a benchmark's local client plays our simulator's scenes against a server, over the wire."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext

from attrs import evolve, frozen

from pyrua.bridge.benchmark import Benchmark
from pyrua.bridge.host import Host
from pyrua.bridge.policies import Policy
from pyrua.hookspecs import BackendConfig
from pyrua.registry import get_adapter


@frozen
class Rehearsed:
    """`reason` is our simulator's judge's. `error` is what stopped the policy."""

    seed: int
    success: bool
    reason: str
    steps: int
    error: str | None = None
    run_dir: str | None = None

    def __str__(self) -> str:
        error = f"; the policy stopped: {self.error}" if self.error else ""
        verdict = "success" if self.success else "FAILURE"
        return f"seed {self.seed}: {verdict} after {self.steps} steps: {self.reason}{error}"


def scene_of(robot: str, variant: str | None, task: str, seed: int, sensors: str) -> BackendConfig:
    adapter = get_adapter(robot, variant)
    return BackendConfig(
        adapter.body, adapter.visuals, adapter.cameras, adapter.cell, adapter.task(task), seed, sensors
    )


def rehearsals(
    benchmark: Benchmark,
    scene: BackendConfig,
    seeds: Sequence[int],
    max_steps: int | None,
    policy: Policy | str,
    say: Callable[[str], None],
) -> Iterator[Rehearsed]:
    """`policy` is one to serve here, or the URL of a server that is running."""
    host = None
    if isinstance(policy, Policy):
        host = Host(
            benchmark, scene.body.variant, policy, say, scene.task.instruction if scene.task else None
        )
    with host.serving() if host else nullcontext(str(policy)) as url:
        for seed in seeds:
            verdict, steps = benchmark.rehearse(url, evolve(scene, seed=seed), max_steps)
            rehearsed = Rehearsed(seed, verdict.success, verdict.reason, steps)
            if host:
                result = host.results.get()
                rehearsed = evolve(rehearsed, error=result.error, run_dir=result.run_dir)
            yield rehearsed

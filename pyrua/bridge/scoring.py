"""Rehearsals: a benchmark's local client plays our simulator's scenes against a server, over the wire."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext

from attrs import evolve

from pyrua.bridge.benchmark import Benchmark
from pyrua.bridge.host import Host
from pyrua.episodes.policy import Policy
from pyrua.episodes.store import Trial
from pyrua.hookspecs import BackendConfig
from pyrua.registry import get_adapter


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
) -> Iterator[Trial]:
    """`policy` is one to serve here, or the URL of a server that is running."""
    assert scene.task
    host = None
    if isinstance(policy, Policy):
        host = Host(benchmark, scene.body.variant, policy, say, scene.task.instruction, record=False)
    with host.serving() if host else nullcontext(str(policy)) as url:
        for seed in seeds:
            verdict, steps = benchmark.rehearse(url, evolve(scene, seed=seed), max_steps)
            trial = host.results.get() if host else Trial(seed, None, "not judged", replayable=False)
            yield evolve(
                trial,
                task=scene.task.name,
                seed=seed,
                success=verdict.success,
                reason=verdict.reason,
                judge="simulator",
                steps=steps,
            )

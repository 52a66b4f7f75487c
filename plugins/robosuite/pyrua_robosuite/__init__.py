"""The robosuite and LIBERO benchmarks, as backends of the Panda."""

from pyrua import Backend, BackendConfig, BackendSpec, hookimpl
from pyrua_robosuite.tasks import VARIANTS, libero_tasks, robosuite_tasks


@hookimpl
def pyrua_backends(robot: str, variant: str | None) -> dict[str, BackendSpec]:
    if robot != "franka" or variant not in VARIANTS:
        return {}
    backends = {"robosuite": BackendSpec(_robosuite, robosuite_tasks)}
    if variant == "panda":
        backends["libero"] = BackendSpec(_libero, libero_tasks)
    return backends


def _robosuite(config: BackendConfig) -> Backend:
    from pyrua_robosuite.backend import BenchmarkBackend
    from pyrua_robosuite.environments import ROBOSUITE

    return BenchmarkBackend(config, ROBOSUITE)


def _libero(config: BackendConfig) -> Backend:
    from pyrua_robosuite.backend import LiberoBackend
    from pyrua_robosuite.environments import LIBERO

    return LiberoBackend(config, LIBERO)

"""The checks of `pyrua plugin check`, for a plugin's own tests. They need no test framework."""

from collections.abc import Callable, Iterator

from attrs import evolve

from pyrua.contract import Values
from pyrua.hookspecs import BackendConfig, BackendFactory
from pyrua.registry import RobotAdapter, get_adapter
from pyrua.testing.backend import backend_findings
from pyrua.testing.findings import Finding, assert_passed

__all__ = ["Finding", "backend_findings", "check_backend", "check_plugin", "findings"]


def check_plugin(robot: str, variant: str | None = None) -> list[Finding]:
    """Raises AssertionError unless a robot's hooks, model, IK, manual, prompt and simulation pass."""
    return assert_passed(findings(get_adapter(robot, variant)))


def check_backend(
    make: BackendFactory,
    config: BackendConfig,
    move: bool = True,
    truth: Callable[[], Values] | None = None,
    sweep: bool = False,
) -> list[Finding]:
    """Raises AssertionError unless the backend conforms. See `backend_findings`."""
    return assert_passed(backend_findings(make, config, move, truth, sweep))


def findings(adapter: RobotAdapter) -> Iterator[Finding]:
    """Every check that needs no hardware, as it is made."""
    from pyrua.testing.plugin import plugin_findings

    sound = True
    for finding in plugin_findings(adapter):
        sound &= finding.status != "failed" or finding.check not in ("hooks", "model")
        yield finding
    if sound:
        config = BackendConfig(adapter.body, adapter.visuals, adapter.cameras, adapter.cell)
        for finding in backend_findings(adapter.backends["sim"], config):
            yield evolve(finding, check=f"sim, {finding.check}")

"""The checks of `pyrua plugin check`, for a plugin's own tests. They need no test framework."""

from collections.abc import Callable

from pyrua.contract import Values
from pyrua.hookspecs import BackendConfig, BackendFactory
from pyrua.testing.backend import backend_findings
from pyrua.testing.findings import Finding, assert_passed

__all__ = ["Finding", "backend_findings", "check_backend"]


def check_backend(
    make: BackendFactory,
    config: BackendConfig,
    move: bool = True,
    truth: Callable[[], Values] | None = None,
) -> list[Finding]:
    """Raises AssertionError unless the backend conforms. See `backend_findings`."""
    return assert_passed(backend_findings(make, config, move, truth))

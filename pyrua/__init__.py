"""Let any coding agent drive any robot. Names are imported on first use; `public.py` lists the rest."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pyrua.capabilities import *  # noqa: F403
    from pyrua.contract import *  # noqa: F403
    from pyrua.episodes.connection import *  # noqa: F403
    from pyrua.episodes.environment import *  # noqa: F403
    from pyrua.errors import *  # noqa: F403
    from pyrua.hookspecs import *  # noqa: F403
    from pyrua.registry import *  # noqa: F403
    from pyrua.specs import *  # noqa: F403

_PUBLIC = {
    "capabilities": "Brief Episodic Hosted",
    "contract": "Backend Channel CommandSpace Grip Image JointCommand "
    "Observation Run StopCondition Timing Verdict Wait",
    "episodes.connection": "connect",
    "errors": "Disarmed EpisodeFinished NotRunning PyruaError Refused Stopped ToolError",
    "hookspecs": "BackendConfig BackendSpec RobotInfo ServiceCall TaskInfo hookimpl",
    "registry": "RobotAdapter get_adapter",
    "specs": "Area Arm Base Body BodySpec Camera Cell CoupledLimit Hand Margin Mesh Motor Pose Shape Visual",
}
_OPTIONAL = {"make_env": "episodes.environment"}  # it needs an extra, so `import *` leaves it out
_MODULES = {name: module for module, names in _PUBLIC.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)
    _MODULES |= _OPTIONAL

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'pyrua' has no attribute {name!r}")
        return getattr(import_module(f"pyrua.{_MODULES[name]}"), name)

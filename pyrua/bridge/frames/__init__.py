"""The built-in plugin that gives every robot the backend `frames`: recorded pictures in place of cameras."""

from pyrua.contract import Backend
from pyrua.hookspecs import BackendConfig, BackendFactory, hookimpl


@hookimpl
def pyrua_backends() -> dict[str, BackendFactory]:
    return {"frames": _make}


def _make(config: BackendConfig) -> Backend:
    from pyrua.bridge.frames.backend import FramesBackend

    return FramesBackend(config)

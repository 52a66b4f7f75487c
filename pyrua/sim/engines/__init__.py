"""The physics engines. Each is a folder, and nothing outside that folder imports its library."""

import pkgutil
from collections.abc import Callable
from importlib.util import find_spec

from pyrua.errors import PyruaError, unknown
from pyrua.sim.engines.base import Engine, RobotModel
from pyrua.sim.scene import Scene

# By the name of the library, with the default first.
ENGINES = {
    "mujoco": "pyrua.sim.engines.mujoco.engine:MujocoEngine",
    "pybullet": "pyrua.sim.engines.pybullet.engine:BulletEngine",
}


def check_engine(name: str | None) -> str:
    """The name of an engine that is installed. None is the default."""
    name = next(iter(ENGINES)) if name is None else name
    if name not in ENGINES:
        raise unknown("engine", name, ENGINES)
    if find_spec(name) is None:
        raise PyruaError(f"the engine {name} is not installed; run: pip install {name}")
    return name


def load_engine(name: str) -> Callable[[RobotModel, Scene, float], Engine]:
    """What makes an engine from a robot, a scene and the control period."""
    make: Callable[[RobotModel, Scene, float], Engine] = pkgutil.resolve_name(ENGINES[name])
    return make

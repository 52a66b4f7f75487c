"""Where a simulated scene's objects truly are, for tests of what the tools measure."""

from contextlib import closing
from pathlib import Path

from pyrua import BackendConfig, get_adapter
from pyrua.sim.backend import SimBackend
from pyrua.sim.scene_file import load_scene


def true_states(robot, task, seed, sensors="realistic"):
    """The state of each loose object as an episode begins. `task` is a name, or a scene file's path."""
    adapter = get_adapter(robot)
    task = load_scene(task) if isinstance(task, Path) else adapter.task(task)
    config = BackendConfig(adapter.body, adapter.visuals, adapter.cameras, adapter.cell, task, seed, sensors)
    with closing(SimBackend(config)) as sim:
        sim.connect()
        return {name: state for name, state in sim.world.states().items() if state.item.mass}

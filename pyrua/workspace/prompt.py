"""The API prompt of an installed robot, from the tools that a new workspace would have."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pyrua.api.prompt.assembly import assemble
from pyrua.api.prompt.primitives import left_out
from pyrua.api.prompt.reference import reference
from pyrua.api.robot import robot_class
from pyrua.client.toolbox import Toolbox
from pyrua.registry import RobotAdapter
from pyrua.workspace.code import code_files


def robot_prompt(adapter: RobotAdapter, primitives: str = "all") -> str:
    """The start of the prompt for an installed robot. It is the same, byte for byte, for every task."""

    with installed_tools(adapter) as toolbox:
        tools = toolbox.paths.keys() - left_out(toolbox.paths, primitives)
        api = reference(robot_class(adapter.name, adapter.variant), toolbox, tools)
        return assemble(adapter, api, toolbox.paths, primitives)


@contextmanager
def installed_tools(adapter: RobotAdapter) -> Iterator[Toolbox]:
    """The tools as a new workspace has them. No agent has touched these, so any process may import them."""

    with tempfile.TemporaryDirectory(prefix="pyrua-") as scratch:
        for name, content in code_files(adapter).items():
            (path := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        yield Toolbox(Path(scratch))

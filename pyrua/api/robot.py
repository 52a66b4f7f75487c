"""`robo`: a workspace's tools as methods."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyrua.client.session import Session
from pyrua.specs import Body, Cell


class RobotBase:
    """One method for each tool, as its file is at the call. All that faces the host starts with `_`."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def body(self) -> Body:
        """The robot's channels, arms and hands."""
        return self._session.link.published.body

    @property
    def cell(self) -> Cell:
        """The limits in force."""
        return self._session.link.published.cell

    @property
    def instruction(self) -> str | None:
        """The task."""
        return self._session.link.published.instruction

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in (names := self._session.toolbox.paths):
            raise AttributeError(f"robo has no {name!r}; its tools are: {', '.join(names)}")
        tool = self._session.toolbox.tool(name)
        whole = inspect.signature(tool.function)
        signature = whole.replace(parameters=list(whole.parameters.values())[1:])

        def method(*positional: Any, **named: Any) -> Any:
            try:
                arguments = signature.bind(*positional, **named).arguments
            except TypeError as error:
                raise ValueError(f"{error}; {name} takes {', '.join(signature.parameters)}") from None
            return self._session.call(name, arguments)

        method.__name__, method.__doc__ = name, tool.function.__doc__
        method.__signature__ = signature  # type: ignore[attr-defined]
        return method

    def __dir__(self) -> list[str]:
        own = [name for name in super().__dir__() if not name.startswith("_")]
        return sorted({*own, *self._session.toolbox.paths})


def connect(root: Path | str = ".", sender: str = "robo") -> RobotBase:
    """`robo` for a workspace whose evaluator is up. It runs the workspace's code in this process."""
    return RobotBase(Session(Path(root).resolve(), sender))

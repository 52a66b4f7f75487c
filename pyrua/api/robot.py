"""`robo`: a workspace's tools as methods."""

import inspect
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, get_args, get_origin

from pyrua.api.notebook import NotebookSession
from pyrua.client.needs import declared_needs
from pyrua.client.session import Session
from pyrua.errors import ToolError
from pyrua.results import Box
from pyrua.specs import Body, Cell, Quat, Vec3

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from pyrua.vision.frame import Frame


class RobotBase:
    """One method for each tool, loaded from its file at each call. Names for the host start with `_`.

    A plugin may subclass it. Each public method and property is then in the prompt, so write their docstrings
    for a model. A member or a tool that is named in `ABSENT_MEMBERS` is neither shown nor callable.
    """

    ABSENT_MEMBERS: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, session: Session, without: frozenset[str] = frozenset()) -> None:
        self._session = session
        self._absent = without | set(self.ABSENT_MEMBERS)
        self._stage: str | None = None

    @property
    def instruction(self) -> str | None:
        """The task."""
        return self._session.link.published.instruction

    @property
    def body(self) -> Body:
        """The robot's model: .arms, .space.channels, .home."""
        return self._session.link.published.body

    @property
    def cell(self) -> Cell:
        """The limits in force: .box_min, .box_max, .table_z, .tool_speed."""
        return self._session.link.published.cell

    def frame(self, camera: str, sequence: int | None = None) -> "Frame":
        """A picture as arrays: .rgb[v,u], .depth[v,u] (0: none), .pose (4x4).

        .unproject(pixels (N,2), depths (N)) gives world points (N,3).
        """
        if sequence is None:
            sequence = self._session.call("observe", {"cameras": [camera]}).sequence
        else:
            self._session.call("status", {})  # by which a picture of an earlier scene is known
        frame: Frame = self._session._robot_now().look([camera], sequence)[camera]
        return frame

    def points(self, box: Box | None = None) -> "NDArray[np.float64]":
        """In the world, (N,3). With no box, all but the robot's."""
        if box is None:
            self._session.call("status", {})
            objects = self._session.toolbox.module("util.objects")
            scene: NDArray[np.float64] = objects.all_points(self._session._robot_now())
            return scene
        points: NDArray[np.float64] = self._about_object("object_points", box)
        return points

    def mask(self, box: Box, camera: str) -> "NDArray[np.bool_]":
        """Its pixels, [v,u]."""
        mask: NDArray[np.bool_] = self._about_object("object_mask", box, camera)
        return mask

    def quat_along(self, approach: Vec3, jaws: Vec3) -> Quat:
        """The tool's z along `approach`, and its y nearest to `jaws`."""
        from pyrua.motion.transforms import to_quat, tool_rotation

        return to_quat(tool_rotation(approach, jaws))

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """A context manager that names a part of a controller in its trials."""
        outer = self._stage
        failure = None
        self._stage = f"{outer}/{name}" if outer else str(name)
        self._session.link.call("note", stage=self._stage)
        try:
            yield
        except BaseException as error:
            failure = str(error)[:200]
            raise
        finally:
            self._stage = outer
            with suppress(ToolError):
                self._session.link.call("note", stage=outer, error=failure)

    def _about_object(self, helper: str, box: Box, *arguments: str) -> Any:
        if not isinstance(box, Box):
            raise ValueError(f"box must be a Box, such as locate(...).box, not {type(box).__name__}")
        self._session.call("status", {})  # by which an object of an earlier scene is known
        function = getattr(self._session.toolbox.module("util.objects"), helper)
        return function(self._session._robot_now(), box, *arguments)

    def _tools(self) -> list[str]:
        return [name for name in self._session.toolbox.paths if self._offers(name)]

    def _offers(self, name: str) -> bool:
        path = self._session.toolbox.path(name)
        if path is None or name in self._absent:
            return False
        try:
            return declared_needs(path) <= self._session.features
        except (SyntaxError, ValueError):  # calling it says what is wrong with the file
            return True

    def _method(self, name: str) -> Callable[..., Any]:
        tool = self._session.toolbox.tool(name)
        whole = inspect.signature(tool.function)
        returns = whole.return_annotation
        returns = get_args(returns)[-1] if get_origin(returns) is Generator else returns
        signature = inspect.Signature(list(whole.parameters.values())[1:], return_annotation=returns)

        def method(*positional: Any, **named: Any) -> Any:
            try:
                arguments = signature.bind(*positional, **named).arguments
            except TypeError as error:
                raise ValueError(f"{error}; {name} takes {', '.join(signature.parameters)}") from None
            return self._session.call(name, arguments)

        method.__name__ = method.__qualname__ = name
        method.__doc__ = f"{inspect.getdoc(tool.function) or ''}\n\n{tool.overview}"
        method.__signature__ = signature  # type: ignore[attr-defined]
        return method

    if not TYPE_CHECKING:

        def __getattribute__(self, name: str) -> Any:
            if not name.startswith("_") and name in self.__dict__.get("_absent", ()):
                raise AttributeError(name)
            return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        if not self._offers(name):
            raise AttributeError(f"robo has no {name!r}; it has: {', '.join(dir(self))}")
        return self._method(name)

    def __dir__(self) -> list[str]:
        own = {name for name in super().__dir__() if not name.startswith("_") and not name.isupper()}
        return sorted({*own, *self._tools()} - self._absent)


def robot_class(robot: str, variant: str | None) -> type[RobotBase]:
    """The class that the robot's plugin gives, or RobotBase."""
    from pyrua.registry import registry

    kind = registry().adapter(robot, variant).robot_class if robot in registry().robots else None
    if kind is not None and not issubclass(kind, RobotBase):
        raise ToolError(f"the robot class of {robot}, {kind.__name__}, must be a subclass of RobotBase")
    return kind or RobotBase


def bind(session: Session, without: frozenset[str] = frozenset()) -> RobotBase:
    """`robo` for a session. `without` names more members to leave out."""
    body = session.link.published.body
    return robot_class(body.name, body.variant)(session, without)


def connect(root: Path | str = ".", sender: str = "robo") -> RobotBase:
    """`robo` for a workspace whose evaluator is up. It runs the workspace's code in this process."""
    return bind(NotebookSession(Path(root).resolve(), sender))

"""Calls a workspace's tools against its evaluator. Every face goes through here."""

from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from pyrua._util.signatures import validate
from pyrua.client.link import Link, plain, signal_hold
from pyrua.client.needs import features
from pyrua.client.toolbox import Tool, Toolbox
from pyrua.contract import JointCommand, Observation, Run, Wait
from pyrua.errors import Disarmed, NotRunning, Refused, ToolError
from pyrua.protocol import Episode, unpack_observation


class Session:
    """One client, for one call at a time. `sender` names it in the audit log.

    With `refresh`, perception/ is current when a call returns. `on_step` hears of each observation that a
    moving tool receives.
    """

    def __init__(
        self,
        root: Path,
        sender: str,
        refresh: bool = False,
        toolbox: Toolbox | None = None,
        link: Link | None = None,
    ) -> None:
        self.root = root
        self.refresh = refresh
        self.toolbox = toolbox or Toolbox(root)
        self.link = link or Link(root, sender)
        self.on_step: Callable[[Observation], None] = lambda observation: None
        self.steps_left: int | None = None
        self._robot: Any = None

    @property
    def features(self) -> set[str]:
        published = self.link.published
        return features(published.body, published.cameras, published.services)

    def call(self, name: str, arguments: Mapping[str, Any]) -> Any:
        """Runs a tool to its end, and returns its result. Arguments may hold results and NumPy values."""
        if name == "hold":  # halts before anything that could be slow or fail; the tool then confirms it
            with self.link.holding():
                return self._call(name, arguments)
        return self._call(name, arguments)

    def _call(self, name: str, arguments: Mapping[str, Any]) -> Any:
        tool = self.toolbox.tool(name)
        given = msgspec.to_builtins(arguments, enc_hook=plain)
        checked = validate(tool.function, 1, given)
        report = self.link.call("state", tool=name, arguments=given)
        if report.get("edition", 0) != self.link.published.edition:
            self.link.published = self.link.read_published()
            self._robot = None
        if missing := tool.needs - self.features:
            raise ToolError(f"{name} needs {' and '.join(sorted(missing))}, and the robot has none now")
        self._update(robot := self._robot_now(), report)
        outcome: Any = None
        try:
            outcome = result = self._perform(tool, robot, checked)
            return result
        except BaseException as error:
            outcome = {"error": str(error)}
            raise
        finally:
            with suppress(ToolError, OSError):
                self.link.call("release", result=_loggable(outcome), refresh=self.refresh)

    def answer(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """`call`, as the JSON object that an agent reads. It has `steps_left` where there is a budget."""
        result = to_json(self.call(name, arguments))
        budget = {} if self.steps_left is None else {"steps_left": self.steps_left}
        return (result if isinstance(result, dict) else {"result": result}) | budget

    def close(self) -> None:
        self.link.close()

    def _robot_now(self) -> Any:
        kind = self.toolbox.module("util.robot").Robot
        if type(self._robot) is not kind:
            self._robot = kind(self.link)
        return self._robot

    def _perform(self, tool: Tool, robot: Any, arguments: dict[str, Any]) -> Any:
        result = tool.function(robot, **arguments)
        if not isinstance(result, Generator):
            return result
        with closing(result):
            result = self._drive(result, robot)
        if self.toolbox.path("track_points") and robot.recall("tracks", dict):
            with suppress(ToolError):
                self.toolbox.tool("track_points").function(robot)
        return result

    def _drive(self, motion: Generator[Any, Any, Any], robot: Any) -> Any:
        """Sends what a tool yields. A refusal is raised inside the tool, which may try another way.

        No other way helps a disarmed robot, so that refusal ends the tool.
        """
        sending = False
        try:
            step = next(motion)
            while True:
                sending = True
                try:
                    self._update(robot, self._send(step, robot.period))
                except Disarmed:
                    raise
                except Refused as refusal:
                    sending = False
                    step = motion.throw(refusal)
                else:
                    sending = False
                    self.on_step(robot.state)
                    step = motion.send(robot.state)
        except StopIteration as end:
            return end.value
        except BaseException as error:
            if (sending and not isinstance(error, ToolError)) or (not sending and robot.state.moving):
                self._halt_own()
            raise

    def _halt_own(self) -> None:
        """Ends this client's motion, and leaves another's alone."""
        try:
            self.link.call("abandon")
        except (NotRunning, OSError):  # the evaluator cannot say whose the motion is
            with suppress(NotRunning):
                signal_hold(self.root)
        except ToolError:
            pass

    def _send(self, step: object, period: float) -> Any:
        if isinstance(step, JointCommand):
            step = Run((period,), (step.values,), step.channels, step.grip, settle=False)
        if isinstance(step, Run):
            return self.link.call("run", run=step)
        if isinstance(step, Wait):
            return self.link.call("wait", seconds=step.seconds)
        raise ToolError(f"a tool yields a JointCommand, a Run or a Wait, not {type(step).__name__}")

    def _update(self, robot: Any, report: dict[str, Any]) -> None:
        robot.state = unpack_observation(report["observation"])
        robot.episode = msgspec.convert(report["episode"], Episode)
        self.steps_left = robot.episode.steps_left


def to_json(result: Any) -> Any:
    """A result as JSON values, with lengths to a hundredth of a millimetre."""
    return _rounded(msgspec.to_builtins(result, enc_hook=plain))


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    return round(value, 5) + 0.0 if isinstance(value, float) else value


def _loggable(result: Any) -> Any:
    with suppress(ValueError, TypeError):
        if len(msgspec.json.encode(values := to_json(result))) < 2**16:
            return values
    return f"a {type(result).__name__} that is not kept"

"""What can go wrong. Bad arguments raise the built-in ValueError."""

from collections.abc import Iterable


class PyruaError(Exception):
    """A failure that the user can act on. Commands print it without a traceback and exit with 1."""


class ToolError(PyruaError):
    """A tool could not do what was asked. The message says what would work."""


class Refused(ToolError):
    """The evaluator refused a request. Nothing moved."""


class Stopped(ToolError):
    """A stop ended the motion early. The robot holds where it is."""


class Disarmed(Refused, Stopped):
    """The robot is disarmed or has a fault. Nothing moved, and nothing will until the operator acts."""


class NotRunning(ToolError):
    """No evaluator answers for this workspace."""


class EpisodeFinished(BaseException):
    """The episode is over. It is not an Exception, so that `except Exception` cannot hide it."""


def unknown(kind: str, name: object, choices: Iterable[str]) -> ValueError:
    """The error for a name that does not exist, which lists those that do."""
    return ValueError(f"unknown {kind} {name!r}; choose from: {', '.join(choices) or '(none)'}")


def exit_status(error: BaseException) -> int:
    """1 for a failure or a refusal, 2 for bad arguments, and 3 once the episode is over."""
    return 3 if isinstance(error, EpisodeFinished) else 2 if isinstance(error, ValueError) else 1

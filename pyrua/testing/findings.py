"""What a check found."""

from collections.abc import Callable, Iterable
from typing import Literal

from attrs import frozen

from pyrua.errors import EpisodeFinished


class Failed(AssertionError):
    """A check does not hold."""


class Skipped(Exception):
    """A check does not apply, or was not allowed."""


@frozen
class Finding:
    """`detail` is what was measured, or else why the check failed or was skipped."""

    check: str
    status: Literal["passed", "failed", "skipped"]
    detail: str

    def __str__(self) -> str:
        return f"{self.status:8}{self.check}: {self.detail}"


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failed(otherwise)


def attempt(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "passed", check())
    except Skipped as reason:
        return Finding(name, "skipped", str(reason))
    except Failed as error:
        return Finding(name, "failed", str(error))
    except (Exception, EpisodeFinished) as error:  # a plugin's code may raise anything
        return Finding(name, "failed", f"{type(error).__name__}: {error}")


def assert_passed(findings: Iterable[Finding]) -> list[Finding]:
    """Runs the checks, and raises AssertionError with every one that failed."""
    found = list(findings)
    failures = [str(each) for each in found if each.status == "failed"]
    require(not failures, "\n".join(failures))
    return found

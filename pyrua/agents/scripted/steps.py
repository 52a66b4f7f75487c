"""The steps of a scripted model."""

from typing import Any

from attrs import field, frozen


@frozen
class Call:
    """Calls the tool whose name ends in `name`. Arguments given as text are sent as they are."""

    name: str
    arguments: dict[str, Any] | str = field(factory=dict)


@frozen
class Shell:
    """Runs a command with whatever shell tool the agent offers."""

    command: str


@frozen
class Say:
    text: str


@frozen
class Fail:
    """Answers with an HTTP error, and asks for a retry at once."""

    status: int = 429
    message: str = "The scripted model is busy."


@frozen
class Seen:
    """What the agent sent after the model's last reply: its text, and how many pictures."""

    text: str
    images: int


Step = Call | Shell | Say | Fail

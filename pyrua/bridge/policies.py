"""Who drives the robot in a benchmark's episode: a controller file, an agent, nobody, or the user."""

import threading
from collections.abc import Callable
from pathlib import Path

from attrs import field, frozen

from pyrua.agents.job import Agent, Budgets
from pyrua.api.program import run_program


@frozen
class Policy:
    """With `hold` the robot keeps its pose. With nothing at all, each episode's workspace is the user's."""

    controller: Path | None = None
    agent: Agent | None = None
    hold: bool = False
    budgets: Budgets = field(factory=Budgets)
    unconfined: bool = False

    def __attrs_post_init__(self) -> None:
        if sum(map(bool, (self.controller, self.agent, self.hold))) > 1:
            raise ValueError("choose one policy: a controller, an agent, or hold")
        if self.controller and not self.controller.is_file():
            raise ValueError(f"the controller {self.controller} is not a file")
        if self.agent:
            self.agent.check()

    def drive(self, root: Path, stop: threading.Event, say: Callable[[str], None]) -> str | None:
        """Returns when the policy has finished, with what went wrong, if anything did."""
        if self.controller:
            outcome = run_program(
                root, self.controller, self.budgets.seconds, say, unconfined=self.unconfined
            )
            return None if outcome.status == 3 else outcome.error
        if self.agent:
            from pyrua.agents.play import play

            return play(root, self.agent, self.budgets, stop=stop).error
        say(f"its workspace is {root}")
        stop.wait()
        return None


@frozen
class Choice:
    """A policy as a command's options or a deploy.yml give it, with the robot's `variant`."""

    controller: str | None = None
    agent: str | None = None
    hold: bool = False
    model: str | None = None
    face: str | None = None
    base_url: str | None = None
    max_seconds: float | None = None
    unconfined: bool = False
    variant: str | None = None

    def policy(self, folder: Path) -> Policy:
        """A controller's path counts from `folder`."""
        if not self.agent and (self.model or self.face or self.base_url):
            raise ValueError("model, face and base_url are an agent's settings; choose the agent too")
        agent = None
        if self.agent:
            agent = Agent(self.agent, self.face, self.model, self.base_url, unconfined=self.unconfined)
        controller = (folder / self.controller).resolve() if self.controller else None
        budgets = Budgets() if self.max_seconds is None else Budgets(seconds=self.max_seconds)
        return Policy(controller, agent, self.hold, budgets, self.unconfined)

"""A policy server's choice of policy, as its options or a deploy.yml give it."""

from pathlib import Path

from attrs import frozen

from pyrua.agents.job import Agent, Budgets
from pyrua.episodes.policy import Policy


@frozen
class Choice:
    """A policy, with the robot's `variant`."""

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
        policy = Policy(controller, agent, self.hold, budgets, self.unconfined)
        policy.check()
        return policy

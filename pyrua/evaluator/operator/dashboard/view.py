"""What the dashboard shows of a workspace's evaluator, and of its training."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pyrua.evaluator.launch import operate
from pyrua.evaluator.operator.dashboard.cameras import CameraFeed
from pyrua.evaluator.operator.dashboard.timeline import Timeline
from pyrua.evaluator.operator.view_address import view_address

Budget = tuple[str, float, float | None]  # its name, what is used, and any limit


class DashboardView:
    """Follows the evaluator through restarts. `agent_budgets` is given the run folder."""

    def __init__(self, root: Path, agent_budgets: Callable[[Path], list[Budget]]) -> None:
        self.root = root
        self._agent_budgets = agent_budgets
        self._lock = threading.Lock()
        self._timeline: Timeline | None = None
        self._feeds: dict[str, CameraFeed] = {}

    def state(self) -> dict[str, Any]:
        panel: dict[str, Any] = operate(self.root, "panel")
        run = Path(panel["run_dir"])
        with self._lock:
            if self._timeline is None or self._timeline.run != run:
                self._timeline = Timeline(run)
                self._feeds = {}
            self._feeds = {
                name: self._feeds.get(name) or CameraFeed(self.root, name) for name in panel["cameras"]
            }
            events = self._timeline.rows(panel.pop("verdicts"))
        budgets: list[Budget] = [
            ("Episode steps", panel["steps"], panel["max_steps"]),
            ("Episode seconds", panel["seconds"], panel["max_seconds"]),
        ]
        view = view_address(self.root)
        return panel | {"events": events, "budgets": budgets + self._agent_budgets(run), "view": view}

    def frames(self) -> list[dict[str, Any]]:
        return [feed.latest() for feed in self._feeds.values()]

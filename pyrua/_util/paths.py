"""Where pyrua keeps what no workspace may hold."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """PYRUA_HOME, by default the user's state folder: evaluators, their runs and caches."""
    return Path(os.environ.get("PYRUA_HOME") or platformdirs.user_state_dir("pyrua")).resolve()

"""Where pyrua keeps what no workspace may hold."""

import os
import stat
from pathlib import Path

import platformdirs


def home() -> Path:
    """PYRUA_HOME, by default the user's state folder: evaluators, their runs and caches."""
    return Path(os.environ.get("PYRUA_HOME") or platformdirs.user_state_dir("pyrua")).resolve()


def runtime_dir() -> Path:
    """The user's private folder for locks and links, whatever PYRUA_HOME and TMPDIR are in each terminal."""
    folder = Path(f"/tmp/pyrua-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode) or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not a private folder of this user")
    return folder

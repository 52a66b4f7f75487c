"""Confinement by macOS's sandbox-exec. In a profile the last rule that matches wins."""

import sys
from pathlib import Path

from pyrua.api.sandbox.policy import Access, Rules

PROGRAM = "/usr/bin/sandbox-exec"
BASE = """(version 1)
(deny default)
(allow process-exec file-read-metadata sysctl-read)
(allow signal process-info* (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* (subpath "/System/Volumes/Preboot/Cryptexes") (subpath "/private/var/db/dyld"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"""
CLAUSES = {
    Access.NONE: "(deny file-read* file-write* (subpath {0})) (allow file-read-metadata (subpath {0}))",
    Access.LIST: "(allow file-read* (literal {0}))",
    Access.READ: "(allow file-read* file-map-executable (subpath {0})) (deny file-write* (subpath {0}))",
    Access.WRITE: "(allow file-read* file-map-executable file-write* (subpath {0}))",
}


def works() -> bool:
    return sys.platform == "darwin" and Path(PROGRAM).exists()


def command(rules: Rules, forks: bool) -> list[str]:
    """The prefix that confines a command. Paths are parameters, so that none can be read as a rule."""
    words = [PROGRAM]
    profile = BASE + ("(allow process-fork)\n" if forks else "")
    for number, (path, rule) in enumerate(sorted(rules.items())):
        words += ["-D", f"PATH{number}={path}"]
        profile += CLAUSES[rule].format(f'(param "PATH{number}")') + "\n"
    return [*words, "-p", profile]

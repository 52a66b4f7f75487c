"""The entry point of a confined process: drops privileges, then runs the given module.

Usage: python -m pyrua.api.sandbox TERMS MODULE [ARGUMENT ...]
"""

import json
import resource
import runpy
import sys
from contextlib import suppress
from pathlib import Path

from pyrua.api.sandbox import landlock, seccomp
from pyrua.api.sandbox.policy import Access

LARGEST_FILE = 2**30


def enter(mechanism: str, rules: dict[str, int], memory: int, forks: bool) -> None:
    limits = {resource.RLIMIT_AS: memory, resource.RLIMIT_FSIZE: LARGEST_FILE, resource.RLIMIT_CORE: 0}
    for kind, limit in limits.items():
        with suppress(ValueError):  # it is lower already, or this is macOS, which may not limit memory
            resource.setrlimit(kind, (limit, limit))
    if mechanism == "sandbox-exec":
        return
    seccomp.drop_privileges()
    unguarded: seccomp.Calls = {}
    if mechanism == "landlock":
        landlock.restrict({Path(path): Access(rule) for path, rule in rules.items()})
        unguarded = seccomp.FILE_ATTRIBUTES | (
            {} if landlock.version() >= landlock.SCOPED else seccomp.SIGNALS
        )
    seccomp.forbid(unguarded, forks)


if __name__ == "__main__":
    enter(**json.loads(sys.argv[1]))
    del sys.argv[:2]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)

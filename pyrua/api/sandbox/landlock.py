"""Confinement by Linux's Landlock, which needs no program and no privilege. A process applies it to itself.

Landlock only grants, and a grant covers all beneath it. So a folder that holds an exception is granted entry
by entry, which has two effects: nothing new can be made at a workspace's top level, and the names of files,
never their contents, may show inside a hidden folder. The constants are those of linux/landlock.h.
"""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pyrua.api.sandbox.policy import Access, Rules
from pyrua.api.sandbox.seccomp import LIBC, checked

CREATE_RULESET = 444
ADD_RULE = 445
RESTRICT_SELF = 446
EXECUTE = 1
WRITE_FILE = 1 << 1
READ_FILE = 1 << 2
READ_DIR = 1 << 3
TRUNCATE = 1 << 14
MAKE_DEVICES = 1 << 6 | 1 << 11
EVERYTHING = (1 << 15) - 1
RIGHTS = {
    Access.LIST: READ_DIR,
    Access.READ: READ_DIR | READ_FILE | EXECUTE,
    Access.WRITE: EVERYTHING & ~MAKE_DEVICES,
}
OF_FILES = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
OLDEST, SCOPED = 3, 6  # the versions that guard truncation (Linux 6.2), and signals (6.12)
SCOPE_SOCKETS_AND_SIGNALS = 3
OWN = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/dev/urandom", "/dev/zero")


def version() -> int:
    """Negative where the kernel has none."""
    return int(LIBC.syscall(CREATE_RULESET, None, ctypes.c_size_t(0), 1)) if sys.platform == "linux" else -1


def works() -> bool:
    return version() >= OLDEST


def restrict(rules: Rules) -> None:
    scopes = SCOPE_SOCKETS_AND_SIGNALS if version() >= SCOPED else 0
    handled = struct.pack("=QQQ", EVERYTHING, 0, scopes)
    ruleset = checked(LIBC.syscall(CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))
    rules = rules | {Path(path).resolve(): Access.READ for path in OWN} | {Path("/dev/null"): Access.WRITE}
    for top, rule in rules.items():
        for path, granted in _grants(rules, top, rule):
            with suppress(FileNotFoundError, PermissionError):
                _add(ruleset, path, RIGHTS[granted])
    checked(LIBC.syscall(RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _grants(rules: Rules, path: Path, rule: Access) -> Iterator[tuple[Path, Access]]:
    """What to grant so that `path` has `rule`, and nothing beneath it has more than its own."""
    if rule == Access.NONE:
        return
    beneath = os.path.join(path, "")  # noqa: PTH118 (text compares a hundred times faster than paths)
    least = min((own for other, own in rules.items() if str(other).startswith(beneath)), default=rule)
    yield path, max(min(least, rule), Access.LIST)
    if rule > max(least, Access.LIST):
        for entry in path.iterdir():
            if rules.get(entry, Access.LIST) == Access.LIST:
                yield from _grants(rules, entry, rule)


def _add(ruleset: int, path: Path, rights: int) -> None:
    descriptor = os.open(path, getattr(os, "O_PATH", 0) | os.O_NOFOLLOW)
    mode = os.fstat(descriptor).st_mode
    rights &= EVERYTHING if stat.S_ISDIR(mode) else OF_FILES
    if rights and not stat.S_ISLNK(mode):
        checked(LIBC.syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0))
    os.close(descriptor)

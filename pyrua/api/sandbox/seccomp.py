"""The system calls that confined code may not make on Linux, whichever mechanism guards its files."""

import ctypes
import errno
import os
import struct

LIBC = ctypes.CDLL(None, use_errno=True)
MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # AUDIT_ARCH_* of linux/audit.h

# A call's number on each of those machines, from asm/unistd_64.h and asm-generic/unistd.h.
Calls = dict[str, tuple[int, int | None]]
SOCKETS: Calls = {"socket": (41, 198), "io_uring_setup": (425, 425)}
KEYRING: Calls = {"add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219)}
UNCOUNTED_MEMORY: Calls = {"memfd_create": (319, 279), "shmget": (29, 194), "shmat": (30, 196)}
LEAVING_THE_GROUP: Calls = {"setsid": (112, 157), "setpgid": (109, 154)}
FORKS: Calls = {"fork": (57, None), "vfork": (58, None)}
SIGNALS: Calls = {
    **{"kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131), "pidfd_send_signal": (424, 424)},
    **{"rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240)},
}
FILE_ATTRIBUTES: Calls = {
    **{"chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452)},
    **{"chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54)},
    **{"setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463)},
    **{"removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16)},
    **{"removexattrat": (466, 466), "utime": (132, None), "utimes": (235, None)},
    **{"futimesat": (261, None), "utimensat": (280, 88)},
}
SCHEDULING: Calls = {"setpriority": (141, 140), "sched_setscheduler": (144, 119), "sched_setattr": (314, 274)}
ONLY_ON_ITSELF: Calls = {"prlimit64": (302, 261), "sched_setaffinity": (203, 122)}
SOCKETPAIR = (53, 199)
CLONE = (56, 220)
CLONE3 = (435, 435)

LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06  # classic BPF
NUMBER, MACHINE, ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data
ALLOW = 0x7FFF0000
FAIL = 0x00050000
X32 = 0x40000000
CLONE_THREAD = 0x10000
SOCK_STREAM = 1
PR_SET_SECCOMP = 22
PR_SET_NO_NEW_PRIVS = 38
CAPABILITY_VERSION = 0x20080522
Instruction = tuple[int, int, int, int]


def drop_privileges() -> None:
    """Drops all capabilities permanently, so that the limits bind root too."""
    checked(LIBC.prctl(PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
    checked(LIBC.capset(ctypes.create_string_buffer(struct.pack("=Ii", CAPABILITY_VERSION, 0)), bytes(24)))


def forbid(more: Calls, forks: bool) -> None:
    """Has these calls fail with EPERM, and those that are always forbidden. Threads are always allowed."""
    machine = os.uname().machine
    column = list(MACHINES).index(machine)
    refuse = (RETURN, 0, 0, FAIL | errno.EPERM)
    program = [(LOAD, 0, 0, MACHINE), (IF_EQUAL, 1, 0, MACHINES[machine]), refuse]
    program += [(LOAD, 0, 0, NUMBER), (IF_AT_LEAST, 0, 1, X32), refuse]

    def on(numbers: tuple[int, int | None], *steps: Instruction) -> None:
        if (number := numbers[column]) is not None:
            program.extend([(IF_EQUAL, 0, len(steps), number), *steps])

    def only_if(numbers: tuple[int, int | None], argument: int, mask: int, value: int) -> None:
        test = (LOAD, 0, 0, ARGUMENTS + 8 * argument), (AND, 0, 0, mask), (IF_EQUAL, 0, 1, value)
        on(numbers, *test, (RETURN, 0, 0, ALLOW), refuse)

    always = SOCKETS | KEYRING | UNCOUNTED_MEMORY | LEAVING_THE_GROUP | SCHEDULING
    for numbers in (always | more | ({} if forks else FORKS)).values():
        on(numbers, refuse)
    for numbers in ONLY_ON_ITSELF.values():
        only_if(numbers, 0, 0xFFFFFFFF, 0)
    only_if(SOCKETPAIR, 1, 0xF, SOCK_STREAM)  # asyncio needs a pair; one for datagrams could send elsewhere
    if not forks:
        on(CLONE3, (RETURN, 0, 0, FAIL | errno.ENOSYS))  # its flags cannot be seen; libc then tries clone
        only_if(CLONE, 0, CLONE_THREAD, CLONE_THREAD)
    program.append((RETURN, 0, 0, ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *step) for step in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    checked(LIBC.prctl(PR_SET_SECCOMP, ctypes.c_ulong(2), header))


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"confinement failed: {os.strerror(ctypes.get_errno())}")
    return result

"""A seccomp filter: no sockets, no new processes unless allowed, no signals to others, no `chmod`."""

import ctypes
import errno
import os
import struct
import sys

from grader.sandbox.kernel import syscalls
from grader.sandbox.kernel.libc import prctl

Code = list[tuple[int, int, int, int]]
"""Classic BPF: operation, jump if true, jump if false, operand."""

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW: Code = [(_RETURN, 0, 0, 0x7FFF0000)]
_REFUSE: Code = [(_RETURN, 0, 0, 0x50000 | errno.EPERM)]
_PRETEND: Code = [(_RETURN, 0, 0, 0x50000)]
_UNKNOWN: Code = [(_RETURN, 0, 0, 0x50000 | errno.ENOSYS)]
_FIRST_RECENT_CALL = 424
"""From here on a refusal reads "no such call", so that the C library falls back on an older one."""

_OWN_PID = 0x7A7B7C7D
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_CLONE_THREAD, _SIGKILL = 0x10000, 9
_CLONE_NAMESPACES_OR_PARENT = 0x7E028080
_O_ACCMODE, _O_TRUNC = 0o3, 0o1000
_OWNER = 0o700
_MAP_SHARED_ANONYMOUS = 0x21
_DUPLICATE_FLAGS_AND_LOCKS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)
_TERMINAL_QUERIES_AND_FLAGS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
_THREAD_NAME = (15, 16)


def machine() -> str | None:
    """The processor, if there is a filter for it."""
    name = os.uname().machine
    return name if name in syscalls.AUDIT_ARCH and sys.maxsize > 2**32 else None


def supported() -> bool:
    if machine() is None:
        return False
    try:
        prctl(_PR_SET_SECCOMP, _MODE_FILTER, None)
    except OSError as fault:
        return fault.errno == errno.EFAULT  # It got as far as looking for the filter.
    return False


def _when(argument: int, values: tuple[int, ...], then: Code, otherwise: Code, mask: int = 0) -> Code:
    code: Code = [(_LOAD, 0, 0, 16 + 8 * argument)]
    if mask:
        code.append((_AND, 0, 0, mask))
    code += [(_IF_EQUAL, len(values) - 1 - i + len(otherwise), 0, value) for i, value in enumerate(values)]
    return code + otherwise + then


def _conditions(processes: bool) -> dict[str, Code]:
    def opening(flags: int) -> Code:
        # Before ABI 3, Landlock lets a file be emptied by opening it with O_TRUNC and not for writing.
        return _when(flags, (_O_TRUNC, _O_TRUNC | _O_ACCMODE), _REFUSE, _ALLOW, _O_TRUNC | _O_ACCMODE)

    def signalling(signal: int) -> Code:
        # Not even SIGKILL to itself: that signal then always comes from outside, and is no fault of the code.
        return _when(0, (_OWN_PID,), _when(signal, (_SIGKILL,), _REFUSE, _ALLOW), _REFUSE)

    return {
        "open": opening(1),
        "openat": opening(2),
        # The watchdog must be able to look into every folder.
        "mkdir": _when(1, (_OWNER,), _ALLOW, _REFUSE, _OWNER),
        "mkdirat": _when(2, (_OWNER,), _ALLOW, _REFUSE, _OWNER),
        "umask": _when(0, (0,), _ALLOW, _REFUSE, _OWNER),
        "kill": signalling(1),
        "tgkill": signalling(2),
        "clone": _when(0, (0,), _ALLOW, _REFUSE, _CLONE_NAMESPACES_OR_PARENT)
        if processes
        else _when(0, (_CLONE_THREAD,), _ALLOW, _REFUSE, _CLONE_THREAD),
        "prlimit64": _when(0, (0,), _ALLOW, _REFUSE),
        "fcntl": _when(1, _DUPLICATE_FLAGS_AND_LOCKS, _ALLOW, _REFUSE),
        "ioctl": _when(1, _TERMINAL_QUERIES_AND_FLAGS, _ALLOW, _REFUSE),
        "prctl": _when(0, _THREAD_NAME, _ALLOW, _REFUSE),
        # asyncio needs a connected pair of local stream sockets, which can reach nobody else.
        "socketpair": _when(0, (1,), _when(1, (1,), _ALLOW, _REFUSE, 0xF), _REFUSE),
        # Such memory outlives its mapping, and so would escape the limit on address space.
        "mmap": _when(3, (_MAP_SHARED_ANONYMOUS,), _REFUSE, _ALLOW, _MAP_SHARED_ANONYMOUS),
    }


def _search(ranges: list[tuple[int, Code]]) -> Code:
    """A binary search over runs of call numbers that are treated alike."""
    if len(ranges) == 1:
        return ranges[0][1]
    middle = len(ranges) // 2
    below = _search(ranges[:middle])
    return [(_IF_AT_LEAST, len(below), 0, ranges[middle][0]), *below, *_search(ranges[middle:])]


def program(processor: str, pid: int = _OWN_PID, processes: bool = False) -> bytes:
    conditions, allowed = _conditions(processes), syscalls.allowed(processor, processes)
    actions = {number: conditions.get(name, _ALLOW) for name, number in allowed.items()}
    actions |= dict.fromkeys(syscalls.pretended(processor).values() if processes else (), _PRETEND)
    ranges: list[tuple[int, Code]] = []
    for number in range(max(actions) + 2):
        action = actions.get(number, _REFUSE if number < _FIRST_RECENT_CALL else _UNKNOWN)
        if not ranges or ranges[-1][1] is not action:
            ranges.append((number, action))
    architecture = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, syscalls.AUDIT_ARCH[processor]), *_UNKNOWN]
    code = [*architecture, (_LOAD, 0, 0, 0), *_search(ranges)]
    return _for_process(b"".join(struct.pack("<HBBI", *instruction) for instruction in code), pid)


def _for_process(code: bytes, pid: int) -> bytes:
    return code.replace(_OWN_PID.to_bytes(4, "little"), pid.to_bytes(4, "little"))


def install(code: bytes) -> None:
    code = _for_process(code, os.getpid())
    address = ctypes.c_void_p.from_buffer(ctypes.c_char_p(code)).value
    prctl(_PR_SET_SECCOMP, _MODE_FILTER, struct.pack("HP", len(code) // 8, address))

"""Landlock: which files a process may open. It only allows; what no rule names is refused."""

import os
import stat
import struct
from collections.abc import Iterable
from contextlib import suppress

from grader.sandbox.kernel.libc import syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1 << 0, 1 << 1, 1 << 2, 1 << 3
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_REG, _MAKE_SYM = 1 << 4, 1 << 5, 1 << 7, 1 << 8, 1 << 12
_REFER, _TRUNCATE = 1 << 13, 1 << 14

READ = READ_FILE | READ_DIR | EXECUTE
"""Whether a program may be started at all is for seccomp to say."""
DEVICE = READ_FILE | WRITE_FILE | _TRUNCATE
WORK = READ | DEVICE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_REG | _MAKE_SYM | _REFER

Rule = tuple[str, int]


def version() -> int:
    """The latest ABI whose rules the kernel accepts, or 0. Some report one that they have only in part."""
    try:
        reported = syscall(_CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0
    for abi in range(reported, 0, -1):
        with suppress(OSError):
            os.close(ruleset((), abi))
            return abi
    return 0


def ruleset(rules: Iterable[Rule], abi: int) -> int:
    """A descriptor for `restrict`, covering every right that this ABI knows."""
    handled = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
    tcp = 3 if abi >= 4 else 0
    signals_and_abstract_sockets = 3 if abi >= 6 else 0
    attributes = struct.pack("=QQQ", handled, tcp, signals_and_abstract_sockets)
    descriptor = syscall(_CREATE_RULESET, attributes, len(attributes))
    for path, rights in rules:
        allow(descriptor, path, rights & handled)
    return descriptor


def allow(descriptor: int, path: str, rights: int) -> None:
    try:
        target = os.open(path, os.O_PATH)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    try:
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= DEVICE | EXECUTE
        # A file system may take no rule. If that matters, it shows when the folder is tried.
        with suppress(OSError):
            syscall(_ADD_RULE, descriptor, _PATH_BENEATH, struct.pack("=Qi", rights, target))
    finally:
        os.close(target)


def restrict(descriptor: int) -> None:
    syscall(_RESTRICT_SELF, descriptor)

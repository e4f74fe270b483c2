"""Calls into the C library that raise `OSError` when they fail."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)
_syscall, _prctl, _capset = _libc.syscall, _libc.prctl, _libc.capset
_syscall.argtypes = _prctl.argtypes = [ctypes.c_void_p] * 5
_capset.argtypes = [ctypes.c_void_p] * 2

Argument = int | bytes | None


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result


def syscall(number: int, a: Argument = 0, b: Argument = 0, c: Argument = 0) -> int:
    return _checked(_syscall(number, a, b, c, 0))


def prctl(option: int, a: Argument = 0, b: Argument = 0) -> int:
    return _checked(_prctl(option, a, b, 0, 0))


def capset(header: bytes, data: bytes) -> None:
    _checked(_capset(header, data))

"""One writing command at a time in a course."""

import errno
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grader.core.storage import write
from grader.course.model import Course

_held: set[Path] = set()
_threads: dict[str, "threading.RLock"] = {}


def workspace(course: Course) -> Path:
    """The folder for what can be deleted at any time. It keeps itself out of git."""
    folder = course.root / ".grader"
    if not (folder / ".gitignore").exists():
        write(folder / ".gitignore", "*\n")
    return folder


@contextmanager
def locked(course: Course, name: str = "lock") -> Iterator[None]:
    """Waits for any other holder of `name`. The system frees the lock of a process that is killed."""
    path = workspace(course) / name
    with _threads.setdefault(name, threading.RLock()):
        if path in _held:
            yield
            return
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            if not _acquire(descriptor):
                print("Waiting for another grader command in this course to finish.", file=sys.stderr)
                while not _acquire(descriptor):
                    time.sleep(0.1)
            _held.add(path)
            yield
        finally:
            _held.discard(path)
            os.close(descriptor)


def _acquire(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            # Unlike flock, this is not inherited by forked workers.
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            return False
        raise
    return True

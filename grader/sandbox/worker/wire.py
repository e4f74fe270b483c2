"""The line between the grader and the student's process: requests go in, lines of JSON come out."""

import marshal
import struct
from json import JSONEncoder
from os import _exit, lseek, read, write
from typing import Any, NoReturn

PREPARING, CELL, VALUE, CALL = range(4)
Position = tuple[int, int, int]
"""What is running: the phase, the index of the cell, name or call, and the statement within a cell."""
PARSING = -1
"""In place of the statement, while a cell is being parsed."""
NOWHERE: Position = (PREPARING, 0, 0)
PROGRESS = struct.Struct("6i")
"""The current position, and that of the statement which left a thread running."""

FORK, END = b"f", b"e"
"""Orders to the template. It answers each with a `NUMBER`: the process id, the exit code."""
NUMBER = struct.Struct("i")

READY = b"ready"
MAX_REPLY_BYTES = 16 * 2**20

_LENGTH = struct.Struct("Q")
_to_json = JSONEncoder(separators=(",", ":"), check_circular=False).encode


def framed(request: dict[str, Any]) -> bytes:
    """Only the trusted side writes this format; it never reads it."""
    body = marshal.dumps(request)
    return _LENGTH.pack(len(body)) + body


def read_request(descriptor: int) -> dict[str, Any]:
    (length,) = _LENGTH.unpack(_read(descriptor, _LENGTH.size))
    request: dict[str, Any] = marshal.loads(_read(descriptor, length))
    return request


def _read(descriptor: int, length: int) -> bytes:
    parts = []
    while length:
        part = read(descriptor, min(length, 2**20))
        if not part:
            raise EOFError
        parts.append(part)
        length -= len(part)
    return b"".join(parts)


class Line:
    """The student's end. Progress goes to a file, which the grader reads only if something takes long."""

    def __init__(self, replies: int, progress: int) -> None:
        self._replies, self._progress = replies, progress
        self.own_threads = 0
        self.mark = b""
        """Starts each reply, to tell it from stray output on the same descriptor. It is no secret."""
        self.thread_starter = NOWHERE

    def at(self, position: Position) -> None:
        try:
            lseek(self._progress, 0, 0)
            write(self._progress, PROGRESS.pack(*position, *self.thread_starter))
        except OSError:
            _exit(1)

    def send(self, reply: dict[str, Any] | bytes) -> None:
        data = self.mark + (reply if isinstance(reply, bytes) else _to_json(reply).encode()) + b"\n"
        try:
            while data:
                data = data[write(self._replies, data) :]
        except OSError:
            _exit(1)

    def give_up(self, limit: bytes) -> NoReturn:
        """Ask for a new run without the current statement. This must work with no memory left."""
        try:
            write(self._replies, self.mark)
            write(self._replies, limit)
        finally:
            _exit(1)


OUT_OF_MEMORY, OUT_OF_DISK, NO_INPUT = (b'{"limit":"%s"}\n' % kind for kind in (b"memory", b"disk", b"input"))

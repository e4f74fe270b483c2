"""The line between the grader and the student's process: requests go in, lines of JSON come out."""

import marshal
import struct
from collections.abc import Sequence
from io import FileIO
from json import JSONEncoder, loads
from os import SEEK_END, _exit, lseek, read, write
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
MAX_REPLY_BYTES = 100 * 2**20
MAX_ATTACHED_BYTES = 260 * 2**20
MAX_FIGURES = 6
"""For one step."""
MAX_LOG_BYTES = 2**20
Logged = tuple[Position, str, str]
"""An obstacle: where it was met, its kind and its subject."""
_MAX_LOGGED_AT_ONCE = 5

_LENGTH = struct.Struct("Q")
_to_json = JSONEncoder(separators=(",", ":"), check_circular=False).encode


def framed(request: dict[str, Any]) -> bytes:
    """Only the trusted side writes this format; it never reads it."""
    body = marshal.dumps(request)
    return _LENGTH.pack(len(body)) + body


def read_request(descriptor: int) -> dict[str, Any]:
    """`attached` comes as a number of bytes, which follow, and is given back as those bytes."""
    (length,) = _LENGTH.unpack(_read(descriptor, _LENGTH.size))
    request: dict[str, Any] = marshal.loads(_read(descriptor, length))
    request["attached"] = _read(descriptor, request.get("attached", 0))
    return request


def _read(descriptor: int, length: int) -> bytearray:
    rest = memoryview(data := bytearray(length))
    while rest:
        if not (count := FileIO(descriptor, closefd=False).readinto(rest)):
            raise EOFError
        rest = rest[count:]
    return data


def parse_log(data: bytes) -> list[Logged]:
    """The student's code can write here too, so what does not parse ends the log."""
    found: list[Logged] = []
    try:
        for line in data.splitlines():
            phase, index, part, kind, subject = loads(line)
            found.append(((int(phase), int(index), int(part)), str(kind), str(subject)))
    except (ValueError, TypeError, OverflowError, RecursionError):
        pass
    return found


class Line:
    """The student's end. The position and, after it, the log of obstacles go to a file.

    That file outlives the process, and the processes that it forks share it.
    """

    def __init__(self, replies: int, progress: int) -> None:
        self._replies, self._progress = replies, progress
        self.own_threads = 0
        self.mark = b""
        """Starts each reply, to tell it from stray output on the same descriptor. It is no secret."""
        self.thread_starter = self._position = NOWHERE
        self._logged_here: set[tuple[str, str]] = set()
        self._log_read = PROGRESS.size

    def at(self, position: Position) -> None:
        self._position = position
        self._logged_here.clear()
        try:
            lseek(self._progress, 0, 0)
            write(self._progress, PROGRESS.pack(*position, *self.thread_starter))
        except OSError:
            _exit(1)

    def log(self, kind: str, subject: str) -> None:
        if (kind, subject) not in self._logged_here and len(self._logged_here) < _MAX_LOGGED_AT_ONCE:
            self._logged_here.add((kind, subject))
            lseek(self._progress, 0, SEEK_END)
            write(self._progress, _to_json([*self._position, kind, subject[:500]]).encode() + b"\n")

    def newly_logged(self) -> list[tuple[str, str]]:
        try:
            lseek(self._progress, self._log_read, 0)
            data = read(self._progress, 65536)
        except OSError:
            _exit(1)
        self._log_read += len(data)
        return [(kind, subject) for _, kind, subject in parse_log(data)] if data else []

    def send(self, reply: dict[str, Any] | bytes, attached: Sequence[bytes | memoryview] = ()) -> None:
        line = self.mark + (reply if isinstance(reply, bytes) else _to_json(reply).encode()) + b"\n"
        try:
            for part in (line, *attached):
                rest = memoryview(part).cast("B") if len(part) else b""
                while rest:
                    rest = rest[write(self._replies, rest) :]
        except OSError:
            _exit(1)

    def give_up(self, limit: bytes) -> NoReturn:
        """Ask for a new run without the current statement. This must work with no memory left."""
        try:
            write(self._replies, self.mark)
            write(self._replies, limit)
        finally:
            _exit(1)


OUT_OF_MEMORY, OUT_OF_DISK, DISK_FULL, NO_INPUT, NO_IPYTHON, OUT_OF_ORDER = (
    b'{"limit":"%s"}\n' % kind for kind in (b"memory", b"disk", b"full", b"input", b"ipython", b"broken")
)

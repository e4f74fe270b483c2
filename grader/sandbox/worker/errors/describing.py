"""An exception as plain data: where in the student's code it arose, and what would explain it."""

import errno
import linecache
import os
import re
from types import TracebackType
from typing import Any

from grader.sandbox.worker import wire
from grader.sandbox.worker.errors import diagnosis

Failure = dict[str, Any]
"""The fields of a `CodeError`, with `why` standing for its explanation."""

MAX_TEXT = 2000
_MAX_FRAMES = 12


def exhausted(error: BaseException) -> bytes | None:
    """The limit behind an exception, if what it leaves behind would also break the following cells."""
    number = error.errno if isinstance(error, OSError) else None
    no_thread = isinstance(error, RuntimeError) and diagnosis.message(error) == "can't start new thread"
    if isinstance(error, MemoryError) or number == errno.ENOMEM or no_thread:
        return wire.OUT_OF_MEMORY
    if number in (errno.ENOSPC, errno.EDQUOT):
        return wire.DISK_FULL
    return wire.OUT_OF_DISK if number in (errno.EFBIG, errno.EMFILE) else None


class Describer:
    def __init__(self, home: str) -> None:
        self.cells: dict[str, int | None] = {}
        """The number of the cell behind each file name given to `compile`. A module has none."""
        self._home = home

    def describe(self, error: BaseException, filename: str = "", line: int | None = None) -> Failure:
        """`filename` and `line` say where it was, in case the exception does not."""
        frames = self._frames(error.__traceback__)
        if isinstance(error, SyntaxError) and self._is_students(error.filename or ""):
            frames.append((error.filename or "", error.lineno or 1, ""))
        filename, line, _ = next((f for f in reversed(frames) if f[0] in self.cells), (filename, line, ""))
        kind, message = type(error).__name__, self.clean(diagnosis.message(error))
        failing = linecache.getline(*frames[-1][:2]) if frames else ""
        why, obstacle = diagnosis.explain(error, failing)
        return {
            **self.place(filename, line),
            "type": kind,
            "base": next(base.__name__ for base in type(error).__mro__ if base.__module__ == "builtins"),
            "message": message,
            "traceback": self._traceback(frames, f"{kind}: {message}"),
            "why": why,
            "obstacle": obstacle and (obstacle[0], self.clean(obstacle[1])),
        }

    def place(self, filename: str, line: int | None) -> Failure:
        source = linecache.getline(filename, line).strip()[:MAX_TEXT] if line else ""
        return {"cell": self.cells.get(filename), "line": line, "source": source}

    def _is_students(self, filename: str) -> bool:
        return filename in self.cells or filename.startswith(self._home)

    def _frames(self, entry: TracebackType | None) -> list[tuple[str, int, str]]:
        frames: list[tuple[str, int, str]] = []
        while entry is not None:
            code = entry.tb_frame.f_code
            frame = (code.co_filename, entry.tb_lineno or 1, code.co_name)
            if self._is_students(code.co_filename) and frame not in frames[-3:]:
                frames.append(frame)
            entry = entry.tb_next
        return frames if len(frames) <= _MAX_FRAMES else frames[:2] + frames[2 - _MAX_FRAMES :]

    def _traceback(self, frames: list[tuple[str, int, str]], last: str) -> str:
        lines = ["Traceback (most recent call last):"] if frames else []
        for filename, line, function in frames:
            number = self.cells.get(filename)
            where = f"Cell {number}" if number else f'File "{os.path.basename(filename)}"'
            lines.append(f"  {where}, line {line}" + (f", in {function}" if function.isidentifier() else ""))
            lines.append("    " + linecache.getline(filename, line).strip()[:200])
        return "\n".join([*lines, last])

    def clean(self, text: str) -> str:
        """Without what differs from one run to the next."""
        text = text[: 2 * MAX_TEXT].replace(self._home, "~")
        return (re.sub(r" at 0x[0-9a-fA-F]+", "", text) if " at 0x" in text else text)[:MAX_TEXT]

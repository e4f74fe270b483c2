"""What a process is using, as Linux's /proc tells it."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_EXITING = 0x4


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    threads: int
    waiting: bool
    """No thread wants the processor or the disk: it sleeps by choice, not because the machine is busy."""
    exiting: bool


def _status(path: Path) -> list[bytes]:
    return path.read_bytes().rpartition(b")")[2].split()


def usage(pid: int) -> Usage | None:
    try:
        fields = _status(Path(f"/proc/{pid}/stat"))
        states, threads = {fields[0]}, int(fields[17])
        if threads > 1:
            for task in Path(f"/proc/{pid}/task").iterdir():
                with suppress(OSError, IndexError):
                    states.add(_status(task / "stat")[0])
        return Usage(
            cpu_seconds=(int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"),
            threads=threads,
            waiting=not states & {b"R", b"D"},
            exiting=bool(int(fields[6]) & _EXITING),
        )
    except (OSError, IndexError):
        return None


def unlinked_bytes(pid: int) -> int:
    """In files that it holds open but that no folder lists."""
    sizes = {}
    with suppress(OSError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                status = descriptor.stat()
                if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())

"""What a student's processes are using, as Linux's /proc tells it."""

import os
import re
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_EXITING = 0x4


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    threads: int
    processes: int
    """Those that have not ended."""
    waiting: bool
    """No thread wants the processor or the disk: it sleeps by choice, not because the machine is busy."""
    exiting: bool
    """This is about the first process."""


def group(leader: int) -> list[int]:
    """The leader, and all that it started: none of them can leave its process group."""
    members = [leader]
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError):
            if int(name) != leader and os.getpgid(int(name)) == leader:
                members.append(int(name))
    return members


def _status(path: Path) -> list[bytes]:
    return path.read_bytes().rpartition(b")")[2].split()


def usage(pids: Sequence[int]) -> Usage | None:
    found, states = list[list[bytes]](), set[bytes]()
    for pid in pids:
        with suppress(OSError, IndexError):
            fields = _status(Path(f"/proc/{pid}/stat"))
            tasks = Path(f"/proc/{pid}/task").iterdir() if int(fields[17]) > 1 else ()
            found.append(fields)
            states.update([fields[0]], (_status(task / "stat")[0] for task in tasks))
        if not found:
            return None
    # A parent that waits for its child to start another program also shows as waiting for the disk.
    working = {b"R"} if len(found) > 1 else {b"R", b"D"}
    return Usage(
        cpu_seconds=sum(int(ticks) for fields in found for ticks in fields[11:15]) / os.sysconf("SC_CLK_TCK"),
        threads=sum(int(fields[17]) for fields in found),
        processes=sum(fields[0] != b"Z" for fields in found),
        waiting=not states & working,
        exiting=bool(int(found[0][6]) & _EXITING),
    )


def memory_bytes(pids: Sequence[int], measure: str = "Pss_Anon") -> int:
    """With `Pss_Anon`, a page that several processes share counts once."""
    total = 0
    for pid in pids:
        with suppress(OSError):
            found = re.search(rf"(?m)^{measure}: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
            total += int(found[1]) << 10 if found else 0
    return total


def unlinked_bytes(pids: Sequence[int]) -> int:
    """In files that they hold open but that no folder lists."""
    sizes = {}
    for pid in pids:
        with suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    status = descriptor.stat()
                    if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                        sizes[status.st_ino] = status.st_size
    return sum(sizes.values())

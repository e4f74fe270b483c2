"""How much memory and how many processes this machine, or its container, has room for."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

_OWN_MB = 150
"""A trusted worker and its template."""


def process_count(memory_mb: int = 0, system: Path = Path("/")) -> int:
    """For processes that each run student code under a limit of `memory_mb`."""
    allowed = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for folder in _control_groups(system):
        quota = _numbers(folder / "cpu.max") or _numbers(
            folder / "cpu.cfs_quota_us", folder / "cpu.cfs_period_us"
        )
        if len(quota) == 2:
            allowed.append(math.ceil(quota[0] / quota[1]))
    if memory := memory_limit_mb(system):
        allowed.append(memory // (memory_mb + _OWN_MB))
    return max(1, min(allowed))


def memory_limit_mb(system: Path = Path("/")) -> int | None:
    """The memory of the machine, or the less that its container allows. None if it is unknown."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")] if hasattr(os, "sysconf") else []
    for folder in _control_groups(system):
        limits += _numbers(folder / "memory.max") or _numbers(folder / "memory.limit_in_bytes")
    return min(limits) >> 20 if limits else None


def _control_groups(system: Path) -> Iterator[Path]:
    """This process's groups and those above them, in either version of the hierarchy."""
    try:
        lines = (system / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for line in lines:
        _, controllers, group = line.split(":", 2)
        if not controllers or {"cpu", "memory"} & set(controllers.split(",")):
            inner = Path(group.lstrip("/"))
            yield from (system / "sys/fs/cgroup" / controllers / part for part in (inner, *inner.parents))


def _numbers(*paths: Path) -> list[int]:
    """Empty where there is no limit."""
    try:
        numbers = [int(word) for path in paths for word in path.read_text().split()]
    except (OSError, ValueError):
        return []
    return numbers if all(number > 0 for number in numbers) else []

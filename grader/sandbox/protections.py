"""Which protections this machine can give."""

import sys
from functools import cache
from pathlib import Path

from grader.core.errors import GraderError

WITHOUT = {
    "files": "read and change your files, the course and classmates' work among them",
    "network": "use the network",
    "processes": "start and signal other processes",
    "memory": "use any amount of memory",
}
"""What student code can do where a protection is lacking."""


@cache
def kernel() -> tuple[int, bool]:
    """The Landlock ABI (0: none), and whether a seccomp filter can be installed."""
    if not can_fork():
        return 0, False
    from grader.sandbox.kernel import landlock, seccomp

    return landlock.version(), seccomp.supported()


def can_fork() -> bool:
    """macOS has `fork`, but its system libraries do not survive it."""
    return sys.platform == "linux"


def available() -> dict[str, bool]:
    abi, filtered = kernel()
    return {
        "files": abi > 0 and filtered,  # Landlock alone would leave `chmod` open.
        "network": filtered,
        "processes": filtered,
        "memory": Path("/proc/self/statm").exists(),
    }


def require(unconfined: bool) -> dict[str, bool]:
    found = available()
    lacking = [name for name, holds in found.items() if not holds]
    if lacking and not unconfined:
        raise GraderError(
            f"this system cannot confine student code (lacking: {', '.join(lacking)}). "
            f"It could {'; '.join(WITHOUT[name] for name in lacking)}. {remedy()} "
            "To grade all the same, pass --unconfined."
        )
    return found


def remedy() -> str:
    if not can_fork():
        return "Confinement needs Linux; a container, a virtual machine or WSL 2 can provide it."
    abi, filtered = kernel()
    if not filtered:
        return "Confinement needs seccomp filters and a 64-bit Python on x86_64 or aarch64."
    if not abi:
        return "Confinement needs Linux 5.13 or later with Landlock enabled, and a container must allow it."
    return "Confinement needs /proc to be mounted."

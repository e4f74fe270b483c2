"""Measuring and emptying a folder that student code has written to. Links are never followed."""

import os
from contextlib import suppress

_ENTRY_BYTES = 4096
_LEAST_ROOM = 2**20


def size(folder: str, limit: int) -> int:
    """The bytes that it takes up, counted only as far as `limit`."""
    total, pending = 0, [folder]
    while pending and total <= limit:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        total += max(entry.stat(follow_symlinks=False).st_size, _ENTRY_BYTES)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    if total > limit:
                        break
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return limit + 1  # Unreadable or too deep to look into, so it could hold anything.
    return total


def is_full(folder: str) -> bool:
    return hasattr(os, "statvfs") and (disk := os.statvfs(folder)).f_bavail * disk.f_frsize < _LEAST_ROOM


def empty(folder: str) -> None:
    """Subfolders are moved up before they are opened, so that no depth of nesting is too much."""
    moved = 0
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if _unlink_unless_folder(entry):
                continue
            for inner in list(os.scandir(entry.path)):
                if not _unlink_unless_folder(inner):
                    while os.path.lexists(target := os.path.join(folder, f"moved-{moved}")):
                        moved += 1
                    os.rename(inner.path, target)
                    moved += 1
            os.rmdir(entry.path)


def _unlink_unless_folder(entry: os.DirEntry[str]) -> bool:
    if entry.is_dir(follow_symlinks=False):
        os.chmod(entry.path, 0o700)
        return False
    os.unlink(entry.path)
    return True


def remove(folder: str) -> None:
    """Several templates may be at it at once, so one that trips over another tries again."""
    for _ in range(20):
        with suppress(OSError):
            empty(folder)
            os.rmdir(folder)
        if not os.path.lexists(folder):
            return

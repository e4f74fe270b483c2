"""Files and folders, listed but not read. Links are never followed."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from stat import S_ISREG
from typing import TypeAlias

from grader.core.notes import note
from grader.intake import limits, names
from grader.intake.model import HandedFile


@dataclass(frozen=True, slots=True)
class DiskFile:
    path: str
    size: int
    location: str

    def read(self) -> bytes:
        return Path(self.location).read_bytes()


@dataclass(frozen=True, slots=True)
class MemoryFile:
    path: str
    data: bytes

    @property
    def size(self) -> int:
        return len(self.data)

    def read(self) -> bytes:
        return self.data


@dataclass(frozen=True, slots=True)
class Barred:
    """Stands for something that is not read, so that the student can be told."""

    path: str
    key: str
    limit: int | None = None
    area: str = "intake"
    size: int = 0

    def read(self) -> bytes:
        if self.limit is None:
            raise limits.UnusableFileError(note(f"{self.area}.{self.key}", file=self.path), self.path)
        raise limits.past_limit(self.key, self.path, self.limit)


@dataclass(frozen=True, slots=True)
class Faulty:
    """Stands for what could not be listed. The fault touches its owner's hand-in and no other."""

    path: str
    fault: Exception
    size: int = 0

    def read(self) -> bytes:
        raise self.fault


@dataclass(frozen=True, slots=True)
class DiskFolder:
    location: str

    def items(self) -> list[tuple[str, "Item"]]:
        found: dict[str, Item] = {}
        with os.scandir(self.location) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                folder = entry.is_dir(follow_symlinks=False)
                if not names.is_clutter(entry.name, folder=folder):
                    item = DiskFolder(entry.path) if folder else _disk_file(entry)
                    found[_free_name(names.clean(entry.name), found)] = item
        return [] if _is_environment(found) else list(found.items())


@dataclass(frozen=True, slots=True)
class PackedFolder:
    """A folder in an archive."""

    folders: dict[str, "PackedFolder"] = field(default_factory=dict)
    files: dict[str, "Item"] = field(default_factory=dict)

    def add(self, parts: list[str], member: HandedFile | None) -> None:
        """A file, or with None a folder."""
        here = self
        for part in parts if member is None else parts[:-1]:
            if names.is_clutter(part, folder=True):
                return
            if part not in here.folders:
                here.folders[part] = PackedFolder()
            here = here.folders[part]
        if member is not None and not names.is_clutter(parts[-1], folder=False):
            here.files[_free_name(parts[-1], here.files)] = member

    def items(self) -> list[tuple[str, "Item"]]:
        if _is_environment(self.files):
            return []
        return sorted([*self.folders.items(), *self.files.items()], key=lambda item: item[0])


Folder: TypeAlias = DiskFolder | PackedFolder
Item: TypeAlias = DiskFolder | PackedFolder | HandedFile


def on_disk(path: Path) -> Item:
    """What the user named. Only here is a link followed."""
    return DiskFolder(str(path.absolute())) if path.is_dir() else _disk_file(path.absolute())


def _disk_file(entry: os.DirEntry[str] | Path) -> HandedFile:
    try:
        status = entry.stat(follow_symlinks=isinstance(entry, Path))
    except OSError as fault:
        return Faulty("", fault)
    return DiskFile("", status.st_size, os.fspath(entry)) if S_ISREG(status.st_mode) else Barred("", "link")


def files_in(item: Item, path: str) -> list[HandedFile]:
    """The file itself as `path`, or all that the folder holds under `path`. It stops at the limits."""
    files: list[HandedFile] = []
    for count, file in enumerate(_walk(item, path, 0)):
        if count >= limits.ARCHIVE_ENTRIES or len(files) > limits.FILES:
            return [Barred(path, "too_many_files", limits.FILES)]
        if file is not None:
            files.append(file)
    return files


def _walk(item: Item, path: str, depth: int) -> Iterator[HandedFile | None]:
    """None stands for a folder, so that a heap of empty ones counts too."""
    if not isinstance(item, Folder):
        yield replace(item, path=path)
    elif depth > limits.FOLDER_DEPTH:
        yield Barred(path, "too_deep", limits.FOLDER_DEPTH)
    else:
        yield None
        try:
            children = item.items()
        except OSError as fault:
            yield Faulty(path, fault)
            return
        for name, child in children:
            yield from _walk(child, f"{path}/{name}" if path else name, depth + 1)


def _is_environment(found: dict[str, Item]) -> bool:
    """A virtual environment, unless it was made in the very folder that holds the work."""
    return "pyvenv.cfg" in found and not any(name.endswith((".ipynb", ".py")) for name in found)


def _free_name(name: str, taken: dict[str, Item]) -> str:
    free, number = name, len(taken) + 1
    while free in taken:
        free, number = names.numbered(name, number), number + 1
    return free

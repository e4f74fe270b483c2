"""Files and folders, listed but not read. Links are never followed."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeAlias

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

    def at(self, path: str) -> HandedFile:
        return MemoryFile(path, self.data)


@dataclass(frozen=True, slots=True)
class Barred:
    """Stands for something that is not read, so that the student can be told."""

    path: str
    key: str
    limit: int | None = None
    size: int = 0

    def read(self) -> bytes:
        if self.limit is None:
            raise limits.refused(self.key, self.path)
        raise limits.past_limit(self.key, self.path, self.limit)

    def at(self, path: str) -> HandedFile:
        return Barred(path, self.key)


@dataclass(frozen=True, slots=True)
class Faulty:
    """Stands for what could not be listed. The fault touches its owner's hand-in and no other."""

    path: str
    fault: Exception
    size: int = 0

    def read(self) -> bytes:
        raise self.fault


class Member(Protocol):
    """A file in a folder."""

    def at(self, path: str) -> HandedFile: ...


@dataclass(frozen=True, slots=True)
class DiskMember:
    location: str
    regular: bool = True

    def at(self, path: str) -> HandedFile:
        if not self.regular:
            return Barred(path, "link")
        try:
            return DiskFile(path, os.stat(self.location).st_size, self.location)  # noqa: PTH116
        except OSError as fault:
            return Faulty(path, fault)


@dataclass(frozen=True, slots=True)
class DiskFolder:
    location: str

    def items(self) -> list[tuple[str, "Item"]]:
        found: dict[str, Item] = {}
        with os.scandir(self.location) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                folder = entry.is_dir(follow_symlinks=False)
                if not names.is_clutter(entry.name, folder=folder):
                    regular = entry.is_file(follow_symlinks=False)
                    item = DiskFolder(entry.path) if folder else DiskMember(entry.path, regular)
                    found[_free_name(names.clean(entry.name), found)] = item
        return [] if _is_environment(found) else list(found.items())


@dataclass(frozen=True, slots=True)
class PackedFolder:
    """A folder in an archive."""

    folders: dict[str, "PackedFolder"] = field(default_factory=dict)
    files: dict[str, "Item"] = field(default_factory=dict)

    def add(self, parts: list[str], member: Member | None) -> None:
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
Item: TypeAlias = DiskFolder | PackedFolder | Member


def on_disk(path: Path) -> Item:
    """What the user named. Only here is a link followed."""
    return DiskFolder(str(path.absolute())) if path.is_dir() else DiskMember(str(path.absolute()))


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
        yield item.at(path)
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
    number = len(taken) + 1
    free = name
    while free in taken:
        free, number = names.numbered(name, number), number + 1
    return free

"""Finding the hand-ins in a folder or zip, however they are wrapped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.core.errors import GraderError, Place
from grader.intake import archives, limits, names
from grader.intake.folders import DiskFile, Folder, Item, on_disk
from grader.intake.model import HandedFile
from grader.intake.people import NOBODY, Directory, Ids

MAX_ENTRIES = 500_000
_MAX_DEPTH = 8
_INNER_ZIPS_MB = 500
"""They are held in memory."""
# `grader generate` and `grader solve` put it beside the students' folders.
_CLASS_PDF = "class.pdf"


@dataclass(frozen=True, slots=True)
class Label:
    """What the name that an LMS gave a file or folder says."""

    system: str
    number: str
    """The system's own id of a person or group."""
    name: str
    file: str = ""
    """What the student called the file, in a flat layout."""
    late: bool = False
    attachment: str = ""
    """The system's own id of the file."""
    time: str = ""
    """Of the upload, in a form that sorts."""
    certain: bool = False
    """The name cannot have arisen by chance."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A file or folder that is all one person's or one team's."""

    path: str
    item: Item
    named: Ids = NOBODY
    """The students that its name stands for in the plain layout."""
    labels: tuple[Label, ...] = ()
    """Each way to read its name as an LMS's."""
    misplaced: bool = False
    """In a folder that stands beside the students' folders and is nobody's."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def label(self) -> Label | None:
        return self.labels[0] if self.labels else None

    @property
    def unknown(self) -> bool:
        return not self.named and not self.labels

    @property
    def certain(self) -> bool:
        return bool(self.named) or any(label.certain for label in self.labels)


class Finder:
    def __init__(
        self, path: Path, directory: Directory, labels: Callable[[str, bool], Sequence[Label]]
    ) -> None:
        self._path, self._directory, self._labels = path, directory, labels
        self._count, self._room = 0, _INNER_ZIPS_MB << 20
        self.escaping: list[str] = []
        """Paths in a zip that lead outside it."""

    def entries(self, is_one_students: bool) -> list[Entry]:
        """One entry for all of the path, if it is a single hand-in."""
        path = self._path
        if not path.is_dir() and not path.is_file():
            raise GraderError("there is no such file or folder", Place(path))
        named = path.resolve() if path.name in ("", "..") else path.absolute()
        whole = self._entry(names.clean(named.name), on_disk(path))
        root, escaping = whole.item, list[str]()
        if path.is_file() and _is_zip(path):
            try:
                listing = archives.list_zip(path)
            except archives.ZIP_FAULTS:
                if whole.named or is_one_students:
                    return [whole]  # Which makes that hand-in unreadable.
                raise GraderError(
                    "this zip file is cut off or damaged; download it again", Place(path)
                ) from None
            root, escaping = listing.root, listing.escaping
        if not isinstance(root, Folder):
            parent = self._entry(names.clean(named.parent.name), on_disk(named.parent))
            return [
                replace(whole, named=parent.named, labels=parent.labels)
                if whole.unknown and parent.certain
                else whole
            ]
        inside = self._entries_in(root, "")
        is_one = all(entry.unknown or entry.named == whole.named != NOBODY for entry in inside)
        if is_one and (is_one_students or not whole.unknown):
            return [whole]
        self.escaping += escaping
        return inside

    def _entry(self, path: str, item: Item) -> Entry:
        name, is_folder = path.rpartition("/")[2], isinstance(item, Folder)
        named = self._directory.named(name) or (
            NOBODY if is_folder else self._directory.named(names.split(name)[0])
        )
        return Entry(path, item, named, () if named else tuple(self._labels(name, is_folder)))

    def _entries_in(self, folder: Folder, prefix: str) -> list[Entry]:
        items = folder.items()
        self._count += len(items)
        if self._count > MAX_ENTRIES:
            raise GraderError(f"holds more than the limit of {MAX_ENTRIES:,} entries", Place(self._path))
        here = [self._entry(prefix + name, item) for name, item in items]
        here = [entry for entry in here if not (entry.unknown and entry.name == _CLASS_PDF)]
        beside_students = any(entry.certain for entry in here)
        found = []
        for entry in here:
            inside = self._unwrapped(entry)
            if inside is None or (inside and len(here) > 1 and all(inner.unknown for inner in inside)):
                found.append(entry)
            else:
                found += [replace(e, misplaced=True) if beside_students and e.named else e for e in inside]
        return found

    def _unwrapped(self, entry: Entry) -> list[Entry] | None:
        """What a folder or zip holds, if it may be a mere wrapping. None if it is to be taken whole."""
        if entry.certain or entry.path.count("/") >= _MAX_DEPTH:
            return None
        try:
            if not isinstance(entry.item, Folder):
                return self._in_zip(entry.path, entry.item) if entry.unknown else None
            inside = self._entries_in(entry.item, entry.path + "/")
        except (OSError, limits.UnusableFileError, *archives.ZIP_FAULTS):
            return None
        # A name such as `nlp_ws_sheet_1` can pass for a label.
        return inside if not entry.labels or _is_download(inside) else None

    def _in_zip(self, path: str, file: HandedFile) -> list[Entry] | None:
        if not path.lower().endswith(".zip"):
            return None
        if isinstance(file, DiskFile):
            listing = archives.list_zip(Path(file.location))
        elif file.size <= self._room:
            self._room -= file.size
            listing = archives.list_handed_archive(path, file.read())
        else:
            return None
        inside = self._entries_in(listing.root, path + "/")
        if not _is_download(inside):
            return None
        self.escaping += [f"{path}/{name}" for name in listing.escaping]
        return inside


def _is_download(entries: Sequence[Entry]) -> bool:
    people = {entry.named or entry.labels[0].number for entry in entries if not entry.unknown}
    return len(people) > 1 or any(entry.labels and entry.certain for entry in entries)


def _is_zip(path: Path) -> bool:
    suffix = names.split(path.name)[1]
    return suffix == ".zip" or (suffix not in (".ipynb", ".py") and archives.starts_as_zip(path))

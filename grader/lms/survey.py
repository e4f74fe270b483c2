"""Finding the hand-ins in a download, whatever its layout and however it is wrapped."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from grader.core.errors import GraderError, Place
from grader.intake import archives, names
from grader.intake.folders import Folder, Item, on_disk
from grader.lms import canvas, ilias, moodle
from grader.lms.model import Label, Person

MAX_ENTRIES = 500_000
_MAX_DEPTH = 8
# `grader generate` and `grader solve` put it beside the students' folders.
_NOT_HAND_INS = ("class.pdf",)


@dataclass(frozen=True, slots=True)
class Parcel:
    """A file or folder that is all one person's or one team's."""

    path: str
    item: Item
    named: frozenset[str] = frozenset()
    """The students that its name stands for in the plain layout."""
    labels: tuple[Label, ...] = ()
    misplaced: bool = False
    """In a folder that stands beside the students' folders and is nobody's."""
    team: str = ""
    """The number of the ILIAS team whose folder it is or lies in."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def loose(self) -> bool:
        return not self.named and not self.labels


def open_download(path: Path) -> tuple[Item, list[str]]:
    """A zip is opened as a folder. The list holds its entries whose paths lead outside."""
    if not path.exists():
        raise GraderError("there is no such file or folder", Place(path))
    if not path.is_dir() and not path.is_file():
        raise GraderError("this is neither a file nor a folder", Place(path))
    suffix = names.split(path.name)[1]
    if path.is_dir() or not (suffix == ".zip" or (suffix not in (".ipynb", ".py") and _starts_as_zip(path))):
        return on_disk(path), []
    try:
        listing = archives.list_zip(path)
    except archives.ZIP_FAULTS:
        raise GraderError("this zip file is cut off or damaged; download it again", Place(path)) from None
    return listing.root, listing.escaping


def _starts_as_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == archives.ZIP_MAGIC


class Survey:
    def __init__(
        self, path: Path, students_named: Callable[[str], frozenset[str]], canvas_people: Mapping[str, Person]
    ) -> None:
        self._path = path
        self._students_named = students_named
        self._canvas_people = canvas_people
        self._entries = 0

    def parcel(self, path: str, item: Item, team: str = "") -> Parcel:
        name = path.rpartition("/")[2]
        folder = isinstance(item, Folder)
        named = self._students_named(name) or (
            frozenset() if folder else self._students_named(names.split(name)[0])
        )
        if named:
            return Parcel(path, item, named, team=team)
        if label := moodle.label(name) or (folder and ilias.label(name)):
            return Parcel(path, item, labels=(label,), team=team)
        labels = () if folder else tuple(canvas.labels(name, self._canvas_people))
        return Parcel(path, item, labels=labels, team=(folder and ilias.team_number(name)) or team)

    def parcels(self, folder: Folder, prefix: str = "", team: str = "") -> list[Parcel]:
        items = folder.items()
        self._entries += len(items)
        if self._entries > MAX_ENTRIES:
            raise GraderError(f"holds more than the limit of {MAX_ENTRIES:,} entries", Place(self._path))
        here = [self.parcel(prefix + name, item, team) for name, item in items]
        here = [parcel for parcel in here if not (parcel.loose and parcel.name in _NOT_HAND_INS)]
        class_level = any(parcel.named or _is_sure(parcel) for parcel in here)
        found = []
        for parcel in here:
            inside = self._inside(parcel)
            if inside is None or (
                inside
                and len(here) > 1
                and all(inner.loose and inner.team == parcel.team for inner in inside)
            ):
                found.append(parcel)
            else:
                found += [
                    replace(inner, misplaced=True) if class_level and inner.named else inner
                    for inner in inside
                ]
        return found

    def _inside(self, parcel: Parcel) -> list[Parcel] | None:
        """What a folder holds, if it may be a mere wrapping. None if it is to be taken whole."""
        if not isinstance(parcel.item, Folder) or parcel.named or _is_sure(parcel):
            return None
        if parcel.path.count("/") >= _MAX_DEPTH or self._is_ilias_person(parcel):
            return None
        try:
            inside = self.parcels(parcel.item, parcel.path + "/", parcel.team)
        except OSError:
            return None
        return inside if not parcel.labels or _is_wrapping(inside) else None

    def _is_ilias_person(self, parcel: Parcel) -> bool:
        return bool(parcel.labels) and any(map(self._students_named, ilias.logins(parcel.name)))


def _is_sure(parcel: Parcel) -> bool:
    """Only Moodle's names cannot arise by chance."""
    return any(label.system == "moodle" for label in parcel.labels)


def _is_wrapping(inside: list[Parcel]) -> bool:
    """For a folder such as `nlp_ws_sheet_1`, whose name reads as an ILIAS person's."""
    people = {parcel.named or parcel.labels[0].number for parcel in inside if not parcel.loose}
    return len(people) > 1 or any(
        parcel.labels and ("/Abgaben/" in parcel.path or "/Submissions/" in parcel.path) for parcel in inside
    )

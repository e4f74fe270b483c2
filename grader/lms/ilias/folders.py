"""How ILIAS names a person's folder, and the multi-feedback template that holds one for each."""

import re
import unicodedata
from pathlib import Path

from grader.core.errors import GraderError, Place
from grader.intake import archives, limits
from grader.intake.folders import Folder
from grader.lms.model import Person, Table

_STATUS_FILES = ("status.csv", "status.xlsx", "status.xls")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})


def is_person(folder: str) -> bool:
    """For `last_first_login_id`. Any of the first three can hold underscores."""
    is_top = folder.lower().startswith("multi_feedback_")
    return folder.count("_") >= 3 and not is_top and re.search(r"_[0-9]+\Z", folder) is not None


def logins(folder: str) -> list[str]:
    """Every part of the folder's name that could be the login, longest first."""
    fields = folder.split("_")[2:-1]
    return ["_".join(fields[start:]) for start in range(max(0, len(fields) - 10), len(fields))]


def team_in(path: str) -> str:
    """The number of the team whose folder is part of the path."""
    found = re.search(r"(?:^|/)Team[ _]([0-9]+)(?:/|$)", path)
    return found[1] if found else ""


def in_ascii(name: str) -> str:
    """About as ILIAS writes a name in a folder's."""
    spelled = unicodedata.normalize("NFC", name).translate(_UMLAUTS)
    return unicodedata.normalize("NFKD", spelled).encode("ascii", "ignore").decode()


def name_for(person: Person) -> str:
    """Only the number at the end counts."""
    first, _, last = person.details.name.rpartition(" ")
    return in_ascii(f"{last}_{first}_{person.details.login}_{person.number}")


def read_template(path: Path) -> Table | None:
    """None if this is no zip, or is a workbook. A folder's path starts with the top folder, or with `/`."""
    if not archives.starts_as_zip(path):
        return None
    try:
        root = archives.list_zip(path).root
    except archives.ZIP_FAULTS:
        raise GraderError("this zip or XLSX file is cut off or damaged", Place(path)) from None
    if "[Content_Types].xml" in root.files or "mimetype" in root.files:
        return None
    top, inside = next(iter(root.folders.items()), ("", root))
    if len(root.folders) != 1 or is_person(top) or team_in(top):
        top, inside = "", root
    levels = {top: inside} | {f"{top}/{name}": team for name, team in inside.folders.items() if team_in(name)}
    folders = [f"{at}/{name}" for at, level in levels.items() for name in level.folders if is_person(name)]
    members = [level.files.get(name) for level in (inside, root) for name in _STATUS_FILES]
    status = next((member for member in members if member and not isinstance(member, Folder)), None)
    if not folders and not status:
        cause = (
            "--lms-table takes a CSV or XLSX table or an ILIAS multi-feedback template, and this zip is none"
        )
        raise GraderError(cause, Place(path))
    if status and status.size > limits.FILE_MB << 20:
        raise GraderError(f"its status file is larger than the limit of {limits.FILE_MB} MB", Place(path))
    return Table("ilias", path, data=status.read() if status else b"", folders=tuple(folders))

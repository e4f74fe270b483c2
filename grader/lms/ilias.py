"""ILIAS's download, multi-feedback template and status file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from grader.core.errors import GraderError, Place
from grader.course.model import Student
from grader.course.roster import NUMBER_TITLES, Columns
from grader.course.spreadsheet import Spreadsheet
from grader.intake import archives, limits
from grader.intake.folders import Folder, PackedFolder
from grader.lms import cells
from grader.lms.model import Label, Person, Table
from grader.lms.people import NOBODY, Directory, Ids

SUBMITTED = ("Last Submission", "Date of Last Submission", "Letzte Abgabe", "Datum der letzten Abgabe")

_TEAM = re.compile(r"Team[ _]([0-9]+)")
_STATUS_FILES = ("status.csv", "status.xlsx", "status.xls")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})


def in_ascii(name: str) -> str:
    """About as ILIAS writes a name in a folder's."""
    spelled = unicodedata.normalize("NFC", name).translate(_UMLAUTS)
    return unicodedata.normalize("NFKD", spelled).encode("ascii", "ignore").decode()


def label(folder: str) -> Label | None:
    """For `last_first_login_id`. Any of the first three can hold underscores."""
    name, _, number = folder.rpartition("_")
    if (
        name.count("_") >= 2
        and number.isascii()
        and number.isdigit()
        and not name.startswith("multi_feedback_")
    ):
        return Label("ilias", number, name)
    return None


def team_number(folder: str) -> str | None:
    found = _TEAM.fullmatch(folder)
    return found[1] if found else None


def match_folders(
    folders: Mapping[str, str], directory: Directory, known: Mapping[str, Ids]
) -> dict[str, Ids]:
    """Whose each user id is, by the login in its folder's name, unless it is `known` from elsewhere."""
    found = {
        number: NOBODY.union(*map(directory.by_login, logins(folder)))
        for number, folder in folders.items()
        if number not in known
    }
    # One login has one user id. So a folder that can only be one student's rules that student out elsewhere.
    certain = [ids for number, ids in found.items() if len(logins(folders[number])) == 1]
    taken = NOBODY.union(*(ids for ids in (*certain, *known.values()) if len(ids) == 1))
    found |= {number: ids - taken for number, ids in found.items() if len(logins(folders[number])) > 1}
    return found | dict(known)


def contested(matches: Mapping[str, Ids]) -> set[str]:
    """User ids that lead to the same student as another."""
    claims = Counter(matches.values())
    return {number for number, ids in matches.items() if len(ids) == 1 and claims[ids] > 1}


def logins(folder: str) -> list[str]:
    """Every part of the folder's name that could be the login, longest first."""
    fields = folder.split("_")[2:-1]
    return ["_".join(fields[start:]) for start in range(max(0, len(fields) - 10), len(fields))]


def is_status_header(titles: set[str]) -> bool:
    return {"usrid", "login"} <= titles or {"teamid", "logins"} <= titles


def people(table: Spreadsheet) -> tuple[Person, ...]:
    """From a status file of members or of teams, or from any list with logins."""
    team, members = table.column("team_id"), table.column("logins")
    if team is not None and members is not None:
        return tuple(
            Person("", Student("", login=login), row, cells.lms_id(table, row, row.text(team)))
            for row in table.rows
            for login in row.text(members).replace(",", " ").split()
        )
    user, columns = table.column("usr_id"), Columns.of(table, NUMBER_TITLES)
    return tuple(
        Person("" if user is None else cells.lms_id(table, row, row.text(user)), columns.student(row), row)
        for row in table.rows
    )


def read_template(path: Path, data: bytes) -> Table | None:
    """None if this is no zip, or is a workbook. The table's `data` is the status file, if the zip has one."""
    if not data.startswith(archives.ZIP_MAGIC):
        return None
    try:
        root = archives.list_zip(data).root
    except archives.ZIP_FAULTS:
        raise GraderError("this zip or XLSX file is cut off or damaged", Place(path)) from None
    if "[Content_Types].xml" in root.files or "mimetype" in root.files:
        return None
    top, inside = next(iter(root.folders.items()), ("", root))
    if len(root.folders) != 1 or label(top):
        top, inside = "", root
    teams = [folder for name, folder in inside.folders.items() if team_number(name)]
    names = [name for folder in (inside, *teams) for name in folder.folders]
    folders = {found.number: name for name in names if (found := label(name))}
    status = _status_file(path, inside) or _status_file(path, root)
    if not folders and not status:
        cause = (
            "--lms-table takes a CSV or XLSX table or an ILIAS multi-feedback template, and this zip is none"
        )
        raise GraderError(cause, Place(path))
    return Table("ilias", path, (), None, status, folders, top)


def _status_file(path: Path, folder: PackedFolder) -> bytes:
    for name in _STATUS_FILES:
        member = folder.files.get(name)
        if member is not None and not isinstance(member, Folder):
            if (file := member.at(name)).size > limits.FILE_MB << 20:
                raise GraderError(f"{name} is larger than the limit of {limits.FILE_MB} MB", Place(path))
            return file.read()
    return b""

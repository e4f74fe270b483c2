"""Who is who on the way back into an LMS."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from grader.core.errors import GraderError, Place
from grader.course.model import Course, Owner, Sheet
from grader.course.spreadsheet import Spreadsheet
from grader.lms.ilias import in_ascii
from grader.lms.ilias_upload import Folders
from grader.lms.matching import Matcher
from grader.lms.memory import load_memory, remembered_table
from grader.lms.model import TABLES, TITLES, System
from grader.lms.people import Match
from grader.lms.tables import read_table
from grader.lms.upload import plain_name


class Recipients:
    """A table given here serves once. Remembering it could pair its times with an older download."""

    def __init__(
        self,
        course: Course,
        sheet: Sheet,
        owners: Mapping[str, Owner],
        system: System,
        lms_table: Path | None,
    ) -> None:
        self._course, self._sheet, self._system = course, sheet, system
        self.memory = load_memory(course, sheet)
        self._given = read_table(lms_table) if lms_table else None
        if self._given and self._given.system != system:
            raise GraderError(f"this is not {TABLES[system]} from {TITLES[system]}", Place(self._given.path))
        table = (
            self._given
            if self._given and self._given.spreadsheet
            else remembered_table(course, sheet, self.memory)
        )
        self.table = table if table and table.system == system else None
        self._matcher = Matcher(course, sheet, owners, self.table)

    @property
    def matches(self) -> Sequence[Match]:
        return self._matcher.matches

    def spreadsheet(self) -> Spreadsheet:
        if self.table is None or self.table.spreadsheet is None:
            raise self._needs_table()
        if not any(match.student for match in self.matches):
            cause = "no id, e-mail address or login in this table is in the roster; see `grader roster`"
            raise GraderError(cause, Place(self.table.path))
        return self.table.spreadsheet

    def ilias_folders(self) -> Folders:
        """A user's id is the same in every assignment, so the folders of other sheets serve too."""
        names = {match.person.number: _folder_name(match) for match in self.matches if match.person.number}
        for other in self._course.sheets.values():
            names |= load_memory(self._course, other).ilias_folders
        names |= self.memory.ilias_folders | dict(self._given.folders if self._given else {})
        members = {
            student: _one_part(names[number]) for number, student in self._matcher.ilias_users(names).items()
        }
        if not members:
            raise self._needs_table()
        top = (self._given.top_folder if self._given else "") or self.memory.ilias_top_folder
        own = "multi_feedback_" + plain_name(self._sheet.id, "sheet").replace(" ", "_")
        return Folders(_one_part(top) or own, members)

    def _needs_table(self) -> GraderError:
        title = TITLES[self._system]
        return GraderError(
            f"{self._sheet.id} has no table from {title}; add --lms-table FILE with {TABLES[self._system]}"
        )


def _folder_name(match: Match) -> str:
    """As ILIAS would call it. Only the number at the end counts."""
    person = match.person
    first, _, last = person.details.name.rpartition(" ")
    return in_ascii(f"{last}_{first}_{person.details.login}_{person.number}")


def _one_part(name: str) -> str:
    return "".join("_" if char in '/\\:*?"<>|' or not char.isprintable() else char for char in name).lstrip(
        "."
    )

"""When a hand-in came, as far as the LMS says."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from grader.course.model import Course, Sheet
from grader.lms import cells, ilias, moodle
from grader.lms.model import Person, Table, listed


@dataclass(frozen=True, slots=True)
class Stamp:
    time: datetime | None = None
    late: bool = False


class Clock:
    """Reads the table's times, and gathers what the instructor should hear about them."""

    def __init__(self, course: Course, sheet: Sheet, table: Table | None) -> None:
        self._zone = course.timezone
        self._matters = sheet.deadline is not None
        spreadsheet = table.spreadsheet if table else None
        self._column = spreadsheet.column(*moodle.SUBMITTED, *ilias.SUBMITTED) if spreadsheet else None
        self._status = (
            spreadsheet.column("Status") if spreadsheet and table and table.system == "moodle" else None
        )
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def stamp(self, owner: str, person: Person, outdated: bool) -> Stamp:
        status, text = person.row.text(self._status), person.row.text(self._column)
        if moodle.is_draft(status):
            self._remarks[
                "Moodle holds these as drafts, never submitted; they were graded as they are"
            ].append(owner)
        time = cells.time(text, self._zone) if self._zone and not outdated else None
        if time is None and self._matters and self._column is not None:
            self._remarks[f"no hand-in time, as {self._why_unknown(text, outdated)}"].append(owner)
        return Stamp(time, moodle.is_late(status))

    def _why_unknown(self, text: str, outdated: bool) -> str:
        if outdated or text in ("", "-"):
            return "the table is older than these files; download it again and pass it to --lms-table"
        if self._zone is None:
            return "the table's times have no zone; set `timezone` in course.yaml"
        return "the table's date is not one as the LMS writes it; use the file as it was downloaded"

    def warnings(self) -> list[str]:
        return [f"{remark}: {listed(owners)}" for remark, owners in self._remarks.items()]

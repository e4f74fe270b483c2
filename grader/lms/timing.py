"""When a hand-in came, as far as the LMS says."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from grader.core.listing import listed
from grader.course.model import Course, Owner, Sheet
from grader.course.times import deadline_for, load_times
from grader.intake.model import HandIn
from grader.lms import cells, ilias, moodle
from grader.lms.model import Person, Table


@dataclass(frozen=True, slots=True)
class Stamp:
    time: datetime | None = None
    late: bool = False


class Clock:
    """Reads the table's times, and gathers what the instructor should hear about them."""

    def __init__(self, course: Course, sheet: Sheet, table: Table | None) -> None:
        self._course, self._sheet = course, sheet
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
        return [f"{remark}: {listed(sorted(owners))}" for remark, owners in self._remarks.items()]

    def disagreements(self, hand_ins: Mapping[str, HandIn], owners: Mapping[str, Owner]) -> list[str]:
        """An extension that only Moodle knows of, or a wrong time zone, would cost points in silence."""
        sheet = self._sheet
        if self._status is None or sheet.deadline is None:
            return []
        grace = timedelta(minutes=sheet.late.grace_minutes if sheet.late else 0)
        recorded = load_times(self._course, sheet, owners)
        only_here, only_there = [], []
        for id, hand_in in hand_ins.items():
            deadline = deadline_for(sheet, owners[id])
            if hand_in.time is None or deadline is None or id in recorded:
                continue
            overdue = hand_in.time.astimezone(UTC) - deadline
            if overdue > grace and not hand_in.marked_late:
                only_here.append(id)
            # Moodle shows no seconds, so within the deadline's own minute both can be right.
            elif overdue < timedelta(0) and hand_in.marked_late and deadline == sheet.deadline:
                only_there.append(id)
        found = {
            "late by course.yaml but not in Moodle; check `extensions`, `deadline` and `timezone`": only_here,
            "late in Moodle but not by course.yaml; check `deadline` and `timezone`": only_there,
        }
        return [f"{remark}: {listed(sorted(ids))}" for remark, ids in found.items() if ids]

"""Moodle's download and grading worksheet."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, timedelta
from functools import cached_property

from grader.core.errors import GraderError
from grader.course.roster import NUMBER_TITLES, Columns
from grader.course.spreadsheet import Spreadsheet, title_key
from grader.course.times import deadline_for, load_times
from grader.intake.collecting import Claim
from grader.intake.entries import Entry, Label
from grader.intake.model import HandIn
from grader.lms import cells
from grader.lms.matching import Match
from grader.lms.model import Person, Table
from grader.lms.moodle import upload
from grader.lms.moodle.feedback import feedback_zip
from grader.lms.system import Context, System
from grader.lms.upload import Attachments, Grades, Upload
from grader.render.language import language_for

_SUBMITTED = ("Last modified (submission)", "Zuletzt geändert (Abgabe)")
_ENTRY = re.compile(r"(.+?)(?:_([0-9]+))?_assignsubmission_[a-z0-9]+(?:_(.*))?", re.DOTALL)
_LATE = re.compile(r"\d.*\b(late|zu spät|verspätet)\b", re.IGNORECASE)
_DRAFT = re.compile(r"draft|entwurf", re.IGNORECASE)


class Moodle(System):
    name, title = "moodle", "Moodle"
    table_hint = "the assignment's grading worksheet (Submissions, Download grading worksheet)"
    options = ("lms_table", "scale")
    exported = ("moodle-*",)
    quiz_writer = "grader.lms.moodle.quiz:export"
    late_policy = "turn off Grade penalties in the assignment's settings (Moodle 5.0 and later)"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._groups: dict[str, list[Match]] = defaultdict(list)
        for match in self.matches:
            if match.person.group:
                self._groups[_name_key(match.person.group)].append(match)
        self._senders: dict[str, Person] = {}
        """By the path of an entry."""

    @classmethod
    def is_header(cls, titles: set[str]) -> bool:
        return {"identifier", "grade"} <= titles or {"id", "bewertung"} <= titles

    @classmethod
    def read_table(cls, spreadsheet: Spreadsheet) -> Table:
        identifier, group = spreadsheet.column("Identifier", "ID"), spreadsheet.column("Group", "Gruppe")
        columns = Columns.of(spreadsheet, NUMBER_TITLES)
        people = []
        for row in spreadsheet.rows:
            number = cells.lms_id(spreadsheet, row, re.sub(r"^\D+(?=\d)", "", row.text(identifier)))
            people.append(Person(number, columns.student(row), row, row.text(group)))
        return Table(cls.name, spreadsheet.path, tuple(people), numbers_last=False)

    def labels(self, name: str, is_folder: bool) -> list[Label]:
        found = _ENTRY.fullmatch(name) if "_assignsubmission_" in name else None
        return [Label(self.name, found[2] or "", found[1], found[3] or "", certain=True)] if found else []

    def claim(self, entry: Entry, label: Label) -> Claim:
        match = self.by_number.get(label.number)
        if self.table is None or not self._is_group_folder(label, match):
            if match:
                self._senders[entry.path] = match.person
                if match.person.group:
                    self.memory.mappings["moodle_teams"]["folders"] = "members"
            return super().claim(entry, label)
        # Its number is the group's id, which may be anybody's participant id as well.
        key = f"moodle group {label.number or label.name}"
        if members := self._groups.get(_name_key(label.name)):
            self._senders[entry.path] = members[0].person
            self.memory.mappings["moodle_groups"][_name_key(label.name)] = label.number
            self.memory.mappings["moodle_teams"]["folders"] = "groups"
            students = frozenset(member.student for member in members if member.student)
            return Claim(entry, students, key, None if students else "not_in_roster")
        team = self.directory.by_team(label.name)
        return Claim(entry, team, key, None if team else "unknown_group")

    def _is_group_folder(self, label: Label, match: Match | None) -> bool:
        """Older releases write `Group-Member` with the member's number, which is no group's folder."""
        name = _name_key(label.name)
        if match and title_key(match.person.details.name) == title_key(name):
            return False
        if name in self._groups or self.directory.by_team(label.name) or not label.number:
            return True
        return bool(self._groups) and not (match and name.startswith(_name_key(match.person.group) + "-"))

    @cached_property
    def _columns(self) -> tuple[int | None, int | None]:
        table = self.table and self.table.spreadsheet
        return (table.column("Status"), table.column(*_SUBMITTED)) if table else (None, None)

    def dated(self, hand_in: HandIn, claims: Sequence[Claim]) -> HandIn:
        owner, (status, submitted) = hand_in.owner, self._columns
        senders = [
            (claim, self._senders[claim.entry.path]) for claim in claims if claim.entry.path in self._senders
        ]
        statuses = [person.row.text(status)[:500] for _, person in senders]
        if any(map(_DRAFT.match, statuses)):
            self.warnings[
                "Moodle holds these as drafts, never submitted; they were graded as they are"
            ].append(owner)
        for claim, person in senders:
            if claim.key not in self.context.assignments.decided and _has_other_name(
                claim.entry.labels[0], person
            ):
                warning = "check these, as Moodle's worksheet has another name for their number"
                self.warnings[warning].append(f"{claim.entry.name} as {owner}")
        current = self._is_as_in_table(hand_in)
        times = [person.row.text(submitted) * current for _, person in senders if submitted is not None]
        hand_in = replace(
            super().dated(hand_in, claims),
            time=self.latest(owner, times) if len(senders) == len(claims) else None,
            marked_late=any(_LATE.search(part) for text in statuses for part in text.split(" - ")),
        )
        if status is not None:
            self._compare_lateness(hand_in)
        return hand_in

    def _is_as_in_table(self, hand_in: HandIn) -> bool:
        """Whether the files' names and sizes are those from when the worksheet came."""
        listing = sorted(f"{file.path.rpartition('/')[2]} {file.size}" for file in hand_in.files)
        checksum, known = (
            f"{zlib.crc32('/'.join(listing).encode()):08x}",
            self.memory.mappings["moodle_contents"],
        )
        if self.context.table_is_new or hand_in.owner not in known:
            known[hand_in.owner] = checksum
        return known[hand_in.owner] == checksum

    @cached_property
    def _recorded(self) -> set[str]:
        return set(load_times(self.context.course, self.context.sheet, self.directory.owners))

    def _compare_lateness(self, hand_in: HandIn) -> None:
        """An extension that only Moodle knows of, or a wrong time zone, would cost points in silence."""
        sheet, owner = self.context.sheet, hand_in.owner
        deadline = deadline_for(sheet, self.directory.owners[owner])
        if hand_in.time is None or deadline is None or owner in self._recorded:
            return
        overdue = hand_in.time.astimezone(UTC) - deadline
        if (
            overdue > timedelta(minutes=sheet.late.grace_minutes if sheet.late else 0)
            and not hand_in.marked_late
        ):
            warning = "late by course.yaml but not in Moodle; check `extensions`, `deadline` and `timezone`"
            self.warnings[warning].append(owner)
        # Moodle shows no seconds, so within the deadline's own minute both can be right.
        elif overdue < timedelta(0) and hand_in.marked_late and deadline == sheet.deadline:
            self.warnings["late in Moodle but not by course.yaml; check `deadline` and `timezone`"].append(
                owner
            )

    def export(self, grades: Grades) -> Upload:
        course = self.context.course
        comment = language_for(course.language, course.root).say("lms.comment")
        result = upload.export(self.spreadsheet(), self.matches, grades, comment)
        result.files[upload.FEEDBACK] = feedback_zip(self, self._groups, grades.reports, result)[0]
        return result

    def hand_out(self, sheets: Attachments) -> Upload:
        self.spreadsheet()
        result = Upload(steps=upload.HANDING_OUT.copy())
        result.files[upload.SHEETS], result.count = feedback_zip(self, self._groups, sheets, result)
        listed = {match.student for match in self.matches}
        result.warn("not in the worksheet, so they get nothing", (id for id in sheets if id not in listed))
        if not result.count and self._groups:
            raise GraderError("; ".join(result.warnings))
        return result


def _name_key(name: str) -> str:
    """A group's name, without what Moodle changes when it makes a folder's name of it."""
    return " ".join(re.sub(r"""[&<>"`|':\\/*?]""", "", name).replace("_", " ").casefold().split())


def _has_other_name(label: Label, person: Person) -> bool:
    """A team's folder carries the group's id. Without the column Group, that passes for a participant's."""
    if person.group or label.name.startswith(("Participant", "Teilnehmer")):
        return False
    # Only ASCII letters survive every spreadsheet.
    folder, row = (re.sub("[^a-z ]", "", name.lower()).split() for name in (label.name, person.details.name))
    return bool(folder and row) and set(folder).isdisjoint(row)

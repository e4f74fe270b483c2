"""Canvas's download and gradebook."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from grader.course.model import Student
from grader.course.roster import EMAIL_TITLES
from grader.course.spreadsheet import Spreadsheet, title_key
from grader.intake.collecting import Claim
from grader.intake.entries import Entry, Label
from grader.intake.people import NOBODY
from grader.lms import cells
from grader.lms.canvas import upload
from grader.lms.canvas.reports import SUFFIXES
from grader.lms.model import Person, Table
from grader.lms.system import System
from grader.lms.upload import Grades, Upload

_FILE = r"(?:([0-9]+)_(.+)|((?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"()((?i:late)_)?(anon_[A-Za-z0-9]+)_{_FILE}", re.DOTALL)
_NAMED = re.compile(rf"(\w*?)_((?i:late)_)?([0-9]+)_{_FILE}", re.DOTALL)
_NAME_WITH_NUMBER = re.compile(rf"(\w*?_[0-9]+)_()([0-9]+)_{_FILE}", re.DOTALL)
_TEST_NAMES = ("teststudent", "testkursteilnehmer", "teststudierender")


class Canvas(System):
    name, title = "canvas", "Canvas"
    table_hint = "the gradebook (Grades, Export)"
    options = ("lms_table", "scale", "assignment")
    exported = ("canvas-*",)
    quiz_writer = "grader.lms.canvas.quiz:export"
    late_policy = "turn off its late policy (Grades, Settings, Late Policies)"

    @classmethod
    def is_header(cls, titles: set[str]) -> bool:
        names = "student" in titles or {"lastname", "firstname"} <= titles
        return names and "id" in titles and not titles.isdisjoint({"section", "sisloginid", "sisuserid"})

    @classmethod
    def read_table(cls, spreadsheet: Spreadsheet) -> Table:
        user, number, login = (spreadsheet.column(title) for title in ("ID", "SIS User ID", "SIS Login ID"))
        email, names = spreadsheet.column(*EMAIL_TITLES), upload.name_columns(spreadsheet)
        people = []
        # The rows with the posting policy and the points have no id.
        for row in (row for row in spreadsheet.rows if row.text(user)):
            last, _, first = upload.sortable_name(row, names).partition(", ")
            address = row.text(email) or (row.text(login) if "@" in row.text(login) else "")
            details = Student(row.text(number), f"{first} {last}".strip(), address, row.text(login))
            # Nothing marks the test student but its name, or a long hexadecimal login, beside no SIS id.
            is_test = title_key(details.name) in _TEST_NAMES or bool(
                re.fullmatch("[0-9a-f]{40}", details.login)
            )
            user_id = cells.lms_id(spreadsheet, row, row.text(user))
            people.append(Person(user_id, details, row, is_test=is_test and not details.id))
        return Table(cls.name, spreadsheet.path, tuple(people))

    def labels(self, name: str, is_folder: bool) -> list[Label]:
        """A group `team_3` gives two readings, and the gradebook decides."""
        first = None if is_folder else _label(_ANONYMOUS, name) or _label(_NAMED, name)
        if first is None:
            return []
        second, people = _label(_NAME_WITH_NUMBER, name), self.by_number
        if second is None or second.name != f"{first.name}_{first.number}" or second.number not in people:
            return [first]
        if first.number not in people:
            return [second]
        own_name = sorted(title_key(people[first.number].person.details.name)) == sorted(
            title_key(first.name)
        )
        return [first] if own_name else [first, second]

    def claims(self, entries: Sequence[Entry]) -> list[Claim]:
        # A report goes back under the id and the name of a file that was handed in.
        files = [
            entry.labels[0] for entry in entries if len(entry.labels) == 1 and entry.labels[0].attachment
        ]
        ranks = {suffix: -rank for rank, suffix in enumerate(SUFFIXES)}
        for label in sorted(files, key=lambda label: ranks.get(_suffix(label), -len(ranks))):
            self.memory.mappings["canvas_attachments"][label.number] = label.attachment
            self.memory.mappings["canvas_suffixes"][label.number] = _suffix(label)
        return super().claims(entries)

    def claim(self, entry: Entry, label: Label) -> Claim:
        if len(entry.labels) > 1:
            readings = (self.by_number[label.number].candidates for label in entry.labels)
            return Claim(entry, NOBODY.union(*readings), entry.path, "several")
        claim = super().claim(entry, label)
        return replace(claim, doubt="anonymous") if self.table and label.number.startswith("anon") else claim

    def export(self, grades: Grades) -> Upload:
        return upload.export(self, grades)


def _label(form: re.Pattern[str], name: str) -> Label | None:
    found = form.fullmatch(name)
    return found and Label("canvas", found[3], found[1], found[5] or found[6], bool(found[2]), found[4] or "")


def _suffix(label: Label) -> str:
    return PurePosixPath(label.file).suffix.lower()

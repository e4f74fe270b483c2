"""Moodle's download and grading worksheet."""

import re

from grader.course.roster import NUMBER_TITLES, Columns
from grader.course.spreadsheet import Spreadsheet
from grader.lms import cells
from grader.lms.model import Label, Person

GRADE = ("Grade", "Bewertung")
MAXIMUM = ("Maximum grade", "Bestwertung")
CHANGEABLE = ("Grade can be changed", "Bewertung kann geändert werden")
SUBMITTED = ("Last modified (submission)", "Zuletzt geändert (Abgabe)")
GRADED = ("Last modified (grade)", "Zuletzt geändert (Bewertung)")
COMMENT = ("Feedback comments", "Feedback als Kommentar")

_ENTRY = re.compile(r"(.+?)(?:_([0-9]+))?_assignsubmission_[a-z0-9]+(?:_(.*))?", re.DOTALL)
_LATE = re.compile(r"\d.*\b(late|zu spät|verspätet)\b", re.IGNORECASE)
_DRAFT = re.compile(r"draft|entwurf", re.IGNORECASE)


def label(name: str) -> Label | None:
    found = _ENTRY.fullmatch(name) if "_assignsubmission_" in name else None
    return Label("moodle", found[2] or "", found[1], found[3] or "") if found else None


def is_header(titles: set[str]) -> bool:
    return {"identifier", "grade"} <= titles or {"id", "bewertung"} <= titles


def people(table: Spreadsheet) -> tuple[Person, ...]:
    identifier, group = table.column("Identifier", "ID"), table.column("Group", "Gruppe")
    columns = Columns.of(table, NUMBER_TITLES)
    found = []
    for row in table.rows:
        number = cells.lms_id(table, row, re.sub(r"^\D+(?=\d)", "", row.text(identifier)))
        found.append(Person(number, columns.student(row), row, row.text(group)))
    return tuple(found)


def name_key(name: str) -> str:
    """A group's name, without what Moodle changes when it makes a folder's name of it."""
    return " ".join(re.sub(r"""[&<>"`|':\\/*?]""", "", name).replace("_", " ").casefold().split())


def is_late(status: str) -> bool:
    return any(_LATE.search(part) for part in status[:500].split(" - "))


def is_draft(status: str) -> bool:
    return _DRAFT.match(status) is not None

"""What the systems have in common: names in a download, and people in a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from grader.core.errors import Place
from grader.course.model import Student
from grader.course.spreadsheet import Row, Spreadsheet

System: TypeAlias = Literal["moodle", "canvas", "ilias"]
TITLES: Mapping[System, str] = {"moodle": "Moodle", "canvas": "Canvas", "ilias": "ILIAS"}
TABLES: Mapping[System, str] = {
    "moodle": "the assignment's grading worksheet (Submissions, Download grading worksheet)",
    "canvas": "the gradebook (Grades, Export)",
    "ilias": "the assignment's multi-feedback template (a zip) or its status file",
}


@dataclass(frozen=True, slots=True)
class Label:
    """What the name of a file or folder in a download says."""

    system: System
    number: str
    """The system's own id of a person or group."""
    name: str
    file: str = ""
    """What the student called the file, in a flat layout."""
    late: bool = False
    attachment: str = ""


@dataclass(frozen=True, slots=True)
class Person:
    """Someone in a table."""

    number: str
    """The system's own id."""
    details: Student
    """Its id is the institution's number for the person, where the table has one."""
    row: Row
    group: str = ""


@dataclass(frozen=True)
class Table:
    system: System
    path: Path
    people: tuple[Person, ...]
    spreadsheet: Spreadsheet | None
    data: bytes = b""
    """The spreadsheet's file."""
    folders: Mapping[str, str] = field(default_factory=dict)
    """From an ILIAS template: each member's folder, by user id."""
    top_folder: str = ""

    def place(self, person: Person) -> Place:
        return Place(self.path, person.row.line)


def key(system: System, number: str) -> str:
    """How the assignment file names a person, whatever their files are called."""
    return f"{system} {number}"

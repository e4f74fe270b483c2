"""An LMS's table, and the people in it."""

from dataclasses import dataclass
from pathlib import Path

from grader.core.errors import Place
from grader.course.model import Student
from grader.course.spreadsheet import Row, Spreadsheet


@dataclass(frozen=True, slots=True)
class Person:
    number: str
    """The system's own id."""
    details: Student
    """Its id is the institution's number for the person, where the table has one."""
    row: Row
    group: str = ""
    is_test: bool = False
    """The student as whom an instructor views the course."""


@dataclass(frozen=True)
class Table:
    system: str
    path: Path
    people: tuple[Person, ...] = ()
    spreadsheet: Spreadsheet | None = None
    data: bytes = b""
    """The spreadsheet's file."""
    folders: tuple[str, ...] = ()
    """If it came as a zip: the path of each person's folder."""
    numbers_last: bool = True
    """A person has the same number in every assignment, so a roster may use it as the id."""

    def place(self, person: Person) -> Place:
        return Place(self.path, person.row.line)

    def key(self, person: Person) -> str:
        """How assign.yaml names the person."""
        return f"{self.system} {person.number}"

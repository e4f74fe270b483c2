"""Telling whose table a file is."""

from dataclasses import replace
from pathlib import Path

from grader.core import storage
from grader.core.errors import GraderError
from grader.course import roster
from grader.course.spreadsheet import Spreadsheet, read_spreadsheet, title_key
from grader.lms import canvas, ilias, moodle
from grader.lms.model import Person, Table

_EXPECTED = (
    "a Moodle grading worksheet in English or German (Identifier, Grade), a Canvas gradebook "
    "(Student, ID, Section), an ILIAS status file (usr_id, login) or a list with a column 'login'"
)
_LOGINS = {title_key(title) for title in roster.LOGIN_TITLES}
_IDENTIFIERS = _LOGINS | {title_key(title) for title in (*roster.NUMBER_TITLES, *roster.EMAIL_TITLES)}


def read_table(path: Path, *, any_list: bool = False) -> Table:
    """`any_list` also takes a table without logins, which can fill a roster but match no download."""
    data = storage.read_bytes(path)
    template = ilias.read_template(path, data)
    if template is None:
        return _table(path, data, _IDENTIFIERS if any_list else _LOGINS)
    if not template.data:
        return template
    return replace(
        _table(path, template.data, _LOGINS), folders=template.folders, top_folder=template.top_folder
    )


def _table(path: Path, data: bytes, identifiers: set[str]) -> Table:
    def is_header(titles: set[str]) -> bool:
        known = moodle.is_header(titles) or canvas.is_header(titles) or ilias.is_status_header(titles)
        return known or not identifiers.isdisjoint(titles)

    spreadsheet = read_spreadsheet(path, is_header, _EXPECTED, data)
    titles = {title_key(cell) for cell in spreadsheet.header.cells}
    if moodle.is_header(titles):
        table = Table("moodle", path, moodle.people(spreadsheet), spreadsheet, data)
    elif canvas.is_header(titles):
        table = Table("canvas", path, canvas.people(spreadsheet), spreadsheet, data)
    else:
        table = Table("ilias", path, ilias.people(spreadsheet), spreadsheet, data)
    _check_numbers(table.people, spreadsheet)
    return table


def _check_numbers(people: tuple[Person, ...], spreadsheet: Spreadsheet) -> None:
    lines: dict[str, int] = {}
    for person in people:
        first = lines.setdefault(person.number, person.row.line)
        if person.number and first != person.row.line:
            cause = f"the LMS's id {person.number} is on lines {first} and {person.row.line}; keep one row"
            raise GraderError(cause, spreadsheet.place(person.row))
    if not people:
        raise GraderError("the table lists nobody", spreadsheet.place(spreadsheet.header))

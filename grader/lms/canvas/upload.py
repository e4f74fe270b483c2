"""The gradebook file and the reports to hand back."""

import re
from collections.abc import Mapping, Sequence

from grader.core.listing import listed
from grader.core.zips import zipped
from grader.course.spreadsheet import Row, Spreadsheet, csv_text, text_cell
from grader.lms import cells
from grader.lms.columns import assignment_column
from grader.lms.matching import Match
from grader.lms.system import System
from grader.lms.upload import Grades, Upload

GRADEBOOK, REPORTS = "canvas-grades.csv", "canvas-reports.zip"

_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<number>[0-9]+)\)")
_TAKEN_FOR_TOTAL = re.compile(r"(Current|Final).*(Score|Points|Grade)|Override (Score|Grade)")


def export(canvas: System, grades: Grades) -> Upload:
    upload, table, matches = Upload(), canvas.spreadsheet(), canvas.matches
    column = assignment_column(canvas, _ASSIGNMENT, grades.options.assignment)
    title, attachments = table.header.text(column), canvas.memory.mappings["canvas_attachments"]
    scores = upload.scores(grades, _maximum(table, column, grades.maximum), "Canvas")
    scores |= dict.fromkeys(grades.excused, "EX")
    names, section = name_columns(table), table.column("Section")
    # An empty cell would erase a score, and a points row would reset the maximum. So neither is written.
    rows = [("Student", "ID", "Section", _safe_title(title))]
    unassigned = []
    for match in matches:
        row = match.person.row
        if match.student in scores:
            name = text_cell(sortable_name(row, names))
            rows.append((name, match.person.number, text_cell(row.text(section)), scores[match.student]))
            unassigned += [match.student] if row.text(column) == "N/A" else []
    upload.count = len(rows) - 1
    upload.files = {GRADEBOOK: csv_text(rows).encode(), REPORTS: _zip(matches, grades, attachments)}
    upload.warn("not in the gradebook, so they get nothing", sorted({*scores} - {m.student for m in matches}))
    upload.warn(f"the gradebook says N/A, so Canvas may not have given them '{title}'", unassigned)
    without_file = {match.student for match in matches if match.person.number not in attachments}
    upload.steps = _steps(title, [id for id in grades.reports if id in without_file])
    return upload


def name_columns(table: Spreadsheet) -> list[int | None]:
    return [table.column(title) for title in ("Student", "LastName", "FirstName")]


def sortable_name(row: Row, columns: list[int | None]) -> str:
    return ", ".join(filter(None, map(row.text, columns)))


def _maximum(table: Spreadsheet, column: int, otherwise: float) -> float:
    """From the points row: it has no id, and its first cell is translated."""
    user = table.column("ID")
    rows = [row for row in table.rows if not row.text(user) and row.text(0) and row.text(column)]
    return cells.number(table, rows[0], column) if rows else otherwise


def _safe_title(title: str) -> str:
    """Canvas goes by the number in brackets, but passes over a column whose title sounds like a total."""
    if _TAKEN_FOR_TOTAL.search(title) or text_cell(title) != title:
        return "Assignment " + title[title.rindex("(") :]
    return title


def _zip(matches: Sequence[Match], grades: Grades, attachments: Mapping[str, str]) -> bytes:
    """Canvas takes the first two numbers in a name for the user and for a file that the user handed in."""
    entries = []
    for match in matches:
        person = match.person
        name = "".join(filter(str.isalpha, person.details.name.lower()))[:60] or "student"
        numbers = "_".join(filter(None, (person.number, attachments.get(person.number))))
        for file, path in grades.reports.get(match.student or "", {}).items():
            entries.append((f"{name}_{numbers}_{file.replace('_', '-')}", path))
    return zipped(entries)


def _steps(title: str, by_hand: Sequence[str]) -> list[str]:
    steps = [
        f"In Grades, choose Import with {GRADEBOOK}. Check that the changes are under '{title}', and save.",
        f"On the assignment's page, choose 'Re-Upload Submissions' with {REPORTS}. Each becomes a comment.",
    ]
    if by_hand:
        steps.append(
            "Canvas passes over the reports of those who uploaded no file themselves, such as team members. "
            f"Attach theirs to a comment in SpeedGrader: {listed(by_hand, 30)}."
        )
    return steps

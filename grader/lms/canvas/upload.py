"""The gradebook file and the reports to hand back."""

import re
from collections.abc import Sequence

from grader.core.listing import listed
from grader.core.zips import zipped
from grader.course.spreadsheet import Row, Spreadsheet, csv_text, text_cell
from grader.lms import cells
from grader.lms.canvas.reports import SUFFIXES, report_as
from grader.lms.columns import assignment_column
from grader.lms.system import System
from grader.lms.upload import Grades, Upload
from grader.render.language import language_for

GRADEBOOK, REPORTS = "canvas-grades.csv", "canvas-reports.zip"

_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<number>[0-9]+)\)")
_TAKEN_FOR_TOTAL = re.compile(r"(Current|Final).*(Score|Points|Grade)|Override (Score|Grade)")


def export(canvas: System, grades: Grades) -> Upload:
    upload, table, matches = Upload(), canvas.spreadsheet(), canvas.matches
    column, _ = assignment_column(canvas, _ASSIGNMENT, grades.options.assignment)
    title = table.header.text(column)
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
    reports, reached = _reports(canvas, grades)
    upload.files = {GRADEBOOK: csv_text(rows).encode(), REPORTS: reports}
    upload.warn("not in the gradebook, so they get nothing", sorted({*scores} - {m.student for m in matches}))
    upload.warn(f"the gradebook says N/A, so Canvas may not have given them '{title}'", unassigned)
    upload.steps = _steps(title, canvas.without_team_mate(grades, reached))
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


def _reports(canvas: System, grades: Grades) -> tuple[bytes, list[str]]:
    """The zip, and whom it reaches. Canvas reads a user and one of that user's files from a name."""
    course, known = canvas.context.course, canvas.memory.mappings
    language = language_for(course.language, course.root)
    entries, reached = [], []
    for match in canvas.matches:
        user, student = match.person.number, match.student or ""
        suffix, attachment = known["canvas_suffixes"].get(user), known["canvas_attachments"].get(user)
        if student in grades.reports and attachment and suffix in SUFFIXES:
            name = "".join(filter(str.isalpha, match.person.details.name.lower()))[:60] or "student"
            report = report_as(suffix, grades.reports[student], grades.results[student], language)
            entries.append((f"{name}_{user}_{attachment}_report{suffix}", report))
            reached.append(student)
    return zipped(entries), reached


def _steps(title: str, by_hand: Sequence[str]) -> list[str]:
    steps = [
        f"In Grades, choose Import with {GRADEBOOK}. Check that the changes are under '{title}', and save.",
        f"On the assignment's page, choose 'Re-Upload Submissions' with {REPORTS}. Each report becomes a "
        "comment, under the name of the student's own file. On a group assignment it reaches every member.",
    ]
    if by_hand:
        steps.append(
            "Of these, no upload is known that a report can stand in for. Attach theirs, from the folder "
            f"students/ beside export/, to a comment in SpeedGrader: {listed(by_hand, 30)}."
        )
    return steps
